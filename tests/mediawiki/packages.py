"""Unpacks Debian's MediaWiki and PHP into the user's cache folder. Needs no root and installs nothing."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import platformdirs
from filelock import FileLock

# Fixed on import, before tests point the cache variables at their own folders.
CACHE = platformdirs.user_cache_path("desirelines-mediawiki")

HOST_RELEASE = "bookworm"
MEDIAWIKI_RELEASE = "trixie"  # its MediaWiki 1.43 runs on the host's PHP 8.2
PACKAGES = {
    MEDIAWIKI_RELEASE: ["mediawiki", "mediawiki-classes"],
    HOST_RELEASE: [
        *(f"php8.2-{part}" for part in ("cli", "common", "intl", "mbstring", "opcache", "sqlite3", "xml")),
        "lua5.1",
        # What those link against, and a minimal Debian lacks.
        *("libargon2-1", "libicu72", "libonig5", "libreadline8", "libsodium23", "libsqlite3-0", "libssl3", "libxml2"),
    ],
}
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


class UnavailableError(Exception):
    """This machine cannot run the wiki."""


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise UnavailableError(f"{command[0]} failed: {done.stderr.strip() or done.stdout.strip()}")
    return done.stdout


def unpacked() -> Path:
    """The root of the unpacked packages, fetched on first use."""
    root = CACHE / "root"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "root.lock"):
        if not root.is_dir():
            with tempfile.TemporaryDirectory(dir=CACHE) as name:
                work = Path(name)
                for release, packages in PACKAGES.items():
                    for package in _download(release, packages, work / release):
                        run("dpkg-deb", "--extract", package, work / "root")
                (work / "root").rename(root)
    return root


def _download(release: str, packages: list[str], folder: Path) -> list[Path]:
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text(_sources(release))
    private = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::Status": "/dev/null",
        "Dir::Cache": folder,
        "Acquire::Languages": "none",
        "Acquire::Retries": 3,
    }
    apt = ["apt-get", "-qq", *(f"--option={name}={value}" for name, value in private.items())]
    run(*apt, "update", "--error-on=any")
    run(*apt, "download", *packages, cwd=folder)
    return sorted(folder.glob("*.deb"))


def _sources(release: str) -> str:
    """A release's packages, on the mirrors that this machine already uses."""
    configured = set()
    if shutil.which("apt-get"):
        columns = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
        configured = set(run("apt-get", "indextargets", "--no-release-info", "--format", columns).splitlines())
    sources = [
        f"deb [signed-by={KEYRING}] {mirror} {suite.replace(HOST_RELEASE, release)} main\n"
        for mirror, suite, *component in map(str.split, sorted(configured))
        if component == ["main"] and suite in (HOST_RELEASE, f"{HOST_RELEASE}-security")
    ]
    if not sources:
        raise UnavailableError("the test wiki needs Debian 12, with its package sources")
    return "".join(sources)
