"""Builds the index of any pages: a dump's, a folder's or the live wiki's.

The first pass reads each page once. The second gives the articles their ids, and writes what needs them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from isal import isal_zlib
from numpy.typing import NDArray

from config.rules import rules_for
from miner.files.spill import Partitions, Spill
from miner.pages.anchors import count_anchors, count_phrases, phrase_key, write_anchors, write_phrases
from miner.pages.columns import ColumnWriter, MatrixWriter, TitleTable, find_keys, title_keys
from miner.pages.corpus import Corpus, Page
from miner.pages.groups import category_keys, template_keys
from miner.pages.templates import append_templates
from miner.wikitext.bulk import links_of_pages, listed_links, other_script_keys, sort_out, used_templates, written_links
from miner.wikitext.kinds import DisambiguationTemplates
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import CATEGORY, TEMPLATE, Site
from miner.workers import in_order

BATCH_CHARACTERS = 4_000_000
BATCH_PAGES = 10_000

# Each round doubles the hops. What hasn't reached an article after 32 is a loop.
REDIRECT_ROUNDS = 5


class ParsedPages(NamedTuple):
    """What the first pass takes from one batch of pages."""

    texts: list[bytes]
    tables: dict[str, pl.DataFrame]
    """`row` counts the batch's articles."""
    pages: list[Page]
    """The templates and the articles, which show the templates that mark a disambiguation page."""
    plain: bool


class FirstPass:
    """In its spills `row` counts the articles as read. Rows become ids once repeated titles are dropped."""

    def __init__(self, site: Site, spills: Callable[[], Spill]) -> None:
        self.spills = defaultdict[str, Spill](spills)
        self.articles = 0
        self.disambiguation = DisambiguationTemplates(site)
        self.plain = False

    def add(self, batch: ParsedPages) -> None:
        for name, rows in batch.tables.items():
            self.spills[name].add(rows.with_columns(pl.col("row") + self.articles) if "row" in rows else rows)
        for page in batch.pages:
            self.disambiguation.add(page.title, page.text, page.redirect)
        self.articles += len(batch.texts)
        self.plain |= batch.plain


@dataclass(frozen=True)
class Numbering:
    table: TitleTable
    articles: int
    id_of_row: NDArray[np.int32]
    """-1 for an article that a newer page of the same title replaces."""

    def with_ids(self, spilled: pl.DataFrame) -> pl.DataFrame:
        """Turns the rows as read into ids."""
        return spilled.with_columns(row=self.id_of_row[spilled["row"].to_numpy()]).filter(pl.col("row") >= 0)


def build_corpus(site: Site, pages: Iterable[Page]) -> Corpus:
    """A corpus that leaves no files behind."""
    with TemporaryDirectory(prefix="desirelines-", ignore_cleanup_errors=True) as folder:
        write_index(site, pages, ColumnWriter(Path(folder)))
        return Corpus(site, Path(folder))


def write_index(site: Site, pages: Iterable[Page], writer: ColumnWriter) -> None:
    with ExitStack() as files:
        read = FirstPass(site, partial(Spill, files, writer.folder))
        for batch in in_order(partial(_read_batch, site), _batches(pages)):
            writer.append_blobs("texts", b"".join(batch.texts), [len(text) for text in batch.texts])
            append_templates(site, batch.pages, writer)
            read.add(batch)
        numbering = number_articles(read.spills["names"], writer)
        _write_links(read.spills["links"], numbering, files, writer)
        _write_categories(read.spills["categories"], numbering, writer)
        _write_groups(read.spills, numbering, writer)
    writer.facts |= {"plain": read.plain, "disambiguation_templates": sorted(read.disambiguation.names())}
    writer.finish()


def _write_links(spilled: Spill, numbering: Numbering, files: ExitStack, writer: ColumnWriter) -> None:
    row, target = pl.col("row"), pl.col("target")
    matrix = MatrixWriter(writer, "links", numbering.articles, np.bool_)
    anchors, phrases = (Partitions("words", files, writer.folder) for _ in range(2))
    link_counts, inlinks = np.zeros((2, numbering.articles), np.int32)
    for chunk in map(numbering.with_ids, spilled):
        links = chunk.with_columns(target=numbering.table.ids(chunk["key"]))
        if "other_key" in links:
            links = links.with_columns(
                target.replace(-1, None).fill_null(pl.Series(numbering.table.ids(chunk["other_key"])))
            )
        links = links.filter(target != row, (target >= 0) | ~pl.col("other_wiki"))
        anchors.add(count_anchors(links))
        phrases.add(count_phrases(links))
        inside = _append_cells(matrix, links.filter(target >= 0).select(row, column=target))
        outside = links.filter(target < 0).select(row, "key").unique()
        np.add.at(link_counts, pl.concat([inside["row"], outside["row"]]).to_numpy(), np.int32(1))
        np.add.at(inlinks, inside["column"].to_numpy(), np.int32(1))
    matrix.finish()
    writer.append("link_counts", link_counts, np.int32)
    writer.append("inlinks", inlinks, np.int32)
    write_anchors(anchors, writer, numbering.articles)
    write_phrases(phrases, writer)


