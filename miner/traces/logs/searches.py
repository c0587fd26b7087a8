"""The searches in which the source is what sends readers to the target."""

import polars as pl

from miner.traces.logs.chance import beyond_chance
from miner.traces.logs.counts import Browsing

# The day's news is searched for from every page. A source must send readers there this many times as often.
SEARCH_LIFT = 2
SEARCHES = pl.col("searches")


def strong_searches(browsing: Browsing) -> pl.DataFrame:
    """Columns `source`, `target`, `searches`, and `excess` over the rate at which other pages' readers search."""
    counted = (
        browsing.searches.rename({"clients": "searches"})
        .join(browsing.visits.select(source="page", readers="clients"), on="source")
        .join(browsing.search_starts.rename({"clients": "starts"}), on="source")
        .join(browsing.search_ends.rename({"clients": "ends"}), on="target")
    )
    tests = len(browsing.search_starts) * len(browsing.search_ends)
    among_readers = _stands_out(counted, "readers", browsing.all_visits, tests)
    # Some pages make their readers search more, for anything. That takes other searches to tell: of other sources,
    # and of this source and target with other pages.
    among_searches = _stands_out(counted, "starts", browsing.all_searches, tests)
    alone = (2 * pl.col("starts") >= browsing.all_searches) | (pl.min_horizontal("starts", "ends") <= 2 * SEARCHES)
    excess = (SEARCHES - _expected("readers", browsing.all_visits)).round(2)
    return counted.filter(among_readers, alone | among_searches).select("source", "target", SEARCHES, excess=excess)


def _expected(size: str, everyone: int) -> pl.Expr:
    """The searches for the target that the source would have, at the rate of all other pages."""
    return pl.col(size) * (pl.col("ends") - SEARCHES) / (everyone - pl.col(size)).clip(lower_bound=1)


def _stands_out(counted: pl.DataFrame, size: str, everyone: int, tests: int) -> pl.Expr:
    large = counted.with_row_index().filter(SEARCH_LIFT * _expected(size, everyone) <= SEARCHES)
    sure = large.filter(beyond_chance(large.select(SEARCHES, size, "ends", pl.lit(everyone)), tests))
    return pl.row_index().is_in(sure["index"].implode())
