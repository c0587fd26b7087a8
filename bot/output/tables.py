"""Tables, and the ways to print them: for a terminal, as JSON, and as CSV that is safe in a spreadsheet."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

if TYPE_CHECKING:
    import polars as pl

# Control characters and the marks that reorder text.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
PIPED_WIDTH = 100_000
# Wrapping cells to fit a terminal takes about a millisecond a row.
MOST_WRAPPED_ROWS = 1_000
GAP = "   "
MISSING = "–"
ROWS_AT_ONCE = 50_000
# A spreadsheet runs a cell that starts with one of these. An apostrophe in front keeps it text.
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"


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

    def shown(self) -> Iterator[list[str]]:
        """Each row's cells as text."""
        for row in self.rows:
            yield [printable(column.show(cell)) for column, cell in zip(self.columns, row, strict=True)]


def printable(text: str) -> str:
    """Text from a wiki or a log, made unable to steer a terminal."""
    return UNPRINTABLE.sub(" ", text)


def print_json(value: object) -> None:
    print(json.dumps(_with_names(value), indent=2, ensure_ascii=False, default=str))


def _with_names(value: Any) -> object:
    """A named tuple becomes an object, where JSON would make a list of it."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {name: _with_names(part) for name, part in value.items()}
    return list(map(_with_names, value)) if isinstance(value, list) else value


def print_jsonl(frame: "pl.DataFrame") -> None:
    sys.stdout.writelines(part.write_ndjson() for part in frame.iter_slices(ROWS_AT_ONCE))


def print_csv(frame: "pl.DataFrame", *, header: bool = True) -> None:
    import polars as pl

    flat = frame.with_columns(pl.col(pl.List(pl.String)).list.join(" | "))
    safe = flat.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}"))
    sys.stdout.write(safe.write_csv(include_header=header))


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
    rows = [[column.heading for column in table.columns], *table.shown()]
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
    for row in table.shown():
        grid.add_row(*map(Text, row))
    return grid
