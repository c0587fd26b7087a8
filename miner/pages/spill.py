"""Rows that wait on disk for a later pass."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

CHUNK_ROWS = 500_000


class Spill:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows = 0
        self._sizes: list[int] = []

    def add(self, frame: pl.DataFrame) -> None:
        with self.path.open("ab") as file:
            self._sizes.append(file.write(frame.write_ipc(None, compression="lz4").getbuffer()))
        self.rows += len(frame)

    def chunks(self) -> Iterator[pl.DataFrame]:
        """The rows in their order. What was added together stays together."""
        if not self._sizes:
            return
        waiting: list[pl.DataFrame] = []
        rows = 0
        with self.path.open("rb") as file:
            for size in self._sizes:
                if rows >= CHUNK_ROWS:
                    yield pl.concat(waiting)
                    waiting, rows = [], 0
                waiting.append(pl.read_ipc(file.read(size)))
                rows += len(waiting[-1])
        yield pl.concat(waiting)
