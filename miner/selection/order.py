"""What a link is worth, and so in what order the candidates stand."""

from collections import Counter

import polars as pl

from miner.ranking.benefit import SOURCE_READERS, clickthrough
from miner.ranking.clashes import HAS_WORDS
from miner.traces.demand import PAIR, WANTED

MOST_FOR_AN_ARTICLE = 3
CAUTION = 3
"""A link's gain grows with this power of its chance, so a quarter more of that counts as twice the worth."""
CAUTION_WITHOUT_WORDS = 1.75
MOST_FAVOUR = 3
"""For an article with few links."""
FOR_EACH_REPEAT = 0.5
"""What a scanned link keeps of its gain for each better one to the same target."""

TURN = pl.int_range(pl.len()).over("target")
"""How many links to the same target come before."""
READERS_WORTH = WANTED + 1
"""What a wanted pair's link is worth."""
SCANNED_WORTH = pl.col("importance").sqrt() * (1 / pl.col("density").fill_null(0)).clip(1, MOST_FAVOUR)
"""The same where no readers can be counted. An article whose links are not yet counted may have few."""


def by_score(scored: pl.DataFrame) -> pl.DataFrame:
    """A scan gives `frequency` no readers to count, so the source's worth decides."""
    return scored.sort(["score", "worth", *PAIR], descending=[True, True, False, False])


def by_gain(scored: pl.DataFrame) -> pl.DataFrame:
    """Adds `gain`, which is at most `worth`, and orders by it. First its own readers, then borrowed, then a scan."""
    gain, scanned = pl.col("gain"), pl.col("scanned")
    # That readers looked for a link shows that it is worth their while.
    # A scan's worth says far less than readers do, so there the chance counts twice.
    chance = pl.when(scanned).then((pl.col("score") * pl.col("worthwhile")) ** 2).otherwise("score")
    # With no words, what editors link unasked tells best. That chance varies far more, so it counts less.
    unasked = pl.col("worthwhile") ** (CAUTION_WITHOUT_WORDS / CAUTION)
    chance = pl.when(scanned | HAS_WORDS).then(chance).otherwise(unasked)
    # Another wiki's clicks add so little to the worth that any chance would outweigh them.
    borrowed = ~scanned & (pl.col("demand") == 0) & (pl.col("worth") > 1)
    chance = pl.when(borrowed).then(1).otherwise(chance)
    taken = pl.col("score") * clickthrough(pl.col("demand") / pl.max_horizontal(SOURCE_READERS, "demand", 1))
    left_by_better_links = (1 - taken).cum_prod().shift(fill_value=1).over("source")
    left_by_better_links = pl.when(borrowed).then(1).otherwise(left_by_better_links)
    repeats = TURN * scanned
    return (
        by_score(scored)
        .with_columns(gain=pl.col("worth") * chance**CAUTION)
        .sort(scanned, borrowed, -gain, maintain_order=True)
        .with_columns(gain * left_by_better_links * FOR_EACH_REPEAT**repeats)
        .sort(scanned, borrowed, -gain, maintain_order=True)
    )


def few_for_each_article(ordered: pl.DataFrame, most: int = MOST_FOR_AN_ARTICLE) -> pl.DataFrame:
    return ordered.filter(pl.int_range(pl.len()).over("source") < most)


def in_turns(ordered: pl.DataFrame, most_from_a_source: int, is_sure: pl.Expr) -> pl.DataFrame:
    """A source for each target before any has a second, and so on up to MOST_FOR_AN_ARTICLE. Only the first may be
    one to check.
    """
    pairs, kept = ordered.select(*PAIR, is_sure=is_sure).rows(), dict[int, None]()
    from_source, to_target = Counter[str](), Counter[str]()
    for turn in range(MOST_FOR_AN_ARTICLE):
        for row, (source, target, sure) in enumerate(pairs):
            has_room = to_target[target] == turn and from_source[source] < most_from_a_source
            if has_room and (sure or not turn) and row not in kept:
                kept[row] = None
                from_source[source] += 1
                to_target[target] += 1
    return ordered[list(kept)] if kept else ordered.clear()
