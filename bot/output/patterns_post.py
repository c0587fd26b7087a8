"""Posts the patterns to a page in the bot's user space, without living people."""

import logging
from dataclasses import replace
from functools import partial
from itertools import permutations

import polars as pl

from bot.output.patterns import pattern_tables
from bot.output.tables import Link, Table
from bot.venues.worklist.inert import inert, link
from bot.wiki import articles
from bot.wiki.client import Wiki
from bot.wiki.editor import Editor
from config.messages import message
from miner.knowledge.whole import WholeWiki
from miner.mentions.people import may_be_posted
from miner.mentions.ties import said_of
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.records import Document
from miner.studies.patterns.find import Patterns

log = logging.getLogger(__name__)

PAGE = "Patterns"
# Keeps the page well within MediaWiki's size limit.
MOST_ROWS = 200


def post_patterns(patterns: Patterns, editor: Editor) -> str:
    """Returns the page's title."""
    site, title = editor.wiki.site, editor.user_page(PAGE)
    intro, summary = message(site.language, "patterns.intro"), message(site.language, "patterns.summary")
    tables = pattern_tables(without_living_people(patterns, editor.wiki), site, site.language)
    editor.write_own_page(title, "\n".join([inert(intro), "__NOINDEX__", *map(_section, tables)]), summary)
    return title


def _section(table: Table) -> str:
    lines = [f"== {inert(table.title)} ==", inert(table.note)]
    if table.rows:
        lines += [
            '{| class="wikitable sortable"',
            "! " + " !! ".join(inert(column.heading) for column in table.columns),
        ]
        for row in table.rows[:MOST_ROWS]:
            cells = zip(table.columns, row, strict=True)
            shown = (link(cell.text) if isinstance(cell, Link) else inert(column.show(cell)) for column, cell in cells)
            lines += ["|-", "| " + " || ".join(shown)]
        lines.append("|}")
    return "\n".join(lines)


def without_living_people(patterns: Patterns, wiki: Wiki) -> Patterns:
    """By the pages as they are now. The other tables show only links that editors made."""

    def cleared(rows: pl.DataFrame | None, *columns: str) -> pl.DataFrame | None:
        if rows is None:
            return None
        kept = rows.filter(_may_be_posted(wiki, rows.select(source=columns[0], target=columns[1])))
        if len(kept) < len(rows):
            log.info("Rows not posted, because a page may be about a living person: %s", f"{len(rows) - len(kept):,}")
        # The evidence may name a third page.
        return kept.drop("why", strict=False)

    return replace(
        patterns,
        should_mention=cleared(patterns.should_mention, "source", "target"),
        reading_lists=cleared(patterns.reading_lists, "start", "page"),
    )


def _may_be_posted(wiki: Wiki, pairs: pl.DataFrame) -> pl.Series:
    found = wiki.read(sorted({*pairs["source"], *pairs["target"]}), follow=True)
    pages = {title: Document(page.title, page.text) for title, page in found.items()}
    lexicon = WholeWiki(build_corpus(wiki.site, [Page(it.title, it.text) for it in set(pages.values())])).every_name
    turns = [turn for pair in pairs.rows() if pages.keys() >= set(pair) for turn in permutations(pair)]
    said = said_of(lexicon, [pages[page] for page, _ in turns], [pages[subject].title for _, subject in turns])
    connected = {frozenset(turn) for turn, it in zip(turns, said, strict=True) if any(it)}
    is_connected = pl.Series([frozenset(pair) in connected for pair in pairs.rows()], dtype=pl.Boolean)
    pairs = pairs.with_columns(is_connected=is_connected, scanned=False)
    return may_be_posted(wiki.site, pairs, lambda _: pages, partial(articles.categories, wiki))
