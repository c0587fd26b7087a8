"""Prints the patterns for the operator."""

import json
from pathlib import Path

from bot.output.patterns.tables import pattern_tables
from bot.output.reports.page import render_page
from bot.output.reports.table import print_report
from miner.studies.patterns.find import Patterns
from miner.wikitext.site import Site

JSON_VERSION = 1


def print_patterns(patterns: Patterns, site: Site, output_format: str) -> None:
    if output_format == "json":
        found = {name: None if rows is None else rows.to_dicts() for name, rows in vars(patterns).items()}
        print(json.dumps({"version": JSON_VERSION, **found}, indent=2, ensure_ascii=False))
        return
    tables = list(pattern_tables(patterns, site))
    if output_format == "html":
        print(render_page(Path(__file__).with_name("page.html"), wiki=site.name, tables=tables))
    else:
        print_report(*(table if table.rows else f"{table.title}: {table.note}" for table in tables))
