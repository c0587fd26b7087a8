"""Parses a clickstream file, one block of rows at a time."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.files.blocks import read_blocks
from miner.files.opening import reading
from miner.progress import progress
from miner.traces.clickstream.layout import HEADINGS, KINDS, Layout, find_layout, split_cells
from miner.traces.demand import PAIR

BLOCK_BYTES = 8 << 20

_TITLES = pl.col(PAIR)
_TYPES: dict[str, pl.DataType] = {"kind": pl.Enum(KINDS), "clicks": pl.Int32()}
_SOUND = (pl.any_horizontal(pl.col("kind") == kind for kind in KINDS) & (pl.col("clicks") >= 0)).fill_null(False)


@contextmanager
def open_rows(path: Path) -> Iterator[tuple[Layout, Iterator[pl.DataFrame]]]:
    """Frames of `source`, `target`, `kind` and `clicks`. Titles have underscores, and may be quoted or null."""
    with (
        progress(f"Reading {path.name}", path.stat().st_size) as advance,
        closing(read_blocks(path, advance, BLOCK_BYTES)) as blocks,
    ):
        first = next(blocks, b"")
        with reading(path):
            layout, start = find_layout(path, first)
        yield layout, _frames(path, layout, chain([first[start:]], blocks), first.count(b"\n", 0, start) + 1)


def _frames(path: Path, layout: Layout, blocks: Iterator[bytes], line: int) -> Iterator[pl.DataFrame]:
    for block in filter(None, blocks):
        rows = _as_published(layout, block)
        if rows is not None:
            line += rows.height
            yield rows
            continue
        cells = _regular_cells(layout, block, {})
        if cells is None:
            cells = _cells_by_line(path, layout, block, line)
        cells = cells.select(pl.lit("other").alias(name) if name not in layout.columns else name for name in HEADINGS)
        yield _tidy(path, cells.with_row_index("line", line))
        line += cells.height


def _as_published(layout: Layout, block: bytes) -> pl.DataFrame | None:
    """None unless every row is sound as it stands. Published files have no white space in their cells."""
    if "kind" not in layout.columns or b" " in block or (layout.quoted and b"\t" in block):
        return None
    rows = _regular_cells(layout, block, _TYPES)
    if rows is None or any(rows[name].has_nulls() for name in _TYPES) or (rows["clicks"] < 0).any():
        return None
    return rows


def _regular_cells(layout: Layout, block: bytes, types: Mapping[str, pl.DataType]) -> pl.DataFrame | None:
    """None unless each line is one plain row."""
    if block.startswith(b"\n") or (layout.quoted and b' "' in block):
        return None
    try:
        cells = pl.read_csv(
            block,
            has_header=False,
            separator=layout.separator,
            quote_char='"' if layout.quoted else None,
            schema={name: types.get(name, pl.String()) for name in layout.columns},
        )
    except pl.exceptions.PolarsError:
        return None
    return None if layout.quoted and cells.height != block.count(b"\n") else cells


def _cells_by_line(path: Path, layout: Layout, block: bytes, first_line: int) -> pl.DataFrame:
    """Slow, but it can name the line that is wrong."""
    with reading(path):
        lines = block.decode().split("\n")[:-1]
    rows, width = [], len(layout.columns)
    for number, line in enumerate(lines, first_line):
        cells = split_cells(line, layout.separator, layout.quoted)
        if cells is None:
            raise InputError(path, f"line {number}: a quotation mark is not closed at the end of its cell")
        if any(map(str.strip, cells[width:])):
            raise InputError(path, f"line {number}: there are too many cells")
        rows.append([cell or None for cell in cells[:width]] + [None] * (width - len(cells)))
    return pl.DataFrame(rows, dict.fromkeys(layout.columns, pl.String), orient="row")


def _tidy(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Undoes what spreadsheets and people do to cells, and drops empty rows and repeated headers."""
    written = pl.col("clicks")
    rows = (
        rows.with_columns(pl.col(*HEADINGS).str.strip_chars().replace("", None))
        .filter(pl.any_horizontal(_TITLES.is_not_null(), written.is_not_null()))
        .filter(~written.str.to_lowercase().is_in(HEADINGS["clicks"]).fill_null(False))
        .with_columns(
            _TITLES.str.replace_all(r"\s", "_"),
            pl.col("kind").str.to_lowercase(),
            written=written,
            clicks=_whole_number(written),
        )
    )
    for row in rows.filter(~_SOUND).head(1).iter_rows(named=True):
        raise InputError(path, f"line {row['line']}: {_fault(row['kind'], row['written'])}")
    return rows.select(*HEADINGS).cast({"kind": _TYPES["kind"]})


def _whole_number(written: pl.Expr) -> pl.Expr:
    # Counts are whole, so a mark before three digits can only group thousands.
    grouped = written.str.contains(r"^\d{1,3}([.,'’\s]\d{3})+$")
    plain = pl.when(grouped).then(written.str.replace_all(r"\D", "")).otherwise(written.str.replace(",", "."))
    number = plain.cast(pl.Float64, strict=False)
    return pl.when(number == number.floor()).then(number).cast(pl.Int32, strict=False)


def _fault(kind: str | None, clicks: str | None) -> str:
    if kind is None or clicks is None:
        return "a cell is missing. Each row needs prev, curr, type and n: is the file cut off?"
    if kind not in KINDS:
        return f"the type is {kind[:40]!r}, not one of {', '.join(KINDS)}"
    return f"the count is {clicks[:40]!r}, not a whole number from 0 to 2 billion"
