"""Gets the articles that a trace names."""

import polars as pl

from miner.pages.corpus import Corpus
from miner.pages.protocol import Pages
from miner.traces.demand import PAIR


def corpus_with(pairs: pl.DataFrame, pages: Pages) -> Corpus:
    """Has both pages of every pair. A live wiki fetches all sources, but not the targets that they don't mention."""
    return pages.corpus(pl.concat([pairs.select(PAIR), pairs.select(source="target", target="target")]))
