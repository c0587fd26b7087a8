"""The unpacked PHP: for maintenance scripts, and as a web server that serves any number of wikis."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.mediawiki.packages import CACHE, UnavailableError, unpacked

SHARED = CACHE / "shared"
EXTENSIONS = "ctype iconv fileinfo tokenizer posix pdo pdo_sqlite intl mbstring xml dom xmlreader xmlwriter simplexml"
OPTIONS = [
    *(f"extension={name}" for name in EXTENSIONS.split()),
    "zend_extension=opcache",
    "opcache.enable_cli=1",
    "memory_limit=1G",
    "post_max_size=32M",
    "display_errors=stderr",
    "error_reporting=E_ALL & ~E_DEPRECATED",
]
# Compiled code is kept in files or in memory. With both at once, PHP 8.2 crashes.
SCRIPT_OPTIONS = [f"opcache.file_cache={SHARED}", "opcache.file_cache_only=1"]
SERVER_OPTIONS = ["opcache.memory_consumption=320", "opcache.interned_strings_buffer=64"]
CHOOSE_WIKI = "<?php require __DIR__ . '/' . basename( $_SERVER['HTTP_X_WIKI'] ) . '/LocalSettings.php';"


class WebServer(NamedTuple):
    port: int
    folder: Path
    """Holds one folder a wiki. A request's X-Wiki header names its own."""


def maintain(wiki: Path, script: str, *arguments: str | Path, stdin: bytes = b"") -> str:
    """Runs one of MediaWiki's maintenance scripts, or a PHP file like them, on the wiki in that folder."""
    command = _php(SCRIPT_OPTIONS, _mediawiki() / "maintenance/run.php", script, *arguments)
    done = subprocess.run(command, env=_environment(wiki), input=stdin, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{script} failed: {(done.stderr + done.stdout).decode()}")
    return done.stdout.decode()


@contextmanager
def web_server() -> Iterator[WebServer]:
    """It has one worker, so a save's deferred updates are done before the next request is answered."""
    command = _php(SERVER_OPTIONS, "-q", "-S", "127.0.0.1:0", "-t", _mediawiki())
    with tempfile.TemporaryDirectory(prefix="mediawiki-") as name:
        folder = Path(name)
        (folder / "LocalSettings.php").write_text(CHOOSE_WIKI)
        log = folder / "server.log"
        with log.open("w") as output:
            server = subprocess.Popen(command, env=_environment(folder), stdout=output, stderr=output)
        try:
            while not (started := re.search(r"127\.0\.0\.1:(\d+)\) started", log.read_text())):
                if server.poll() is not None:
                    raise UnavailableError(f"PHP did not start: {log.read_text()}")
                time.sleep(0.01)
            yield WebServer(int(started[1]), folder)
        finally:
            server.kill()
            server.wait()


def _mediawiki() -> Path:
    return unpacked() / "usr/share/mediawiki"


def _php(options: list[str], *arguments: str | Path) -> list[str | Path]:
    root = unpacked()
    SHARED.mkdir(exist_ok=True)
    options = [f"extension_dir={next(root.glob('usr/lib/php/20*'))}", *OPTIONS, *options]
    return [root / "usr/bin/php8.2", "-n", *(f"-d{option}" for option in options), *arguments]


def _environment(folder: Path) -> dict[str, str]:
    root = unpacked()
    return {
        "PATH": os.defpath,
        "LC_ALL": "C.UTF-8",
        "LD_LIBRARY_PATH": ":".join(map(str, [*root.glob("lib/*-gnu"), *root.glob("usr/lib/*-gnu")])),
        "MW_INSTALL_PATH": str(_mediawiki()),
        "MW_CONFIG_FILE": str(folder / "LocalSettings.php"),
        "WIKI_SHARED": str(SHARED),
    }
