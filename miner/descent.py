"""Goes down the demand on a wiki that is too large to fetch, and reads only what can change the list."""

import logging
import math
from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from miner.pages.corpus import Pages
from miner.ranking.selection import CAUTION, READERS_WORTH
from miner.traces.demand import PAIR

log = logging.getLogger(__name__)

MOST_IN_A_ROUND = 400
"""Pairs with a mention that are indexed and ranked together. This is what bounds the memory."""
FEW_PAIRS = 250
"""So few are not sifted, since an anchor text from another page may show a mention that no title does."""
MOST_SIFTED = 20_000
# Until the wiki has shown its own: how many pairs have a mention, and how many of those are good enough for the list.
MENTIONED_SHARE, GOOD_SHARE = 0.03, 0.7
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
        gains = pairs.select(READERS_WORTH).to_series().to_numpy()
        self._order = np.argsort(-gains, kind="stable")
        self._falling = -gains[self._order]  # negated, since searching needs a rising order
        self._read = self._mentioned = 0

    def read(self, limit: int, judge: Callable[[pl.DataFrame], Judged], listed: Callable[[], pl.DataFrame]) -> None:
        """`listed` gives the list that the pairs judged so far make, with a `gain` column if demand orders it.

        It may be longer than `limit`, but nothing is read for the sake of the rest. A limit of 0 reads everything.
        """
        sources = f"{self._pairs['source'].n_unique():,}"
        what = f"the most wanted of {sources} sources until the list is full" if limit else f"all {sources} sources"
        log.info("Reading %s, within a budget of %s", what, self._pages.budget().words)
        rows = chosen = pl.DataFrame()
        end = len(self._pairs)
        while self._read < end and not self._pages.budget().exhausted:
            good = (len(rows) + GOOD_SHARE) / (self._mentioned + 1)
            wanted = (limit - len(chosen)) / good + MARGIN if len(chosen) < limit else MOST_IN_A_ROUND
            pairs = self._sift(math.ceil(min(wanted, MOST_IN_A_ROUND)), end)
            if len(pairs) and len((judged := self._judged(pairs, judge)).rows):
                rows = pl.concat([rows, judged.rows], how="diagonal_relaxed").unique(PAIR, maintain_order=True)
                chosen = listed()
            if 0 < limit <= len(chosen):
                end = self._worth_reading(chosen.head(limit), rows["score"])
        if setting := self._pages.budget().exhausted:
            log.warning("Stopped reading, since %s is nearly reached. The next run goes on from here", setting)
        log.info("Went through %s of %s wanted pairs", f"{self._read:,}", f"{len(self._pairs):,}")

    def _sift(self, wanted: int, end: int) -> pl.DataFrame:
        """The next so many pairs that have a mention."""
        if len(self._pairs) <= FEW_PAIRS:
            self._read = self._mentioned = len(self._pairs)
            return self._pairs
        found = self._pairs.clear()
        while len(found) < wanted and self._read < end and not self._pages.budget().exhausted:
            share = (self._mentioned + 1) / (self._read + 1 / MENTIONED_SHARE)
            # With room to spare, so that a source is read once for all its pairs.
            size = min(math.ceil(1.5 * (wanted - len(found)) / share), MOST_SIFTED, end - self._read)
            window = self._pairs[self._order[self._read : self._read + size]]
            kept, read = self._pages.sift(window, wanted - len(found), self._ranking)
            found = pl.concat([found, kept])
            self._read += read
            self._mentioned += len(kept)
        return found

    def _judged(self, pairs: pl.DataFrame, judge: Callable[[pl.DataFrame], Judged]) -> Judged:
        judged = judge(pairs)
        if self._remember:
            own = pairs.select(self._pages.article_titles(pairs[side]).alias(side) for side in PAIR).with_row_index()
            hopeful = pl.concat([judged.rows.select(PAIR), judged.barred.select(PAIR)])
            self._pages.set_aside(pairs[own.join(hopeful, PAIR, "anti")["index"]], self._ranking)
        return judged

    def _worth_reading(self, chosen: pl.DataFrame, scores: pl.Series) -> int:
        """How far down to go for a list that is full, if the pairs to come fare as those so far did."""
        if "gain" not in chosen.columns:
            return self._read
        gains, past_scores = chosen["gain"].to_numpy(), (scores.to_numpy() ** CAUTION).clip(1e-9)

        def newcomers(least: float, start: int) -> float:
            """How many pairs from that place on would have a greater gain."""
            depths = np.searchsorted(self._falling, -least / past_scores)
            return float((depths - start).clip(0).sum() / self._read)

        # The newcomers raise the bar themselves: they leave room for only so many of the present rows.
        staying = bisect(
            range(len(gains)), float(len(gains)), key=lambda row: row + 1 + newcomers(gains[row], self._read)
        )
        least, tolerated = gains[min(staying, len(gains) - 1)], TOLERANCE * len(gains)
        return bisect(range(len(self._pairs)), -tolerated, self._read, key=lambda start: -newcomers(least, start))
