"""The demand table: one row for each (source, target) pair that readers wanted, with the evidence."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import polars as pl

from miner.records import Document

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

PAIR = ["source", "target"]
PAGES_IN_VIA = 3

# Null where a trace has nothing to say.
EVIDENCE: dict[str, pl.DataType] = {
    # Paths
    "paths": pl.Int64(),  # finished paths to the target that passed through the source
    "target_paths": pl.Int64(),  # all finished paths to the target
    "position": pl.Float64(),  # the source's mean place on those paths, from 0 to 1
    "abandoned": pl.Int64(),  # readers who were at the source and gave up looking for the target
    "back_clicks": pl.Int64(),  # readers who tried the source for the target and backed out
    "later": pl.Int64(),  # paths that came to the target two or more clicks after the source, on their way elsewhere
    "two_click": pl.Float64(),  # the two-click flow that the paths' clicks imply
    "source_visits": pl.Int64(),  # paths that visited the source
    # Clickstream, all a month
    "unlinked": pl.Float64(),  # readers who went from source to target with no link
    "indirect": pl.Float64(),  # readers estimated to get there in two or more clicks
    "source_views": pl.Float64(),
    "target_views": pl.Float64(),
    "months": pl.Int64(),  # in how many of the months the pair had demand
    # Logs
    "searches": pl.Int64(),  # clients whose search from the source ended on the target
    "triangle": pl.Int64(),  # clients who went source, middle, target; the middle is the first of `via`
    "triangle_of": pl.Int64(),  # clients who went source, middle
    "baseline": pl.Int64(),  # clients who went middle, target
    "baseline_of": pl.Int64(),  # clients who saw the middle
    # Agents
    "simulated": pl.Int64(),  # simulated readers who passed through the source on their way to the target
    # Another wiki's clickstream, all a month. These readers are never this wiki's, and no part of `demand`.
    "borrowed": pl.Float64(),  # the next two, after discounts for noise
    "borrowed_clicks": pl.Float64(),  # clicks on the link between the same two articles
    "borrowed_unlinked": pl.Float64(),  # readers who went between them with no link
    "borrowed_from": pl.String(),  # that wiki's name
    # Any trace
    "via": pl.List(pl.String()),  # pages that readers went through, the most used first
}
SCHEMA = pl.Schema({"source": pl.String(), "target": pl.String(), "demand": pl.Float64(), **EVIDENCE})
NO_PAIRS = SCHEMA.to_frame()
WANTED = pl.col("demand") + (pl.col("borrowed") / (pl.col("borrowed") + 1000)).fill_null(0)
"""What orders the pairs. However many readers another wiki has, they count for less than one of this wiki's own."""


class Traffic(Protocol):
    """Clicks on existing links. They double as the link graph where there is no dump."""

    @property
    def clicks(self) -> "csr_array":
        """Clicks from the row's page to the column's."""

    def ids(self, titles: pl.Series) -> "NDArray[np.int32]":
        """Rows of `clicks`, and -1 for a page without traffic."""


class OtherWikis(Protocol):
    """Those that are borrowed from: `miner.knowledge.lenders`."""

    @property
    def any_is_down(self) -> bool: ...

    def about(self, pairs: pl.DataFrame, documents: Sequence[Document] = ()) -> pl.DataFrame: ...

    def related(self, titles: Collection[str], *, as_targets: bool) -> pl.DataFrame: ...

    def living(self, titles: Collection[str]) -> dict[str, bool]: ...


@dataclass(frozen=True)
class Demand:
    pairs: pl.DataFrame
    """Has SCHEMA, most wanted first. `demand` is the number of readers, after discounts for noise."""
    traffic: Traffic | None = None
    scan: bool = False
    """Whether every other mention is a candidate too."""
    lenders: OtherWikis | None = None


def demand_table(found: pl.DataFrame) -> pl.DataFrame:
    """Gives a trace's own columns the whole schema and a repeatable order."""
    return most_wanted_first(with_all_columns(found))


def with_all_columns(found: pl.DataFrame) -> pl.DataFrame:
    columns = [
        (pl.col(name) if name in found.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in SCHEMA.items()
    ]
    return found.select(columns)


def most_wanted_first(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.sort([WANTED if "borrowed" in pairs else "demand", *PAIR], descending=[True, False, False])


def with_titles(pairs: pl.DataFrame, titles: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    """Turns the page numbers in `source`, `target` and `via` into titles."""
    via = pl.col("via").list.eval(pl.element().map_batches(titles, pl.String, is_elementwise=True))
    return pairs.with_columns(via, source=titles(pairs["source"]), target=titles(pairs["target"]))


def merge_pairs(table: pl.DataFrame) -> pl.DataFrame:
    """Joins the rows of one pair: from several kinds of trace, or from a title and its redirects."""
    # These describe a page or one triangle, so they come from the most wanted row that has them.
    kept = ["position", "months", "via", "triangle", "triangle_of", "baseline", "baseline_of"]
    kept += [name for name in EVIDENCE if name.startswith("borrowed")]
    largest = ["target_paths", "source_visits", "source_views", "target_views"]
    summed = [name for name in ["demand", *EVIDENCE] if name not in kept + largest]
    repeated = pl.struct(PAIR).is_duplicated()
    merged = (
        demand_table(table.filter(repeated))
        .group_by(PAIR)
        .agg(
            pl.col(kept).drop_nulls().first(),
            pl.col(largest).max(),
            *(pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()) for name in summed),
        )
    )
    return demand_table(pl.concat([table.filter(~repeated), merged], how="diagonal_relaxed"))


def combine(demands: Sequence[Demand]) -> Demand:
    if len(demands) == 1:
        return demands[0]
    traffic = next((demand.traffic for demand in demands if demand.traffic is not None), None)
    return Demand(merge_pairs(pl.concat(demand.pairs for demand in demands)), traffic)
