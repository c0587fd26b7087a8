"""Combines several months, so that lasting demand outranks a spike."""

from collections.abc import Sequence

import polars as pl

from miner.traces.clickstream.indirect import DIGITS
from miner.traces.clickstream.mined import Mined, leading, with_titles
from miner.traces.clickstream.month import Month
from miner.traces.demand import PAIR

MOST_PAIRS = 2_000_000

_READERS = pl.col("unlinked", "indirect")
_VIEWS = pl.col("source_views", "target_views")


def lasting(months: Sequence[Mined]) -> pl.DataFrame:
    """With titles. Readers are the months' mean. Demand is their geometric mean, which one big month cannot carry.

    The months come newest first.
    """
    sums = _summands(months[0], 0)
    for place, month in enumerate(months[1:], 1):
        sums = _summed(pl.concat([sums, _summands(month, place)]))
    means = leading(
        sums.with_columns(
            (_READERS / len(months)).round(DIGITS).replace(0, None),
            (_VIEWS / pl.col("months")).round(DIGITS),
            ((pl.col("demand") / len(months)).exp() - 1).round(DIGITS),
        ),
        MOST_PAIRS,
    )
    pairs = pl.concat(_described(month, means.filter(place=place)) for place, month in enumerate(months))
    return _still_unlinked(pairs, months).select(*PAIR, _READERS, _VIEWS, "via", "months", "demand")


def _summands(month: Mined, place: int) -> pl.DataFrame:
    """Each month numbers its pages differently, so a hash of the titles stands for the pair."""
    pairs = month.pairs
    titles = Month(month.folder).titles(pairs["source"], pairs["target"])
    return pairs.select(
        _READERS,
        _VIEWS,
        "months",
        pl.col("demand").log1p(),
        pair=pl.DataFrame({name: titles(pairs[name]) for name in PAIR}).hash_rows(),
        newest=pl.lit(place, pl.UInt16),
        place=pl.lit(place, pl.UInt16),
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
    )


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    """`place` and `row` point at the newest month that tells which pages readers went through."""
    rows = rows.sort(pl.col("indirect").fill_null(0) == 0, maintain_order=True)
    return (
        rows.group_by("pair")
        .agg(
            _READERS.sum(),
            _VIEWS.sum(),
            pl.col("months", "demand").sum(),
            pl.col("newest").min(),
            pl.col("place", "row").first(),
        )
        .select(rows.columns)
    )


def _described(month: Mined, means: pl.DataFrame) -> pl.DataFrame:
    return with_titles(Month(month.folder), means.hstack(month.pairs.select(*PAIR, "via")[means["row"]]))


def _still_unlinked(pairs: pl.DataFrame, months: Sequence[Mined]) -> pl.DataFrame:
    """Drops a pair whose link was clicked in any month, unless it is known to have been missed since."""
    for month in months:
        later = [place for place, other in enumerate(months) if month.name and (other.name or "") > month.name]
        unclicked = pl.Series(Month(month.folder).clicks_on(pairs) == 0)
        pairs = pairs.filter(pl.col("newest").is_in(later) | unclicked)
    return pairs
