"""Any table as JSON lines, or as CSV that is safe to open in a spreadsheet."""

import sys

import polars as pl

ROWS_AT_ONCE = 50_000
# A spreadsheet runs a cell that starts with one of these. An apostrophe in front keeps it text.
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"


def print_jsonl(frame: pl.DataFrame) -> None:
    for part in frame.iter_slices(ROWS_AT_ONCE):
        sys.stdout.write(part.write_ndjson())


def print_csv(frame: pl.DataFrame, *, header: bool = True) -> None:
    flat = frame.with_columns(pl.col(pl.List(pl.String)).list.join(" | "))
    sys.stdout.write(
        flat.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}")).write_csv(include_header=header)
    )
