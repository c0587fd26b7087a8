"""What is known about a set of articles, as columns. An article's id is its row."""

from abc import ABC, abstractmethod

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from miner.site import Site


class Corpus(ABC):
    site: Site
    complete: bool
    """True for a whole wiki, False for the part of one that was fetched live."""
    titles: pl.Series
    """Of the articles, without redirects."""
    lengths: NDArray[np.int32]
    """Of each article's wikitext."""
    redirects: pl.DataFrame
    """Columns `title` and `id`, the article that it leads to."""
    links: csr_array
    """True where the row's wikitext links to the column's article, directly or through a redirect."""
    link_counts: NDArray[np.int32]
    """How many different titles each article links to, also outside the corpus."""
    terms: csr_array
    """Each article's strongest words as a TF-IDF row of unit length."""
    categories: csr_array
    """True where the row's article is in the column's category."""

    @abstractmethod
    def ids(self, titles: pl.Series) -> NDArray[np.int32]:
        """Follows redirects, and gives -1 where there is no such article."""

    @abstractmethod
    def text(self, page: int) -> str: ...

    @abstractmethod
    def anchors(self, targets: NDArray[np.int32]) -> pl.DataFrame:
        """The anchor texts of links to these articles, link trails included.

        Columns: `target`, `anchor`, `count` (articles that link the target with it) and `total` (the same, for
        any target).
        """

    @abstractmethod
    def vectorize(self, texts: pl.Series) -> csr_array:
        """Any texts as rows like those of `terms`."""
