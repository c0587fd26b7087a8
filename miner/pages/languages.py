"""Language links, which tell the same article in another wiki: in wikitext, or in a dump of the `langlinks` table."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl

from config.errors import InputError
from config.wikimedia import is_wikimedia
from miner.files.limits import LANGUAGE_LINKS
from miner.files.opening import read_blocks
from miner.records import Document
from miner.wikitext.links import LINK
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import Site

COUNTERPARTS = pl.Schema({"title": pl.String(), "other": pl.String()})
"""An article, and its title in the other wiki."""
TABLE_NAME = re.compile(r"langlinks\.sql(\.\w+)?$", re.IGNORECASE)
ESCAPE = re.compile(rb"\\(.)")


def prefix_of(site: Site) -> str:
    """What language links to that wiki begin with. At Wikimedia it is not always the language, as with `simple`."""
    return (
        str(urlsplit(site.article_url).hostname).partition(".")[0] if is_wikimedia(site.article_url) else site.language
    )


def written_language_links(documents: Iterable[Document], prefix: str) -> pl.DataFrame:
    """Each one's first, as in MediaWiki."""
    start, rows = re.compile(rf"\[\[ *(?i:{re.escape(prefix)}) *:"), []
    for document in documents:
        text = without_inert_parts(document.text) if start.search(document.text) else ""
        if link := next(filter(None, (LINK.match(text, found.start()) for found in start.finditer(text))), None):
            rows.append((document.title, link[1].partition(":")[2]))
    return pl.DataFrame(rows, COUNTERPARTS, orient="row")


def tabled_language_links(tables: Sequence[Path], prefix: str) -> dict[int, str]:
    """By the page's number in its own wiki."""
    found: dict[int, str] = {}
    row = re.compile(rb"\((\d+), ?'%b', ?'((?:[^'\\]|\\.)*+)'\)" % re.escape(prefix.encode()))
    for table in tables:
        is_table = False
        for block in read_blocks(table, LANGUAGE_LINKS):
            is_table = is_table or b"langlinks" in block
            # The table is binary, and has the odd title that was cut within a letter.
            found |= {int(page): ESCAPE.sub(rb"\1", it).decode(errors="replace") for page, it in row.findall(block)}
        if not is_table:
            raise InputError(table, "this is not an SQL dump of the langlinks table")
    return found
