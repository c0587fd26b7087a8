"""Follows readers over links, click by click, along every route that enough of them take.

A route s → u → v → t carries clicks(s,u) · clicks(u,v)/views(u) · clicks(v,t)/views(v) readers.
The product reads the same from either end, so the transposed matrix gives the routes that end on a page.
"""

import logging
from bisect import bisect_left
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from miner.pages.columns import pair_key
from miner.traces.clickstream.month import Month, PageFlags, clicks_between
from miner.traces.via import most_used

log = logging.getLogger(__name__)

# How many routes of two clicks are kept, how many of three, and so on.
BUDGETS = (3_000_000, 1_000_000, 300_000, 100_000, 30_000)
FEWEST_READERS = 0.001
_RAISE, _MOST_RAISES = 1.25, 130
_SAMPLED = 64
_MOST_CLICKS = 2**31 - 1
_PART_PAGES, _THREADS = 20_000, 2

Result = TypeVar("Result")

# A file too large for all its two-click routes to be followed keeps its largest flows. Any other keeps a wide pool.
MOST_PAIRS = 500_000
SMALLEST_FLOW = 0.005
DIGITS = 4


@dataclass(frozen=True)
class Routes:
    pages: NDArray[np.int32]
    """One column a route: its first page, then the page after each click."""
    readers: NDArray[np.float64]
    floor: float
    """Every route of this length with more readers is here."""

    def take(self, chosen: NDArray[np.intp]) -> Self:
        return type(self)(self.pages.take(chosen, axis=1), self.readers[chosen], self.floor)


def follow(clicks: csr_array, views: NDArray[np.float64], starts: NDArray[np.bool_]) -> Iterator[Routes]:
    """The routes from `starts`, of two clicks, then three, and so on. None passes a page with infinite views."""
    busiest = _busiest_share(clicks, views)
    routes = _first_clicks(clicks, busiest, starts)
    for budget in BUDGETS:
        routes = _extend(_promising(routes, busiest, budget), clicks, views, budget)
        yield routes


def _busiest_share(clicks: csr_array, views: NDArray[np.float64]) -> NDArray[np.float32]:
    """The share of each page's readers who take its most used link, rounded up."""
    share = np.zeros(len(views), np.float32)

    def fill(part: slice) -> None:
        bounds = clicks.indptr[part.start : part.stop + 1]
        pages = part.start + np.flatnonzero(np.diff(bounds))
        most = np.maximum.reduceat(clicks.data[: bounds[-1]], clicks.indptr[pages])
        share[pages] = most / views[pages] * (1 + 1e-6)

    _in_parts(fill, len(views))
    return share


def _first_clicks(clicks: csr_array, busiest: NDArray[np.float32], starts: NDArray[np.bool_]) -> Routes:
    """The links whose best next click may make the budget."""
    best = np.empty(clicks.nnz, np.float32)

    def fill(pages: slice) -> None:
        bounds = clicks.indptr[pages.start : pages.stop + 1]
        links = slice(bounds[0], bounds[-1])
        best[links] = busiest.take(clicks.indices[links]) * clicks.data[links].astype(np.float32)
        best[links] *= np.repeat(starts[pages], np.diff(bounds))

    _in_parts(fill, len(starts))
    floor = _floor(best, BUDGETS[0], FEWEST_READERS)
    links = np.flatnonzero(best > floor)
    sources = np.searchsorted(clicks.indptr, links.astype(clicks.indptr.dtype), side="right").astype(np.int32) - 1
    return Routes(np.stack([sources, clicks.indices[links]]), clicks.data[links].astype(np.float64), floor)


def _promising(routes: Routes, busiest: NDArray[np.float32], budget: int) -> Routes:
    """The routes whose best next click may make the budget, in the order of their last page."""
    best = routes.readers * busiest.take(routes.pages[-1])
    floor = _floor(best, budget, routes.floor)
    kept = np.flatnonzero(best > floor)
    return Routes(routes.pages, routes.readers, floor).take(_by_page(routes.pages[-1].take(kept), kept))


def _by_page(pages: NDArray[np.int32], places: NDArray[np.intp]) -> NDArray[np.intp]:
    """The places in the order of their pages. Sorting both as one number is several times as quick as `argsort`."""
    return np.sort((pages.astype(np.int64) << 32) | places) & 0xFFFFFFFF


def _floor(best: NDArray[np.floating], budget: int, least: float) -> float:
    """`least`, raised until no more than `budget` values exceed it."""
    floors = [least * _RAISE**raises for raises in range(_MOST_RAISES)]
    return floors[bisect_left(floors, True, key=lambda floor: int(np.count_nonzero(best > floor)) <= budget)]


