"""Remembers which wanted pairs of a large wiki gave nothing, for as long as a month's clickstream is current."""

import time
from collections.abc import Sequence

import polars as pl

from bot.wiki.live.cache import DAY, LiveCache
from miner.files.cache import CacheKey, digest
from miner.pages.columns import HASHING

KIND, DAYS = "gave nothing", 31
KEY = pl.col("source").hash(1) ^ pl.col("target").hash(2)


class PairMemory:
    def __init__(self, cache: LiveCache, ways_of_judging: Sequence[CacheKey]) -> None:
        """A pair is skipped only by commands that judge in all the same ways."""
        today, judged_by = int(time.time() // DAY), digest([HASHING, *ways_of_judging])
        self._cache, self._days = cache, [f"{judged_by}|{today - ago}" for ago in range(DAYS)]

    def holds(self, pairs: pl.DataFrame) -> pl.Series:
        keys = [key for day in self._cache.get(KIND, self._days).values() for key in day]
        return pairs.select(KEY.is_in(pl.Series(keys, dtype=pl.UInt64).implode())).to_series()

    def add(self, pairs: pl.DataFrame) -> None:
        today = self._days[0]
        keys = {*self._cache.get(KIND, [today]).get(today, ()), *pairs.select(KEY).to_series()}
        self._cache.put(KIND, {today: list(keys)}, DAYS * DAY)
