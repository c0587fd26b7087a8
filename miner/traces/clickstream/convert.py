"""Writes a clickstream file as a list of titles and arrays of page numbers."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from config.errors import InputError
from miner.files.blocks import ahead
from miner.traces.clickstream.rows import open_rows
from miner.traces.clickstream.titles import Runs, TitleNumbers, hashes_of, runs_of

TITLES, UNTYPED = "titles.txt", "untyped"
MATRIX_PARTS = ("data", "indices", "indptr")
# A guess at the number of pages saves growing the table of titles.
_BYTES_A_PAGE, _ENGLISH_PAGES = 100, 7_000_000
_MOVES = ("link", "other")


class _Rows:
    """Growing columns. Unlike a list of arrays, a bytearray needs no joining and gives its memory back when freed."""

    def __init__(self) -> None:
        self._columns = [bytearray(), bytearray(), bytearray()]

    def add(self, sources: NDArray[np.int32], targets: NDArray[np.int32], clicks: NDArray[np.int32]) -> None:
        for column, values in zip(self._columns, (sources, targets, clicks), strict=True):
            column.extend(values.data)

    def matrix(self, pages: int) -> csr_array:
        sources, targets, clicks = (np.frombuffer(column, np.int32) for column in self._columns)
        return csr_array((clicks, (sources, targets)), (pages, pages))


class _Totals:
    """A sum for each page, while new pages keep coming."""

    def __init__(self, expected: int) -> None:
        self._sums = np.zeros(expected)

    def add(self, pages: NDArray[np.int32], clicks: NDArray[np.int32]) -> None:
        np.add.at(self.first(pages.max(initial=0) + 1), pages, clicks.astype(np.float64))

    def first(self, count: int) -> NDArray[np.float64]:
        if count > len(self._sums):
            before, self._sums = self._sums, np.zeros(2 * count)
            self._sums[: len(before)] = before
        return self._sums[:count]


class _Block(NamedTuple):
    targets: Runs
    clicks: NDArray[np.int32]
    direct: NDArray[np.intp]
    """The rows of arrivals with no referrer."""
    moves: dict[str, tuple[NDArray[np.intp], Runs]]
    """For `link` and `other`: the rows that come from a page, and those pages."""


def convert(file: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    rows = {kind: _Rows() for kind in _MOVES}
    with open_rows(file) as (layout, frames):
        totals = _read(frames, folder, rows, min(file.stat().st_size // _BYTES_A_PAGE, _ENGLISH_PAGES))
    pages = len(totals["views"])
    if not pages:
        raise InputError(file, "the file has no rows of clicks")

    def save_matrix(kind: str) -> None:
        matrix = rows.pop(kind).matrix(pages)
        for part in MATRIX_PARTS:
            np.save(folder / f"{kind}-{part}", getattr(matrix, part))

    with ThreadPoolExecutor(1) as aside:
        links = aside.submit(save_matrix, "link")
        save_matrix("other")
        for name in list(totals):
            np.save(folder / name, totals.pop(name))
        links.result()
    if "kind" not in layout.columns:
        (folder / UNTYPED).touch()


def _read(
    frames: Iterable[pl.DataFrame], folder: Path, rows: dict[str, _Rows], expected: int
) -> dict[str, NDArray[np.float64]]:
    """Fills `rows`, lists the titles, and returns what is known of single pages."""
    arrivals, departures, direct = (_Totals(expected) for _ in range(3))
    with (folder / TITLES).open("wb") as listing, ahead(map(_prepare, frames)) as blocks:
        pages = TitleNumbers(listing, expected)
        for block in blocks:
            targets = pages.number(block.targets)
            arrivals.add(targets, block.clicks)
            direct.add(targets.take(block.direct), block.clicks.take(block.direct))
            for kind, (chosen, runs) in block.moves.items():
                sources, clicks = pages.number(runs), block.clicks.take(chosen)
                rows[kind].add(sources, targets.take(chosen), clicks)
                departures.add(sources, clicks)
    views = departures.first(pages.count)
    np.maximum(views, arrivals.first(pages.count), out=views)
    return {"arrivals": arrivals.first(pages.count), "direct": direct.first(pages.count), "views": views}


def _prepare(frame: pl.DataFrame) -> _Block:
    counted = frame["target"].is_not_null() & (frame["kind"] != "redlink") & (frame["clicks"] > 0)
    if not counted.all():
        frame = frame.filter(counted)
    source, target = frame["source"], frame["target"]
    sources, targets = hashes_of(source), hashes_of(target)
    # In 2015 the sources outside the wiki had the type `other`.
    from_page = ~source.str.starts_with("other-").fill_null(True).to_numpy() & (sources != targets)
    moves = {kind: np.flatnonzero(from_page & (frame["kind"] == kind).to_numpy()) for kind in _MOVES}
    return _Block(
        targets=runs_of(target, targets, np.arange(len(frame))),
        clicks=frame["clicks"].to_numpy(),
        direct=np.flatnonzero(sources == hashes_of(pl.Series(["other-empty"]))),
        moves={kind: (rows, runs_of(source, sources, rows)) for kind, rows in moves.items()},
    )
