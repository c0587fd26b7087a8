"""How much a new link would be used."""

import polars as pl

# Fitted to links that were added to English Wikipedia in February 2015: see docs/methods/ranking.md.
SCALE, POWER = 0.35, 0.7

SOURCE_READERS = pl.sum_horizontal("source_visits", "source_views")
"""All who were at the source, in the same traces as `demand`. 0 if the traces don't say."""


def clickthrough(wanted: pl.Expr) -> pl.Expr:
    """The share of a page's views that will click a new link, from the share that got there without one."""
    return SCALE * wanted.clip(0, 1) ** POWER


def expected_clicks() -> pl.Expr:
    """Clicks a month. Null without a clickstream, since no other trace says how long it took to gather."""
    readers = pl.sum_horizontal("unlinked", "indirect")
    views = pl.max_horizontal("source_views", readers)
    return pl.when(readers > 0).then(views * clickthrough(readers / views))
