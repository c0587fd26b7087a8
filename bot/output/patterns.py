"""The patterns as tables, for the terminal, the HTML page and the wiki alike."""

from collections.abc import Iterator

import polars as pl

from bot.output.pages import on_wiki, render_page
from bot.output.tables import Cell, Column, Link, Table, print_json, print_report
from config.messages import message
from miner.studies.patterns.find import Patterns
from miner.traces.logs.demand import DIFFERENCE
from miner.wikitext.site import Site

JSON_VERSION = 1
# Each table's columns: the column of its frame, and the heading's message.
TRIANGLES = {
    "source": "source",
    "middle": "through",
    "target": "target",
    "of_all": "baseline",
    "of_these": "with_source",
    "difference": "difference",
}
SHOULD_MENTION = {"source": "article", "target": "wanted", "readers": "readers", "why": "why"}
LATE_LINKS = {"source": "article", "target": "link"} | {
    name: name for name in ["clicks", "share", "position", "section"]
}
READING_LIST = {"step": "step", "page": "article", "readers": "readers"}
TITLES = {"source", "middle", "target", "page"}
NUMBERS = dict.fromkeys(["readers", "clicks", "step"], ",") | dict.fromkeys(["share", "position", "difference"], ".0%")


def print_patterns(patterns: Patterns, site: Site, output_format: str) -> None:
    tables = list(pattern_tables(patterns, site))
    if output_format == "json":
        found = {name: None if rows is None else rows.to_dicts() for name, rows in vars(patterns).items()}
        print_json({"version": JSON_VERSION, **found})
    elif output_format == "html":
        lead = "What readers' clicks and searches show beyond missing links."
        footer = "Traffic can pair a living person with a rumour, so read this page before you share it."
        print(render_page(on_wiki("Browsing patterns", site.name), lead, tables, footer))
    else:
        print_report(*(table if table.rows else f"{table.title}: {table.note}" for table in tables))


def pattern_tables(patterns: Patterns, site: Site, language: str = "en") -> Iterator[Table]:
    """What editors can act on comes first. A table that was looked for and is empty has no rows."""

    def table(name: str, rows: pl.DataFrame, headings: dict[str, str], start: str = "") -> Table:
        shown = [column for column in headings if column in rows.columns]
        cells: list[list[Cell]] = [
            [Link(row[column], site.url(row[column])) if column in TITLES else row[column] for column in shown]
            for row in rows.iter_rows(named=True)
        ]
        columns = [Column(message(language, f"patterns.{headings[column]}"), NUMBERS.get(column)) for column in shown]
        note = message(language, f"patterns.{name}_note" if cells else "patterns.none")
        return Table(message(language, f"patterns.{name}", start), columns, cells, note)

    if patterns.reading_lists is not None:
        for (start,), pages in patterns.reading_lists.group_by("start", maintain_order=True):
            yield table("reading_list", pages, READING_LIST, start)
    if patterns.should_mention is not None:
        yield table("should_mention", patterns.should_mention, SHOULD_MENTION)
    if patterns.late_links is not None:
        yield table("late_links", patterns.late_links, LATE_LINKS)
    for name, triangles in [("lists", patterns.lists), ("first_links", patterns.first_links)]:
        if triangles is not None:
            yield table(name, _with_shares(triangles), TRIANGLES)


def _with_shares(triangles: pl.DataFrame) -> pl.DataFrame:
    def shares(name: str) -> pl.Series:
        counts = triangles.select(name, f"{name}_of").rows()
        return pl.Series([f"{hits / of:.0%} ({hits:,} / {of:,})" for hits, of in counts], dtype=pl.String)

    return triangles.with_columns(of_all=shares("baseline"), of_these=shares("triangle"), difference=DIFFERENCE)
