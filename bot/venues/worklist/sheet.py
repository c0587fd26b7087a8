"""A worklist page's text, read and changed row by row. Every line that is not a row stays as it is."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bot.venues.worklist.render import LIST_CLASS, table_head
from bot.venues.worklist.rows import KEY, Row, read_row
from miner.wikitext.site import Site
from storage.records import Key

ARCHIVE_CLASS = "desirelines-archive"
HEAD = re.compile(rf'^\{{\|.*\b(?:{LIST_CLASS}|{ARCHIVE_CLASS})\b(?:.*data-format="(\d+)")?', re.MULTILINE)
ROW_ENDS = ("|-", "|}", "{|", "==")


@dataclass(frozen=True)
class Block:
    """A row with the table's separator above it."""

    separator: str
    row: Row

    def __str__(self) -> str:
        return f"{self.separator or '|-'}\n{self.row.own}{self.row.notes}"


def parts_of(text: str) -> list[Block | str]:
    """The page in order: its rows, and each of its other lines."""
    lines = text.split("\n")
    parts: list[Block | str] = []
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        is_row = bool(KEY.search(line))
        while is_row and end < len(lines) and not (lines[end].lstrip().startswith(ROW_ENDS) or KEY.search(lines[end])):
            end += 1
        if is_row and (row := read_row(line, "".join(f"\n{below}" for below in lines[at + 1 : end]))):
            above = parts[-1] if parts else ""
            separator = str(parts.pop()) if isinstance(above, str) and above.startswith("|-") else ""
            parts.append(Block(separator, row))
        else:
            parts.append(line)
        at = end
    return parts


def blocks_of(text: str) -> list[Block]:
    return [part for part in parts_of(text) if isinstance(part, Block)]


def rows_of(text: str) -> list[Row]:
    return [block.row for block in blocks_of(text)]


def format_of(text: str) -> int:
    head = HEAD.search(text)
    return int(head[1]) if head and head[1] else 0


def has_list(text: str) -> bool:
    return bool(HEAD.search(text) or KEY.search(text))


def is_written_on(block: Block) -> bool:
    return not block.row.untouched or block.separator.strip() not in ("", "|-")


def rewrite(site: Site, text: str, *, put: Mapping[Key, str], drop: Collection[Key], archived: Collection[Row]) -> str:
    """Puts rows in, in place or else at the end, and drops rows. One that people wrote on goes only if `archived`."""
    parts: list[Block | str] = []
    present: set[Key] = set()
    for part in parts_of(text):
        if isinstance(part, Block):
            row = part.row
            if (row.key in drop or row.key in present) and (not is_written_on(part) or row in archived):
                continue
            present.add(row.key)
            if row.key in put and row.intact:
                part = Block(part.separator, Row(row.key, put[row.key], row.notes))
        parts.append(part)
    new = [f"|-\n{line}" for key, line in put.items() if key not in present]
    return with_rows(site, parts, new, LIST_CLASS)


def with_rows(site: Site, parts: list[Block | str], new: list[str], css_class: str) -> str:
    """Adds to the end of the table, and first mends a table that has lost its head or its end."""
    lines = [str(part) for part in parts]
    rows = [at for at, part in enumerate(parts) if isinstance(part, Block)]
    head = next((at for at, line in enumerate(lines) if HEAD.match(line)), None)
    if head is None:
        head = rows[0] if rows else len(lines)
        lines[head:head] = table_head(site, css_class)
        rows = [at + 2 for at in rows]
    last = max([head + 1, *rows])
    end = next((at for at in range(head, len(lines)) if lines[at].lstrip().startswith("|}")), None)
    if end is None:
        end = last + 1
        lines.insert(end, "|}")
    lines[end:end] = new
    return "\n".join(lines)
