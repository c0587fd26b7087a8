"""Titles in bulk: their integer keys, and the article that each leads to."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.wikitext.bulk import normal_titles
from miner.wikitext.site import Site


def title_keys(site: Site, written: pl.Series) -> pl.Series:
    """64-bit hashes, the same for all spellings of a title."""
    return normal_titles(site, written).hash()


def find_keys(known: NDArray[np.unsignedinteger], wanted: NDArray[np.unsignedinteger]) -> NDArray[np.int32]:
    """Places in a sorted array, or -1."""
    found = np.full(len(wanted), -1, np.int32)
    if len(known):
        order = np.argsort(wanted)  # Searching in order misses the CPU's cache far less.
        places = np.searchsorted(known, wanted[order]).clip(max=len(known) - 1)
        found[order] = np.where(known[places] == wanted[order], places, -1)
    return found


@dataclass(frozen=True)
class TitleTable:
    keys: NDArray[np.uint64]
    """Of articles and redirects, sorted."""
    articles: NDArray[np.int32]
    """The article that each key leads to, or -1."""

    def ids(self, keys: pl.Series) -> NDArray[np.int32]:
        ids = find_keys(self.keys, keys.to_numpy())
        ids[ids >= 0] = self.articles[ids[ids >= 0]]
        return ids
