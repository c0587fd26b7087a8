"""Which candidates make the list, and in what order."""

import numpy as np
import polars as pl

from miner.pages.corpus import Corpus
from miner.ranking.benefit import SOURCE_READERS, clickthrough
from miner.ranking.graph import Ids, Values
from miner.traces.demand import PAIR

MOST_FOR_AN_ARTICLE = 3
CAUTION = 25
"""A link's gain grows with this power of the confidence, so three points of it count as much as twice the readers."""
MOST_FAVOUR = 4
"""For an article with few links."""

READERS_WORTH = pl.col("demand") + 1
"""What a wanted pair's link is worth."""


def source_worth(corpus: Corpus, sources: Ids, views: pl.Series | None) -> Values:
    """The worth of a link from each of these articles, where no readers can be counted."""
    importance = corpus.inlinks[sources] if views is None else views.fill_null(0).to_numpy()
    density = (corpus.link_counts + 1) / (corpus.lengths + 1)
    favour = (np.median(density) / density[sources]).clip(1, MOST_FAVOUR) ** 2
    # Squared, because inlinks differ far less between articles than readers do between pairs.
    return np.asarray(((importance + 1.0) * favour) ** 2)


def by_score(scored: pl.DataFrame) -> pl.DataFrame:
    return scored.sort(["score", "demand", *PAIR], descending=[True, True, False, False])


def by_gain(scored: pl.DataFrame, sure_enough: float = 1) -> pl.DataFrame:
    """Adds `gain`, which is at most `worth`, and orders by it. The links on one page compete for its readers.

    A score above `sure_enough` gains no more.
    """
    taken = pl.col("score") * clickthrough(pl.col("demand") / pl.max_horizontal(SOURCE_READERS, "demand", 1))
    left_by_better_links = (1 - taken).cum_prod().shift(fill_value=1).over("source")
    return (
        by_score(scored)
        .with_columns(gain=pl.col("worth") * (pl.col("score") / sure_enough).clip(0, 1) ** CAUTION)
        .sort("gain", descending=True, maintain_order=True)
        .with_columns(pl.col("gain") * left_by_better_links)
        .sort("gain", descending=True, maintain_order=True)
    )


def without_clashes(ordered: pl.DataFrame, *, apart: bool = False) -> pl.DataFrame:
    """Each pair's first row whose words no earlier row has taken. With `apart`, nor the words right beside them."""
    taken: dict[str, tuple[set[str], set[int]]] = {}
    kept = []
    for source, target, start, end in ordered.select(*PAIR, "start", "end").iter_rows():
        targets, characters = taken.setdefault(source, (set(), set()))
        kept.append(target not in targets and characters.isdisjoint(range(start - 2 * apart, end + 2 * apart)))
        if kept[-1]:
            targets.add(target)
            characters.update(range(start, end))
    return ordered.filter(pl.Series(kept, dtype=pl.Boolean))


def few_for_each_article(ordered: pl.DataFrame, most: int = MOST_FOR_AN_ARTICLE) -> pl.DataFrame:
    return ordered.filter(pl.int_range(pl.len()).over("source") < most)
