"""Goes down the demand on a wiki that is too large to fetch, and reads only what can change the list."""

import logging
import math
from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from miner.pages.corpus import Pages
from miner.progress import progress
from miner.ranking.selection import READERS_WORTH
from miner.traces.demand import PAIR

log = logging.getLogger(__name__)

MOST_IN_A_ROUND = 150
"""Pairs with a mention that are indexed and ranked together. This is what bounds the memory."""
FEW_PAIRS = 250
"""So few are not sifted, since an anchor text from another page may show a mention that no title does."""
SOURCES_A_STEP = 250
SOURCES_A_DAY = 400
"""So many new ones may be read however deep earlier days have gone."""
MOST_MENTIONS_A_SOURCE = 0.25
GOOD_SHARE, MARGIN = 0.8, 20
"""The share of mentions that is hoped to be good until the wiki has shown its own, and how many more are collected,
since another round costs more than they do."""


class Judged(NamedTuple):
    rows: pl.DataFrame
    """The candidates that are good enough for the list."""
    barred: pl.DataFrame
    """The pairs that were left out for a reason that may be gone tomorrow, such as the never-suggest page."""


class Descent:
    def __init__(
        self,
        pages: Pages,
        limit: int,
        judge: Callable[[pl.DataFrame], Judged],
        bars: Callable[[], list[float]],
        ranking: object,
        *,
        remember: bool,
    ) -> None:
        """`bars` gives, for each row of the list so far, what a pair must be worth to displace it.

        That list may be longer than `limit`, but nothing is read for the sake of the rest. A limit of 0 reads
        everything. `ranking` tells one way of judging from another. With `remember`, later commands skip what it
        turns down.
        """
        self._pages, self._limit, self._judge, self._bars = pages, limit, judge, bars
        self._ranking, self._remember = ranking, remember
        self._sources: set[str] = set()
        """Those that it has passed."""
        self._read_today = 0
        self._mentioned: set[tuple[str, str]] = set()
        self._waiting = pl.DataFrame()
        """Pairs with a mention that are yet to be judged."""
        self._judged_count = 0

    def read(self, pairs: pl.DataFrame, sources_a_row: int) -> None:
        """The pairs are the most wanted first."""
        count = pairs["source"].n_unique()
        depth, today = min(sources_a_row * self._limit or count, count), SOURCES_A_DAY
        what = f"as many of {count:,} sources as the list needs" if self._limit else f"all {count:,} sources"
        log.info("Reading %s, within a budget of %s", what, self._pages.budget().words)
        if len(pairs) <= FEW_PAIRS:
            self._judge_now(pairs)
            return
        setting = None
        with progress("Reading sources", depth) as advance:
            while self._may_gain(pairs) and not (setting := self._pages.budget(self._articles_to_come).exhausted):
                passed = len(self._sources)
                pairs = self._step(pairs, fetch=True)
                advance(len(self._sources) - passed)
                if self._limit and len(self._sources) >= depth and self._read_today >= today:
                    self._finish(pairs)
                    if self._is_full:
                        break
                    today = self._read_today + SOURCES_A_DAY
            else:
                self._finish(pairs)
        if setting := setting or self._pages.budget().exhausted:
            log.warning("Stopped reading, since %s is nearly reached. The next run goes on from here", setting)
        log.info("Went through %s of %s sources", f"{len(self._sources):,}", f"{count:,}")

    @property
    def _is_full(self) -> bool:
        return 0 < self._limit <= len(self._bars())

    @property
    def _bar(self) -> float:
        return self._bars()[self._limit - 1] if self._is_full else -math.inf

    def _may_gain(self, pairs: pl.DataFrame) -> bool:
        """Whether one of these could still make the list."""
        return bool(len(pairs)) and pairs.head(1).select(READERS_WORTH).item() > self._bar

    def _finish(self, unread: pl.DataFrame) -> None:
        """The sources at hand have less wanted pairs too, and those cost no download."""
        if self._may_gain(unread):
            unread = unread.filter(pl.col("source").is_in(list(self._sources)))
        while self._may_gain(unread) and not self._pages.budget(len(self._waiting) + len(self._bars())).spent:
            unread = self._step(unread, fetch=False)
        while len(self._waiting):
            self._judge_waiting()

    def _step(self, pairs: pl.DataFrame, *, fetch: bool) -> pl.DataFrame:
        """Sifts the first pairs, and gives the rest."""
        sifted = self._pages.sift(pairs, self._ranking, SOURCES_A_STEP * (1 if fetch else 2), fetch=fetch)
        self._sources.update(pairs["source"].head(sifted.passed))
        self._read_today += sifted.read_today * fetch
        found = sifted.mentioned.select(PAIR).rows()
        new = sifted.mentioned.filter(pl.Series([pair not in self._mentioned for pair in found], dtype=pl.Boolean))
        self._mentioned.update(found)
        self._waiting = pl.concat([self._waiting, new], how="diagonal")
        while len(self._waiting) >= self._round_size:
            self._judge_waiting()
        return pairs.slice(sifted.passed)

    @property
    def _lacking(self) -> int:
        """How many more pairs with a mention would probably fill the list."""
        good = (len(self._bars()) + GOOD_SHARE) / (self._judged_count + 1)
        return math.ceil(max(self._limit - len(self._bars()), 0) / good)

    @property
    def _round_size(self) -> int:
        return min(self._lacking + MARGIN, MOST_IN_A_ROUND) if self._lacking else MOST_IN_A_ROUND

    @property
    def _articles_to_come(self) -> int:
        """The targets of the mentions that the sources at hand can give, and each row's source again before posting."""
        targets = max(len(self._waiting), min(self._lacking, int(MOST_MENTIONS_A_SOURCE * len(self._sources))))
        return targets + min(self._limit, len(self._bars()) + targets)

    def _judge_waiting(self) -> None:
        hopeful = self._waiting.filter(READERS_WORTH.gt(self._bar)).sort("demand", descending=True, maintain_order=True)
        self._waiting = hopeful.slice(MOST_IN_A_ROUND)
        if len(hopeful):
            self._judge_now(hopeful.head(MOST_IN_A_ROUND))

    def _judge_now(self, pairs: pl.DataFrame) -> None:
        judged = self._judge(pairs)
        self._judged_count += len(pairs)
        if self._remember:
            own = pairs.select(self._pages.article_titles(pairs[side]).alias(side) for side in PAIR).with_row_index()
            hopeful = pl.concat([judged.rows.select(PAIR), judged.barred.select(PAIR)])
            self._pages.set_aside(pairs[own.join(hopeful, PAIR, "anti")["index"]], self._ranking)
