"""Tables larger than memory, in parts that each hold all the rows of their keys."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import IO

import polars as pl

from config.errors import InputError

PART_ROWS = 1_000_000
BUCKETS = 256


class Partitions:
    """Rows stay in memory until there are too many. Then they go to a file that has no name, and so cannot be
    left behind, however the process ends. `files` closes it."""

    def __init__(self, key: str, files: ExitStack) -> None:
        self._key = key
        self._files = files
        self._waiting: list[pl.DataFrame] = []
        self._places: list[list[tuple[int, int]]] = [[] for _ in range(BUCKETS)]

    def add(self, rows: pl.DataFrame) -> None:
        self._waiting.append(rows)
        if sum(map(len, self._waiting)) > PART_ROWS:
            self._spill()

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """Parts of about PART_ROWS rows, in no particular order."""
        if not any(self._places):
            yield pl.concat(self._waiting, rechunk=True)
            return
        self._spill()
        pieces: list[pl.DataFrame] = []
        for places in filter(None, self._places):
            if sum(map(len, pieces)) >= PART_ROWS:
                yield pl.concat(pieces, rechunk=True)
                pieces = []
            pieces += [self._read(*place) for place in places]
        yield pl.concat(pieces, rechunk=True)

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._files.enter_context(tempfile.TemporaryFile())

    def _spill(self) -> None:
        if not self._waiting:
            return
        rows = pl.concat(self._waiting, rechunk=True).with_columns(bucket=pl.col(self._key).hash() % BUCKETS)
        self._waiting = []
        try:
            for (bucket,), piece in rows.partition_by("bucket", as_dict=True, include_key=False).items():
                # The oldest layout copies out the strings, where the newest would repeat the buffers that they share.
                stored = piece.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getbuffer()
                self._places[bucket].append((self._file.tell(), self._file.write(stored)))
            self._file.flush()
        except OSError as error:
            with suppress(OSError):  # Closing tries the same write again.
                self._file.close()
            cause = f"{error.strerror}: set TMPDIR to a folder with more room"
            raise InputError(tempfile.gettempdir(), cause) from None

    def _read(self, start: int, size: int) -> pl.DataFrame:
        self._file.seek(start)
        return pl.read_ipc_stream(self._file.read(size))
