"""Builds the index of any pages: a dump's, a folder's or the live wiki's."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from miner.pages.anchors import AnchorCounter
from miner.pages.columns import ColumnWriter, MatrixWriter
from miner.pages.corpus import Corpus
from miner.pages.numbering import Numbering, number_articles
from miner.pages.protocol import Page
from miner.pages.scan import Scan
from miner.pages.spill import Spill
from miner.pages.terms import Cells, Vocabulary, terms_per_article
from miner.pages.titles import find_keys
from miner.pages.workers import in_order
from miner.wikitext.site import Site


def build_corpus(site: Site, pages: Iterable[Page], *, complete: bool) -> Corpus:
    """A corpus that leaves no files behind."""
    with TemporaryDirectory(prefix="desirelines-", ignore_cleanup_errors=True) as folder:
        write_index(site, pages, ColumnWriter(Path(folder)))
        return Corpus(site, Path(folder), complete=complete)


def write_index(site: Site, pages: Iterable[Page], writer: ColumnWriter) -> None:
    with TemporaryDirectory(dir=writer.folder) as scratch:
        scan = Scan(Path(scratch))
        scan.read(site, pages, writer)
        numbering = number_articles(scan.names, writer)
        _write_links(scan, numbering, writer)
        _write_categories(scan.categories, numbering, writer)
        _write_terms(scan, numbering, writer)
    writer.finish({"plain": scan.plain})


def _write_links(scan: Scan, numbering: Numbering, writer: ColumnWriter) -> None:
    row, target = pl.col("row"), pl.col("target")
    matrix = MatrixWriter(writer, "links", numbering.articles, np.bool_)
    anchors = AnchorCounter(scan.scratch, scan.links.rows)
    link_counts = np.zeros(numbering.articles, np.int32)
    for chunk in map(numbering.with_ids, scan.links.chunks()):
        links = chunk.with_columns(target=numbering.table.ids(chunk["key"]))
        links = links.filter(target != row, (target >= 0) | ~pl.col("other_wiki"))
        anchors.add(links)
        inside = _append_cells(matrix, links.filter(target >= 0).select(row, column=target))
        outside = links.filter(target < 0).select(row, "key").unique()
        np.add.at(link_counts, pl.concat([inside["row"], outside["row"]]).to_numpy(), np.int32(1))
    matrix.finish()
    writer.append("link_counts", link_counts, np.int32)
    anchors.write(writer, numbering.articles)


def _write_categories(memberships: Spill, numbering: Numbering, writer: ColumnWriter) -> None:
    keys = np.empty(0, np.uint64)
    for chunk in map(numbering.with_ids, memberships.chunks()):
        keys = pl.concat([pl.Series("key", keys), chunk["key"]]).sort().unique(maintain_order=True).to_numpy()
    matrix = MatrixWriter(writer, "categories", numbering.articles, np.bool_)
    for chunk in map(numbering.with_ids, memberships.chunks()):
        _append_cells(matrix, chunk.select("row", column=find_keys(keys, chunk["key"].to_numpy())))
    matrix.finish()
    writer.append("category_keys", keys, np.uint64)


def _append_cells(matrix: MatrixWriter, cells: pl.DataFrame) -> pl.DataFrame:
    different = cells.unique().sort("row", "column")
    matrix.append(different["row"].to_numpy(), different["column"].to_numpy())
    return different


def _write_terms(scan: Scan, numbering: Numbering, writer: ColumnWriter) -> None:
    vocabulary = Vocabulary.from_frequencies(scan.articles_with_word, scan.articles)
    column_of_bucket = np.zeros(len(scan.articles_with_word), np.int32)
    column_of_bucket[vocabulary.buckets] = np.arange(len(vocabulary.buckets))

    def weigh(chunk: pl.DataFrame) -> Cells:
        words = numbering.with_ids(chunk)
        columns = column_of_bucket[words["bucket"].to_numpy()]
        return vocabulary.weigh(words, columns, terms_per_article(numbering.articles))

    matrix = MatrixWriter(writer, "terms", numbering.articles, np.float32)
    for cells in in_order(weigh, scan.words.chunks()):
        matrix.append(*cells)
    matrix.finish()
    writer.append("vocabulary.buckets", vocabulary.buckets, np.uint32)
    writer.append("vocabulary.idf", vocabulary.idf, np.float32)
