"""Posts the patterns to a page in the bot's user space, without living people."""

import logging
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from bot.output.patterns import pattern_tables
from bot.output.tables import Link, Table
from bot.venues.worklist.inert import inert, link
from bot.wiki.client import Wiki
from bot.wiki.editor import Editor
from config.messages import message
from miner.studies.patterns.find import Patterns
from miner.studies.patterns.people import knows_biographies, may_be_living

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
    """Real traffic pairs them with drugs and scandals. The other tables show only links that editors made."""

    def cleared(rows: pl.DataFrame | None, *columns: str) -> pl.DataFrame | None:
        if rows is None:
            return None
        safe = _not_living(wiki, {title for column in columns for title in rows[column]})
        kept = rows.filter(pl.all_horizontal(pl.col(columns).is_in(pl.Series(list(safe), dtype=pl.String).implode())))
        if len(kept) < len(rows):
            log.info("Rows not posted, because a page may be about a living person: %s", f"{len(rows) - len(kept):,}")
        # The evidence may name a third page.
        return kept.drop("why", strict=False)

    return replace(
        patterns,
        should_mention=cleared(patterns.should_mention, "source", "target"),
        reading_lists=cleared(patterns.reading_lists, "start", "page"),
    )


def _not_living(wiki: Wiki, titles: Collection[str]) -> set[str]:
    """By the pages as they are now, with the categories that their templates add."""
    if not knows_biographies(wiki.site.language):
        return set()
    filed = wiki.pages(sorted(titles), follow=True, prop="categories", cllimit="max")
    return {
        title
        for title, page in wiki.read(sorted(filed), follow=True).items()
        if not may_be_living(
            wiki.site, title, page.text, [found["title"] for found in filed[title].get("categories", [])]
        )
    }
