"""Signals from the links that editors added to other articles.

Editors link in families: an article that gains a link to one element, moon or battle gains links to its siblings.
"""

import zlib

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from miner.knowledge.profiles import KEYWORDS
from miner.knowledge.similarity import Nearest, keywords, nearest
from miner.knowledge.whole import WholeWiki
from miner.mentions.holders import possible_names
from miner.numbers import Ids, Signals, Values, cells, row_products, table_of
from miner.ranking.model import Precedents

GROUPS = 10
SIMILAR_SOURCES = 20


def group_of(title: str, groups: int) -> int:
    """Deals sources into groups, the same way on every run."""
    return zlib.crc32(title.encode()) % groups


class AddedLinks:
    """Each matrix has a row and a column for every article. Only the labelled sources' rows are filled."""

    def __init__(self, wiki: WholeWiki, precedents: Precedents) -> None:
        self._corpus = corpus = wiki.corpus
        size, ids = len(corpus.lengths), corpus.ids(pl.Series(list(precedents), dtype=pl.String))
        self._labelled = np.unique(ids[ids >= 0])
        self._groups = np.full(size, -1)
        self._groups[ids[ids >= 0]] = np.array([group_of(title, GROUPS) for title in precedents])[ids >= 0]
        self._links = (_only(self._groups >= 0) @ corpus.links).sorted_indices()

        def unlinked(rows: np.ndarray, columns: np.ndarray) -> csr_array:
            here = (rows >= 0) & (columns >= 0)
            return csr_array((np.ones(here.sum(), bool), (rows[here], columns[here])), (size, size)) > self._links

        targets = corpus.ids(pl.Series([title for added in precedents.values() for title in added], dtype=pl.String))
        self._added = unlinked(np.repeat(ids, list(map(len, precedents.values()))), targets)
        named = possible_names(wiki.every_name, list(map(corpus.text, self._labelled.tolist())))
        self._plain = unlinked(self._labelled[named["row"].to_numpy()], named["target"].to_numpy())
        self._by_keyword = keywords(corpus.terms[self._labelled], KEYWORDS).T.tocsr()

    def signals(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """A labelled source sees nothing of its own group's labels, so it looks like any other. A draft has none."""
        s, t = self._corpus.ids(pairs["source"]), self._corpus.ids(pairs["target"])
        parts = [pl.DataFrame({"row": np.flatnonzero(s < 0)}).with_columns(has_precedents=pl.lit(None, pl.Float32))]
        for group in np.unique(self._groups[s[s >= 0]]):
            mine = np.flatnonzero((self._groups[s] == group) & (s >= 0))
            known = (self._groups >= 0) & (self._groups != group)
            seen, ends = _only(known) @ self._added, (s[mine], t[mine])
            signals = table_of(self._overall(seen, known, *ends), self._alike(seen, known, *ends))
            parts.append(signals.with_columns(has_precedents=pl.lit(1, pl.Float32), row=mine))
        return pl.concat(parts, how="diagonal").sort("row").drop("row")

    def _overall(self, added: csr_array, known: np.ndarray, s: Ids, t: Ids) -> Signals:
        before, plain = _only(known) @ self._links, _only(known) @ self._plain
        gained, had, could = added.sum(axis=0), before.sum(axis=0), plain.sum(axis=0)
        scale = 1_000 / max(known.sum(), 1)
        for side, page in (("source", s), ("target", t)):
            yield f"added_to_{side}", np.log1p(scale * gained[page])
            yield f"growth_of_{side}", np.log((gained[page] + 1) / (had[page] + 2))
        yield "target_added_rate", np.log((added.multiply(plain).sum(axis=0)[t] + 0.3) / (could[t] + 2))
        yield "reverse_added", cells(added, t, s)
        yield "reverse_not_added", known[t] * (1 - cells(added + before, t, s))
        for name, links in (("added", added), ("linked", added + before)):
            inlinks = links.T.tocsr()
            together, counts = row_products(inlinks, s, inlinks, t), inlinks.sum(axis=1)
            yield f"{name}_together", np.log1p(together)
            yield f"{name}_together_cosine", np.sqrt(together / np.sqrt((counts[s] + 1) * (counts[t] + 1)))
            yield f"{name}_with_source", np.sqrt(together / (counts[s] + 1))

    def _alike(self, added: csr_array, known: np.ndarray, s: Ids, t: Ids) -> Signals:
        for name, page, other in (("target", s, t[:, None]), ("source", t, s[:, None])):
            pages, similarity = self._similar(page)
            weights = similarity**2 * known[pages]
            weights /= weights.max(axis=1, initial=1e-9, keepdims=True)
            new, old, plain = (cells(matrix, pages, other) for matrix in (added, self._links, self._plain))
            kin = weights * (cells(added, pages, page[:, None]) + cells(self._links, pages, page[:, None]))
            yield f"similar_added_{name}", _share(weights * new, weights * (1 - old))
            yield f"similar_link_{name}", _share(weights * (new + old), weights)
            yield f"similar_naming_added_{name}", _share(weights * new * plain, weights * plain)
            yield f"kin_link_{name}", _share(kin * (new + old), kin)

    def _similar(self, pages: Ids) -> Nearest:
        """The labelled sources that are most like each page."""
        different, places = np.unique(pages, return_inverse=True)
        own = np.where(self._groups[different] >= 0, np.searchsorted(self._labelled, different), -1).astype(np.int32)
        found = nearest(keywords(self._corpus.terms[different], KEYWORDS), self._by_keyword, own, SIMILAR_SOURCES)
        return Nearest(self._labelled[found.pages[places]], found.similarity[places])


def _only(rows: np.ndarray) -> csr_array:
    return diags_array(rows.astype(np.float32))


def _share(part: Values, whole: Values) -> Values:
    return np.asarray(np.sqrt(part.sum(axis=1) / (whole.sum(axis=1) + 0.1)))
