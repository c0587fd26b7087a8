"""The first pass: reads each page once, stores its text, and spills what needs the whole wiki to be understood."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from isal import isal_zlib

from miner.pages.columns import ColumnWriter
from miner.pages.links import listed_links, sort_out, without_inert_parts, written_links
from miner.pages.protocol import Page
from miner.pages.spill import Spill
from miner.pages.titles import title_keys
from miner.pages.words import BUCKETS, count_words, without_markup
from miner.pages.workers import in_order
from miner.wikitext.site import Site

BATCH_CHARACTERS = 4_000_000
BATCH_PAGES = 10_000


class Batch(NamedTuple):
    """What some pages hold. `row` counts the batch's articles."""

    names: pl.DataFrame
    texts: list[bytes]
    links: pl.DataFrame
    categories: pl.DataFrame
    words: pl.DataFrame
    plain: bool


class Scan:
    """In its spills `row` counts the articles as read. Rows become ids once repeated titles are dropped."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.names = Spill(scratch / "names")
        self.links = Spill(scratch / "links")
        self.categories = Spill(scratch / "categories")
        self.words = Spill(scratch / "words")
        self.articles = 0
        self.articles_with_word = np.zeros(BUCKETS, np.int32)
        self.plain = False

    def read(self, site: Site, pages: Iterable[Page], writer: ColumnWriter) -> None:
        for batch in in_order(partial(_scan_batch, site), _batches(pages)):
            writer.append_blobs("texts", b"".join(batch.texts), [len(text) for text in batch.texts])
            self.names.add(batch.names)
            for spill, rows in (
                (self.links, batch.links),
                (self.categories, batch.categories),
                (self.words, batch.words),
            ):
                spill.add(rows.with_columns(pl.col("row") + self.articles))
            np.add.at(self.articles_with_word, batch.words["bucket"].to_numpy(), np.int32(1))
            self.articles += len(batch.texts)
            self.plain |= batch.plain


def _batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    """At least one, so that every column exists even without pages."""
    batch: list[Page] = []
    characters = 0
    for page in pages:
        if characters >= BATCH_CHARACTERS or len(batch) >= BATCH_PAGES:
            yield batch
            batch, characters = [], 0
        batch.append(page)
        characters += len(page.text)
    yield batch


def _scan_batch(site: Site, pages: list[Page]) -> Batch:
    articles = [page for page in pages if page.redirect is None]
    encoded = [page.text.encode() for page in articles]
    texts = pl.Series(encoded, dtype=pl.Binary).cast(pl.String)
    if plain := any(page.links is not None for page in articles):
        links = listed_links([page.links for page in articles])
    else:
        texts = without_inert_parts(texts)
        links = written_links(site, texts)
        texts = without_markup(texts)
    compressed = [isal_zlib.compress(text, 1) for text in encoded]
    return Batch(_names(site, pages), compressed, *sort_out(site, links), count_words(texts), plain)


def _names(site: Site, pages: list[Page]) -> pl.DataFrame:
    titles = pl.Series([page.title for page in pages], dtype=pl.String)
    redirects = pl.Series([page.redirect for page in pages], dtype=pl.String)
    saved = pl.Series([page.saved for page in pages], dtype=pl.String)
    return pl.DataFrame(
        {
            "title": titles,
            "key": title_keys(site, titles),
            "is_article": redirects.is_null(),
            "leads_to": title_keys(site, redirects),
            "saved": saved.str.replace_all("[^0-9]", "").cast(pl.Int64, strict=False).fill_null(0),
            "length": pl.Series([len(page.text) for page in pages], dtype=pl.Int32),
        }
    )
