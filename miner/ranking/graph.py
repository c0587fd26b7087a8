"""The link graph, seen from the pages that are being ranked."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from miner.pages.corpus import Corpus
from miner.traces.demand import Traffic

Ids = NDArray[np.int32]
Values = NDArray[np.float64]

ENTRIES_AT_ONCE = 250_000  # few enough to stay in the CPU's cache


@dataclass(frozen=True)
class LinkGraph:
    links: csr_array
    """True where the row's page links to the column's."""
    nodes: Ids | None = None
    """The row of each of the corpus's articles. None where they are the same."""

    @classmethod
    def of(cls, corpus: Corpus, traffic: Traffic | None) -> Self:
        """The corpus's links. A part of a wiki is filled out with the links that readers clicked."""
        if corpus.complete or traffic is None:
            return cls(corpus.links)
        nodes = traffic.ids(corpus.titles).copy()
        unvisited = nodes < 0
        known = traffic.clicks.shape[0]
        size = known + int(unvisited.sum())
        nodes[unvisited] = np.arange(known, size)
        fetched = corpus.links.tocoo()
        clicked = traffic.clicks.astype(bool)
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


def with_neighbours(links: csr_array, pages: Ids, most: int) -> Ids:
    """These pages, followed by others until there are `most`: first those with the most links to and from them."""
    size = links.shape[0]
    if len(pages) >= most:
        return pages
    ties = np.bincount(links[pages].indices, minlength=size) + np.diff(links[:, pages].indptr)
    ties[pages] = -1
    others = np.argsort(-ties, kind="stable")[: min(most, size) - len(pages)]
    return np.concatenate([pages, others], dtype=np.int32)


def cells(matrix: csr_array, rows: Ids, columns: Ids) -> Values:
    """The entries at these places. The two arrays broadcast."""
    rows, columns = np.broadcast_arrays(rows, columns)
    found = matrix[rows.ravel(), columns.ravel()] if rows.size else []
    return np.asarray(found, np.float64).reshape(rows.shape)


def row_products(left: csr_array, left_rows: Ids, right: csr_array, right_rows: Ids) -> Values:
    """The dot product of each pair of rows, in bounded memory."""
    entries = np.cumsum(np.diff(left.indptr)[left_rows] + np.diff(right.indptr)[right_rows], dtype=np.int64)
    cuts = np.flatnonzero(np.diff(entries // ENTRIES_AT_ONCE)) + 1
    products = np.zeros(len(left_rows))
    for start, end in pairwise([0, *cuts, len(left_rows)]):
        products[start:end] = left[left_rows[start:end]].multiply(right[right_rows[start:end]]).sum(axis=1)
    return products


def milne_witten(shared: Values, one: Values, other: Values, pages: int) -> Values:
    """Relatedness from 0 to 1 of two sets of these sizes, which have `shared` members in common."""
    larger, smaller = np.maximum(one, other).clip(1), np.minimum(one, other).clip(1)
    distance = np.log(larger / shared.clip(1e-9)) / np.log(pages / smaller).clip(1e-9)
    return np.where(shared > 0, 1 - distance, 0).clip(0, 1)
