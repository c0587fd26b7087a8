"""Turns the titles of a trace into articles."""

import polars as pl

from miner.pages.corpus import Corpus
from miner.pages.protocol import Pages
from miner.traces.demand import PAIR


def corpus_with(pairs: pl.DataFrame, pages: Pages) -> Corpus:
    """Has both pages of every pair. A live wiki fetches all sources, but not the targets that they don't mention."""
    return pages.corpus(pl.concat([pairs.select(PAIR), pairs.select(source="target", target="target")]))


def between_articles(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The first row of each pair of different articles, by their own titles, with `source_id` and `target_id`."""
    source, target = pl.col("source_id"), pl.col("target_id")
    known = pairs.with_columns(pl.Series(f"{side}_id", corpus.ids(pairs[side])) for side in PAIR)
    known = known.filter(source >= 0, target >= 0, source != target)
    known = known.with_columns(corpus.titles.gather(known[f"{side}_id"]).alias(side) for side in PAIR)
    return known.filter(pl.struct(PAIR).is_first_distinct(), pl.all_horizontal(pl.col(PAIR) != corpus.site.main_page))
