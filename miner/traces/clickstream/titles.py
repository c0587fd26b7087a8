"""Gives each title of a file a number, without making Python objects of millions of titles."""

from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.traces.clickstream.quoting import unquote

# The table holds no hash of 0, and each number plus 1, so that a new table is all zeros and costs nothing to make.
_FREE = 0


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
