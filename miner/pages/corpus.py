"""An index of some articles, and the one way in which the miner gets pages. An article's id is its row."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl
from isal import isal_zlib
from numpy.typing import NDArray
from scipy.sparse import csr_array

from miner.files.cache import Cache, CacheKey, Make, digest
from miner.numbers import batches
from miner.pages.anchors import read_anchors, read_phrases
from miner.pages.columns import Columns, ColumnWriter, TitleTable, title_keys
from miner.pages.scope import Directory
from miner.pages.terms import without_markup, write_terms
from miner.records import Document, Pair
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import Site

IDS = ["source_id", "target_id"]


class Corpus:
    """A read-only view of an index on disk. Nothing is read until it is used."""

    site: Site
    plain: bool
    """True if the texts are plain files and not wikitext. Their lines may be wrapped and indented."""
    lengths: NDArray[np.int32]
    """Of each article's wikitext."""
    links: csr_array
    """True where the row's wikitext links to the column's article, directly or through a redirect."""
    link_counts: NDArray[np.int32]
    """How many different pages each article links to, also outside the corpus."""
    inlinks: NDArray[np.int32]
    """How many of the articles link to each."""

    def __init__(self, site: Site, folder: Path, cache: Cache | None = None) -> None:
        """`cache` is the one that keeps `folder`, if any does."""
        self._cache, self._entry = cache, folder.parent.name
        self.columns = columns = Columns(folder)
        self._table = TitleTable(columns["title_keys"], columns["title_articles"])
        found = site.disambiguation_templates.union(columns.facts["disambiguation_templates"])
        self.site = replace(site, disambiguation_templates=found)
        self.plain = columns.facts["plain"]
        self.lengths = columns["lengths"]
        self.links = columns.matrix("links", len(self.lengths))
        self.inlinks = columns["inlinks"]
        self.link_counts = columns["link_counts"]

    @cached_property
    def titles(self) -> pl.Series:
        """Of the articles, without redirects."""
        return self.columns.frame("titles")["title"]

    @cached_property
    def redirects(self) -> pl.DataFrame:
        """Columns `title`, `id`, the article that it leads to, and whether it leads `to_section` of that."""
        return self.columns.frame("redirects")

    @cached_property
    def terms(self) -> csr_array:
        """Each article's strongest words as a TF-IDF row of unit length. Few commands need them."""

        def shown(part: slice) -> pl.Series:
            texts = map(self.text, range(part.start, part.stop))
            written = pl.Series(texts if self.plain else map(without_inert_parts, texts), dtype=pl.String)
            return written if self.plain else without_markup(written)

        def fill(folder: Path) -> None:
            write_terms(map(shown, batches(self.lengths) or [slice(0, 0)]), ColumnWriter(folder))

        with TemporaryDirectory(prefix="desirelines-", ignore_cleanup_errors=True) as spare:
            if not (folder := self.derived("terms", 1, fill)):
                fill(folder := Path(spare))
            columns = Columns(folder)
        return columns.matrix("terms", columns.facts["words"])

    def ids(self, titles: pl.Series) -> NDArray[np.int32]:
        """Follows redirects, and gives -1 where there is no such article."""
        return self._table.ids(title_keys(self.site, titles.cast(pl.String)))

    def article_titles(self, titles: pl.Series) -> pl.Series:
        """The own title of the article that each one leads to, or null."""
        return self.titles.gather(pl.Series(self.ids(titles)).replace(-1, None))

    def derived(self, name: str, version: CacheKey, fill: Make) -> Path | None:
        """A folder that `fill` fills once, and that is kept as long as the index. None if the index isn't kept.

        `version` is any value that tells this content from another, such as a number and the settings behind it.
        """

        def make(draft: Path) -> None:
            draft.mkdir()
            fill(draft)

        return self._cache.derived(self._entry, f"{name}-{digest(version)}", make) if self._cache else None

    def text(self, page: int) -> str:
        (compressed,) = self.columns.blobs("texts", [self.columns["text_rows"][page]])
        return isal_zlib.decompress(compressed).decode()

    def document(self, page: int) -> Document:
        links = self.titles.gather(self.links[[page]].indices).to_list() if self.plain else None
        return Document(self.titles[page], self.text(page), links)

    def anchors(self, targets: NDArray[np.int32]) -> pl.DataFrame:
        """The anchor texts of links to these articles, link trails included.

        Columns: `target`, `anchor`, `count` (articles that link the target with it) and `total` (the same, for
        any target).
        """
        return read_anchors(self.columns, targets)

    def linked_phrases(self, phrases: pl.Series) -> pl.DataFrame:
        """For each phrase, in any case: the `count` of articles that link it as a whole, and its commonest `target`.

        The title of a red link counts as linked, whatever its label. `target` is -1 for no article.
        """
        return read_phrases(self.columns, phrases)


class Page(NamedTuple):
    """An article or a redirect. A talk page, a template or a category only adds to what is known of the articles."""

    title: str
    text: str
    redirect: str | None = None
    """Where it leads, with a # if that is a section."""
    saved: str = ""
    """When, as a dump writes it. Of two pages with one title the newer counts."""
    links: Sequence[str] | None = None
    """The titles that a plain text links to. None for wikitext, which holds its own links."""
    namespace: int = 0
    number: int = 0
    """The wiki's own id, or 0."""
    first_saved: str = ""
    """The date of the oldest revision at hand."""


class Pages(Directory, Protocol):
    """Where documents come from: a dump, a folder of texts or a live wiki."""

    def whole(self) -> Corpus | None:
        """All of the articles, unless they are too many to fetch."""

    def corpus(self, titles: Iterable[str]) -> Corpus:
        """One that has these articles under all of their names, and perhaps others."""

    def documents(self, titles: Collection[str]) -> dict[str, Document]:
        """The articles that these lead to, as they are now."""

    def views(self, titles: Sequence[str]) -> dict[str, int]:
        """In the last 30 days, of those for which the wiki tells. Put the titles that matter first."""

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        """The pairs that the wiki's link table holds, directly or through a redirect. A dump works it out."""

    def categories(self, titles: Collection[str]) -> dict[str, list[str]]:
        """The titles of each article's, with those that templates add. A dump tells none."""

    def linked_by(self, draft: Document) -> set[str]:
        """The articles that its templates would link, and perhaps those that its text does."""

    def language_links(self, other: Site, titles: Collection[str] | None) -> pl.DataFrame:
        """Each `title` with its `other` one as it is written: of these articles at least, or else of all."""


def with_ids(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """Adds `source_id` and `target_id`, which are -1 where there is no such article."""
    titles = pl.concat([pairs[side].unique() for side in Pair._fields]).unique()
    ids = pl.col(Pair._fields).replace_strict(titles, pl.Series(corpus.ids(titles)), default=-1, return_dtype=pl.Int32)
    return pairs.with_columns(ids.name.suffix("_id"))


def between_articles(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The rows between two different articles, by their own titles and ids. Redirects can make a pair repeat."""
    source, target = map(pl.col, IDS)
    known = with_ids(pairs, corpus).filter(source >= 0, target >= 0, source != target)
    known = known.with_columns(corpus.titles.gather(known[f"{side}_id"]).alias(side) for side in Pair._fields)
    return known.filter(pl.all_horizontal(pl.col(Pair._fields) != corpus.site.main_page))
