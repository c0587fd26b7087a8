"""Reads the links to try out: what `suggest` printed as jsonl or csv, or source-tab-target lines."""

import json
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.files.pairs import pairs_in
from miner.files.rows import Line, read_lines
from miner.traces.demand import PAIR


def read_suggested(path: Path) -> pl.DataFrame:
    """Columns `source` and `target`."""
    lines, _ = read_lines(path)
    if lines[0].text.lstrip().startswith("{"):
        return pl.DataFrame([_json_pair(path, line) for line in lines], PAIR, orient="row")
    return pairs_in(path, lines)


def _json_pair(path: Path, line: Line) -> list[str]:
    try:
        row = json.loads(line.text)
    except ValueError:
        row = None
    if not isinstance(row, dict) or not all(isinstance(row.get(side), str) for side in PAIR):
        raise InputError(path, f"line {line.number} is not a whole JSON object with a source and a target")
    return [row[side] for side in PAIR]
