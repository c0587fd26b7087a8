"""Undoes the several ways in which titles get quoted."""

import re

_BACKSLASHED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')
_DOUBLED = re.compile(r'"((?:[^"]|"")+)"')
_MANGLED = re.compile(r'([^"\\]*)\\((?:[^"\\]|\\["\\])*")')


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
