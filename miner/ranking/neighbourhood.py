"""The part of a wiki from which the learned ranker takes its signals."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from miner.pages.corpus import Corpus
from miner.ranking.graph import Ids, LinkGraph, with_neighbours
from miner.ranking.similarity import Nearest, keywords, nearest
from miner.ranking.skim import Skim, skim

FEWEST_PAGES = 5_000
MOST_PAGES_COMPARED = 20_000
KEYWORDS = 128
SIMILAR_PAGES = 40


@dataclass(frozen=True)
class Neighbourhood:
    """Some pages and those around them. A page's place in `pages` is its row and column in the matrices."""

    corpus: Corpus
    pages: Ids
    """Sorted ids."""
    links: csr_array
    skim: Skim
    named: csr_array
    """1 where the top of the row's page names the column's, with or without a link."""
    outlinks: csr_array
    """The columns of this and of `inlinks` are all the pages of the link graph."""
    inlinks: csr_array
    nodes: Ids
    """Each page's own column there."""
    keywords: csr_array
    similar: Nearest

    @classmethod
    def around(cls, pages: Ids, corpus: Corpus, graph: LinkGraph) -> Self:
        pages = np.sort(with_neighbours(corpus.links, np.unique(pages), FEWEST_PAGES))
        skimmed, nodes = skim(corpus, pages), graph.rows(pages)
        vectors = keywords(corpus.terms[pages], KEYWORDS)
        return cls(
            corpus=corpus,
            pages=pages,
            links=corpus.links[pages][:, pages].astype(np.float32).sorted_indices(),
            skim=skimmed,
            named=skimmed.mentions.sign(),
            outlinks=graph.links[nodes].sorted_indices(),
            inlinks=graph.inlinks(nodes),
            nodes=nodes,
            keywords=vectors,
            similar=nearest(vectors, evenly(len(pages), MOST_PAGES_COMPARED), SIMILAR_PAGES),
        )

    def places(self, ids: Ids) -> Ids:
        """-1 for a page that is not here."""
        places = np.searchsorted(self.pages, ids).clip(max=len(self.pages) - 1)
        return np.where(self.pages[places] == ids, places, -1).astype(np.int32)

    def ends(self, pairs: pl.DataFrame) -> tuple[Ids, Ids]:
        """The places of these pairs' sources and targets."""
        return self.places(pairs["source_id"].to_numpy()), self.places(pairs["target_id"].to_numpy())


def evenly(size: int, most: int) -> Ids:
    """At most this many of the numbers below `size`, evenly spread."""
    return np.linspace(0, size, min(size, most), endpoint=False, dtype=np.int32)
