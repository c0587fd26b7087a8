"""Goes down the demand on a wiki that is too large to fetch, and reads only what can change the list."""

import logging
import math
from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from miner.pages.corpus import Pages
from miner.progress import progress
from miner.ranking.selection import CAUTION, READERS_WORTH
from miner.traces.demand import PAIR

log = logging.getLogger(__name__)

MOST_IN_A_ROUND = 400
"""Pairs with a mention that are indexed and ranked together. This is what bounds the memory."""
FEW_PAIRS = 250
"""So few are not sifted, since an anchor text from another page may show a mention that no title does."""
SOURCES_A_STEP, LEAST_SOURCES = 150, 300
GOOD_SHARE = 0.55
"""Of the pairs with a mention, those that turn out good enough for the list, until the wiki has shown its own share."""
MARGIN = 8
"""Pairs beyond the likely need, since another round costs more than they do."""
TOLERANCE = 0.05
"""Reading stops when the unread pairs would probably replace less than this share of the list."""


class Judged(NamedTuple):
    rows: pl.DataFrame
    """The candidates that are good enough for the list, with their `score`."""
    barred: pl.DataFrame
    """The pairs that were left out for a reason that may be gone tomorrow, such as the never-suggest page."""


class Descent:
    def __init__(self, pairs: pl.DataFrame, pages: Pages, ranking: object, *, remember: bool) -> None:
        """`ranking` tells one way of judging from another. With `remember`, later commands skip what it turns down."""
        self._pairs = pairs
        self._pages = pages
        self._ranking = ranking
        self._remember = remember
        table = pairs.select("source", worth=READERS_WORTH).with_row_index("row")
        # Negated, since searching needs a rising order.
        self._falling = np.sort(-table["worth"].to_numpy())
        sources = table.group_by("source").agg("row", pl.col("worth").max(), first=pl.col("row").min())
        self._unread = sources.sort(-pl.col("worth"), "first").select("row", "worth")
        self._waiting = pairs.clear()
        """Pairs with a mention that are yet to be judged, the most wanted first."""
        self._effort = 0

    def read(
        self,
        limit: int,
        sources_a_row: int,
        judge: Callable[[pl.DataFrame], Judged],
        listed: Callable[[], pl.DataFrame],
    ) -> None:
        """`listed` gives the list that the pairs judged so far make, with a `gain` column if demand orders it.

        It may be longer than `limit`, but nothing is read for the sake of the rest. A limit of 0 reads everything.
        """
        count, most = len(self._unread), max(LEAST_SOURCES, sources_a_row * limit)
        what = f"about {min(most, count):,} of {count:,} sources" if limit else f"all {count:,} sources"
        log.info("Reading %s, within a budget of %s", what, self._pages.budget().words)
        if len(self._pairs) <= FEW_PAIRS:
            self._judged(self._pairs, judge)
            return
        rows, listed_rows, judged, floor = pl.DataFrame(), 0, 0, -math.inf
        while True:
            good = (len(rows) + GOOD_SHARE) / (judged + 1)
            wanted = min(math.ceil((limit - listed_rows) / good) + MARGIN, MOST_IN_A_ROUND)
            pairs = self._next(wanted if listed_rows < limit else MOST_IN_A_ROUND, floor, most if limit else 0)
            if pairs.is_empty():
                break
            judged += len(pairs)
            rows = pl.concat([rows, self._judged(pairs, judge).rows], how="diagonal_relaxed")
            if 0 < limit <= (listed_rows := len(listed()) if len(rows) else 0):
                if self._effort >= most:
                    break
                floor = self._floor(listed().head(limit), rows["score"], pairs.select(READERS_WORTH.min()).item())
        if setting := self._pages.budget().exhausted:
            log.warning("Stopped reading, since %s is nearly reached. The next run goes on from here", setting)
        log.info("Went through %s of %s sources", f"{count - len(self._unread):,}", f"{count:,}")

    def _next(self, wanted: int, floor: float, most: int) -> pl.DataFrame:
        """The best so many pairs with a mention that are worth more than `floor`.

        Sources are read until no unread one has a better pair, or until there are enough after `most` of them.
        """
        with progress("Reading sources", most or None) as advance:
            while len(self._unread) and not self._pages.budget().exhausted:
                best_unread, worths = self._unread["worth"][0], self._waiting.select(READERS_WORTH).to_series()
                enough = floor > -math.inf or len(worths) >= wanted
                if best_unread <= floor or (worths >= best_unread).sum() >= wanted or (enough and self._effort >= most):
                    break
                step, self._unread = self._unread.head(SOURCES_A_STEP), self._unread.slice(SOURCES_A_STEP)
                pairs = self._pairs[step["row"].explode(empty_as_null=False)]
                kept, read = self._pages.sift(_by_worth(pairs), self._ranking)
                self._waiting = _by_worth(pl.concat([self._waiting, kept]))
                self._effort += read
                advance(read)
        best = self._waiting.head(wanted).filter(READERS_WORTH.gt(floor))
        self._waiting = self._waiting.slice(len(best))
        return best

    def _judged(self, pairs: pl.DataFrame, judge: Callable[[pl.DataFrame], Judged]) -> Judged:
        judged = judge(pairs)
        if self._remember:
            own = pairs.select(self._pages.article_titles(pairs[side]).alias(side) for side in PAIR).with_row_index()
            hopeful = pl.concat([judged.rows.select(PAIR), judged.barred.select(PAIR)])
            self._pages.set_aside(pairs[own.join(hopeful, PAIR, "anti")["index"]], self._ranking)
        return judged

    def _floor(self, chosen: pl.DataFrame, scores: pl.Series, reached: float) -> float:
        """What a pair must be worth to be judged for a full list, if those under `reached` fare as the others did."""
        if "gain" not in chosen.columns:
            return math.inf
        done = int(np.searchsorted(self._falling, -reached, "right"))
        gains, past_scores = chosen["gain"].to_numpy(), (scores.to_numpy() ** CAUTION).clip(1e-9)

        def newcomers(least: float, start: int) -> float:
            """How many pairs from that place on would have a greater gain."""
            depths = np.searchsorted(self._falling, -least / past_scores)
            return float((depths - start).clip(0).sum() / done)

        # The newcomers raise the bar themselves: they leave room for only so many of the present rows.
        staying = bisect(range(len(gains)), float(len(gains)), key=lambda row: row + 1 + newcomers(gains[row], done))
        least, tolerated = gains[min(staying, len(gains) - 1)], TOLERANCE * len(gains)
        end = bisect(range(len(self._pairs)), -tolerated, done, key=lambda start: -newcomers(least, start))
        return float(-self._falling[end]) if end < len(self._falling) else 0.0


def _by_worth(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.sort(READERS_WORTH, descending=True, maintain_order=True)
