"""Reads the links to try out: what `suggest` printed as jsonl or csv, or source-tab-target lines."""

import json
import re
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.pairs import read_pairs
from miner.rows import Line, commonest_separator, read_lines, split
from miner.traces.demand import PAIR

LINES_ABOVE_HEADER = 10
# Our CSV puts an apostrophe before a cell that a spreadsheet would run.
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@＝＋－＠])")


def read_suggested(path: Path) -> pl.DataFrame:
    """Columns `source` and `target`."""
    lines, _ = read_lines(path)
    if lines[0].text.lstrip().startswith("{"):
        return pl.DataFrame([_json_pair(path, line) for line in lines], PAIR, orient="row")
    separator = commonest_separator(lines, "\t;,")
    for place, line in enumerate(lines[:LINES_ABOVE_HEADER]):
        header = [cell.lower() for cell in split(line.text, separator)]
        if set(PAIR) <= set(header):
            pairs = [_csv_pair(path, row, separator, header) for row in lines[place + 1 :]]
            return pl.DataFrame(pairs, dict.fromkeys(PAIR, pl.String), orient="row")
    return read_pairs(path)


def _json_pair(path: Path, line: Line) -> list[str]:
    try:
        row = json.loads(line.text)
    except ValueError:
        row = None
    if not isinstance(row, dict) or not all(isinstance(row.get(side), str) for side in PAIR):
        raise InputError(path, f"line {line.number} is not a whole JSON object with a source and a target")
    return [row[side] for side in PAIR]


def _csv_pair(path: Path, line: Line, separator: str, header: list[str]) -> list[str]:
    cells = dict(zip(header, split(line.text, separator), strict=False))
    if len(cells) < len(header) or not all(cells[side] for side in PAIR):
        raise InputError(path, f"line {line.number} is not a whole row with a source and a target")
    return [_FORMULA_GUARD.sub("", cells[side]) for side in PAIR]
