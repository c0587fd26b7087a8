"""What is known about a set of articles, as columns. An article's id is its row."""

from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from isal import isal_zlib
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from miner.pages.anchors import read_anchors
from miner.pages.columns import Columns
from miner.pages.links import without_inert_parts
from miner.pages.terms import MOST_TERMS, Vocabulary
from miner.pages.titles import TitleTable, find_keys, title_keys
from miner.pages.words import count_words, without_markup
from miner.wikitext.site import Site

TEXTS_AT_ONCE = 5_000


class Corpus:
    """A read-only view of an index on disk. Nothing is read until it is used."""

    site: Site
    complete: bool
    """True for a whole wiki, False for the part of one that was fetched live."""
    plain: bool
    """True if the texts are plain files and not wikitext. Their lines may be wrapped and indented."""
    lengths: NDArray[np.int32]
    """Of each article's wikitext."""
    links: csr_array
    """True where the row's wikitext links to the column's article, directly or through a redirect."""
    link_counts: NDArray[np.int32]
    """How many different pages each article links to, also outside the corpus."""
    terms: csr_array
    """Each article's strongest words as a TF-IDF row of unit length."""
    categories: csr_array
    """True where the row's article is in the column's category."""

    def __init__(self, site: Site, folder: Path, *, complete: bool) -> None:
        self._columns = columns = Columns(folder)
        self._table = TitleTable(columns["title_keys"], columns["title_articles"])
        self._vocabulary = Vocabulary(columns["vocabulary.buckets"], columns["vocabulary.idf"])
        self.site = site
        self.complete = complete
        self.plain = columns.facts["plain"]
        self.lengths = columns["lengths"]
        self.links = columns.matrix("links", len(self.lengths))
        self.link_counts = columns["link_counts"]
        self.terms = columns.matrix("terms", len(self._vocabulary.idf))
        self.categories = columns.matrix("categories", len(columns["category_keys"]))

    @cached_property
    def titles(self) -> pl.Series:
        """Of the articles, without redirects."""
        return self._columns.frame("titles")["title"]

    @cached_property
    def redirects(self) -> pl.DataFrame:
        """Columns `title` and `id`, the article that it leads to."""
        return self._columns.frame("redirects")

    def ids(self, titles: pl.Series) -> NDArray[np.int32]:
        """Follows redirects, and gives -1 where there is no such article."""
        return self._table.ids(title_keys(self.site, titles.cast(pl.String)))

    def text(self, page: int) -> str:
        (compressed,) = self._columns.blobs("texts", [self._columns["text_rows"][page]])
        return isal_zlib.decompress(compressed).decode()

    def anchors(self, targets: NDArray[np.int32]) -> pl.DataFrame:
        """The anchor texts of links to these articles, link trails included.

        Columns: `target`, `anchor`, `count` (articles that link the target with it) and `total` (the same, for
        any target).
        """
        return read_anchors(self._columns, targets)

    def vectorize(self, texts: pl.Series) -> csr_array:
        """Any texts as rows like those of `terms`. Words that no article has are left out."""
        texts = texts.cast(pl.String).fill_null("")
        starts = range(0, max(len(texts), 1), TEXTS_AT_ONCE)
        return vstack([self._vectors(texts.slice(start, TEXTS_AT_ONCE)) for start in starts], "csr")

    def _vectors(self, texts: pl.Series) -> csr_array:
        words = count_words(texts if self.plain else without_markup(without_inert_parts(texts)))
        columns = find_keys(self._vocabulary.buckets, words["bucket"].to_numpy())
        cells = self._vocabulary.weigh(words.filter(columns >= 0), columns[columns >= 0], MOST_TERMS)
        indptr = np.searchsorted(cells.rows, np.arange(len(texts) + 1)).astype(np.int32)
        return csr_array((cells.weights, cells.columns, indptr), shape=(len(texts), self.terms.shape[1]))
