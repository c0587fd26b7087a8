"""Another wiki's clickstream, as demand for the same pairs of articles here."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from miner.traces.clickstream.demand import Discounts, PageFacts, leading
from miner.traces.clickstream.month import Month, clicks_between
from miner.traces.clickstream.routes import DIGITS
from miner.traces.demand import NO_PAIRS, PAIR, with_all_columns

MOST_PAIRS = 500_000


def borrowed_demand(months: Sequence[Month], name: str, sources: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """Rows of the demand table, with the months' mean. The sources and targets have a `title`, and the `other` one."""
    if sources.is_empty() or targets.is_empty():
        return NO_PAIRS
    moves = pl.concat(_moves(month, sources["other"], targets["other"]) for month in months)
    means = (pl.exclude(PAIR).sum() / len(months)).round(DIGITS).replace(0, None)
    pairs = leading(moves.group_by(PAIR).agg(means).with_columns(demand="borrowed"), MOST_PAIRS)
    titled = pairs.with_columns(
        source=sources["title"].gather(pairs["source"]),
        target=targets["title"].gather(pairs["target"]),
        demand=0,
        borrowed_from=pl.lit(name),
    )
    return with_all_columns(titled.filter(pl.col("source") != pl.col("target")))


def _moves(month: Month, sources: pl.Series, targets: pl.Series) -> pl.DataFrame:
    """`source` and `target` are places among those titles."""
    closed = month.flags(np.array(PageFacts.of(month, None).closed, np.int32))
    starts, ends = np.split(month.ids(pl.concat([sources, targets])), [len(sources)])
    rows, columns = (np.flatnonzero((pages >= 0) & ~closed[pages]) for pages in (starts, ends))
    cells = (month.clicks[starts[rows]] + month.unlinked[starts[rows]])[:, ends[columns]].tocoo()
    source, target = rows[cells.row], columns[cells.col]
    clicks = clicks_between(month.moves, starts[source], ends[target]).astype(np.float64)
    pairs = pl.DataFrame({"unlinked": np.where(clicks, 0.0, cells.data), "indirect": 0.0})
    readers = clicks + Discounts(month, closed).demand(pairs, starts[source], ends[target])
    counts = {"borrowed": readers, "borrowed_clicks": clicks, "borrowed_unlinked": pairs["unlinked"]}
    return pl.DataFrame({"source": source, "target": target, **counts})
