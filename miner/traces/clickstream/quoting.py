"""Undoes the several ways in which titles get quoted."""

import re

import polars as pl

_BACKSLASHED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')
_DOUBLED = re.compile(r'"((?:[^"]|"")+)"')
_MANGLED = re.compile(r'([^"\\]*)\\((?:[^"\\]|\\["\\])*")')


def unquote_titles(written: pl.Series) -> pl.Series:
    quoted = written.str.ends_with('"').arg_true()
    return (
        written.clone().scatter(quoted, [unquote(title) for title in written.gather(quoted)])
        if len(quoted)
        else written
    )


def unquote(written: str) -> str:
    """The title, whoever quoted it. Before 2024-03 nobody did, and `"Heroes"` is a title with its marks."""
    # A CSV reader that knows no backslashes swallows the opening mark and the first escaped one.
    if mangled := _MANGLED.fullmatch(written):
        written = '"{}\\"{}'.format(*mangled.groups())
    if (quoted := _BACKSLASHED.fullmatch(written)) and '"' in quoted[1]:
        return re.sub(r"\\(.)", r"\1", quoted[1])
    # Spreadsheets quote a title with a mark or a comma in it.
    if (quoted := _DOUBLED.fullmatch(written)) and ('"' in quoted[1] or "," in quoted[1]):
        cell = quoted[1].replace('""', '"')
        return unquote(cell) if "\\" in cell else cell
    return written
