"""Tells readers who wanted a link from traffic that only looks like them."""

import logging

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.traces.clickstream.month import Month, PageFlags

log = logging.getLogger(__name__)

# MediaWiki's own name for the main page; the logs' mark for an unknown title; and where that mark redirects.
NEVER_MEANT = ("Main Page", "-", "Hyphen-minus")

# A pair counts in full while it brings this share of its target's unlinked arrivals,
FULL_TARGET_SHARE = 1 / 3
# takes at most this share of its source's readers,
LIKELY_SOURCE_SHARE = 1 / 4
# and, for indirect flows, while readers come to the target from at most this many pages.
FULL_INLINKS = 100
_PARTS = 100


def closed_pages(month: Month, main_page: str | None) -> PageFlags:
    """The pages that are no source, no target and no part of a route."""
    pages = month.ids(pl.Series([main_page or "", *NEVER_MEANT]))
    closed = month.flags(pages)
    front = int(month.direct.argmax())
    if pages[0] < 0 and not closed[front] and _is_main_page(month, front):
        page = pl.Series([front])
        log.info("Leaving out %s, which has the traffic of a main page", month.titles(page)(page).item())
        closed[front] = True
    return closed


def _is_main_page(month: Month, page: int) -> bool:
    """Readers open it directly, and it leads all pages by far in searches made from it, or in readers."""
    searches = np.diff(month.unlinked.indptr)
    searched_from = searches[page] >= max(10, 2 * np.delete(searches, page).max(initial=0))
    towering = month.direct[page] >= max(100_000, 10 * np.delete(month.arrivals, page).max(initial=0))
    return bool(month.direct[page] > month.arrivals[page] / 2 and (searched_from or towering))


class Discounts:
    def __init__(self, month: Month, closed: PageFlags) -> None:
        self._arrivals = month.arrivals
        self._unlinked_arrivals = (~closed).astype(np.float64) @ month.unlinked
        self._inlinks = np.zeros(len(closed), np.int32)
        # In parts, since NumPy makes a wider copy of the indices.
        for targets in np.array_split(month.clicks.indices, _PARTS):
            np.add.at(self._inlinks, targets, np.int32(1))

    def demand(
        self, pairs: pl.DataFrame, sources: NDArray[np.int32], targets: NDArray[np.int32]
    ) -> NDArray[np.float64]:
        """Each pair's `unlinked` and `indirect` readers, weighted by how much they say about that very pair."""
        unlinked, indirect = (pairs[name].fill_null(0).to_numpy() for name in ("unlinked", "indirect"))
        particular = _weight(unlinked, FULL_TARGET_SHARE * self._unlinked_arrivals[targets])
        # An excerpt may lack a source's arrivals, and then its share is unknown.
        arrivals = self._arrivals[sources]
        human = np.where(arrivals >= unlinked, _weight(LIKELY_SOURCE_SHARE * arrivals, unlinked), 1)
        uncommon = _weight(FULL_INLINKS, self._inlinks[targets])
        demand: NDArray[np.float64] = unlinked * particular * human + indirect * uncommon
        return demand


def _weight(part: NDArray[np.float64] | float, whole: NDArray[np.number]) -> NDArray[np.float64]:
    """The square root keeps more readers ahead of fewer, whatever the discount."""
    shares = np.ones(len(whole))
    np.divide(part, whole, out=shares, where=whole > part)
    return np.sqrt(shares)
