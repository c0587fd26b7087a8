"""Chooses a short list from scored candidates."""

import logging

import polars as pl

from miner.ranking.benefit import SOURCE_READERS, clickthrough
from miner.traces.demand import PAIR

log = logging.getLogger(__name__)

MOST_FOR_AN_ARTICLE = 3
INSISTENT_READERS, INSISTENT_SHARE = 10, 0.05


def by_score(scored: pl.DataFrame) -> pl.DataFrame:
    return scored.sort(["score", "demand", *PAIR], descending=[True, True, False, False])


def by_gain(scored: pl.DataFrame) -> pl.DataFrame:
    """Orders by the readers that each link adds, given the better links on its page. `score` is a confidence."""
    views = pl.max_horizontal(SOURCE_READERS.max(), pl.col("demand").sum(), 1).over("source")
    used = pl.col("used")
    left_by_better_links = (1 - used).cum_prod().shift(fill_value=1).over("source")
    return (
        by_score(scored)
        .with_columns(used=pl.col("score") * clickthrough(pl.col("demand") / views))
        .sort("used", descending=True, maintain_order=True)
        .with_columns(gain=views * used * left_by_better_links)
        .sort("gain", descending=True, maintain_order=True)
        .drop("used")
    )


def gain_if_certain() -> pl.Expr:
    """The `gain` of a pair that the ranker is sure of, and that has its page to itself."""
    views = pl.max_horizontal(SOURCE_READERS, "demand", 1)
    return views * clickthrough(pl.col("demand") / views)


def without_doubtful(scored: pl.DataFrame, least_confidence: float) -> pl.DataFrame:
    """Keeps a link on which readers insist, whatever the ranker makes of it: editors should see those."""
    readers = pl.col("demand")
    # Triangles and searches from logs have passed a test of significance.
    insisted = pl.any_horizontal(
        pl.col("triangle", "searches").is_not_null(),
        (readers >= INSISTENT_READERS) & (readers >= INSISTENT_SHARE * SOURCE_READERS),
    )
    kept = scored.filter((pl.col("score") >= least_confidence) | insisted)
    if doubtful := len(scored) - len(kept):
        log.info("Left out %s with a confidence under %s; --limit 0 shows them", f"{doubtful:,}", least_confidence)
    return kept


def few_for_each_article(ordered: pl.DataFrame) -> pl.DataFrame:
    return ordered.filter(pl.int_range(pl.len()).over("source") < MOST_FOR_AN_ARTICLE)
