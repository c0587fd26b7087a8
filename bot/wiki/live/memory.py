"""Spares a live wiki's commands the work of the last ones, since most candidates are the same from day to day."""

import time
from collections.abc import Sequence

import polars as pl

from bot import __version__
from bot.wiki.live.cache import DAY, LiveCache
from miner.encoder.reading import READINGS, Encoder, Sentence
from miner.files.cache import CacheKey, digest
from miner.pages.columns import hashing

KIND, DAYS = "gave nothing", 31
KEY = pl.col("source").hash(1) ^ pl.col("target").hash(2)


class PairMemory:
    """Which wanted pairs of a large wiki gave nothing, for as long as a month's clickstream is current."""

    def __init__(self, cache: LiveCache, ways_of_judging: Sequence[CacheKey]) -> None:
        """A pair is skipped only by commands that judge in all the same ways."""
        today, judged_by = int(time.time() // DAY), digest([hashing(), *ways_of_judging])
        self._cache, self._days = cache, [f"{judged_by}|{today - ago}" for ago in range(DAYS)]

    def holds(self, pairs: pl.DataFrame) -> pl.Series:
        keys = [key for day in self._cache.get(KIND, self._days).values() for key in day]
        return pairs.select(KEY.is_in(pl.Series(keys, dtype=pl.UInt64).implode())).to_series()

    def add(self, pairs: pl.DataFrame) -> None:
        today = self._days[0]
        keys = {*self._cache.get(KIND, [today]).get(today, ()), *pairs.select(KEY).to_series()}
        self._cache.put(KIND, {today: list(keys)}, DAYS * DAY)


class RememberingEncoder(Encoder):
    """Reads a sentence once in a month. The cache keeps only its hash."""

    def __init__(self, encoder: Encoder, cache: LiveCache) -> None:
        self._encoder, self._cache = encoder, cache

    def read(self, sentences: Sequence[Sentence]) -> pl.DataFrame:
        keys = [repr((__version__, self._encoder.version, one)) for one in sentences]
        known = self._cache.get("read", keys)
        new = {key: one for key, one in zip(keys, sentences, strict=True) if key not in known}
        read = dict(zip(new, self._encoder.read(list(new.values())).rows(), strict=True))
        self._cache.put("read", read, DAYS * DAY)
        known |= read
        return pl.DataFrame([known[key] for key in keys], dict.fromkeys(READINGS, pl.Float32), orient="row")
