"""Reads files of source-tab-target lines, tables whose header names those columns, and JSON lines."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.files.rows import CLICKSTREAM_ROW, NumberedLine, commonest_separator, read_lines, split
from miner.records import Pair
from miner.wikitext.site import NOT_IN_TITLES, decode_title

HEADERS = [("source", "target"), ("linksource", "linktarget"), ("from", "to"), ("prev", "curr")]
LINES_ABOVE_HEADER = 10
# Our CSV puts an apostrophe before a cell that a spreadsheet would run.
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@＝＋－＠])")


def read_pairs(path: Path) -> pl.DataFrame:
    """Columns `source` and `target`, with spaces."""
    lines, _ = read_lines(path)
    if CLICKSTREAM_ROW.search(lines[-1].text):
        raise InputError(path, "this is a clickstream: it goes with --clickstream")
    if lines[0].text.lstrip().startswith("{"):
        pairs = [_json_pair(path, line) for line in lines]
    elif not (pairs := list(_pairs(path, lines, commonest_separator(lines, "\t|;,")))):
        raise InputError(path, "expected source-tab-target lines, and found none")
    decode = cache(decode_title)
    return pl.DataFrame({name: [decode(pair[i]) for pair in pairs] for i, name in enumerate(Pair._fields)})


def _pairs(path: Path, lines: list[NumberedLine], separator: str) -> Iterator[list[str]]:
    for place, line in enumerate(lines[:LINES_ABOVE_HEADER]):
        header = [cell.lower() for cell in split(line.text, separator)]
        for names in HEADERS:
            if set(names) <= set(header):
                return _by_name(path, lines[place + 1 :], separator, header, names)
    return _by_place(path, lines, separator)


def _by_name(
    path: Path, lines: list[NumberedLine], separator: str, header: list[str], names: tuple[str, str]
) -> Iterator[list[str]]:
    for number, text in lines:
        cells = dict(zip(header, split(text, separator), strict=False))
        if not all(name in cells for name in header if name) or not all(cells[name] for name in names):
            raise InputError(path, f"line {number} is not a whole row with a source and a target")
        yield [_FORMULA_GUARD.sub("", cells[name]) for name in names]


def _by_place(path: Path, lines: list[NumberedLine], separator: str) -> Iterator[list[str]]:
    rows = ((number, [cell for cell in split(text, separator) if cell]) for number, text in lines)
    for number, cells in dropwhile(lambda row: len(row[1]) == 1, rows):
        if len(cells) == 1 and number == lines[-1].number:
            raise InputError(path, f"the file is cut off: line {number} has no target")
        if len(cells) != 2 or NOT_IN_TITLES.search(cells[0] + cells[1]):
            raise InputError(path, f"line {number} is not a source and a target with a tab between them")
        yield cells


def _json_pair(path: Path, line: NumberedLine) -> list[str]:
    try:
        row = json.loads(line.text)
    except ValueError:
        row = None
    if not isinstance(row, dict) or not all(isinstance(row.get(side), str) for side in Pair._fields):
        raise InputError(path, f"line {line.number} is not a whole JSON object with a source and a target")
    return [row[side] for side in Pair._fields]
