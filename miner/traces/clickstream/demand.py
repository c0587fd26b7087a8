"""Turns months of clickstream into the demand table, less the traffic that only looks like readers who want a link."""

import logging
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from config.errors import InputError
from config.settings import CACHE_GIGABYTES
from miner.files.cache import CacheKey, digest
from miner.pages.columns import pair_key
from miner.progress import progress
from miner.traces.clickstream.analytics import ANY_WIKI, WikiAddresses
from miner.traces.clickstream.month import (
    Month,
    PageFlags,
    clicks_between,
    converted,
    month_cache,
    month_of,
    trim,
    wiki_of,
)
from miner.traces.clickstream.routes import DIGITS, indirect_flows, pair_pages
from miner.traces.demand import PAIR, Demand, most_wanted_first, with_all_columns, with_titles

log = logging.getLogger(__name__)

MOST_PAIRS = 2_000_000

_READERS = pl.col("unlinked", "indirect")
_VIEWS = pl.col("source_views", "target_views")

# MediaWiki's own name for the main page; the logs' mark for an unknown title; and where that mark redirects.
NEVER_MEANT = ("Main Page", "-", "Hyphen-minus")

# A pair counts in full while it brings this share of its target's unlinked arrivals,
FULL_TARGET_SHARE = 1 / 3
# takes at most this share of its source's readers,
LIKELY_SOURCE_SHARE = 1 / 4
# and, for indirect flows, while readers come to the target from at most this many pages.
FULL_INLINKS = 100
_PARTS = 100


class Mined(NamedTuple):
    name: str | None
    """Such as 2024-10, if the file's name tells."""
    folder: Path
    """Kept in place of the Month, which would hold on to all the memory that it has mapped."""
    pairs: pl.DataFrame


class PageFacts(NamedTuple):
    """All that the wiki's pages change about a month's pairs. Mostly they change nothing, and `mine`'s are reused."""

    closed: list[int]
    """The pages that are no source, no target and no part of a route."""
    follows_moves: bool
    """Analytics don't say which moves were clicks. With pages to drop the linked pairs, all can count as both."""

    @classmethod
    def of(cls, month: Month, main_page: str | None) -> Self:
        return cls(_closed_pages(month, main_page), month.from_analytics and bool(main_page))


