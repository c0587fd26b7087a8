"""Turns pairs of titles into pairs of articles."""

import polars as pl

from miner.pages.corpus import Corpus
from miner.traces.demand import PAIR

IDS = ["source_id", "target_id"]


def with_ids(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """Adds `source_id` and `target_id`, which are -1 where there is no such article."""
    return pairs.with_columns(pl.Series(f"{side}_id", corpus.ids(pairs[side]), pl.Int32) for side in PAIR)


def between_articles(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The rows between two different articles, by their own titles and ids. Redirects can make a pair repeat."""
    source, target = map(pl.col, IDS)
    known = with_ids(pairs, corpus).filter(source >= 0, target >= 0, source != target)
    known = known.with_columns(corpus.titles.gather(known[f"{side}_id"]).alias(side) for side in PAIR)
    return known.filter(pl.all_horizontal(pl.col(PAIR) != corpus.site.main_page))


def first_between_articles(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The same, with only the first row of each pair."""
    return between_articles(pairs, corpus).unique(IDS, keep="first", maintain_order=True)
