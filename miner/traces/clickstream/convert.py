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
from miner.workers import ahead, in_order

# The table holds each number plus 1, so that a new table is all zeros and costs nothing to make.
_FREE = 0

TITLES = "titles.txt"
# Empty files that mark a month with no type column: one of titles, and one from web analytics.
UNTYPED, ANALYTICS = "untyped", "analytics"
MATRIX_PARTS = ("data", "indices", "indptr")
# A guess at the number of pages saves growing the table of titles.
_BYTES_A_PAGE, _ENGLISH_PAGES = 100, 7_000_000
_PAGES_SUMMED_AT_ONCE = 20_000
_MOVES = ("link", "other")


class Cells(NamedTuple):
    """Some titles of one column of a clickstream: as written, with their rows and their hashes."""

    written: pl.Series
    rows: NDArray[np.intp]
    hashes: NDArray[np.uint64]


class TitleNumbers:
    """A hash table with linear probing, worked a column at a time.

    Titles are told apart by a 64-bit hash. Its low bits choose the slot, and the slot holds the title's number in their
    place, so that a look-up waits for memory only once.
    """

    def __init__(self, listing: BinaryIO, expected: int) -> None:
        """Each new title becomes the next line of `listing`, under a header."""
        self.count = 0
        self._listing = listing
        listing.write(b"title\n")
        self._quoted = 0
        self._hashes = bytearray()
        self._slots = np.zeros(0, np.uint64)
        self._make_room(expected)

    @property
    def hashes(self) -> NDArray[np.uint64]:
        """Each title's hash, at the place of its number."""
        return np.frombuffer(self._hashes, np.uint64)

    def number(self, cells: Cells) -> NDArray[np.int32]:
        """A title has one number, however it is quoted."""
        self._make_room(2 * len(cells.hashes))
        slots, numbers = self._claim(cells.hashes)
        unseen = np.flatnonzero(numbers == _FREE)
        if len(unseen):
            titles, slots = cells.written.gather(cells.rows.take(unseen)), slots.take(unseen)
            quoted = titles.str.ends_with('"')
            if quoted.any():
                self._add_quoted(titles.filter(quoted), slots[quoted.to_numpy()])
            self._add(titles, cells.hashes.take(unseen), slots)
            numbers[unseen] = self._numbers(slots)
        return np.subtract(numbers, 1, dtype=np.int32, casting="unsafe")

    def _add_quoted(self, written: pl.Series, slots: NDArray[np.int64]) -> None:
        titles = pl.Series([unquote(title) for title in written], dtype=pl.String)
        hashes = hashes_of(titles)
        plain_slots, _ = self._claim(hashes)
        self._add(titles, hashes, plain_slots)
        self._slots[slots] |= self._numbers(plain_slots)
        self._quoted += len(slots)

    def _add(self, titles: pl.Series, hashes: NDArray[np.uint64], slots: NDArray[np.int64]) -> None:
        rows = np.flatnonzero(self._numbers(slots) == _FREE)
        # A new title may be in several rows. All write their row into its slot, and the one that stays lists it.
        places = slots.take(rows)
        claims = self._slots.take(places)
        self._slots[places] = rows
        stays = np.flatnonzero(self._slots.take(places).view(np.int64) == rows)
        rows, before, self.count = rows.take(stays), self.count, self.count + len(stays)
        self._slots[places.take(stays)] = claims.take(stays) | np.arange(before + 1, self.count + 1, dtype=np.uint64)
        if len(rows):
            self._hashes.extend(hashes.take(rows).data)
            titles.gather(rows).to_frame().write_csv(self._listing, include_header=False, quote_style="never")

    def _numbers(self, slots: NDArray[np.int64]) -> NDArray[np.uint64]:
        return self._slots.take(slots) & np.uint64(len(self._slots) - 1)

    def _claim(self, hashes: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
        """The slot of each hash, and the number in it. One that isn't in the table takes the first free slot."""
        last = len(self._slots) - 1
        slots = hashes.view(np.int64) & last
        high_bits = hashes & ~np.uint64(last)
        high_bits[high_bits == _FREE] = last + 1
        # Where the high bits are the same, this leaves the number.
        numbers = self._slots.take(slots) ^ high_bits
        waiting = np.flatnonzero(numbers > last)
        tried, wanted = slots.take(waiting), high_bits.take(waiting)
        while len(waiting):
            free = np.flatnonzero(self._slots.take(tried) == _FREE)
            self._slots[tried.take(free)] = wanted.take(free)
            found = self._slots.take(tried) ^ wanted
            slots[waiting], numbers[waiting] = tried, found
            left = np.flatnonzero(found > last)
            waiting, tried, wanted = waiting.take(left), (tried.take(left) + 1) & last, wanted.take(left)
        return slots, numbers

    def _make_room(self, more: int) -> None:
        """Keeps the table at most half full. A larger one finds the quoted spellings again as they come."""
        size = 1 << (2 * (self.count + self._quoted + more)).bit_length()
        if size > len(self._slots):
            self._slots, self._quoted = np.zeros(size, np.uint64), 0
            slots, _ = self._claim(self.hashes)
            self._slots[slots] |= np.arange(1, self.count + 1, dtype=np.uint64)


def hashes_of(titles: pl.Series) -> NDArray[np.uint64]:
    """Of titles with underscores."""
    return titles.hash().to_numpy()


class _Rows:
    """Growing columns. Unlike a list of arrays, a bytearray needs no joining and gives its memory back when freed."""

    def __init__(self) -> None:
        self._columns = [bytearray(), bytearray(), bytearray()]

    def add(self, sources: NDArray[np.int32], targets: NDArray[np.int32], clicks: NDArray[np.int32]) -> None:
        for column, values in zip(self._columns, (sources, targets, clicks), strict=True):
            column.extend(values.data)

    def matrix(self, pages: int) -> csr_array:
        """Gives up the rows. Two cores sort a half each."""

        def half(columns: Iterable[NDArray[np.int32]]) -> csr_array:
            sources, targets, clicks = columns
            return csr_array((clicks, (sources, targets)), (pages, pages))

        halves = (np.array_split(np.frombuffer(column, np.int32), 2) for column in self._columns)
        first, second = in_order(half, zip(*halves, strict=True))
        self._columns.clear()
        return first + second


class _Totals:
    """A sum for each page, while new pages keep coming."""

    def __init__(self, expected: int) -> None:
        self._sums = np.zeros(expected)

    def add(self, pages: NDArray[np.int32], clicks: NDArray[np.float64]) -> None:
        np.add.at(self.first(pages.max(initial=0) + 1), pages, clicks)

    def first(self, count: int) -> NDArray[np.float64]:
        if count > len(self._sums):
            before, self._sums = self._sums, np.zeros(2 * count)
            self._sums[: len(before)] = before
        return self._sums[:count]


class _Block(NamedTuple):
    """Files tend to be grouped by target, and a run of rows with one target needs one look-up."""

    targets: Cells
    """One for each run."""
    arrivals: NDArray[np.float64]
    direct: NDArray[np.float64]
    """Each run's arrivals with no referrer."""
    moves: dict[str, tuple[Cells, NDArray[np.int32], NDArray[np.int32]]]
    """For the rows of type `link` and `other` that come from a page: that page, the row's run, and its clicks."""


def convert(file: Path, wiki: WikiAddresses, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    rows = {kind: _Rows() for kind in _MOVES}
    with open_rows(file, wiki) as (row_format, frames):
        arrivals = _read(frames, folder, rows, min(file.stat().st_size // _BYTES_A_PAGE, _ENGLISH_PAGES))
    if not len(arrivals):
        raise InputError(file, "the file has no rows of clicks")
    views = np.zeros(len(arrivals))
    with ThreadPoolExecutor(1) as aside:
        saving = [aside.submit(np.save, folder / "arrivals", arrivals)]
        for kind, moves in rows.items():
            matrix = moves.matrix(len(arrivals))
            if row_format.addresses:  # Only now are the spellings of an address added up.
                matrix.data[matrix.data < wiki.floor] = 0
                matrix.eliminate_zeros()
            saving += [aside.submit(np.save, folder / f"{kind}-{part}", getattr(matrix, part)) for part in MATRIX_PARTS]
            _add_row_sums(matrix, views)
        np.save(folder / "views", np.maximum(views, arrivals, out=views))
    for saved in saving:
        saved.result()
    if "kind" not in row_format.columns:
        (folder / (ANALYTICS if row_format.addresses else UNTYPED)).touch()


def _add_row_sums(matrix: csr_array, sums: NDArray[np.float64]) -> None:
    """In parts, since a sum needs a wider copy of the counts."""
    for first in range(0, len(sums), _PAGES_SUMMED_AT_ONCE):
        bounds = matrix.indptr[first : first + _PAGES_SUMMED_AT_ONCE + 1]
        sums[first : first + len(bounds) - 1] += _sums(matrix.data[bounds[0] : bounds[-1]], bounds - bounds[0])


def _sums(counts: NDArray[np.int32], bounds: NDArray[np.integer]) -> NDArray[np.float64]:
    """Of the counts between each bound and the next. For short stretches this is far quicker than `reduceat`."""
    running = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, dtype=np.int64, out=running[1:])
    return np.diff(running.take(bounds)).astype(np.float64)


def _read(frames: Iterable[pl.DataFrame], folder: Path, rows: dict[str, _Rows], expected: int) -> NDArray[np.float64]:
    """Fills `rows`, saves the titles and the direct arrivals, and returns all the arrivals."""
    arrivals, direct = _Totals(expected), _Totals(expected)
    with (folder / TITLES).open("wb") as listing, ahead(map(_prepare, frames)) as blocks:
        pages = TitleNumbers(listing, expected)
        for block in blocks:
            targets = pages.number(block.targets)
            arrivals.add(targets, block.arrivals)
            direct.add(targets, block.direct)
            for kind, (sources, runs, clicks) in block.moves.items():
                rows[kind].add(pages.number(sources), targets.take(runs), clicks)
    np.save(folder / "hashes", pages.hashes)
    np.save(folder / "direct", direct.first(pages.count))
    return arrivals.first(pages.count)


def _prepare(frame: pl.DataFrame) -> _Block:
    counted = frame["target"].is_not_null() & (frame["kind"] != "redlink") & (frame["clicks"] > 0)
    if not counted.all():
        frame = frame.filter(counted)
    source, target, clicks = frame["source"].rechunk(), frame["target"].rechunk(), frame["clicks"].to_numpy()
    sources, targets = hashes_of(source), hashes_of(target)
    changes = np.ones(len(targets), np.bool_)
    np.not_equal(targets[1:], targets[:-1], out=changes[1:])
    starts, runs = np.flatnonzero(changes), np.cumsum(changes, dtype=np.int32) - 1
    from_page = source.is_not_null().to_numpy() & (sources != targets)
    moves = {kind: np.flatnonzero(from_page & (frame["kind"] == kind).to_numpy()) for kind in _MOVES}
    # In 2015 the sources outside the wiki had the type `other`.
    moves["other"] = moves["other"][~source.gather(moves["other"]).str.starts_with("other-").to_numpy()]
    direct = np.flatnonzero(sources == hashes_of(pl.Series(["other-empty"])))
    return _Block(
        targets=Cells(target, starts, targets.take(starts)),
        arrivals=_sums(clicks, np.append(starts, len(clicks))),
        direct=np.bincount(runs.take(direct), clicks.take(direct), len(starts)).astype(np.float64, copy=False),
        moves={
            kind: (Cells(source, rows, sources.take(rows)), runs.take(rows), clicks.take(rows))
            for kind, rows in moves.items()
        },
    )
