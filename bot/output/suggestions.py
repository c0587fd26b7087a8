"""Prints suggestions in the format that the user asked for."""

import json
import sys
from collections.abc import Sequence
from typing import Any

import polars as pl

from bot.output.frames import print_csv
from miner.records import Suggestion
from miner.wikitext.site import Site

CSV_COLUMNS = [
    "source", "target", "score", "expected_clicks", "readers", "why", "heading", "anchor", "replacement", "context",
    "start", "end", "kind", "description",
]  # fmt: skip


def print_suggestions(suggestions: Sequence[Suggestion], site: Site, output_format: str) -> None:
    if output_format == "jsonl":
        sys.stdout.writelines(json.dumps(_row(suggestion), ensure_ascii=False) + "\n" for suggestion in suggestions)
    elif output_format == "csv":
        rows = [_row(suggestion) for suggestion in suggestions]
        print_csv(pl.DataFrame({name: [row[name] for row in rows] for name in CSV_COLUMNS}, strict=False))
    elif output_format == "wikitext":
        from bot.venues.worklist.render import worklist_text

        print(worklist_text(site, suggestions))
    elif output_format == "html":
        from bot.output.page import suggestions_page

        print(suggestions_page(suggestions, site))
    else:
        from bot.output.terminal import print_list

        print_list(suggestions)


def _row(suggestion: Suggestion) -> dict[str, Any]:
    mention, clicks = suggestion.mention, suggestion.expected_clicks
    return {
        "source": suggestion.source,
        "target": suggestion.target,
        "anchor": mention.anchor,
        "start": mention.start,
        "end": mention.end,
        "replacement": mention.replacement,
        "context": mention.context,
        "section": mention.section,
        "heading": mention.heading,
        "description": suggestion.description,
        "score": round(suggestion.score, 6),
        "expected_clicks": None if clicks is None else round(clicks, 2),
        "readers": suggestion.readers,
        "kind": suggestion.kind,
        "why": suggestion.why,
        "evidence": suggestion.evidence,
    }
