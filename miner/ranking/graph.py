"""The link graph, seen from the pages that are being ranked."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from miner.numbers import ENTRIES_AT_ONCE, Ids
from miner.pages.corpus import Corpus
from miner.traces.demand import Traffic


@dataclass(frozen=True)
class LinkGraph:
    links: csr_array
    """True where the row's page links to the column's."""
    nodes: Ids | None = None
    """The row of each of the corpus's articles. None where they are the same."""

    @classmethod
    def of(cls, corpus: Corpus, traffic: Traffic | None, *, far: bool = True) -> Self:
        """The corpus's links, filled out with those that readers clicked.

        Without `far`, only with those from or to its articles, which are a small share of a large wiki's.
        """
        if traffic is None:
            return cls(corpus.links)
        nodes = traffic.ids(corpus.titles).copy()
        unvisited = nodes < 0
        known = traffic.clicks.shape[0]
        size = known + int(unvisited.sum())
        nodes[unvisited] = np.arange(known, size)
        fetched = corpus.links.tocoo()
        clicked = traffic.clicks.astype(bool) if far else _touching(traffic.clicks, nodes[~unvisited])
        clicked.resize((size, size))
        written = coo_array((fetched.data, (nodes[fetched.row], nodes[fetched.col])), shape=(size, size))
        return cls(clicked + written.tocsr(), nodes)

    @property
    def size(self) -> int:
        return int(self.links.shape[0])

    def rows(self, pages: Ids) -> Ids:
        return pages if self.nodes is None else self.nodes[pages]

    def inlinks(self, rows: Ids) -> csr_array:
        """For each of these rows, the pages that link to it."""
        return self.links[:, rows].T.tocsr()


def _touching(links: csr_array, pages: Ids) -> csr_array:
    """The links from or to these pages."""
    chosen = np.zeros(links.shape[0], np.bool_)
    chosen[pages] = True
    ends = [chosen[part] for part in np.array_split(links.indices, len(links.indices) // ENTRIES_AT_ONCE + 1)]
    kept = np.flatnonzero(np.concatenate(ends) | np.repeat(chosen, np.diff(links.indptr)))
    starts = np.searchsorted(kept, links.indptr).astype(links.indptr.dtype)
    return csr_array((np.ones(len(kept), np.bool_), links.indices[kept], starts), shape=links.shape)


def with_neighbours(links: csr_array, pages: Ids, most: int) -> Ids:
    """These pages, followed by others until there are `most`: first those with the most links to and from them."""
    size = links.shape[0]
    if len(pages) >= most:
        return pages
    ties = np.bincount(links[pages].indices, minlength=size) + np.diff(links[:, pages].indptr)
    ties[pages] = -1
    others = np.argsort(-ties, kind="stable")[: min(most, size) - len(pages)]
    return np.concatenate([pages, others], dtype=np.int32)
