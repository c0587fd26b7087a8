"""The link graph, seen from the pages that are being ranked."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from miner.pages.corpus import Corpus
from miner.traces.demand import Traffic

Ids = NDArray[np.int32]
Values = NDArray[np.float64]
Signals = Iterator[tuple[str, np.ndarray]]
"""Named columns of numbers, for a model."""


ENTRIES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class LinkGraph:
    links: csr_array
    """True where the row's page links to the column's."""
    nodes: Ids | None = None
    """The row of each of the corpus's articles. None where they are the same."""

    @classmethod
    def of(cls, corpus: Corpus, traffic: Traffic | None, *, far: bool = True) -> Self:
        """The corpus's links. A part of a wiki is filled out with the links that readers clicked.

        Without `far`, only with those from or to its articles, which are a small share of a large wiki's.
        """
        if corpus.complete or traffic is None:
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


def table_of(*groups: Signals) -> pl.DataFrame:
    return pl.DataFrame({name: np.asarray(values, np.float32) for name, values in chain(*groups)})


def log_odds(chances: Values, least: float) -> Values:
    """Of chances that are kept at least that far from 0 and from 1."""
    chances = chances.clip(least, 1 - least)
    return np.asarray(np.log(chances / (1 - chances)))


def evenly(size: int, most: int) -> Ids:
    """At most this many of the numbers below `size`, evenly spread."""
    return np.linspace(0, size, min(size, most), endpoint=False, dtype=np.int32)


def cells(matrix: csr_array, rows: Ids, columns: Ids) -> Values:
    """The entries at these places. The two arrays broadcast."""
    rows, columns = np.broadcast_arrays(rows, columns)
    found = matrix[rows.ravel(), columns.ravel()] if rows.size else []
    return np.asarray(found, np.float64).reshape(rows.shape)


def row_products(left: csr_array, left_rows: Ids, right: csr_array, right_rows: Ids) -> Values:
    """The dot product of each pair of rows. It is quickest where the left rows are the longer ones, and repeat."""
    order, products = np.argsort(left_rows, kind="stable"), np.zeros(len(left_rows))
    sizes = np.diff(right.indptr)[right_rows]
    dense = np.zeros(left.shape[1], np.float32)
    for part in np.split(order, np.flatnonzero(np.diff(np.cumsum(sizes[order]) // ENTRIES_AT_ONCE)) + 1):
        chosen = right[right_rows[part]]
        found = np.zeros(chosen.nnz + 1, np.float32)
        edges = np.flatnonzero(np.diff(left_rows[part], prepend=-1, append=-1))
        rows, bounds = left_rows[part][edges[:-1]], chosen.indptr[edges].tolist()
        for start, end, first, last in zip(
            left.indptr[rows].tolist(), left.indptr[rows + 1].tolist(), bounds, bounds[1:], strict=False
        ):
            filled = left.indices[start:end].astype(np.intp)
            dense[filled] = left.data[start:end]
            dense.take(chosen.indices[first:last], out=found[first:last], mode="wrap")  # the mode that doesn't buffer
            dense[filled] = 0
        found[:-1] *= chosen.data
        products[part] = np.where(sizes[part] > 0, np.add.reduceat(found, chosen.indptr[:-1]), 0)
    return products


def milne_witten(shared: Values, one: Values, other: Values, pages: int) -> Values:
    """Relatedness from 0 to 1 of two sets of these sizes, which have `shared` members in common."""
    larger, smaller = np.maximum(one, other).clip(1), np.minimum(one, other).clip(1)
    distance = np.log(larger / shared.clip(1e-9)) / np.log(pages / smaller).clip(1e-9)
    return np.where(shared > 0, 1 - distance, 0).clip(0, 1)