def _write_groups(spills: Mapping[str, Spill], numbering: Numbering, writer: ColumnWriter) -> None:
    on_talk = (uses.with_columns(row=numbering.table.ids(uses["subject"])) for uses in spills["talk_templates"])
    writer.facts["talk_pages"] = any(len(uses) for uses in spills["talk_templates"])
    for uses in chain(
        map(numbering.with_ids, spills["templates"]), (uses.filter(pl.col("row") >= 0) for uses in on_talk)
    ):
        writer.append("templates.key", uses["key"].to_numpy(), np.uint64)
        writer.append("templates.row", uses["row"].to_numpy(), np.int32)
    for tree, side in product(["subcategories", "template_redirects"], ["parent", "child"]):
        writer.append(f"{tree}.{side}", _column(spills[tree], side), np.uint64)


def _write_categories(memberships: Spill, numbering: Numbering, writer: ColumnWriter) -> None:
    keys = np.empty(0, np.uint64)
    for chunk in map(numbering.with_ids, memberships):
        keys = pl.concat([pl.Series("key", keys), chunk["key"]]).sort().unique(maintain_order=True).to_numpy()
    matrix = MatrixWriter(writer, "categories", numbering.articles, np.bool_)
    for chunk in map(numbering.with_ids, memberships):
        _append_cells(matrix, chunk.select("row", column=find_keys(keys, chunk["key"].to_numpy())))
    matrix.finish()
    writer.append("category_keys", keys, np.uint64)


def _append_cells(matrix: MatrixWriter, cells: pl.DataFrame) -> pl.DataFrame:
    different = cells.unique().sort("row", "column")
    matrix.append(different["row"].to_numpy(), different["column"].to_numpy())
    return different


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


def _read_batch(site: Site, pages: list[Page]) -> ParsedPages:
    content = [page for page in pages if page.namespace in site.content_namespaces]
    articles = [page for page in content if page.redirect is None]
    plain = any(page.links is not None for page in articles)
    texts, titles = _active_texts([] if plain else articles), [page.title for page in articles]
    written = listed_links([page.links for page in articles]) if plain else links_of_pages(site, titles, texts)
    links, categories = sort_out(site, written)
    if rules_for(site.language).two_scripts:
        links = links.with_columns(other_key=other_script_keys(site, links["title"]))
    tables = {
        "names": _names(site, content),
        "links": links.with_columns(phrase=phrase_key(pl.col("title"))).drop("title", "written"),
        "categories": categories,
        "templates": used_templates(site, texts),
    }
    compressed = [isal_zlib.compress(page.text.encode(), 1) for page in articles]
    template_pages = [page for page in pages if page.namespace == TEMPLATE]
    return ParsedPages(compressed, tables | _read_other_pages(site, pages), template_pages + articles, plain)


def _read_other_pages(site: Site, pages: list[Page]) -> dict[str, pl.DataFrame]:
    """What talk pages, categories and templates say about the groups of articles."""
    talk = [page for page in pages if page.namespace - 1 in site.content_namespaces]
    subjects = [f"{site.content_namespaces[page.namespace - 1]}:{page.title.partition(':')[2]}" for page in talk]
    banners = used_templates(site, _active_texts(talk))
    categories = [page for page in pages if page.namespace == CATEGORY]
    _, filed = sort_out(site, written_links(site, _active_texts(categories)))
    children = category_keys(site, [page.title for page in categories]).gather(filed["row"])
    moved = {page.title: page.redirect for page in pages if page.namespace == TEMPLATE and page.redirect}
    return {
        "talk_templates": banners.select(
            "key", subject=title_keys(site, pl.Series(subjects, dtype=pl.String)).gather(banners["row"])
        ),
        "subcategories": filed.select(parent="key", child=children),
        "template_redirects": pl.DataFrame(
            {"parent": template_keys(site, list(moved.values())), "child": template_keys(site, list(moved))}
        ),
    }


