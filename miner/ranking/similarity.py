"""Texts as vectors, and the pages whose texts are most alike."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, vstack

from miner.pages.corpus import Corpus
from miner.pages.links import without_inert_parts
from miner.pages.words import without_markup
from miner.ranking.graph import Ids

CELLS_AT_ONCE = 4_000_000
TEXTS_AT_ONCE = 500
# In characters. The first must get past the infobox.
TOP, LEAD, OPENING = 10_000, 1_500, 300


class Beginnings(NamedTuple):
    """How each page begins, as rows like those of `Corpus.terms`. That is where an article says what it is about."""

    leads: csr_array
    openings: csr_array


class Nearest(NamedTuple):
    """One row a page, the most alike first."""

    pages: Ids
    similarity: NDArray[np.float32]


def beginnings(corpus: Corpus, pages: Ids) -> Beginnings:
    leads, openings = [], []
    for start in range(0, len(pages), TEXTS_AT_ONCE):
        tops = pl.Series([corpus.text(page)[:TOP] for page in pages[start : start + TEXTS_AT_ONCE].tolist()])
        prose = without_markup(without_inert_parts(tops)).str.replace_all(r"\s\s+", " ")
        leads.append(corpus.vectorize(prose.str.head(LEAD)))
        openings.append(corpus.vectorize(prose.str.head(OPENING)))
    return Beginnings(vstack(leads, "csr"), vstack(openings, "csr"))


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


def nearest(vectors: csr_array, among: Ids, count: int) -> Nearest:
    """For every row, the `count` other rows `among` with the highest cosine."""
    size, count = vectors.shape[0], min(count, len(among))
    found = Nearest(np.zeros((size, count), np.int32), np.zeros((size, count), np.float32))
    columns = vectors[among].T.tocsr()
    step = max(CELLS_AT_ONCE // max(len(among), 1), 1)
    for start in range(0, size if count else 0, step):
        rows = np.arange(start, min(start + step, size))
        cosines = (vectors[rows] @ columns).toarray()
        cosines[rows[:, None] == among] = 0
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1), 1, kind="stable"), 1)
        found.pages[rows], found.similarity[rows] = among[best], np.take_along_axis(cosines, best, 1)
    return found
