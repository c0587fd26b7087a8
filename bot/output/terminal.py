"""Suggestions as a list to read in a terminal. A sentence needs the whole width, so it goes under its row."""

import sys
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from bot.reports.table import printable
from miner.records import Suggestion

WIDEST = 110
FIGURES = "{:>7}{:>14}"


def print_list(suggestions: Sequence[Suggestion]) -> None:
    if not suggestions:
        print("No suggestions.")
        return
    console = Console(highlight=False)
    width = min(console.width, WIDEST) if sys.stdout.isatty() else WIDEST
    indent = len(str(len(suggestions))) + 2
    timed = any(suggestion.expected_clicks is not None for suggestion in suggestions)

    def row(number: str, pair: Text, score: str, clicks: str) -> Text:
        figures = FIGURES.format(score, clicks if timed else "").rstrip()
        gap = " " * max(1, width - indent - pair.cell_len - len(figures))
        return Text.assemble((number.rjust(indent - 2) + "  ", "dim"), pair, gap, figures)

    console.print(row("#", Text("Article → target"), "Score", "Clicks/month"), style="underline", soft_wrap=True)
    for number, suggestion in enumerate(suggestions, 1):
        clicks = "–" if suggestion.expected_clicks is None else f"{suggestion.expected_clicks:,.0f}"
        lines = [row(str(number), _pair(suggestion), f"{suggestion.score:.2f}", clicks)]
        for paragraph in (_sentence(suggestion), Text(printable(suggestion.why), "dim")):
            for line in paragraph.wrap(console, max(20, width - indent)):
                line.rstrip()
                lines.append(Text(" " * indent) + line)
        console.print(Text("\n").join(lines), end="\n\n", soft_wrap=True)


def _pair(suggestion: Suggestion) -> Text:
    heading = suggestion.mention.heading
    return Text.assemble(
        (printable(suggestion.source), "bold"),
        (printable(f" § {heading}" if heading else ""), "dim"),
        " → ",
        (printable(suggestion.target), "bold cyan"),
    )


def _sentence(suggestion: Suggestion) -> Text:
    """With the wikitext to paste in the words' place, which also stands out where there is no colour."""
    mention = suggestion.mention
    before, _, after = mention.around
    return Text.assemble(printable(before), (printable(mention.replacement), "bold yellow"), printable(after))
