"""Small text files as people save them: with comments, empty rows, and any of several separators."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from config.errors import InputError
from miner.files.limits import LISTS, Limit
from miner.files.opening import read_blocks, reading

LONGEST_LINE = 100_000
_BLANK = re.compile(r'[\s,;|"]*(?:sep=.\s*)?')
_COMMENT = re.compile(r'[\s"]*#')
CLICKSTREAM_ROW = re.compile(r'[\t,;|]"?(?:link|other|external)"?[\t,;|]"?\d+"?\s*$')
# An IPv4 or IPv6 address that is not a web page's host, or a browser's user agent.
_READER = re.compile(r"(?<!//)\b(?:(?:\d{1,3}\.){3}\d{1,3}\b|[0-9a-f]{4}:[0-9a-f]{1,4}:[0-9a-f]{0,4}:|Mozilla/\d)")


class NumberedLine(NamedTuple):
    number: int
    text: str


def read_lines(path: Path, limit: Limit = LISTS) -> tuple[list[NumberedLine], list[str]]:
    """The lines that hold data, and the comments."""
    data, comments = [], []
    blocks = list(read_blocks(path, limit))  # First, so that too large a file is refused before its lines take room.
    with reading(path):
        for number, text in enumerate((line for block in blocks for line in block.decode().split("\n")[:-1]), 1):
            if len(text) > LONGEST_LINE:
                raise InputError(path, f"line {number} has more than {LONGEST_LINE:,} characters")
            if "\0" in text:
                raise InputError(path, "this is not UTF-8 text: save it as UTF-8")
            if text.startswith(("<mediawiki", "<?xml")):
                raise InputError(path, "this is XML: a dump goes with --pages")
            if _COMMENT.match(text):
                comments.append(text)
            elif not _BLANK.fullmatch(text):
                data.append(NumberedLine(number, text))
    if not data:
        raise InputError(path, "the file has no rows")
    return data, comments


def refuse_log(path: Path, sample: Sequence[str]) -> None:
    """A log's cells could pass for titles, and would then be printed."""
    if sum(bool(_READER.search(text)) and not CLICKSTREAM_ROW.search(text) for text in sample) > len(sample) / 2:
        raise InputError(path, "its lines hold readers' addresses or browsers: a server log goes with --logs")


def split(text: str, separator: str) -> list[str]:
    """A line's cells. Quotes that no spreadsheet could have written belong to the title: "Weird Al" Yankovic."""
    cells = text.split(separator)
    if '"' in text:
        with suppress(csv.Error):
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    return [cell.strip() for cell in cells]


def commonest_separator(lines: Sequence[NumberedLine], separators: str) -> str:
    """The one that splits the most lines. A tie goes to the earlier, so list those that titles can hold last."""
    sample = lines[:1000]
    return max(separators, key=lambda mark: sum(sum(map(bool, split(line.text, mark))) > 1 for line in sample))
