"""Counts which words the wiki uses to link to each article."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.pages.columns import Columns, ColumnWriter
from miner.pages.spill import Spill

LINKS_IN_PARTITION = 2_000_000
ANY_TARGET = -1


class AnchorCounter:
    """All uses of one anchor go to one partition on disk, and partitions are summed one at a time."""

    def __init__(self, scratch: Path, links: int) -> None:
        self._partitions = [Spill(scratch / f"anchors-{number}") for number in range(links // LINKS_IN_PARTITION + 1)]

    def add(self, links: pl.DataFrame) -> None:
        """Takes all links of some articles: `row`, `anchor`, and `target`, which is negative outside the corpus."""
        uses = links.lazy().select("row", "anchor", "target").filter(pl.col("anchor") != "")
        counts = (
            pl.concat([uses.filter(pl.col("target") >= 0), uses.with_columns(target=pl.lit(ANY_TARGET, pl.Int32))])
            .unique()
            .group_by("anchor", "target")
            .len("count")
            .with_columns(partition=pl.col("anchor").hash() % len(self._partitions))
            .collect()
        )
        for (number,), part in counts.partition_by("partition", as_dict=True, include_key=False).items():
            self._partitions[number].add(part)

    def write(self, writer: ColumnWriter, articles: int) -> None:
        targets = []
        for partition in self._partitions:
            anchors = _summed(partition)
            targets.append(anchors["target"].to_numpy().copy())
            writer.append("anchors.count", anchors["count"].to_numpy(), np.int32)
            writer.append("anchors.total", anchors["total"].to_numpy(), np.int32)
            words = anchors["anchor"]
            writer.append_blobs("anchors", words.str.join("").item().encode(), words.str.len_bytes().to_numpy())
        target = np.concatenate(targets)
        writer.append("anchors.by_target", np.argsort(target, kind="stable"), np.int32)
        writer.append("anchors.indptr", np.cumsum(np.bincount(target + 1, minlength=articles + 1)), np.int32)


def _summed(partition: Spill) -> pl.DataFrame:
    empty = pl.DataFrame(schema={"anchor": pl.String, "target": pl.Int32, "count": pl.UInt32})
    counts = pl.concat([empty, *partition.chunks()]).group_by("anchor", "target").agg(pl.col("count").sum())
    totals = counts.filter(target=ANY_TARGET).select("anchor", total="count")
    return counts.filter(pl.col("target") != ANY_TARGET).join(totals, on="anchor").sort("target", "anchor")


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
