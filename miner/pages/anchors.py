"""Counts which words the wiki links, and to which articles."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.pages.columns import Columns, ColumnWriter, find_keys

OUTSIDE = -1
TARGET, COUNTS = pl.col("target"), pl.col("count", "total")


def count_anchors(links: pl.DataFrame) -> pl.DataFrame:
    """Takes all links of some articles: `row`, `anchor`, and `target`, which may be OUTSIDE."""
    return _count(links.lazy().filter(pl.col("anchor") != "").select("row", "target", words="anchor"))


def count_phrases(links: pl.DataFrame) -> pl.DataFrame:
    """The same by `phrase_key`. A link that leads outside also counts for its title, whose key is in `phrase`."""
    shown = links.filter(pl.col("anchor") != "").select("row", "target", words=phrase_key(pl.col("anchor")))
    return _count(pl.concat([shown, links.filter(target=OUTSIDE).select("row", "target", words="phrase")]).lazy())


def phrase_key(words: pl.Expr) -> pl.Expr:
    return words.str.to_lowercase().hash()


def _count(uses: pl.LazyFrame) -> pl.DataFrame:
    """`total` counts an article once for its words, under the first target that it links with them."""
    in_article = pl.col("words").hash() ^ pl.col("row").hash(1)
    uses = uses.with_columns(
        count=(in_article ^ TARGET.hash(2)).is_first_distinct(), total=in_article.is_first_distinct()
    )
    return uses.group_by("words", "target").agg(COUNTS.sum()).collect(engine="in-memory")


def _summed(part: pl.DataFrame) -> pl.DataFrame:
    return part.group_by("words", "target").agg(COUNTS.sum())


def write_anchors(parts: Iterable[pl.DataFrame], writer: ColumnWriter, articles: int) -> None:
    """Adds up what `count_anchors` gave. All counts of one anchor must be in one part."""
    targets = []
    for counts in map(_summed, parts):
        totals = counts.group_by("words").agg(pl.col("total").sum())
        anchors = counts.filter(TARGET != OUTSIDE).drop("total").join(totals, on="words").sort("target", "words")
        targets.append(anchors["target"].to_numpy().copy())
        writer.append("anchors.count", anchors["count"].to_numpy(), np.int32)
        writer.append("anchors.total", anchors["total"].to_numpy(), np.int32)
        words = anchors["words"]
        writer.append_blobs("anchors", words.str.join("").item().encode(), words.str.len_bytes().to_numpy())
    target = np.concatenate(targets)
    writer.append("anchors.by_target", np.argsort(target, kind="stable"), np.int32)
    writer.append("anchors.indptr", np.cumsum(np.bincount(target + 1, minlength=articles + 1)), np.int32)


def write_phrases(parts: Iterable[pl.DataFrame], writer: ColumnWriter) -> None:
    """The same for `count_phrases`. Each phrase keeps its commonest target, and an article wins a tie."""
    best = (pl.col("count").cast(pl.Int64) * 2**32 + TARGET + 1).max() % 2**32 - 1
    phrases = pl.concat(
        _summed(part).group_by("words").agg(pl.col("total").sum(), target=best.cast(pl.Int32)) for part in parts
    ).sort("words")
    for name, kind in ("words", np.uint64), ("total", np.int32), ("target", np.int32):
        writer.append(f"phrases.{name}", phrases[name].to_numpy(), kind)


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


def read_phrases(columns: Columns, phrases: pl.Series) -> pl.DataFrame:
    keys = phrases.cast(pl.String).to_frame().select(phrase_key(pl.first())).to_series()
    places = find_keys(columns["phrases.words"], keys.to_numpy())
    count, target = np.zeros(len(places), np.int32), np.full(len(places), OUTSIDE, np.int32)
    count[places >= 0], target[places >= 0] = (
        columns[f"phrases.{name}"][places[places >= 0]] for name in ("total", "target")
    )
    return pl.DataFrame({"count": count, "target": target})