def clickstream_demand(
    files: Sequence[Path],
    *,
    cache_dir: Path,
    wiki: WikiAddresses = ANY_WIKI,
    main_page: str | None = None,
    top: int = 0,
    sources: Collection[str] = (),
    targets: Collection[str] = (),
    cache_gigabytes: float = CACHE_GIGABYTES,
) -> Demand:
    """Each file is a month. `top` is how many rows are needed, or 0 for all. The traffic is the newest month's.

    `main_page` is None where there are no pages.
    """
    cache = month_cache(cache_dir)
    folders = {file: converted(file, cache, wiki) for file in _newest_first(files)}
    in_use, newest = [*files, *folders.values()], next(iter(folders.values()))

    facts = {folder: PageFacts.of(Month(folder), main_page) for folder in folders.values()}

    def once(entry: str, name: str, key: CacheKey, work: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """Work for named pages is little, and seldom asked for twice."""
        if sources or targets:
            return work()
        in_use.append(cache.derived(entry, f"{name}-{digest(key)}.arrow", lambda draft: work().write_ipc(draft)))
        return pl.scan_ipc(in_use[-1], glob=False).collect()

    def pairs_of(folder: Path) -> pl.DataFrame:
        of_month = facts[folder]
        return once(folder.parent.name, "pairs", of_month, lambda: mine(Month(folder), of_month, sources, targets))

    def combined() -> pl.DataFrame:
        months = [Mined(month_of(file), folder, pairs_of(folder)) for file, folder in folders.items()]
        return most_wanted_first(lasting(months))

    def of_one_month() -> pl.DataFrame:
        return _titled(Month(newest), leading(pairs_of(newest), top)).pipe(most_wanted_first)

    if len(folders) > 1:
        entry = f"combined-{digest([folder.parent.name for folder in folders.values()])}"
        pairs = once(entry, "demand", list(facts.values()), combined)
    else:  # The titles of a few pairs are quickly found, and a daily job wants them all.
        pairs = of_one_month() if top else once(newest.parent.name, "demand", facts[newest], of_one_month)
    trim(cache, cache_gigabytes, keep=in_use)
    return Demand(with_all_columns(pairs.head(top or pairs.height)), traffic=Month(newest))


def _newest_first(files: Sequence[Path]) -> list[Path]:
    named = [file for file in files if wiki_of(file)]
    for file in named:
        if wiki_of(file) != wiki_of(named[0]):
            raise InputError(file, f"is from another wiki than {named[0].name}: mine one wiki at a time")
    distinct = {file.resolve(): file for file in files}
    return sorted(distinct.values(), key=lambda file: month_of(file) or "", reverse=True)


def mine(month: Month, facts: PageFacts, sources: Collection[str] = (), targets: Collection[str] = ()) -> pl.DataFrame:
    closed = month.flags(np.array(facts.closed, np.int32))
    starts, ends = _chosen(month, sources) & ~closed, _chosen(month, targets) & ~closed
    rows = month.unlinked.tocoo()
    unlinked = pl.DataFrame({"pair": pair_key(rows.row, rows.col), "unlinked": rows.data.astype(np.float64)})
    unlinked = unlinked.filter(
        starts[rows.row] & ends[rows.col] & (clicks_between(month.clicks, rows.row, rows.col) == 0)
    )
    links = month.moves if facts.follows_moves else month.clicks
    with progress("Following readers over links"), ThreadPoolExecutor(1) as aside:
        discounts = aside.submit(Discounts, month, closed)
        indirect = indirect_flows(month, links, starts, ends, closed, also=unlinked["pair"])
    pairs = unlinked.join(indirect, on="pair", how="full", coalesce=True)
    source, target = pair_pages(pairs["pair"])
    return pairs.drop("pair").with_columns(
        source=source,
        target=target,
        source_views=month.views[source],
        target_views=month.views[target],
        demand=discounts.result().demand(pairs, source, target).round(DIGITS),
        months=1,
    )


def leading(pairs: pl.DataFrame, top: int) -> pl.DataFrame:
    """The `top` most wanted, and whatever ties with the last of them. 0 is all."""
    return pairs.filter(pl.col("demand") >= pl.col("demand").top_k(top).min()) if 0 < top < pairs.height else pairs


def _titled(month: Month, pairs: pl.DataFrame) -> pl.DataFrame:
    return with_titles(pairs, month.titles(pairs["source"], pairs["target"], pairs["via"].explode().drop_nulls()))


def _chosen(month: Month, titles: Collection[str]) -> PageFlags:
    """Every page, unless some are named."""
    if not titles:
        return np.ones(len(month.views), np.bool_)
    return month.flags(month.ids(pl.Series(list(titles))))


def lasting(months: Sequence[Mined]) -> pl.DataFrame:
    """With titles. Readers are the months' mean. Demand is their geometric mean, which one big month cannot carry.

    The months come newest first.
    """
    sums = _summands(months[0], 0)
    for place, month in enumerate(months[1:], 1):
        sums = _summed(pl.concat([sums, _summands(month, place)]))
    means = leading(
        sums.with_columns(
            (_READERS / len(months)).round(DIGITS).replace(0, None),
            (_VIEWS / pl.col("months")).round(DIGITS),
            ((pl.col("demand") / len(months)).exp() - 1).round(DIGITS),
        ),
        MOST_PAIRS,
    )
    pairs = pl.concat(_described(month, means.filter(place=place)) for place, month in enumerate(months))
    return _still_unlinked(pairs, months).select(*PAIR, _READERS, _VIEWS, "via", "months", "demand")


def _summands(month: Mined, place: int) -> pl.DataFrame:
    """Each month numbers its pages differently, so a hash of the titles stands for the pair."""
    pairs = month.pairs
    titles = Month(month.folder).titles(pairs["source"], pairs["target"])
    return pairs.select(
        _READERS,
        _VIEWS,
        "months",
        pl.col("demand").log1p(),
        pair=pl.DataFrame({name: titles(pairs[name]) for name in PAIR}).hash_rows(),
        newest=pl.lit(place, pl.UInt16),
        place=pl.lit(place, pl.UInt16),
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
    )


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    """`place` and `row` point at the newest month that tells which pages readers went through."""
    rows = rows.sort(pl.col("indirect").fill_null(0) == 0, maintain_order=True)
    return (
        rows.group_by("pair")
        .agg(
            _READERS.sum(),
            _VIEWS.sum(),
            pl.col("months", "demand").sum(),
            pl.col("newest").min(),
            pl.col("place", "row").first(),
        )
        .select(rows.columns)
    )


def _described(month: Mined, means: pl.DataFrame) -> pl.DataFrame:
    return _titled(Month(month.folder), means.hstack(month.pairs.select(*PAIR, "via")[means["row"]]))


def _still_unlinked(pairs: pl.DataFrame, months: Sequence[Mined]) -> pl.DataFrame:
    """Drops a pair whose link was clicked in any month, unless it is known to have been missed since."""
    for month in months:
        later = [place for place, other in enumerate(months) if month.name and (other.name or "") > month.name]
        opened = Month(month.folder)
        unclicked = pl.Series(opened.clicks_on(pairs, opened.clicks) == 0)
        pairs = pairs.filter(pl.col("newest").is_in(later) | unclicked)
    return pairs


def _closed_pages(month: Month, main_page: str | None) -> list[int]:
    pages = month.ids(pl.Series([main_page or "", *NEVER_MEANT])).tolist()
    if pages[0] < 0 and (front := int(month.direct.argmax())) not in pages and _is_main_page(month, front):
        page = pl.Series([front])
        log.info("Leaving out %s, which has the traffic of a main page", month.titles(page)(page).item())
        pages.append(front)
    return sorted(set(pages) - {-1})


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
        for targets in np.array_split(month.moves.indices, _PARTS):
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
