"""From word counts to TF-IDF rows."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.pages.words import BUCKET_BITS

# A small wiki keeps nearly every word. A huge one shares this many between its articles, at 8 bytes each.
TERMS_IN_ALL = 400_000_000
MOST_TERMS = 2_000
FEWEST_TERMS = 32
WEIGHT_BITS = 20
LARGEST_WEIGHT = 512


class Cells(NamedTuple):
    rows: NDArray[np.int64]
    columns: NDArray[np.int32]
    weights: NDArray[np.float32]


def terms_per_article(articles: int) -> int:
    return max(FEWEST_TERMS, min(MOST_TERMS, TERMS_IN_ALL // max(articles, 1)))


@dataclass(frozen=True)
class Vocabulary:
    buckets: NDArray[np.uint32]
    """The hash bucket of each column, sorted."""
    idf: NDArray[np.float32]

    @classmethod
    def from_frequencies(cls, articles_with: NDArray[np.int32], articles: int) -> Self:
        buckets = np.flatnonzero(articles_with)
        idf = 1 + np.log((1 + articles) / (1 + articles_with[buckets]))
        return cls(buckets.astype(np.uint32), idf.astype(np.float32))

    def weigh(self, words: pl.DataFrame, columns: NDArray[np.int32], most: int) -> Cells:
        """Rows of unit length from the `most` strongest words of each text. `columns` has each word's column."""
        rows = words["row"].to_numpy().astype(np.int64)
        if not len(rows):
            return Cells(rows, columns, np.empty(0, np.float32))
        weights = (1 + np.log(words["count"].to_numpy(), dtype=np.float32)) * self.idf[columns]
        kept = _strongest(rows - rows[0], columns, weights, most)
        rows, columns, weights = rows[kept], columns[kept], weights[kept]
        lengths = np.sqrt(np.bincount(rows - rows[0], weights * weights)).astype(np.float32)
        return Cells(rows, columns, weights / lengths[rows - rows[0]])


def _strongest(
    rows: NDArray[np.int64], columns: NDArray[np.int32], weights: NDArray[np.float32], most: int
) -> NDArray[np.bool_]:
    """Sorts row, weakness and column as one integer, which is many times faster than sorting by three keys."""
    sizes = np.bincount(rows)
    weakness = ((1 - weights / LARGEST_WEIGHT) * (1 << WEIGHT_BITS)).astype(np.int64)
    ranks = (rows << WEIGHT_BITS | weakness) << BUCKET_BITS | columns
    last_kept = np.cumsum(sizes) - sizes + np.minimum(sizes, most) - 1
    kept: NDArray[np.bool_] = ranks <= np.repeat(np.sort(ranks)[last_kept], sizes)
    return kept
