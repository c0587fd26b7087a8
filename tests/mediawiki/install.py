"""Installs one empty wiki, once. Every wiki that is served is a copy of it."""

import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tests.mediawiki.packages import CACHE, UnavailableError, unpacked

BOT, HUMAN, ADMIN = "TestBot", "Human", "Admin"
PASSWORD = "a-throwaway-password"
BOT_LOGIN, BOT_PASSWORD = f"{BOT}@test", "0123456789abcdefghijklmnopqrstuv"

SETTINGS = Path(__file__).with_name("settings.php")
EXTENSIONS = "ctype iconv fileinfo tokenizer posix pdo pdo_sqlite intl mbstring xml dom xmlreader xmlwriter simplexml"


@dataclass(frozen=True)
class Installation:
    root: Path
    """The unpacked packages."""
    folder: Path
    """This wiki's settings and databases."""

    @property
    def mediawiki(self) -> Path:
        return self.root / "usr/share/mediawiki"

    def php(self, *arguments: str | Path) -> list[str]:
        options = [
            f"extension_dir={next(self.root.glob('usr/lib/php/20*'))}",
            *(f"extension={name}" for name in EXTENSIONS.split()),
            "zend_extension=opcache",
            "opcache.enable_cli=1",
            f"opcache.file_cache={CACHE / 'shared'}",
            # PHP crashes on loading from the file cache once the default 8 MB of strings are used up.
            "opcache.interned_strings_buffer=64",
            "opcache.memory_consumption=320",
            "memory_limit=1G",
            "post_max_size=32M",
            "display_errors=stderr",
            "error_reporting=E_ALL & ~E_DEPRECATED",
        ]
        return [str(self.root / "usr/bin/php8.2"), "-n", *(f"-d{option}" for option in options), *map(str, arguments)]

    def environment(self, server: str = "") -> dict[str, str]:
        return {
            "PATH": os.defpath,
            "LC_ALL": "C.UTF-8",
            "LD_LIBRARY_PATH": ":".join(map(str, [*self.root.glob("lib/*-gnu"), *self.root.glob("usr/lib/*-gnu")])),
            "MW_INSTALL_PATH": str(self.mediawiki),
            "MW_CONFIG_FILE": str(self.folder / "LocalSettings.php"),
            "WIKI_SERVER": server,
            "WIKI_SHARED": str(CACHE / "shared"),
        }

    def maintain(self, script: str, *arguments: str | Path, stdin: bytes = b"", server: str = "") -> str:
        """Runs one of MediaWiki's maintenance scripts, or a PHP file like them."""
        command = self.php(self.mediawiki / "maintenance/run.php", script, *arguments)
        done = subprocess.run(command, env=self.environment(server), input=stdin, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"{script} failed: {(done.stderr + done.stdout).decode()}")
        return done.stdout.decode()


def new_installation(folder: Path) -> Installation:
    root = unpacked()
    recipe = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    empty = CACHE / f"empty-{recipe}"
    with FileLock(CACHE / "empty.lock"):
        if not (empty / "ready").exists():
            try:
                _install(Installation(root, empty))
            except (OSError, RuntimeError) as error:
                raise UnavailableError(f"MediaWiki could not be installed: {error}") from error
    shutil.copytree(empty, folder, dirs_exist_ok=True)
    _write_settings(folder, (empty / "installed.php").read_text().replace(str(empty), str(folder)))
    return Installation(root, folder)


def _write_settings(folder: Path, installed: str) -> None:
    (folder / "LocalSettings.php").write_text(f"{installed}\n$folder = __DIR__;\nrequire '{SETTINGS}';\n")


def _install(wiki: Installation) -> None:
    folder = wiki.folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (CACHE / "shared").mkdir(exist_ok=True)
    (folder / "extra.php").touch()
    wiki.maintain(
        "install",
        *("--dbtype=sqlite", "--dbname=localwiki", f"--dbpath={folder}", f"--confpath={folder}"),
        *("--server=http://127.0.0.1", "--scriptpath=", f"--pass={PASSWORD}", "TestWiki", "Installer"),
    )
    _write_settings(folder, (folder / "LocalSettings.php").rename(folder / "installed.php").read_text())
    wiki.maintain("createAndPromote", "--bot", BOT, PASSWORD)
    wiki.maintain("createAndPromote", HUMAN, PASSWORD)
    wiki.maintain("createAndPromote", "--sysop", "--bureaucrat", "--interface-admin", ADMIN, PASSWORD)
    grants = "basic,highvolume,editpage,createeditmovepage"
    wiki.maintain("createBotPassword", "--appid=test", f"--grants={grants}", BOT, BOT_PASSWORD)
    wiki.maintain("sql", "--query=DELETE FROM interwiki")
    wiki.maintain("runJobs")
    (folder / "ready").touch()
