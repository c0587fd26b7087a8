"""Writes a clickstream file as a list of titles and arrays of page numbers."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from config.errors import InputError
from miner.blocks import ahead
from miner.traces.clickstream.rows import open_rows
from miner.traces.clickstream.titles import TitleNumbers

TITLES, UNTYPED = "titles.txt", "untyped"
MATRIX_PARTS = ("data", "indices", "indptr")
# A guess at the number of pages saves growing the table of titles.
_BYTES_A_PAGE, _ENGLISH_PAGES = 100, 7_000_000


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

    def __init__(self) -> None:
        self._sums = np.zeros(0)

    def add(self, pages: NDArray[np.int32], clicks: NDArray[np.int32]) -> None:
        np.add.at(self.first(pages.max(initial=0) + 1), pages, clicks.astype(np.float64))

    def first(self, count: int) -> NDArray[np.float64]:
        if count > len(self._sums):
            before, self._sums = self._sums, np.zeros(2 * count)
            self._sums[: len(before)] = before
        return self._sums[:count]


def convert(file: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    rows = {"link": _Rows(), "other": _Rows()}
    with open_rows(file) as (layout, frames):
        pages = _read(frames, folder, rows, min(file.stat().st_size // _BYTES_A_PAGE, _ENGLISH_PAGES))
    if not pages:
        raise InputError(file, "the file has no rows of clicks")
    for kind in list(rows):
        matrix = rows.pop(kind).matrix(pages)
        for part in MATRIX_PARTS:
            np.save(folder / f"{kind}-{part}", getattr(matrix, part))
    if "kind" not in layout.columns:
        (folder / UNTYPED).touch()


def _read(frames: Iterable[pl.DataFrame], folder: Path, rows: dict[str, _Rows], expected: int) -> int:
    """Fills `rows`, writes what is known of single pages, and returns their number."""
    arrivals, departures, direct = _Totals(), _Totals(), _Totals()
    with (folder / TITLES).open("wb") as listing, ahead(map(_flag, frames)) as blocks:
        pages = TitleNumbers(listing, expected)
        for block in blocks:
            targets, clicks = pages.number(block["target"]), block["clicks"].to_numpy()
            arrivals.add(targets, clicks)
            direct.add(*_where(block["direct"], targets, clicks))
            for kind, table in rows.items():
                sources = pages.number(block["source"].filter(block[kind]))
                its_targets, its_clicks = _where(block[kind], targets, clicks)
                table.add(sources, its_targets, its_clicks)
                departures.add(sources, its_clicks)
    np.save(folder / "arrivals", arrivals.first(pages.count))
    np.save(folder / "direct", direct.first(pages.count))
    np.save(folder / "views", np.maximum(arrivals.first(pages.count), departures.first(pages.count)))
    return pages.count


def _flag(frame: pl.DataFrame) -> pl.DataFrame:
    """Marks the `link` and `other` rows between two pages, and the `direct` arrivals."""
    source, target, kind = pl.col("source"), pl.col("target"), pl.col("kind")
    # In 2015 the sources outside the wiki had the type `other`.
    between_pages = (~source.str.starts_with("other-") & (source != target)).fill_null(False)
    return (
        frame.lazy()
        .filter(target.is_not_null(), kind != "redlink", pl.col("clicks") > 0)
        .with_columns(
            link=between_pages & (kind == "link"),
            other=between_pages & (kind == "other"),
            direct=source.eq_missing("other-empty"),
        )
        .collect(engine="in-memory")
    )


def _where(flags: pl.Series, *columns: NDArray[np.int32]) -> list[NDArray[np.int32]]:
    chosen = np.flatnonzero(flags.to_numpy())
    return [column.take(chosen) for column in columns]
