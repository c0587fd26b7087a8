"""Sums the routes of two or more clicks between pages that have no link."""

import logging

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.traces.clickstream.month import Month, Pages
from miner.traces.clickstream.routes import FEWEST_READERS, Routes, follow

log = logging.getLogger(__name__)

# A file too large for all its two-click routes to be followed keeps its largest flows. Any other keeps a wide pool.
MOST_PAIRS = 500_000
SMALLEST_FLOW = 0.005
VIA_PAGES = 3
DIGITS = 4


def pair_key(sources: NDArray[np.int32], targets: NDArray[np.int32]) -> NDArray[np.int64]:
    """One number for a pair of pages, which sorts and joins faster than two."""
    return sources.astype(np.int64) << 32 | targets


def pair_pages(keys: pl.Series) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    return (keys.to_numpy() >> 32).astype(np.int32), keys.to_numpy().astype(np.int32)


def indirect_flows(month: Month, sources: Pages, targets: Pages, closed: Pages, also: pl.Series) -> pl.DataFrame:
    """`pair`, `indirect` and `via` of the largest flows, and of the pairs in `also`. No route passes `closed`."""
    routes = [_first_arrivals(found, sources, targets) for found in _follow(month, sources, targets, closed)]
    log.debug("Followed the two-click routes with more than %.3g readers", routes[0].floor)
    flows = (
        pl.concat(pl.DataFrame({"pair": _pairs(found), "indirect": found.readers}) for found in routes)
        .sort("pair")  # which also makes the look-up of links quick
        .group_by("pair", maintain_order=True)
        .agg(pl.col("indirect").sum().round(DIGITS))
    )
    flows = flows.filter(month.clicks_between(*pair_pages(flows["pair"])) == 0)
    least = pl.col("indirect").top_k(MOST_PAIRS).min() if routes[0].floor > FEWEST_READERS else SMALLEST_FLOW
    flows = flows.filter((pl.col("indirect") >= least) | pl.col("pair").is_in(also.implode()))
    return flows.join(_via(month, routes, flows["pair"]), on="pair", how="left")


def _follow(month: Month, sources: Pages, targets: Pages, closed: Pages) -> list[Routes]:
    """Starts from the end with fewer pages, so that the budget goes to the pairs that were asked for."""
    views = np.where(closed, np.inf, month.views)
    if sources.sum() <= targets.sum():
        return list(follow(month.clicks, views, sources))
    backwards = follow(month.clicks.T.tocsr(), views, targets)
    return [Routes(found.pages[::-1], found.readers, found.floor) for found in backwards]


def _first_arrivals(routes: Routes, sources: Pages, targets: Pages) -> Routes:
    """A reader counts once for a target, on first reaching it."""
    pages = routes.pages
    return routes.take(np.flatnonzero(sources[pages[0]] & targets[pages[-1]] & (pages[:-1] != pages[-1]).all(axis=0)))


def _pairs(routes: Routes) -> NDArray[np.int64]:
    return pair_key(routes.pages[0], routes.pages[-1])


def _via(month: Month, routes: list[Routes], pairs: pl.Series) -> pl.DataFrame:
    """The pages that most of each pair's readers went through."""
    visits = pl.concat(
        pl.DataFrame({"pair": _pairs(found), "via": middle, "readers": found.readers}).filter(middle != found.pages[0])
        for found in routes
        for middle in found.pages[1:-1]
    ).filter(pl.col("pair").is_in(pairs.implode()))
    # Ties go by title, because page numbers depend on the order of the file's rows.
    middles = visits["via"].unique()
    alphabet = pl.DataFrame({"via": middles, "place": month.titles(middles)(middles).rank("ordinal")})
    return (
        visits.group_by("pair", "via")
        .agg(pl.col("readers").sum().round(DIGITS))
        .join(alphabet, on="via")
        .sort("pair", "readers", "place", descending=[False, True, False])
        .group_by("pair")
        .agg(pl.col("via").head(VIA_PAGES))
    )
