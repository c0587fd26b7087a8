"""What some documents are about, as rows of numbers. Columns are hashes, so any two documents can be compared."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from miner.knowledge.similarity import keywords
from miner.numbers import Ids
from miner.pages.documents import Links
from miner.pages.terms import count_words, weigh_words, without_markup
from miner.records import Document
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import split_qualifier

WORD_COLUMNS, TITLE_COLUMNS = 1 << 20, 1 << 22
MOST_TERMS, KEYWORDS = 1_000, 128
# In characters: of wikitext, which must get past an infobox, and of prose for the others.
TOP, LEAD, OPENING = 40_000, 1_500, 300
FACTS = ("length", "link_count", "title_words", "title_qualified", "title_capitalised")
RAREST = 3
"""A word counts as if so many more pages had it: a sample can't tell rarer words apart."""

Weights = NDArray[np.float32]
"""How telling the word of each column is."""


class Counted(NamedTuple):
    """The words of some documents, before they are weighed. Each has a `row`, a `bucket` and a `count`."""

    text: pl.DataFrame
    lead: pl.DataFrame
    opening: pl.DataFrame

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        prose = without_markup(pl.Series([without_inert_parts(it.text[:TOP]) for it in documents], dtype=pl.String))
        tops = prose.str.head(2 * LEAD).str.replace_all(r"\s\s+", " ")
        return cls(count_words(prose), count_words(tops.str.head(LEAD)), count_words(tops.str.head(OPENING)))


class Profiles(NamedTuple):
    terms: csr_array
    """TF-IDF rows of unit length, as are the next three."""
    keywords: csr_array
    leads: csr_array
    openings: csr_array
    links: csr_array
    """By the titles as they are written, since only a dump tells where all redirects lead."""
    categories: csr_array
    facts: csr_array
    """FACTS."""

    @classmethod
    def of(cls, documents: Sequence[Document], counted: Counted, links: Links, weights: Weights) -> Self:
        size = len(documents)
        terms, leads, openings = (weighed(words, size, weights) for words in counted)
        linked, filed = (title_columns(table["row"], table["key"], size) for table in links)
        facts = [tuple(_facts(*both)) for both in zip(documents, np.diff(linked.indptr), strict=True)]
        table = csr_array(np.array(facts, np.float32).reshape(size, len(FACTS)))
        return cls(terms, keywords(terms, KEYWORDS), leads, openings, linked, filed, table)

    @classmethod
    def joined(cls, parts: Sequence["Profiles"]) -> Self:
        return cls(*(vstack(matrices, "csr") for matrices in zip(*parts, strict=True)))

    def only(self, rows: Ids) -> "Profiles":
        return Profiles(*(matrix[rows] for matrix in self))

    def fact(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self.facts.toarray()[:, FACTS.index(name)])

    @property
    def density(self) -> NDArray[np.float32]:
        """Links for each character."""
        return np.asarray((self.fact("link_count") + 1) / (self.fact("length") + 1))


def word_weights(counted: Sequence[Counted], documents: int) -> Weights:
    columns = np.concatenate([np.empty(0, np.int32), *(_columns(part.text) for part in counted)])
    found_in = np.bincount(columns, minlength=WORD_COLUMNS)
    return np.asarray(np.log((documents + RAREST + 1) / (found_in + RAREST)).clip(0.01), np.float32)


def weighed(words: pl.DataFrame, size: int, weights: Weights) -> csr_array:
    """Takes what `count_words` gives for so many texts."""
    cells = weigh_words(words, _columns(words), weights, MOST_TERMS)
    starts = np.searchsorted(cells.rows, np.arange(size + 1)).astype(np.int32)
    return csr_array((cells.weights, cells.columns, starts), shape=(size, WORD_COLUMNS))


def title_columns(rows: pl.Series, keys: pl.Series, size: int) -> csr_array:
    """1 where the row has a title with that hash."""
    places = rows.to_numpy().astype(np.int32), (keys.to_numpy() % np.uint64(TITLE_COLUMNS)).astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), places), shape=(size, TITLE_COLUMNS)).sign()


def _columns(words: pl.DataFrame) -> NDArray[np.int32]:
    return np.asarray(words["bucket"].to_numpy() % WORD_COLUMNS, np.int32)


def _facts(document: Document, links: int) -> Iterator[float]:
    (name, qualifier), top = split_qualifier(document.title), document.text[: TOP // 2]
    capital = top.count(f" {name}") - top.count(f". {name}")
    yield from (len(document.text), links, math.log1p(len(name.split())), bool(qualifier))
    yield (capital + 0.5) / (capital + top.count(f" {name.lower()}") + 1)
