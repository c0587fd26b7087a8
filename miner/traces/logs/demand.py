"""Demand from traffic with no known target: searches, and triangles that are not a browsing habit."""

import logging
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from config.settings import LogSettings
from miner.pages.protocol import Pages
from miner.studies.patterns.habits import with_habits
from miner.traces.demand import PAIR, Demand, demand_table
from miner.traces.logs.browsing import browse_games, browse_logs
from miner.traces.logs.counts import Browsing
from miner.traces.logs.searches import strong_searches
from miner.traces.logs.triangles import COUNTS, strong_triangles
from miner.traces.paths import PAGES_IN_VIA

log = logging.getLogger(__name__)


def log_demand(files: Sequence[Path], settings: LogSettings, pages: Pages | None) -> Demand:
    return _demand(browse_logs(files, settings, pages), settings, pages)


def triangle_demand(games: pl.DataFrame, settings: LogSettings, pages: Pages | None) -> Demand:
    """`games` is from `read_games`. Their targets are not used."""
    return _demand(browse_games(games, settings), settings, pages)


def explained_triangles(browsing: Browsing, settings: LogSettings, pages: Pages | None) -> pl.DataFrame:
    """The strong triangles, each with the `habit` that explains it, if one does."""
    return with_habits(strong_triangles(browsing, settings.triangle_margin), pages)


def wanted(browsing: Browsing, triangles: pl.DataFrame) -> Demand:
    """`triangles` is from `explained_triangles`. A pair's counts are those of its largest triangle."""
    closed = (
        triangles.filter(pl.col("habit").is_null())
        .group_by(PAIR)
        .agg(pl.col(COUNTS).first(), via=pl.col("middle").head(PAGES_IN_VIA), detours=pl.col("excess").sum())
    )
    pairs = closed.join(strong_searches(browsing), on=PAIR, how="full", coalesce=True)
    return Demand(demand_table(pairs.with_columns(demand=pl.sum_horizontal("detours", "excess").round(2))))


def _demand(browsing: Browsing, settings: LogSettings, pages: Pages | None) -> Demand:
    triangles = explained_triangles(browsing, settings, pages)
    if habits := triangles["habit"].count():
        log.info("Triangles left out as browsing habits, which `patterns` shows: %s", f"{habits:,}")
    if pages is None and len(triangles) > habits:
        log.info("Without the articles, readers who only follow first links cannot be told from the others")
    return wanted(browsing, triangles)