def _extend(routes: Routes, clicks: csr_array, views: NDArray[np.float64], budget: int) -> Routes:
    """Adds a click to the routes, raising the floor until the longer routes fit the budget."""
    last = routes.pages[-1]
    readers_per_click = routes.readers / views[last]
    links = _Links(clicks, last, _whole(routes.floor / readers_per_click))
    first = links.position(last, _MOST_CLICKS)

    def longer(raises: int, some: slice | NDArray[np.intp]) -> NDArray[np.intp]:
        """How many longer routes each of these routes gives."""
        needed = _whole(routes.floor * _RAISE**raises / readers_per_click[some])
        return links.position(last[some], needed) - first[some]

    # Counting is slow, so a sample tells where to begin.
    sample = slice(None, None, _SAMPLED)
    guess = bisect_left(range(_MOST_RAISES), True, key=lambda n: bool(longer(n, sample).sum() * _SAMPLED <= budget))
    raises = max(guess - 1, 0)
    while (counts := longer(raises, slice(None))).sum() <= budget and raises:
        raises -= 1
    while counts.sum() > budget:
        raises, alive = raises + 1, np.flatnonzero(counts)
        counts[alive] = longer(raises, alive)
    parents = np.repeat(np.arange(len(last)), counts)
    taken = np.arange(len(parents)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    pages = np.vstack([routes.pages.take(parents, axis=1), links.targets[taken]])
    return Routes(pages, readers_per_click[parents] * links.clicks[taken], routes.floor * _RAISE**raises)


class _Links:
    """The links from `pages` with more clicks than one of the page's `needed`, by page and then most used first."""

    def __init__(self, matrix: csr_array, pages: NDArray[np.int32], needed: NDArray[np.int32]) -> None:
        runs = np.flatnonzero(np.diff(pages, prepend=-1))
        distinct, fewest = pages[runs], np.minimum.reduceat(needed, runs)

        def pick(part: slice) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
            links = matrix[distinct[part]]
            kept = np.flatnonzero(links.data > np.repeat(fewest[part], np.diff(links.indptr)))
            keys = _key(np.repeat(distinct[part], np.diff(np.searchsorted(kept, links.indptr))), links.data[kept])
            order = np.argsort(keys)
            return keys[order], links.indices[kept[order]], links.data[kept[order]]

        self._keys, self.targets, self.clicks = map(np.concatenate, zip(*_in_parts(pick, len(runs)), strict=True))

    def position(self, pages: NDArray[np.int32], clicks: NDArray[np.int32] | int) -> NDArray[np.intp]:
        """Where each page's links with at most that many clicks begin."""
        return np.searchsorted(self._keys, _key(pages, clicks))


def _in_parts(work: Callable[[slice], Result], pages: int) -> list[Result]:
    """Keeps temporary arrays small and the cores busy. There is always a part, if only an empty one."""
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(work, (slice(start, start + _PART_PAGES) for start in range(0, pages + 1, _PART_PAGES))))


def _whole(clicks: NDArray[np.float64]) -> NDArray[np.int32]:
    return np.minimum(clicks, _MOST_CLICKS).astype(np.int32)


def _key(pages: NDArray[np.int32], clicks: NDArray[np.int32] | int) -> NDArray[np.int64]:
    return (pages.astype(np.int64) << 32) - clicks


def pair_pages(keys: pl.Series) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    return (keys.to_numpy() >> 32).astype(np.int32), keys.to_numpy().astype(np.int32)


def indirect_flows(
    month: Month, links: csr_array, sources: PageFlags, targets: PageFlags, closed: PageFlags, also: pl.Series
) -> pl.DataFrame:
    """`pair`, `indirect` and `via` of the largest flows, and of the pairs in `also`. No route passes `closed`."""
    routes = [
        _first_arrivals(found, sources, targets) for found in _follow(links, month.views, sources, targets, closed)
    ]
    log.debug("Followed the two-click routes with more than %.3g readers", routes[0].floor)
    flows = (
        pl.concat(pl.DataFrame({"pair": _pairs(found), "indirect": found.readers}) for found in routes)
        .sort("pair")  # which also makes the look-up of links quick
        .group_by("pair", maintain_order=True)
        .agg(pl.col("indirect").sum().round(DIGITS))
    )
    flows = flows.filter(clicks_between(month.clicks, *pair_pages(flows["pair"])) == 0)
    least = pl.col("indirect").top_k(MOST_PAIRS).min() if routes[0].floor > FEWEST_READERS else SMALLEST_FLOW
    flows = flows.filter((pl.col("indirect") >= least) | pl.col("pair").is_in(also.implode()))
    return flows.with_columns(via=_via(month, routes, flows["pair"]))


def _follow(
    links: csr_array, views: NDArray[np.float64], sources: PageFlags, targets: PageFlags, closed: PageFlags
) -> list[Routes]:
    """Starts from the end with fewer pages, so that the budget goes to the pairs that were asked for."""
    views = np.where(closed, np.inf, views)
    if sources.sum() <= targets.sum():
        return list(follow(links, views, sources))
    backwards = follow(links.T.tocsr(), views, targets)
    return [Routes(found.pages[::-1], found.readers, found.floor) for found in backwards]


def _first_arrivals(routes: Routes, sources: PageFlags, targets: PageFlags) -> Routes:
    """A reader counts once for a target, on first reaching it."""
    pages = routes.pages
    return routes.take(np.flatnonzero(sources[pages[0]] & targets[pages[-1]] & (pages[:-1] != pages[-1]).all(axis=0)))


def _pairs(routes: Routes) -> NDArray[np.int64]:
    return pair_key(routes.pages[0], routes.pages[-1])


def _via(month: Month, routes: list[Routes], pairs: pl.Series) -> pl.Series:
    """The pages that most of each pair's readers went through."""
    visits = pl.concat(
        pl.DataFrame({"pair": _pairs(found), "via": middle, "readers": found.readers}).filter(middle != found.pages[0])
        for found in routes
        for middle in found.pages[1:-1]
    ).join(pairs.to_frame().with_row_index("row"), "pair", maintain_order="left")
    # Ties go by title, because page numbers depend on the order of the file's rows.
    middles = visits["via"].unique()
    alphabet = middles.gather(month.titles(middles)(middles).arg_sort())
    places = np.zeros(len(month.views), np.int32)
    places[alphabet.to_numpy()] = np.arange(len(alphabet))
    rows, via, readers = (visits[name].to_numpy() for name in ("row", "via", "readers"))
    lists = most_used(len(pairs), rows, places[via], readers, DIGITS)
    return lists.list.eval(pl.element().map_batches(alphabet.gather, alphabet.dtype, is_elementwise=True))
