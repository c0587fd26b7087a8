"""Finds the pages whose texts are most alike."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from miner.numbers import Ids

CELLS_AT_ONCE = 4_000_000


class Nearest(NamedTuple):
    """One row for each page that was asked about, the most alike first."""

    pages: Ids
    similarity: NDArray[np.float32]

    def matrix(self, pages: int) -> csr_array:
        starts = np.arange(len(self.pages) + 1, dtype=np.int32) * self.pages.shape[1]
        return csr_array((self.similarity.ravel(), self.pages.ravel(), starts), (len(self.pages), pages), copy=True)


def keywords(terms: csr_array, most: int) -> csr_array:
    """Each row's strongest terms, at unit length. Common words make a product of rows slow and say little."""
    kept = terms.copy()
    for start, end in zip(kept.indptr[:-1].tolist(), kept.indptr[1:].tolist(), strict=True):
        if end - start > most:
            weights = kept.data[start:end]
            weights[np.argpartition(weights, -most)[:-most]] = 0
    kept.eliminate_zeros()
    lengths = np.sqrt(kept.power(2).sum(axis=1))
    return diags_array(1 / lengths.clip(1e-9)) @ kept


def nearest(rows: csr_array, columns: csr_array, own: Ids, count: int) -> Nearest:
    """For each row, the `count` columns with the highest cosine. `own` has the column that is the row itself, or -1."""
    size, count = columns.shape[1], min(count, columns.shape[1])
    found = Nearest(np.zeros((len(own), count), np.int32), np.zeros((len(own), count), np.float32))
    step = max(CELLS_AT_ONCE // max(size, 1), 1)
    for part in (slice(start, start + step) for start in range(0, len(own) if count else 0, step)):
        cosines = (rows[part] @ columns).toarray()
        cosines[own[part, None] == np.arange(size)] = 0
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1), 1, kind="stable"), 1)
        found.pages[part], found.similarity[part] = best, np.take_along_axis(cosines, best, 1)
    return found


def strongest(matrix: csr_array, most: int, columns: Ids | None = None) -> tuple[Ids, Ids]:
    """The rows and columns of each row's highest entries above 0. Only in these `columns`, if they are given."""
    found = matrix.tocoo()
    kept = np.flatnonzero((found.data > 0) & (columns is None or np.isin(found.col, columns)))
    kept = kept[np.lexsort((found.col[kept], -found.data[kept], found.row[kept]))]
    kept = kept[np.arange(len(kept)) - np.searchsorted(found.row[kept], found.row[kept]) < most]
    return found.row[kept], found.col[kept]
