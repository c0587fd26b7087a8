"""How often readers clicked the links that exist."""

from pathlib import Path

import numpy as np
import polars as pl

from config.settings.downloads import CACHE_GIGABYTES
from miner.traces.clickstream.cache import Cache
from miner.traces.clickstream.month import open_month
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
    month = open_month(file, cache)
    cache.trim(keep=[file, month.folder])
    if pairs is None:
        clicks = month.clicks
        least = np.partition(clicks.data, -top)[-top] if clicks.nnz > top else 0
        links = np.flatnonzero(clicks.data >= least)
        sources, targets = np.searchsorted(clicks.indptr, links, side="right") - 1, clicks.indices[links]
        found = pl.DataFrame({"source": month.titles.gather(sources), "target": month.titles.gather(targets)})
        counts = clicks.data[links]
    else:
        found = pairs.select(PAIR).unique()
        counts, top = month.clicks_between(month.ids(found["source"]), month.ids(found["target"])), found.height
    return (
        found.with_columns(clicks=pl.Series(counts, dtype=pl.Int64))
        .filter(pl.col("clicks") > 0)
        .sort(["clicks", *PAIR], descending=[True, False, False])
        .head(top)
    )
