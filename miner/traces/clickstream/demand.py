"""Turns clickstream files into the demand table."""

import hashlib
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from config.errors import InputError
from config.settings.downloads import CACHE_GIGABYTES
from miner.progress import progress
from miner.traces.clickstream.cache import Cache
from miner.traces.clickstream.indirect import DIGITS, Pages, indirect_flows, pair_key, pair_pages
from miner.traces.clickstream.month import Month, open_month
from miner.traces.clickstream.names import month_of, wiki_of
from miner.traces.clickstream.noise import closed_pages, discounted
from miner.traces.demand import PAIR, Demand, demand_table


def clickstream_demand(
    files: Sequence[Path],
    *,
    cache_dir: Path,
    main_page: str | None = None,
    top: int = 0,
    sources: Collection[str] = (),
    targets: Collection[str] = (),
    cache_gigabytes: float = CACHE_GIGABYTES,
) -> Demand:
    """Each file is a month. `top` is how many rows are needed, or 0 for all. The traffic is the newest month's."""
    cache, files = Cache(cache_dir, cache_gigabytes), _newest_first(files)
    months, tables = [], []
    for file in files:
        month = open_month(file, cache)
        pairs = _mine(month, main_page, sources, targets) if sources or targets else _mine_once(month, main_page, cache)
        months.append(month)
        tables.append(_with_titles(month, _leading(pairs, top if len(files) == 1 else 0)))
    cache.trim(keep=[*files, *(month.folder for month in months)])
    found = tables[0].with_columns(months=1) if len(files) == 1 else _lasting(files, months, tables)
    table = demand_table(_leading(found, top))
    return Demand(table.head(top or table.height), traffic=months[0])


def _newest_first(files: Sequence[Path]) -> list[Path]:
    named = [file for file in files if wiki_of(file)]
    for file in named:
        if wiki_of(file) != wiki_of(named[0]):
            raise InputError(file, f"is from another wiki than {named[0].name}: mine one wiki at a time")
    distinct = {file.resolve(): file for file in files}
    return sorted(distinct.values(), key=lambda file: month_of(file) or "", reverse=True)


def _mine_once(month: Month, main_page: str | None, cache: Cache) -> pl.DataFrame:
    name = f"pairs-{hashlib.sha256(repr(main_page).encode()).hexdigest()[:8]}.arrow"
    return pl.read_ipc(
        cache.get(month.folder.parent.name, name, lambda draft: _mine(month, main_page).write_ipc(draft))
    )


def _mine(
    month: Month, main_page: str | None, sources: Collection[str] = (), targets: Collection[str] = ()
) -> pl.DataFrame:
    """One month's demand, with page numbers for titles."""
    closed = closed_pages(month, main_page)
    starts, ends = _chosen(month, sources) & ~closed, _chosen(month, targets) & ~closed
    rows = month.unlinked.tocoo()
    unlinked = pl.DataFrame({"pair": pair_key(rows.row, rows.col), "unlinked": rows.data.astype(np.float64)})
    unlinked = unlinked.filter(starts[rows.row] & ends[rows.col] & (month.clicks_between(rows.row, rows.col) == 0))
    with progress("Following readers over links"):
        indirect = indirect_flows(month, starts, ends, closed, also=unlinked["pair"])
    pairs = unlinked.join(indirect, on="pair", how="full", coalesce=True)
    source, target = pair_pages(pairs["pair"])
    return pairs.drop("pair").with_columns(
        source=source, target=target, demand=discounted(month, pairs, source, target, closed).round(DIGITS)
    )


def _chosen(month: Month, titles: Collection[str]) -> Pages:
    """Every page, unless some are named."""
    chosen = np.full(len(month.views), not titles)
    pages = month.ids(pl.Series(list(titles), dtype=pl.String).str.replace_all("_", " "))
    chosen[pages[pages >= 0]] = True
    return chosen


def _leading(pairs: pl.DataFrame, top: int) -> pl.DataFrame:
    """The `top` most wanted, and whatever ties with the last of them."""
    return pairs.filter(pl.col("demand") >= pl.col("demand").top_k(top).min()) if top else pairs


def _with_titles(month: Month, pairs: pl.DataFrame) -> pl.DataFrame:
    titles = pl.lit(month.titles)
    return pairs.with_columns(
        source=titles.gather(pl.col("source")),
        target=titles.gather(pl.col("target")),
        via=pl.col("via").list.eval(pl.element().map_batches(month.titles.gather, pl.String, is_elementwise=True)),
        source_views=month.views[pairs["source"].to_numpy()],
        target_views=month.views[pairs["target"].to_numpy()],
    )


def _lasting(files: list[Path], months: list[Month], tables: list[pl.DataFrame]) -> pl.DataFrame:
    """Readers are the mean of the months. Demand is their geometric mean, which one big month cannot carry."""
    count, readers = len(files), pl.col("unlinked", "indirect")
    dated = (
        table.with_columns(seen=pl.lit(month_of(file), pl.String)) for file, table in zip(files, tables, strict=True)
    )
    pairs = (
        pl.concat(dated)
        .group_by(PAIR)
        .agg(
            (readers.sum() / count).round(DIGITS).replace(0, None),
            pl.col("source_views", "target_views").mean().round(DIGITS),
            pl.col("via", "seen").drop_nulls().first(),
            months=pl.len(),
            demand=((pl.col("demand").log1p().sum() / count).exp() - 1).round(DIGITS),
        )
    )
    for file, month in zip(files, months, strict=True):
        linked = month.clicks_between(month.ids(pairs["source"]), month.ids(pairs["target"])) > 0
        wanted_since = (pl.col("seen") > pl.lit(month_of(file), pl.String)).fill_null(False)
        pairs = pairs.filter(pl.Series(~linked) | wanted_since)
    return pairs
