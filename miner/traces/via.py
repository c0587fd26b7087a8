"""Chooses the pages that most of a pair's readers went through, for millions of pairs at once."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from miner.traces.demand import PAGES_IN_VIA


def most_used(
    pairs: int, rows: NDArray[np.integer], pages: NDArray[np.integer], readers: NDArray[np.float64], digits: int
) -> pl.Series:
    """For each pair a list of page numbers, or null. `rows` are the pairs' numbers.

    Readers are compared to so many digits, and a tie goes to the lower page.
    """
    ways = csr_array((readers, (rows, pages)), shape=(pairs, int(pages.max(initial=0)) + 1))
    pages, totals, sizes = ways.indices, ways.data.round(digits), np.diff(ways.indptr)
    rows, lengths = np.repeat(np.arange(pairs), sizes), sizes.clip(max=PAGES_IN_VIA)
    firsts, chosen = np.cumsum(lengths) - lengths, np.zeros(lengths.sum(), np.int32)
    # Taking out each pair's best a few times over is several times as quick as sorting.
    for place in range(PAGES_IN_VIA):
        most = np.zeros(pairs)
        np.maximum.at(most, rows, totals)
        best = np.flatnonzero(totals == most[rows])
        best = best[np.diff(rows[best], prepend=-1) > 0]
        chosen[firsts[rows[best]] + place], totals[best] = pages[best], -1
        left = np.flatnonzero(totals >= 0)
        rows, pages, totals = rows[left], pages[left], totals[left]
    owners = pl.Series("row", np.repeat(np.arange(pairs), lengths)).set_sorted()
    lists = pl.DataFrame({"row": owners, "via": chosen}).group_by("row", maintain_order=True).agg("via")["via"]
    return lists.gather(pl.Series(np.cumsum(sizes > 0) - 1).set(pl.Series(sizes == 0), None))
