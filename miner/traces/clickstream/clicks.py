"""How often readers clicked the links that exist."""

from pathlib import Path

import numpy as np
import polars as pl

from config.settings import CACHE_GIGABYTES
from miner.traces.clickstream.cache import Cache
from miner.traces.clickstream.month import Month, converted
from miner.traces.demand import PAIR


def link_clicks(
    file: Path,
    pairs: pl.DataFrame | None,
    *,
    cache_dir: Path,
    top: int = 100_000,
    cache_gigabytes: float = CACHE_GIGABYTES,
) -> pl.DataFrame:
    """`source`, `target` and `clicks` of the `link` rows for `pairs`, or the `top` busiest, most clicks first."""
    cache = Cache(cache_dir, cache_gigabytes)
    month = Month(converted(file, cache))
    cache.trim(keep=[file, month.folder])
    found = _busiest(month, top) if pairs is None else _of_pairs(month, pairs.select(PAIR).unique())
    found = found.cast({"clicks": pl.Int64}).sort(["clicks", *PAIR], descending=[True, False, False])
    return found.head(top) if pairs is None else found


def _busiest(month: Month, top: int) -> pl.DataFrame:
    clicks = month.clicks
    least = np.partition(clicks.data, -top)[-top] if clicks.nnz > top else 0
    links = np.flatnonzero(clicks.data >= least)
    sources = pl.Series(np.searchsorted(clicks.indptr, links, side="right") - 1, dtype=pl.Int32)
    targets = pl.Series(clicks.indices[links])
    titles = month.titles(sources, targets)
    return pl.DataFrame({"source": titles(sources), "target": titles(targets), "clicks": clicks.data[links]})


def _of_pairs(month: Month, pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.with_columns(clicks=month.clicks_on(pairs)).filter(pl.col("clicks") > 0)
