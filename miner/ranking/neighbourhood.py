"""The part of a wiki from which the learned ranker takes its signals."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from miner.pages.corpus import Corpus
from miner.ranking.graph import Ids, LinkGraph, with_neighbours
from miner.ranking.rough_mentions import rough_mentions
from miner.ranking.similarity import Beginnings, Nearest, beginnings, keywords, nearest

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
    mentions: csr_array
    """How often the row's page names the column's. A link counts as at least one mention."""
    outlinks: csr_array
    """The columns of this and of `inlinks` are all the pages of the link graph."""
    inlinks: csr_array
    nodes: Ids
    """Each page's own column there."""
    keywords: csr_array
    beginnings: Beginnings
    similar: Nearest

    @classmethod
    def around(cls, pages: Ids, corpus: Corpus, graph: LinkGraph) -> Self:
        pages = np.sort(with_neighbours(corpus.links, np.unique(pages), FEWEST_PAGES))
        links = corpus.links[pages][:, pages].astype(np.float32)
        nodes = graph.rows(pages)
        vectors = keywords(corpus.terms[pages], KEYWORDS)
        return cls(
            corpus=corpus,
            pages=pages,
            links=links,
            mentions=rough_mentions(corpus, pages).maximum(links),
            outlinks=graph.links[nodes].sorted_indices(),
            inlinks=graph.inlinks(nodes),
            nodes=nodes,
            keywords=vectors,
            beginnings=beginnings(corpus, pages),
            similar=nearest(vectors, evenly(len(pages), MOST_PAGES_COMPARED), SIMILAR_PAGES),
        )

    def places(self, ids: Ids) -> Ids:
        """-1 for a page that is not here."""
        places = np.searchsorted(self.pages, ids).clip(max=len(self.pages) - 1)
        return np.where(self.pages[places] == ids, places, -1).astype(np.int32)


def evenly(size: int, most: int) -> Ids:
    """At most this many of the numbers below `size`, evenly spread."""
    return np.linspace(0, size, min(size, most), endpoint=False, dtype=np.int32)
