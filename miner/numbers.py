"""Small helpers for columns of numbers and sparse matrices."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, starmap

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ids = NDArray[np.int32]
Values = NDArray[np.float64]
Signals = Iterator[tuple[str, np.ndarray]]
"""Named columns of numbers, for a model."""

ENTRIES_AT_ONCE = CHARACTERS_AT_ONCE = 2_000_000


def table_of(*groups: Signals) -> pl.DataFrame:
    return pl.DataFrame({name: np.asarray(values, np.float32) for name, values in chain(*groups)})


def evenly(size: int, most: int) -> Ids:
    """At most this many of the numbers below `size`, evenly spread."""
    return np.linspace(0, size, min(size, most), endpoint=False, dtype=np.int32)


def batches(lengths: Sequence[int] | NDArray[np.integer], size: int = CHARACTERS_AT_ONCE) -> list[slice]:
    """Parts of some texts of these lengths, with about so many characters each."""
    parts = np.cumsum(lengths, dtype=np.int64) // size
    return list(starmap(slice, pairwise([*np.flatnonzero(np.diff(parts, prepend=-1)).tolist(), len(parts)])))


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


def by_rarity(rows: csr_array, holders: csr_array) -> csr_array:
    """With each entry divided by one more than the entries that `holders` has in the row for its column."""
    counts = holders.indptr[rows.indices + 1] - holders.indptr[rows.indices]
    return csr_array((rows.data / (counts + 1).astype(np.float32), rows.indices, rows.indptr), rows.shape)


def milne_witten(shared: Values, one: Values, other: Values, pages: int) -> Values:
    """Relatedness from 0 to 1 of two sets of these sizes, which have `shared` members in common."""
    larger, smaller = np.maximum(one, other).clip(1), np.minimum(one, other).clip(1)
    distance = np.log(larger / shared.clip(1e-9)) / np.log(pages / smaller).clip(1e-9)
    return np.where(shared > 0, 1 - distance, 0).clip(0, 1)
