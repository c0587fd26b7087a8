"""Keeps downloads and mined months on disk, whole or not at all, within a bound."""

import logging
import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from config.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cache:
    """An entry is a folder: for a download, for what was mined from a file, or for a combination of months."""

    cache_dir: Path
    gigabytes: float

    @property
    def root(self) -> Path:
        return self.cache_dir / "clickstream"

    def get(self, entry: str, name: str, make: Callable[[Path], None]) -> Path:
        """The file or folder `name`. If it is missing, one process has `make` write it while the others wait.

        `make` gets the path of a draft, which holds whatever an interrupted attempt left.
        """
        path = self.root / entry / name
        try:
            with self._lock(entry):
                path.parent.mkdir(exist_ok=True)
                os.utime(path.parent)
                if not path.exists():
                    _make(path, make)
        except OSError as error:
            cause = f"cannot write to the cache: {error.strerror or error}. Set cache_dir to a folder with room"
            raise InputError(self.root, cause) from None
        return path

    def trim(self, keep: Collection[Path]) -> None:
        """Removes the entries that have gone unused longest, until the rest fit. Those in `keep` stay."""
        entries = {}
        for entry in self.root.glob("*/"):
            with suppress(FileNotFoundError):  # another process is renaming or removing it
                entries[entry] = entry.stat().st_mtime_ns, sum(file.stat().st_size for file in entry.rglob("*"))
        excess = sum(size for _, size in entries.values()) - self.gigabytes * 1e9
        for entry, (_, size) in sorted(entries.items(), key=lambda item: item[1]):
            if excess > 0 and not any(path.resolve().is_relative_to(entry.resolve()) for path in keep):
                with suppress(Timeout), self._lock(entry.name).acquire(blocking=False):
                    log.debug("Removing %s from the cache", entry.name)
                    shutil.rmtree(entry, ignore_errors=True)
                    excess -= size

    def _lock(self, entry: str) -> FileLock:
        return FileLock(self.root / f"{entry}.lock")


def _make(path: Path, make: Callable[[Path], None]) -> None:
    draft = path.with_name(f"{path.name}.part")
    try:
        make(draft)
        draft.rename(path)
    finally:
        # Only a file can be resumed.
        if draft.is_dir():
            shutil.rmtree(draft)
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
