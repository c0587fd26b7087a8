"""Counts which words the wiki uses to link to each article."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.pages.columns import Columns, ColumnWriter

ANY_TARGET = -1


def count_anchors(links: pl.DataFrame) -> pl.DataFrame:
    """Takes all links of some articles: `row`, `anchor`, and `target`, which is negative outside the corpus."""
    uses = links.lazy().select("row", "anchor", "target").filter(pl.col("anchor") != "")
    uses = pl.concat([uses.filter(pl.col("target") >= 0), uses.with_columns(target=pl.lit(ANY_TARGET, pl.Int32))])
    return uses.unique().group_by("anchor", "target").len("count").collect()


def write_anchors(parts: Iterable[pl.DataFrame], writer: ColumnWriter, articles: int) -> None:
    """Adds up what `count_anchors` gave. All counts of one anchor must be in one part."""
    targets = []
    for part in parts:
        counts = part.group_by("anchor", "target").agg(pl.col("count").sum())
        totals = counts.filter(target=ANY_TARGET).select("anchor", total="count")
        anchors = counts.filter(pl.col("target") != ANY_TARGET).join(totals, on="anchor").sort("target", "anchor")
        targets.append(anchors["target"].to_numpy().copy())
        writer.append("anchors.count", anchors["count"].to_numpy(), np.int32)
        writer.append("anchors.total", anchors["total"].to_numpy(), np.int32)
        words = anchors["anchor"]
        writer.append_blobs("anchors", words.str.join("").item().encode(), words.str.len_bytes().to_numpy())
    target = np.concatenate(targets)
    writer.append("anchors.by_target", np.argsort(target, kind="stable"), np.int32)
    writer.append("anchors.indptr", np.cumsum(np.bincount(target + 1, minlength=articles + 1)), np.int32)


def read_anchors(columns: Columns, targets: NDArray[np.int32]) -> pl.DataFrame:
    wanted = np.unique(targets[targets >= 0])
    starts = columns["anchors.indptr"][wanted]
    sizes = columns["anchors.indptr"][wanted + 1] - starts
    rows = columns["anchors.by_target"][np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())]
    return pl.DataFrame(
        {
            "target": np.repeat(wanted, sizes).astype(np.int32),
            "anchor": pl.Series(list(columns.blobs("anchors", rows)), dtype=pl.Binary).cast(pl.String),
            "count": columns["anchors.count"][rows],
            "total": columns["anchors.total"][rows],
        }
    ).sort("target", "count", "anchor", descending=[False, True, False])
