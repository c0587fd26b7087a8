"""Reads files of source-tab-target lines."""

from pathlib import Path
from urllib.parse import unquote

import polars as pl

from config.errors import InputError
from miner.files import open_text


def decode_title(written: str) -> str:
    """No title holds a percent escape, so decoding one that was never encoded is harmless."""
    return " ".join(unquote(written).replace("_", " ").split())


def read_pairs(path: Path) -> pl.DataFrame:
    """Columns `source` and `target`, with spaces."""
    with open_text(path) as lines:
        rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    if not rows or any(len(row) != 2 for row in rows):
        raise InputError(path, "expected source-tab-target lines")
    return pl.DataFrame([[decode_title(cell) for cell in row] for row in rows], ["source", "target"], orient="row")