def _active_texts(pages: list[Page]) -> pl.Series:
    """The pages' texts without their inert parts."""
    return pl.Series([without_inert_parts(page.text) for page in pages], dtype=pl.String)


def _seconds(dates: list[str]) -> pl.Series:
    """Since 1970, and 0 if unknown."""
    parsed = pl.Series(dates, dtype=pl.String).str.head(19).str.to_datetime("%Y-%m-%dT%H:%M:%S", strict=False)
    return parsed.dt.epoch("s").cast(pl.UInt32, strict=False).fill_null(0)


def _names(site: Site, pages: list[Page]) -> pl.DataFrame:
    titles = pl.Series([page.title for page in pages], dtype=pl.String)
    redirects = pl.Series([page.redirect for page in pages], dtype=pl.String)
    return pl.DataFrame(
        {
            "title": titles,
            "key": title_keys(site, titles),
            "is_article": redirects.is_null(),
            "leads_to": title_keys(site, redirects),
            "to_section": redirects.str.contains("#", literal=True),
            "saved": _seconds([page.saved for page in pages]),
            "first_saved": _seconds([page.first_saved for page in pages]),
            "number": pl.Series([page.number for page in pages], dtype=pl.UInt32, strict=False).fill_null(0),
            "length": pl.Series([len(page.text) for page in pages], dtype=pl.Int32),
        }
    )


def number_articles(names: Spill, writer: ColumnWriter) -> Numbering:
    """Works on integers only, about 50 bytes a page. The titles stay on disk."""
    keys, newest = _newest_by_key(names)
    is_article = _column(names, "is_article")
    counts = np.zeros(len(is_article), np.bool_)
    counts[newest] = True
    ids = np.where(counts & is_article, np.cumsum(counts & is_article, dtype=np.int32) - 1, np.int32(-1))
    id_of_row = ids[is_article]
    _write_ages(names, ids, writer)

    redirects = np.flatnonzero(~is_article[newest])
    leads_to = find_keys(keys, _column(names, "leads_to")[newest[redirects]])
    ends = np.arange(len(keys), dtype=np.int32)
    ends[redirects] = np.where(leads_to >= 0, leads_to, redirects)
    for _ in range(REDIRECT_ROUNDS):
        ends = ends[ends]
    table = TitleTable(keys, ids[newest][ends])
    ids[newest] = table.articles

    writer.append("title_keys", table.keys, np.uint64)
    writer.append("title_articles", table.articles, np.int32)
    writer.append("text_rows", np.flatnonzero(id_of_row >= 0), np.int32)
    _write_titles(names, ids, writer)
    return Numbering(table, writer.length("text_rows"), id_of_row)


def _write_ages(names: Spill, ids: NDArray[np.int32], writer: ColumnWriter) -> None:
    """Articles and redirects in the order of the wiki's own ids, which is that of their creation."""
    numbers, dates = _column(names, "number"), _column(names, "first_saved")
    known = np.flatnonzero((numbers > 0) & (dates > 0))
    order = known[np.argsort(numbers[known], kind="stable")]
    writer.append("by_age.first_saved", dates[order], np.uint32)
    writer.append("by_age.article", ids[order], np.int32)
    writer.facts["last_saved"] = int(_column(names, "saved").max(initial=0))


def _column(names: Spill, name: str) -> NDArray[Any]:
    return np.concatenate([chunk[name].to_numpy() for chunk in names])


def _newest_by_key(names: Spill) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """The different keys, sorted, and the page that counts for each: the newest, or else the last."""
    keys = _column(names, "key")
    order = np.lexsort((_column(names, "saved"), keys)).astype(np.int32)
    keys = keys[order]
    last = np.ones(len(keys), np.bool_)
    last[:-1] = keys[1:] != keys[:-1]
    return keys[last], order[last]


def _write_titles(names: Spill, ids: NDArray[np.int32], writer: ColumnWriter) -> None:
    done = 0
    for chunk in names:
        pages = chunk.with_columns(id=ids[done : done + len(chunk)]).filter(pl.col("id") >= 0)
        done += len(chunk)
        articles = pages.filter("is_article")
        writer.append_frame("titles", articles.select("title"))
        writer.append("lengths", articles["length"].to_numpy(), np.int32)
        writer.append_frame("redirects", pages.filter(~pl.col("is_article")).select("title", "id", "to_section"))
