"""Suggestions, and the demand behind them, in each format."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click
import polars as pl
from rich.cells import cell_len, chop_cells

from bot.output.pages import Headlines, on_wiki, render_page
from bot.output.tables import Column, Link, Table, print_csv, print_jsonl, print_report, printable
from miner.records import UNTITLED, Suggestion
from miner.traces.demand import EVIDENCE, PAIR
from miner.traces.evidence import explain
from miner.wikitext.site import Site

WIDEST = 110
FIGURES = "{:>7}{:>14}"
if TYPE_CHECKING:
    from miner.studies.explanation import Explanation

CSV_COLUMNS = [
    "source", "target", "score", "expected_clicks", "readers", "why", "heading", "anchor", "replacement", "context",
    "start", "end", "kind", "description", "tier", "quote",
]  # fmt: skip


def print_suggestions(suggestions: Sequence[Suggestion], site: Site, output_format: str) -> None:
    if output_format == "jsonl":
        encode = json.JSONEncoder(ensure_ascii=False).encode
        sys.stdout.writelines(encode(_row(suggestion)) + "\n" for suggestion in suggestions)
    elif output_format == "csv":
        rows = [_row(suggestion) for suggestion in suggestions]
        print_csv(pl.DataFrame({name: [row[name] for row in rows] for name in CSV_COLUMNS}, strict=False))
    elif output_format == "wikitext":
        from bot.venues.worklist.render import worklist_text

        print(worklist_text(site, suggestions))
    elif output_format == "html":
        print(suggestions_page(suggestions, site))
    else:
        print_list(suggestions)


def print_demand(pairs: pl.DataFrame, output_format: str) -> None:
    evidence = [name for name in EVIDENCE if pairs[name].count()]
    pairs = pairs.select(*PAIR, "demand", *evidence).with_columns(pl.col(pl.Float64).round(4))
    if output_format == "jsonl":
        print_jsonl(pairs.select(*PAIR, "demand", evidence=pl.struct(evidence)) if evidence else pairs)
    elif output_format == "csv":
        print_csv(pairs)
    else:
        columns = [Column("Source"), Column("Target"), Column("Demand", ",.0f"), Column("Evidence")]
        rows = [
            (row["source"], row["target"], row["demand"], explain(row, row["target"], "en").why)
            for row in pairs.iter_rows(named=True)
        ]
        print_report(Table("", columns, rows) if rows else "The traces show no demand for links.")


def suggestions_page(suggestions: Sequence[Suggestion], site: Site) -> str:
    """One HTML page that can be sorted, filtered and shared."""

    def link(title: str, heading: str = "") -> Link:
        section = heading and f"#{quote(heading.replace(' ', '_'))}"
        return Link(title, "" if title == UNTITLED else site.url(title) + section)

    clicks = [suggestion.expected_clicks for suggestion in suggestions if suggestion.expected_clicks is not None]
    figures = {"suggested links": len(suggestions), "articles": len({suggestion.source for suggestion in suggestions})}
    if clicks:
        figures["clicks a month expected"] = round(sum(clicks))
    return render_page(
        on_wiki("Missing links", site.name),
        "Each article lacks a link to the target. The bot only proposes these links: people add them.",
        [Headlines({label: f"{figure:,}" for label, figure in figures.items()})],
        "The sentences are quoted from the articles, under the wiki's licence.",
        "suggestions.html",
        suggestions=suggestions,
        link=link,
        timed=bool(clicks),
    )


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
        "tier": suggestion.tier,
        "quote": suggestion.quote,
    }


def print_list(suggestions: Sequence[Suggestion]) -> None:
    """For a terminal. A sentence needs the whole width, so it goes under its row."""
    if not suggestions:
        print("No suggestions.")
        return
    width = min(shutil.get_terminal_size().columns, WIDEST) if sys.stdout.isatty() else WIDEST
    indent = len(str(len(suggestions))) + 2
    timed = any(suggestion.expected_clicks is not None for suggestion in suggestions)

    def row(number: str, pair: str, score: str, clicks: str) -> str:
        figures = FIGURES.format(score, clicks if timed else "").rstrip()
        gap = " " * max(1, width - indent - cell_len(click.unstyle(pair)) - len(figures))
        return f"{number.rjust(indent - 2)}  {pair}{gap}{figures}"

    click.secho(row("#", "Article → target", "Score", "Clicks/month"), underline=True)
    for number, suggestion in enumerate(suggestions, 1):
        clicks = "–" if suggestion.expected_clicks is None else f"{suggestion.expected_clicks:,.0f}"
        heading = row(str(number), _pair(suggestion), f"{suggestion.score:.2f}", clicks)
        details = (" " * indent + line for line in _details(suggestion, max(20, width - indent)))
        click.echo("\n".join([heading, *details, ""]))


def _pair(suggestion: Suggestion) -> str:
    heading = suggestion.mention.heading
    source = click.style(printable(suggestion.source), bold=True)
    section = click.style(printable(f" § {heading}" if heading else ""), dim=True)
    tier = click.style(" [check]", "magenta") if suggestion.tier == "check" else ""
    return f"{source}{section} → {click.style(printable(suggestion.target), 'cyan', bold=True)}{tier}"


def _details(suggestion: Suggestion, width: int) -> Iterator[str]:
    """The sentence has the wikitext to paste in the words' place, which also stands out where there is no colour."""
    before, _, after = suggestion.mention.around
    words = suggestion.mention.replacement
    if not words:
        before, words = f"Perhaps after: {before} " * bool(before), f"[[{suggestion.target}]]"
    sentence = printable(before + words + after)
    start, end = len(before), len(sentence) - len(after)
    for line in _wrap(sentence, width):
        left, right, shown = max(start, 0), max(end, 0), line.rstrip()
        yield shown[:left] + click.style(shown[left:right], "yellow", bold=True) + shown[right:]
        start, end = start - len(line), end - len(line)
    for line in _wrap(printable(suggestion.why + f" “{suggestion.quote}”" * bool(suggestion.quote)), width):
        yield click.style(line.rstrip(), dim=True)


def _wrap(text: str, width: int) -> Iterator[str]:
    """Lines that add up to the text. Rich's own wrapping is ten times slower, and textwrap miscounts wide letters."""
    while text:
        fits = text[: width + 1] if text.isascii() else chop_cells(text[: width + 1], width + 1)[0]
        line = text if cell_len(text) <= width else fits[: fits.rfind(" ") + 1] or fits[:-1]
        yield line
        text = text[len(line) :]


def print_explanation(found: "Explanation", output_format: str) -> None:
    if output_format != "table":
        facts = [fact._asdict() for fact in found.facts]
        whole = {**found.pair._asdict(), "outcome": found.outcome, "facts": facts}
        print(json.dumps(whole, ensure_ascii=False, indent=2 if output_format == "json" else None))
        return
    click.secho(printable(" → ".join(found.pair)), bold=True)
    click.echo(printable(found.outcome) + "\n")
    indent = max(len(fact.topic) for fact in found.facts) + 2
    for topic, text in found.facts:
        for number, line in enumerate(_wrap(printable(text), WIDEST - indent)):
            click.echo(click.style(("" if number else topic).ljust(indent), bold=True) + line.rstrip())
