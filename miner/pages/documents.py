"""What some documents link, the categories that they are in, and which of them nobody can edit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from config.rules import rules_for
from miner.records import Document
from miner.wikitext.bulk import links_of_pages, listed_links, rewrite, sort_out
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.scripts import in_other_script
from miner.wikitext.site import Site


class Links(NamedTuple):
    """The links of some documents. `row` is a document's place among them."""

    to_articles: pl.DataFrame
    """`row`, `title`, its hash `key`, `anchor` and `section`. The pages need not exist. Two scripts give two rows."""
    to_categories: pl.DataFrame
    """`row` and `key`."""


def read_links(site: Site, documents: Sequence[Document]) -> Links:
    if any(document.links is not None for document in documents):
        written = listed_links([document.links for document in documents])
    else:
        texts = pl.Series([without_inert_parts(it.text) for it in documents], dtype=pl.String)
        written = links_of_pages(site, [it.title for it in documents], texts)
    links, categories = sort_out(site, written)
    if (rules := rules_for(site.language)).two_scripts:
        others = rewrite(links["title"], "", lambda title: in_other_script(rules, title))
        links = links.vstack(links.with_columns(title=others, key=others.hash()).filter(others != links["title"]))
    links = links.with_columns(section=pl.col("written").str.extract(r"[^&]#(.*\S)"))
    return Links(links.drop("other_wiki", "written"), categories)


def written_by_translate(
    site: Site, documents: Collection[Document], read: Callable[[Collection[str]], Mapping[str, Document]]
) -> set[str]:
    """The titles of those that the Translate extension makes from their originals."""
    translations = [(it, original) for it in documents if (original := site.translated(it.title)[0]) != it.title]
    originals = read({original for _, original in translations}) if translations else {}
    tagged = {title for title, it in originals.items() if "<translate" in without_inert_parts(it.text)}
    return {
        it.title
        for it, original in translations
        if "<translate" not in it.text and (original in tagged or "<languages" in without_inert_parts(it.text))
    }
