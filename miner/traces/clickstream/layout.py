"""Finds the columns of a clickstream file, as Wikimedia published it in any year or as a person saved it again."""

import csv
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from config.errors import InputError
from miner.files.rows import refuse_log

KINDS = ("link", "other", "external", "redlink")
SEPARATORS = "\t,;|"
HEADINGS = {
    "source": {"prev", "prev_title", "source", "referrer", "referer", "from"},
    "target": {"curr", "curr_title", "target", "resource", "to"},
    "kind": {"type", "kind", "link_type"},
    "clicks": {"n", "count", "clicks", "occurrences"},
}
# The rows must start within this many lines, not counting empty ones.
PREAMBLE_LINES = 20

_FILLED_LINE = re.compile(rb"^[ \t,;|]*[^\s,;|].*\n", re.MULTILINE)
_NUMBER = re.compile(r"\d[\d.,'’\sEe+]*")


@dataclass(frozen=True)
class Layout:
    separator: str
    quoted: bool
    """Whether cells follow CSV's quoting. In a published file a quotation mark is part of the title."""
    columns: tuple[str, ...]
    """The keys of HEADINGS, and a made-up name for every other column. `kind` may be missing."""


def find_layout(path: Path, block: bytes) -> tuple[Layout, int]:
    """The layout, and where in the file's first block the rows start."""
    untyped = None
    lines = list(islice(_FILLED_LINE.finditer(block), PREAMBLE_LINES))
    refuse_log(path, [line[0].decode() for line in lines])
    for line in lines:
        text = line[0].decode().removesuffix("\n")
        for separator in SEPARATORS:
            quoted = separator != "\t" or _quotes_everything(text)
            cells = [cell.strip() for cell in split_cells(text, separator, quoted) or []]
            if columns := _by_heading(cells):
                return Layout(separator, quoted, columns), line.end()
            if columns := _by_content(cells):
                found = Layout(separator, quoted, columns), line.start()
                if "kind" in columns:
                    return found
                # A title above the rows can look like one without a type: "Clicks, English, 2024".
                untyped = untyped or found
    if not untyped:
        raise InputError(path, "this is not a clickstream: expected rows of prev, curr, type and n")
    return untyped


def _quotes_everything(text: str) -> bool:
    return any(f'"{word}"' in text.lower().split() for word in (*KINDS, *HEADINGS["clicks"]))


def split_cells(line: str, separator: str, quoted: bool) -> list[str] | None:
    """None if the line breaks the rules of quoting."""
    if not quoted or '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _by_heading(cells: list[str]) -> tuple[str, ...] | None:
    places: dict[str, int] = {}
    for place, cell in enumerate(cells):
        heading = cell.lower().lstrip("# ").replace(" ", "_")
        places |= {name: place for name, headings in HEADINGS.items() if heading in headings}
    return _named(places, len(cells)) if {"source", "target", "clicks"} <= places.keys() else None


def _by_content(cells: list[str]) -> tuple[str, ...] | None:
    """The published order, perhaps after a column of row numbers and before empty ones."""
    filled = [place for place, cell in enumerate(cells) if cell]
    if len(filled) < 3:
        return None
    if cells[filled[-1]] in KINDS and filled[-1] + 1 < len(cells):
        filled.append(filled[-1] + 1)  # the count is empty
    kind, clicks = cells[filled[-2]], cells[filled[-1]]
    known_kind = len(filled) > 3 and kind.lower() in KINDS
    # Either is enough, so that a first row with one bad cell is reported, not skipped as a title.
    # No title starts with a small letter, so a type in the place of one means that a column is missing.
    if not (known_kind or (_NUMBER.fullmatch(clicks) and kind not in KINDS)):
        return None
    typed = known_kind or (len(filled) == 4 and not cells[filled[0]].isdigit())
    names = ["source", "target", "kind", "clicks"] if typed else ["source", "target", "clicks"]
    extra = filled[: -len(names)]
    if len(extra) > 1 or not all(cells[place].isdigit() for place in extra):
        return None
    return _named(dict(zip(names, filled[-len(names) :], strict=True)), len(cells))


def _named(places: dict[str, int], width: int) -> tuple[str, ...]:
    names = {place: name for name, place in places.items()}
    return tuple(names.get(place, f"column {place + 1}") for place in range(width))
