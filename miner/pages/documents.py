"""What some documents link, and the categories that they are in."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from config.rules import rules_for
from miner.records import Document
from miner.wikitext.bulk import listed_links, rewrite, sort_out, written_links
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.scripts import in_other_script
from miner.wikitext.site import Site


class Links(NamedTuple):
    """The links of some documents. `row` is a document's place among them."""

    to_articles: pl.DataFrame
    """`row`, `title`, its hash `key`, and `anchor`. The pages need not exist. With two scripts, each is in both."""
    to_categories: pl.DataFrame
    """`row` and `key`."""


def read_links(site: Site, documents: Sequence[Document]) -> Links:
    if any(document.links is not None for document in documents):
        written = listed_links([document.links for document in documents])
    else:
        written = written_links(site, pl.Series([without_inert_parts(it.text) for it in documents], dtype=pl.String))
    links, categories = sort_out(site, written)
    if (rules := rules_for(site.language)).two_scripts:
        others = rewrite(links["title"], "", lambda title: in_other_script(rules, title))
        links = links.vstack(links.with_columns(title=others, key=others.hash()).filter(others != links["title"]))
    return Links(links.drop("other_wiki"), categories)
