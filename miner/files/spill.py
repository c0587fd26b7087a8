"""Tables larger than memory. Their rows wait in a file that has no name, and so cannot be left behind."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

import polars as pl

from config.errors import InputError

PART_ROWS = 1_000_000
BUCKETS = 256


class Spill:
    """Gives its rows back in parts of about PART_ROWS. `files` closes the file, which is in `folder` or TMPDIR."""

    def __init__(self, files: ExitStack, folder: Path | None = None) -> None:
        self._files, self._folder = files, folder
        self._groups: dict[int, list[tuple[int, int]]] = {}

    def add(self, rows: pl.DataFrame) -> None:
        """These rows come back after all earlier ones, and in one part."""
        self._write(len(self._groups), rows.write_ipc_stream(None, compression="lz4").getbuffer())

    def __iter__(self) -> Iterator[pl.DataFrame]:
        pieces: list[pl.DataFrame] = []
        for places in self._groups.values():
            if sum(map(len, pieces)) >= PART_ROWS:
                yield pl.concat(pieces, rechunk=True)
                pieces = []
            for start, size in places:
                self._file.seek(start)
                pieces.append(pl.read_ipc_stream(self._file.read(size)))
        yield pl.concat(pieces, rechunk=True)

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._files.enter_context(tempfile.TemporaryFile(dir=self._folder))

    def _write(self, group: int, packed: memoryview) -> None:
        try:
            self._groups.setdefault(group, []).append((self._file.seek(0, 2), self._file.write(packed)))
            self._file.flush()
        except OSError as error:
            with suppress(OSError):  # Closing tries the same write again.
                self._file.close()
            cause = f"{error.strerror}: set {'cache_dir' if self._folder else 'TMPDIR'} to a folder with more room"
            raise InputError(self._folder or tempfile.gettempdir(), cause) from None


class Partitions(Spill):
    """All rows with one value of `key` come back in one part. Rows stay in memory until there are too many."""

    def __init__(self, key: str, files: ExitStack, folder: Path | None = None) -> None:
        super().__init__(files, folder)
        self._key = key
        self._waiting: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        self._waiting.append(rows)
        if sum(map(len, self._waiting)) > PART_ROWS:
            self._spill()

    def __iter__(self) -> Iterator[pl.DataFrame]:
        if not self._groups:
            return iter([pl.concat(self._waiting, rechunk=True)])
        if self._waiting:
            self._spill()
        return super().__iter__()

    def _spill(self) -> None:
        rows = pl.concat(self._waiting, rechunk=True).with_columns(bucket=pl.col(self._key).hash() % BUCKETS)
        self._waiting = []
        for (bucket,), piece in rows.partition_by("bucket", as_dict=True, include_key=False).items():
            # The oldest layout copies out the strings, where the newest would repeat the buffers that they share.
            self._write(bucket, piece.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getbuffer())
