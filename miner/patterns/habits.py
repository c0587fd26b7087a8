"""Triangles that come from how people browse, and not from a missing link."""

import polars as pl

from miner.pages.protocol import Pages
from miner.patterns.series import in_series

LIST, FIRST_LINKS = "list", "first links"


def with_habits(triangles: pl.DataFrame, pages: Pages | None) -> pl.DataFrame:
    """Adds `habit`: LIST, FIRST_LINKS or null."""
    habits = [LIST if in_series(trail) else None for trail in triangles.select("source", "middle", "target").rows()]
    return triangles.with_columns(habit=pl.Series(habits, dtype=pl.String))
