"""The folder cache: downloads, months and indexes appear in it whole or not at all, and can always be made again."""

import hashlib
import json
import logging
import os
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from config.errors import InputError

log = logging.getLogger(__name__)

Make = Callable[[Path], object]
"""Writes a file or a folder at the path."""
CacheKey = str | float | Path | None | Sequence["CacheKey"] | Mapping[str, "CacheKey"]
"""What an entry depends on, in values whose `repr` is the same in every process. A set's is not."""


class CacheEntry(NamedTuple):
    folder: Path
    last_used: float
    size: int


@dataclass(frozen=True)
class Cache:
    """An entry is a folder under `root`. Its items are made one by one, and removed together."""

    root: Path

    def get(self, entry: str, item: str, make: Make) -> Path:
        """If the item is missing, one process has `make` write a draft of it while the others wait.

        A draft that is a file outlives an interruption, so that a download can resume.
        """
        return self._get(entry, item, Path.exists, partial(_make, make=make))

    def derived(self, entry: str, item: str, make: Make) -> Path:
        """The same for what is worked out here. It is also made again if one of its files is lost or has changed."""
        return self._get(entry, item, is_intact, partial(_make_anew, make=make))

    def _get(self, entry: str, item: str, is_ready: Callable[[Path], bool], make: Make) -> Path:
        path = self.root / entry / item
        with suppress(OSError):  # A read-only cache still serves what it has.
            os.utime(path.parent, (time.time(),) * 2)
        try:
            if not is_ready(path):
                with self._lock(entry, item):
                    if not is_ready(path):
                        make(path)
        except OSError as error:
            cause = f"cannot write to the cache: {error.strerror or error}. Set cache_dir to a folder with room"
            raise InputError(self.root, cause) from None
        return path

    def entries(self) -> list[CacheEntry]:
        """The last used first."""
        found = []
        for folder in self.root.glob("*/"):
            with suppress(FileNotFoundError):  # Another process is renaming or removing it.
                size = sum(file.stat().st_size for file in folder.rglob("*"))
                found.append(CacheEntry(folder, folder.stat().st_mtime, size))
        return sorted(found, key=lambda entry: entry.last_used, reverse=True)

    def keep_only(self, entry: str) -> None:
        for folder in self.root.glob("*/"):
            if folder.name != entry:
                self.remove(folder.name)

    def remove(self, entry: str) -> None:
        """Leaves it if one of its items is being made."""
        with suppress(Timeout, OSError), ExitStack() as locks:
            for lock in self.root.glob(f"{entry}.*.lock"):
                locks.enter_context(FileLock(lock, blocking=False))
            log.debug("Removing %s from the cache", entry)
            shutil.rmtree(self.root / entry)

    def _lock(self, entry: str, item: str) -> FileLock:
        lock = FileLock(self.root / f"{entry}.{item}.lock")
        try:
            with lock.acquire(blocking=False):
                return lock
        except Timeout:
            log.info("Waiting for another run to finish %s in the cache", entry)
            return lock


def digest(value: CacheKey) -> str:
    """A name for an entry that depends on the value."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


def is_intact(path: Path) -> bool:
    """Whether a derived item is as it was made. Only a file with another date is read, as after copying the cache."""
    try:
        for name, (size, date, checksum) in json.loads(_receipt(path).read_bytes()).items():
            status = (file := path.parent / name).stat()
            if status.st_size != size or (status.st_mtime_ns != date and _checksum(file) != checksum):
                return False
    except (OSError, ValueError):
        return False
    return True


def _make_anew(path: Path, make: Make) -> None:
    if path.exists():
        log.info("Making %s again, since it is damaged or from another release", path)
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    _make(path, make)
    files = {file: file.stat() for file in [path, *path.rglob("*")] if file.is_file()}
    facts = {
        str(file.relative_to(path.parent)): (status.st_size, status.st_mtime_ns, _checksum(file))
        for file, status in files.items()
    }
    _receipt(path).write_text(json.dumps(facts), "utf-8")


def _receipt(path: Path) -> Path:
    return path.with_name(f"{path.name}.receipt")


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _make(path: Path, make: Make) -> None:
    draft = path.with_name(f"{path.name}.part")
    path.parent.mkdir(exist_ok=True)
    shutil.rmtree(draft, ignore_errors=True)
    try:
        make(draft)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
