"""Gives each title of a file a number, without making Python objects of millions of titles."""

from typing import BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

# The table holds no hash of 0, and each number plus 1, so that a new table is all zeros and costs nothing to make.
_FREE = 0


class TitleNumbers:
    """A hash table with linear probing, worked a column at a time.

    Titles are told apart by a 64-bit hash. In one English month in a million, two of them are taken for one.
    """

    def __init__(self, listing: BinaryIO, expected: int) -> None:
        """Each new title becomes the next line of `listing`, under a header and as a reader sees it."""
        self.count = 0
        self._listing = listing
        listing.write(b"title\n")
        self._hashes = np.zeros(0, np.uint64)
        self._numbers = np.zeros(0, np.int32)
        self._make_room(expected)

    def number(self, titles: pl.Series) -> NDArray[np.int32]:
        hashes = np.maximum(titles.hash().to_numpy(), _FREE + 1)
        # Files tend to be grouped by one of their columns, and a run of one title needs one look-up.
        runs = np.flatnonzero(hashes != np.append(np.uint64(_FREE), hashes[:-1]))
        self._make_room(len(runs))
        slots = self._claim(hashes.take(runs))
        numbers = self._numbers.take(slots)
        unseen = np.flatnonzero(numbers == _FREE)
        if len(unseen):
            fresh, first, repeats = np.unique(slots[unseen], return_index=True, return_inverse=True)
            self._numbers[fresh] = self.count + 1 + np.arange(len(fresh))
            numbers[unseen] = self.count + 1 + repeats
            self.count += len(fresh)
            lines = titles.gather(runs[unseen[first]]).str.join("\n").cast(pl.Binary).item()
            self._listing.write(lines.replace(b"_", b" ") + b"\n")
        return np.repeat(numbers - 1, np.diff(runs, append=len(hashes)))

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
        size = 1 << (2 * (self.count + more)).bit_length()
        if size > len(self._hashes):
            used = np.flatnonzero(self._hashes)
            hashes, numbers = self._hashes[used], self._numbers[used]
            self._hashes, self._numbers = np.zeros(size, np.uint64), np.zeros(size, np.int32)
            self._numbers[self._claim(hashes)] = numbers
