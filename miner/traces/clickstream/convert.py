"""Writes a clickstream file as a list of titles and arrays of page numbers, with no Python object for a title."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from config.errors import InputError
from miner.traces.clickstream.analytics import WikiAddresses
from miner.traces.clickstream.rows import open_rows, unquote
from miner.workers import ahead

# The table holds no hash of 0, and each number plus 1, so that a new table is all zeros and costs nothing to make.
_FREE = 0

TITLES = "titles.txt"
# Empty files that mark a month with no type column: one of titles, and one from web analytics.
UNTYPED, ANALYTICS = "untyped", "analytics"
MATRIX_PARTS = ("data", "indices", "indptr")
# A guess at the number of pages saves growing the table of titles.
_BYTES_A_PAGE, _ENGLISH_PAGES = 100, 7_000_000
_MOVES = ("link", "other")


class Runs(NamedTuple):
    """Files tend to be grouped by one of their columns, and a run of one title needs one look-up."""

    written: pl.Series
    starts: NDArray[np.intp]
    """The row of `written` at which each run starts."""
    hashes: NDArray[np.uint64]
    lengths: NDArray[np.intp]


def runs_of(written: pl.Series, hashes: NDArray[np.uint64], rows: NDArray[np.intp]) -> Runs:
    """In these rising rows of a column. This needs no table, so another thread can do it."""
    hashes = hashes.take(rows)
    changes = np.ones(len(hashes), np.bool_)
    changes[1:] = hashes[1:] != hashes[:-1]
    starts = np.flatnonzero(changes)
    return Runs(written, rows.take(starts), hashes.take(starts), np.diff(starts, append=len(rows)))


class TitleNumbers:
    """A hash table with linear probing, worked a column at a time.

    Titles are told apart by a 64-bit hash. In one English month in a million, two of them are taken for one.
    """

    def __init__(self, listing: BinaryIO, expected: int) -> None:
        """Each new title becomes the next line of `listing`, under a header and as a reader sees it."""
        self.count = 0
        self._listing = listing
        listing.write(b"title\n")
        self._used = 0
        self._hashes = np.zeros(0, np.uint64)
        self._numbers = np.zeros(0, np.int32)
        self._make_room(expected)

    def number(self, runs: Runs) -> NDArray[np.int32]:
        """One for each row. A title has one number, however it is quoted."""
        self._make_room(2 * len(runs.hashes))
        slots = self._claim(runs.hashes)
        numbers = self._numbers.take(slots)
        unseen = np.flatnonzero(numbers == _FREE)
        if len(unseen):
            titles, slots = _at(runs.written, runs.starts[unseen]), slots[unseen]
            quoted = titles.str.ends_with('"')
            if quoted.any():
                self._add_quoted(titles.filter(quoted), slots[quoted.to_numpy()])
            self._add(titles, slots)
            numbers[unseen] = self._numbers.take(slots)
        return np.repeat(numbers - 1, runs.lengths)

    def _add_quoted(self, written: pl.Series, slots: NDArray[np.int64]) -> None:
        titles = pl.Series([unquote(title) for title in written], dtype=pl.String)
        plain_slots = self._claim(hashes_of(titles))
        self._add(titles, plain_slots)
        self._numbers[slots] = self._numbers.take(plain_slots)
        self._used += int(np.count_nonzero(plain_slots != slots))

    def _add(self, titles: pl.Series, slots: NDArray[np.int64]) -> None:
        rows = np.flatnonzero(self._numbers.take(slots) == _FREE)
        # A new title may be in several rows. All write their row into its slot, and the one that stays lists it.
        self._numbers[slots[rows]] = rows
        rows = rows[self._numbers.take(slots[rows]) == rows]
        self._numbers[slots[rows]] = self.count + 1 + np.arange(len(rows))
        self.count += len(rows)
        self._used += len(rows)
        if len(rows):
            lines = _at(titles, rows).str.join("\n").cast(pl.Binary).item()
            self._listing.write(lines.replace(b"_", b" ") + b"\n")

    def _claim(self, hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The slot of each hash. One that isn't in the table takes the first free slot."""
        last = len(self._hashes) - 1
        slots = hashes.view(np.int64) & last
        waiting = np.flatnonzero(self._hashes.take(slots) != hashes)
        while len(waiting):
            tried, wanted = slots[waiting], hashes[waiting]
            free = self._hashes[tried] == _FREE
            self._hashes[tried[free]] = wanted[free]
            waiting = waiting[self._hashes[tried] != wanted]
            slots[waiting] = (slots[waiting] + 1) & last
        return slots

    def _make_room(self, more: int) -> None:
        """Keeps the table at most half full."""
        size = 1 << (2 * (self._used + more)).bit_length()
        if size > len(self._hashes):
            used = np.flatnonzero(self._hashes)
            hashes, numbers = self._hashes[used], self._numbers[used]
            self._hashes, self._numbers = np.zeros(size, np.uint64), np.zeros(size, np.int32)
            self._numbers[self._claim(hashes)] = numbers


def hashes_of(titles: pl.Series) -> NDArray[np.uint64]:
    return titles.hash().to_numpy().clip(min=_FREE + 1)


def _at(titles: pl.Series, rising_rows: NDArray[np.intp]) -> pl.Series:
    """Quicker than `gather` on a column that is in several chunks."""
    chosen = np.zeros(len(titles), np.bool_)
    chosen[rising_rows] = True
    return titles.filter(pl.Series(chosen))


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


def convert(file: Path, wiki: WikiAddresses, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    rows = {kind: _Rows() for kind in _MOVES}
    with open_rows(file, wiki) as (row_format, frames):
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
    if "kind" not in row_format.columns:
        (folder / (ANALYTICS if row_format.addresses else UNTYPED)).touch()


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
