"""Parses a clickstream file, one block of rows at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.blocks import read_blocks
from miner.files import reading
from miner.progress import progress
from miner.traces.clickstream.layout import HEADINGS, KINDS, Layout, find_layout
from miner.traces.clickstream.quoting import unquote_titles

BLOCK_BYTES = 8 << 20

_TITLES = pl.col("source", "target")
_SOUND = pl.col("kind").is_in(KINDS).fill_null(False) & (pl.col("clicks") >= 0).fill_null(False)


def read_rows(path: Path) -> tuple[Layout, Iterator[pl.DataFrame]]:
    """Frames of `source`, `target`, `kind` and `clicks`. Titles have underscores, and may be null."""
    blocks = _blocks(path)
    first = next(blocks, b"")
    with reading(path):
        layout, start = find_layout(path, first)
    return layout, _frames(path, layout, chain([first[start:]], blocks), first.count(b"\n", 0, start) + 1)


def _blocks(path: Path) -> Iterator[bytes]:
    with reading(path), progress(f"Reading {path.name}", path.stat().st_size) as advance:
        yield from read_blocks(path, advance, BLOCK_BYTES)


def _frames(path: Path, layout: Layout, blocks: Iterator[bytes], line: int) -> Iterator[pl.DataFrame]:
    for block in filter(None, blocks):
        rows = _parse(path, layout, block)
        first_line, line = line, line + rows.height
        clean = rows.with_columns(pl.col("clicks").cast(pl.Int32, strict=False))
        # No published file has a space in it, so those skip the slower work.
        if b" " in block or not clean.select(_SOUND.all()).item():
            clean = _tidy(path, rows.with_row_index("line", first_line))
        yield clean.with_columns(unquote_titles(clean["source"]), unquote_titles(clean["target"]))


def _parse(path: Path, layout: Layout, block: bytes) -> pl.DataFrame:
    try:
        rows = pl.read_csv(
            block,
            has_header=False,
            separator=layout.separator,
            quote_char='"' if layout.quoted else None,
            schema=dict.fromkeys(layout.columns, pl.String),
        )
    except pl.exceptions.PolarsError as error:
        with reading(path):
            block.decode()
        raise InputError(path, f"a row has too many columns or an unclosed quotation mark: {error}") from None
    if "kind" not in layout.columns:
        rows = rows.with_columns(kind=pl.lit("other"))
    return rows.select(*HEADINGS)


def _tidy(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Undoes what spreadsheets and people do to cells, and drops empty rows and repeated headers."""
    written = pl.col("clicks")
    # Counts are whole, so a mark before three digits can only group thousands.
    grouped = written.str.contains(r"^\d{1,3}([.,'’\s]\d{3})+$")
    digits = pl.when(grouped).then(written.str.replace_all(r"\D", "")).otherwise(written.str.replace(r"[.,]00?$", ""))
    rows = (
        rows.with_columns(pl.col(*HEADINGS).str.strip_chars().replace("", None))
        .filter(pl.any_horizontal(_TITLES.is_not_null(), written.is_not_null()))
        .filter(~written.str.to_lowercase().is_in(HEADINGS["clicks"]).fill_null(False))
        .with_columns(
            _TITLES.str.replace_all(r"\s", "_"),
            pl.col("kind").str.to_lowercase(),
            written=written,
            clicks=digits.cast(pl.Int32, strict=False),
        )
    )
    for row in rows.filter(~_SOUND).head(1).iter_rows(named=True):
        raise InputError(path, f"line {row['line']}: {_fault(row['kind'], row['written'])}")
    return rows.select(*HEADINGS)


def _fault(kind: str | None, clicks: str | None) -> str:
    if kind is None or clicks is None:
        return "a cell is missing: the file is cut off or damaged"
    if kind not in KINDS:
        return f"the type is {kind[:40]!r}, not one of {', '.join(KINDS)}"
    return f"the count is {clicks[:40]!r}, not a whole number from 0 to 2 billion"
