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
# A word that only a few articles have is mostly a slip or a stray name. One that this many have counts half.
RARE = 5
STRENGTH_BITS = 20


class Cells(NamedTuple):
    rows: NDArray[np.integer]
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
        found_in = articles_with[buckets]
        idf = np.log((articles + 1) / found_in) * found_in / (found_in + RARE)
        return cls(buckets.astype(np.uint32), idf.astype(np.float32))

    def weigh(self, words: pl.DataFrame, columns: NDArray[np.int32], most: int) -> Cells:
        """Rows of unit length from the `most` strongest words of each text. `columns` has each word's column."""
        rows, counts, idf = words["row"].to_numpy(), words["count"].to_numpy().astype(np.float32), self.idf[columns]
        texts = np.cumsum(np.diff(rows, prepend=rows[:1]) > 0, dtype=np.int64)
        kept = _strongest(texts, columns, counts * idf, most)
        weights = (1 + np.log(counts[kept])) * idf[kept]
        lengths = np.sqrt(np.bincount(texts[kept], weights * weights)).astype(np.float32)
        return Cells(rows[kept], columns[kept], weights / lengths[texts[kept]])


def _strongest(
    texts: NDArray[np.int64], columns: NDArray[np.int32], strengths: NDArray[np.float32], most: int
) -> NDArray[np.bool_]:
    """Sorts text, weakness and column as one integer, which is many times faster than sorting by three keys."""
    sizes = np.bincount(texts)
    # The bits of positive floats sort as the numbers do.
    weakness = ~strengths.view(np.uint32) >> (32 - STRENGTH_BITS)
    ranks = (texts << STRENGTH_BITS | weakness) << BUCKET_BITS | columns
    last_kept = np.cumsum(sizes) - sizes + np.minimum(sizes, most) - 1
    kept: NDArray[np.bool_] = ranks <= np.repeat(np.sort(ranks)[last_kept], sizes)
    return kept
