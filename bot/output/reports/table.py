"""One table value, which prints to the terminal or renders in a page."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

# Control characters and the marks that reorder text.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
PIPED_WIDTH = 100_000
# Wrapping cells to fit a terminal takes about a millisecond a row.
MOST_WRAPPED_ROWS = 1_000
GAP = "   "
MISSING = "–"


class Link(NamedTuple):
    """A cell that is a link in a page, and only its text on a terminal."""

    text: str
    url: str

    def __str__(self) -> str:
        return self.text


Cell = str | float | Link | None


class Column(NamedTuple):
    heading: str
    number: str | None = None
    """A format such as ",", ".2f" or ".1%". A column that has one is set to the right."""

    def show(self, cell: Cell) -> str:
        if cell is None or cell != cell:  # NaN differs from itself
            return MISSING
        return str(cell) if isinstance(cell, str | Link) else format(cell, self.number or "")


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    """A sentence under the table."""


def printable(text: str) -> str:
    """Text from a wiki or a log, made unable to steer a terminal."""
    return UNPRINTABLE.sub(" ", text)


def print_report(*parts: Table | str) -> None:
    """Prints tables and paragraphs with a blank line between them. Piped lines are never wrapped or cut."""
    console = Console(width=None if sys.stdout.isatty() else PIPED_WIDTH, highlight=False)
    for number, part in enumerate(parts):
        if number:
            console.print()
        if isinstance(part, str):
            console.print(_text(part))
            continue
        if part.title:
            console.print(_text(part.title, "bold"))
        if console.is_terminal and len(part.rows) <= MOST_WRAPPED_ROWS:
            console.print(_grid(part))
        else:
            sys.stdout.writelines(_plain_lines(part))
        if part.note:
            console.print(_text(part.note, "dim"))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _plain_lines(table: Table) -> Iterator[str]:
    rows = [[column.heading for column in table.columns]]
    rows += [
        [printable(column.show(cell)) for column, cell in zip(table.columns, row, strict=True)] for row in table.rows
    ]
    widths = [max(map(_width, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["─" * width for width in widths])
    for row in rows:
        cells = (
            (str.ljust if column.number is None else str.rjust)(text, width + len(text) - _width(text))
            for column, text, width in zip(table.columns, row, widths, strict=True)
        )
        yield GAP.join(cells).rstrip() + "\n"


def _width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def _grid(table: Table) -> RichTable:
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        grid.add_column(_text(column.heading), justify="left" if column.number is None else "right", overflow="fold")
    for row in table.rows:
        grid.add_row(*(_text(column.show(cell)) for column, cell in zip(table.columns, row, strict=True)))
    return grid
