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
