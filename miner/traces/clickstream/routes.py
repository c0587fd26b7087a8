"""Follows readers over links, click by click, along every route that enough of them take.

A route s → u → v → t carries clicks(s,u) · clicks(u,v)/views(u) · clicks(v,t)/views(v) readers.
The product reads the same from either end, so the transposed matrix gives the routes that end on a page.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# How many routes of two clicks are kept, how many of three, and so on.
BUDGETS = (3_000_000, 1_000_000, 300_000, 100_000, 30_000)
FEWEST_READERS = 0.001
_RAISE = 1.25
_MOST_CLICKS = 2**31 - 1
_PART_PAGES = 20_000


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
    pages = np.flatnonzero(np.diff(clicks.indptr))
    share[pages] = np.maximum.reduceat(clicks.data, clicks.indptr[pages]) / views[pages] * (1 + 1e-6)
    return share


def _first_clicks(clicks: csr_array, busiest: NDArray[np.float32], starts: NDArray[np.bool_]) -> Routes:
    best = busiest[clicks.indices]
    best *= clicks.data
    best *= np.repeat(starts, np.diff(clicks.indptr))
    floor = _floor(best, BUDGETS[0], FEWEST_READERS)
    links = np.flatnonzero(best > floor)
    sources = np.repeat(np.arange(len(starts), dtype=np.int32), np.diff(np.searchsorted(links, clicks.indptr)))
    return Routes(np.stack([sources, clicks.indices[links]]), clicks.data[links].astype(np.float64), floor)


def _promising(routes: Routes, busiest: NDArray[np.float32], budget: int) -> Routes:
    """The routes whose best next click may make the budget, in the order of their last page."""
    best = routes.readers * busiest[routes.pages[-1]]
    floor = _floor(best, budget, routes.floor)
    kept = np.flatnonzero(best > floor)
    return Routes(routes.pages, routes.readers, floor).take(kept[np.argsort(routes.pages[-1, kept])])


def _floor(best: NDArray[np.floating], budget: int, least: float) -> float:
    """No more than `budget` values exceed it."""
    above = best[best > least]
    if len(above) <= budget:
        return least
    above.partition(-budget - 1)
    return float(above[-budget - 1])


def _extend(routes: Routes, clicks: csr_array, views: NDArray[np.float64], budget: int) -> Routes:
    """Adds a click to the routes, raising the floor until the longer routes fit the budget."""
    last, floor = routes.pages[-1], routes.floor
    readers_per_click = routes.readers / views[last]
    needed = _whole(floor / readers_per_click)
    links = _Links(clicks, last, needed)
    first = links.position(last, _MOST_CLICKS)
    counts = links.position(last, needed) - first
    while counts.sum() > budget:
        floor *= _RAISE
        alive = np.flatnonzero(counts)
        counts[alive] = links.position(last[alive], _whole(floor / readers_per_click[alive])) - first[alive]
    parents = np.repeat(np.arange(len(last)), counts)
    taken = np.arange(len(parents)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    pages = np.vstack([routes.pages.take(parents, axis=1), links.targets[taken]])
    return Routes(pages, readers_per_click[parents] * links.clicks[taken], floor)


class _Links:
    """The links from `pages` with more clicks than one of the page's `needed`, by page and then most used first."""

    def __init__(self, matrix: csr_array, pages: NDArray[np.int32], needed: NDArray[np.int32]) -> None:
        runs = np.flatnonzero(np.diff(pages, prepend=-1))
        fewest, parts = np.minimum.reduceat(needed, runs), []
        # In parts, because the pages' links are most of the matrix.
        for part in np.array_split(np.arange(len(runs)), len(runs) // _PART_PAGES + 1):
            rows = pages[runs[part]]
            links = matrix[rows]
            kept = np.flatnonzero(links.data > np.repeat(fewest[part], np.diff(links.indptr)))
            keys = _key(np.repeat(rows, np.diff(np.searchsorted(kept, links.indptr))), links.data[kept])
            order = np.argsort(keys)
            parts.append((keys[order], links.indices[kept[order]], links.data[kept[order]]))
        self._keys, self.targets, self.clicks = map(np.concatenate, zip(*parts, strict=True))

    def position(self, pages: NDArray[np.int32], clicks: NDArray[np.int32] | int) -> NDArray[np.intp]:
        """Where each page's links with at most that many clicks begin."""
        return np.searchsorted(self._keys, _key(pages, clicks))


def _whole(clicks: NDArray[np.float64]) -> NDArray[np.int32]:
    return np.minimum(clicks, _MOST_CLICKS).astype(np.int32)


def _key(pages: NDArray[np.int32], clicks: NDArray[np.int32] | int) -> NDArray[np.int64]:
    return (pages.astype(np.int64) << 32) - clicks
