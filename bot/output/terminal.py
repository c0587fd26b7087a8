"""Suggestions as a list to read in a terminal. A sentence needs the whole width, so it goes under its row."""

import shutil
import sys
from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len, chop_cells

from bot.output.reports.table import printable
from miner.records import Suggestion

WIDEST = 110
FIGURES = "{:>7}{:>14}"


def print_list(suggestions: Sequence[Suggestion]) -> None:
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
    return f"{source}{section} → {click.style(printable(suggestion.target), 'cyan', bold=True)}"


def _details(suggestion: Suggestion, width: int) -> Iterator[str]:
    """The sentence has the wikitext to paste in the words' place, which also stands out where there is no colour."""
    before, _, after = suggestion.mention.around
    sentence = printable(before + suggestion.mention.replacement + after)
    start, end = len(before), len(sentence) - len(after)
    for line in _wrap(sentence, width):
        left, right, shown = max(start, 0), max(end, 0), line.rstrip()
        yield shown[:left] + click.style(shown[left:right], "yellow", bold=True) + shown[right:]
        start, end = start - len(line), end - len(line)
    for line in _wrap(printable(suggestion.why), width):
        yield click.style(line.rstrip(), dim=True)


def _wrap(text: str, width: int) -> Iterator[str]:
    """Lines that add up to the text. Rich's own wrapping is ten times slower, and textwrap miscounts wide letters."""
    while text:
        fits = text[: width + 1] if text.isascii() else chop_cells(text[: width + 1], width + 1)[0]
        line = text if cell_len(text) <= width else fits[: fits.rfind(" ") + 1] or fits[:-1]
        yield line
        text = text[len(line) :]
