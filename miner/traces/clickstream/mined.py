"""The demand of one month, in page numbers until it is known which rows are needed."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from miner.progress import progress
from miner.traces.clickstream.indirect import DIGITS, indirect_flows, pair_key, pair_pages
from miner.traces.clickstream.month import Month, Pages
from miner.traces.clickstream.noise import Discounts, closed_pages


class Mined(NamedTuple):
    name: str | None
    """Such as 2024-10, if the file's name tells."""
    folder: Path
    """Kept in place of the Month, which would hold on to all the memory that it has mapped."""
    pairs: pl.DataFrame


def mine(
    month: Month, main_page: str | None, sources: Collection[str] = (), targets: Collection[str] = ()
) -> pl.DataFrame:
    closed = closed_pages(month, main_page)
    starts, ends = _chosen(month, sources) & ~closed, _chosen(month, targets) & ~closed
    rows = month.unlinked.tocoo()
    unlinked = pl.DataFrame({"pair": pair_key(rows.row, rows.col), "unlinked": rows.data.astype(np.float64)})
    unlinked = unlinked.filter(starts[rows.row] & ends[rows.col] & (month.clicks_between(rows.row, rows.col) == 0))
    with progress("Following readers over links"), ThreadPoolExecutor(1) as aside:
        discounts = aside.submit(Discounts, month, closed)
        indirect = indirect_flows(month, starts, ends, closed, also=unlinked["pair"])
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


def with_titles(month: Month, pairs: pl.DataFrame) -> pl.DataFrame:
    titles = month.titles(pairs["source"], pairs["target"], pairs["via"].explode().drop_nulls())
    return pairs.with_columns(
        pl.col("via").list.eval(pl.element().map_batches(titles, pl.String, is_elementwise=True)),
        source=titles(pairs["source"]),
        target=titles(pairs["target"]),
    )


def _chosen(month: Month, titles: Collection[str]) -> Pages:
    """Every page, unless some are named."""
    if not titles:
        return np.ones(len(month.views), np.bool_)
    return month.flags(month.ids(pl.Series(list(titles)).str.replace_all("_", " ")))
