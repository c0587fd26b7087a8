"""Gives each title of a file a number, without making Python objects of millions of titles."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

_FREE = 0
_BACKSLASHED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')
_DOUBLED = re.compile(r'"((?:[^"]|"")+)"')
_MANGLED = re.compile(r'([^"\\]*)\\((?:[^"\\]|\\["\\])*")')


def unquote(written: str) -> str:
    """The title, whoever quoted it. Before 2024-03 nobody did, and `"Heroes"` is a title with its marks."""
    # A CSV reader that knows no backslashes swallows the opening mark and the first escaped one.
    if mangled := _MANGLED.fullmatch(written):
        written = '"{}\\"{}'.format(*mangled.groups())
    if (quoted := _BACKSLASHED.fullmatch(written)) and '"' in quoted[1]:
        return re.sub(r"\\(.)", r"\1", quoted[1])
    # Spreadsheets quote a title with a mark or a comma in it.
    if (quoted := _DOUBLED.fullmatch(written)) and ('"' in quoted[1] or "," in quoted[1]):
        return quoted[1].replace('""', '"')
    return written


class TitleNumbers:
    """A hash table with linear probing, worked a column at a time.

    Titles are told apart by a 64-bit hash. In one English month in a million, two of them are taken for one.
    """

    def __init__(self) -> None:
        self._hashes = np.zeros(1 << 10, np.uint64)
        self._numbers = np.full(1 << 10, -1, np.int32)
        self._titles = pl.Series("title", [], pl.String)

    @property
    def titles(self) -> pl.Series:
        """By number, as a reader sees them."""
        return self._titles

    def number(self, written: pl.Series) -> NDArray[np.int32]:
        quoted = written.str.ends_with('"').arg_true()
        if len(quoted):
            written = written.clone().scatter(quoted, [unquote(title) for title in written.gather(quoted)])
        self._make_room(len(written))
        slots = self._claim(np.maximum(written.hash().to_numpy(), _FREE + 1))
        numbers = self._numbers[slots]
        unseen = np.flatnonzero(numbers < 0)
        fresh, first, repeats = np.unique(slots[unseen], return_index=True, return_inverse=True)
        self._numbers[fresh] = len(self._titles) + np.arange(len(fresh))
        numbers[unseen] = len(self._titles) + repeats
        self._titles.append(written.gather(unseen[first]).str.replace_all("_", " ", literal=True))
        return numbers

    def _claim(self, hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The slot of each hash. One that isn't in the table takes the first free slot."""
        last = len(self._hashes) - 1
        slots = hashes.view(np.int64) & last
        waiting = np.flatnonzero(self._hashes[slots] != hashes)
        while len(waiting):
            tried, wanted = slots[waiting], hashes[waiting]
            free = self._hashes[tried] == _FREE
            self._hashes[tried[free]] = wanted[free]
            waiting = waiting[self._hashes[tried] != wanted]
            slots[waiting] = (slots[waiting] + 1) & last
        return slots

    def _make_room(self, more: int) -> None:
        """Keeps the table at most half full."""
        size = 1 << (2 * (len(self._titles) + more)).bit_length()
        if size > len(self._hashes):
            used = np.flatnonzero(self._hashes)
            hashes, numbers = self._hashes[used], self._numbers[used]
            self._hashes, self._numbers = np.zeros(size, np.uint64), np.full(size, -1, np.int32)
            self._numbers[self._claim(hashes)] = numbers
