"""Posts the patterns to a page in the bot's user space."""

from bot.output.patterns.living import without_living_people
from bot.output.patterns.tables import pattern_tables
from bot.output.reports.table import Link, Table
from bot.venues.worklist.inert import inert, link
from bot.wiki.editor import Editor
from bot.wiki.own_page import write_own_page
from config.messages import messages
from miner.studies.patterns.find import Patterns

PAGE = "Patterns"
# Keeps the page well within MediaWiki's size limit.
MOST_ROWS = 200


def post_patterns(patterns: Patterns, editor: Editor) -> str:
    """Returns the page's title."""
    site, title = editor.wiki.site, editor.user_page(PAGE)
    texts = messages(site.language, "patterns")
    tables = pattern_tables(without_living_people(patterns, editor.wiki), site, site.language)
    write_own_page(
        editor, title, "\n".join([inert(texts["intro"]), "__NOINDEX__", *map(_section, tables)]), texts["summary"]
    )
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
