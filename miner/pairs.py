"""Reads files of source-tab-target lines."""

from functools import cache
from itertools import dropwhile
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.rows import NOT_IN_TITLES, commonest_separator, decode_title, read_lines, split

HEADERS = {("source", "target"), ("linksource", "linktarget"), ("from", "to"), ("prev", "curr")}


def read_pairs(path: Path) -> pl.DataFrame:
    """Columns `source` and `target`, with spaces."""
    lines, _ = read_lines(path)
    separator = commonest_separator(lines, "\t|;,")
    rows = [(line.number, [cell for cell in split(line.text, separator) if cell]) for line in lines]
    headers = [i for i, (_, cells) in enumerate(rows[:10]) if tuple(map(str.lower, cells)) in HEADERS]
    rows = rows[headers[0] + 1 :] if headers else list(dropwhile(lambda row: len(row[1]) == 1, rows))
    if not rows:
        raise InputError(path, "expected source-tab-target lines, and found none")
    for number, cells in rows:
        if len(cells) == 1 and number == lines[-1].number:
            raise InputError(path, f"the file is cut off: line {number} has no target")
        if len(cells) != 2 or NOT_IN_TITLES.search(cells[0] + cells[1]):
            raise InputError(path, f"line {number} is not a source and a target with a tab between them")
    decode = cache(decode_title)
    return pl.DataFrame({name: [decode(cells[i]) for _, cells in rows] for i, name in enumerate(["source", "target"])})
