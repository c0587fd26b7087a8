"""Finds the pages whose texts are most alike."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from miner.ranking.graph import Ids

CELLS_AT_ONCE = 4_000_000


class Nearest(NamedTuple):
    """One row a page, the most alike first."""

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


def nearest(vectors: csr_array, among: Ids, count: int, wanted: NDArray[np.integer]) -> Nearest:
    """For each of the `wanted` rows, the `count` other rows `among` with the highest cosine."""
    size, count = vectors.shape[0], min(count, len(among))
    found = Nearest(np.zeros((size, count), np.int32), np.zeros((size, count), np.float32))
    columns = vectors[among].T.tocsr()
    step = max(CELLS_AT_ONCE // max(len(among), 1), 1)
    for start in range(0, len(wanted) if count else 0, step):
        rows = wanted[start : start + step]
        cosines = (vectors[rows] @ columns).toarray()
        cosines[rows[:, None] == among] = 0
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1), 1, kind="stable"), 1)
        found.pages[rows], found.similarity[rows] = among[best], np.take_along_axis(cosines, best, 1)
    return found
