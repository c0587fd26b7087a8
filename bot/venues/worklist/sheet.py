"""A worklist page's text, read and changed row by row. Every line that is not a row stays as it is."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bot.legacy.worklist import old_headings
from bot.venues.worklist.render import EMPTY, FORMAT, LIST_CLASS, empty_row, table_head
from bot.venues.worklist.rows import AsWritten, Row, added_words, read_row
from config.messages import wordings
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
        return f"{self.separator or '|-'}\n{self.row}"


def parts_of(text: str) -> list[Block | str]:
    """The page in order: its rows, and each of its other lines."""
    lines = text.split("\n")
    parts: list[Block | str] = []
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        is_row = bool(read_row(line))
        while is_row and end < len(lines) and not (lines[end].lstrip().startswith(ROW_ENDS) or read_row(lines[end])):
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
    return bool(HEAD.search(text) or any(map(read_row, text.split("\n"))))


def is_written_on(block: Block) -> bool:
    return not block.row.untouched or block.separator.strip() not in ("", "|-")


def rewrite(
    site: Site,
    text: str,
    *,
    put: Mapping[Key, str],
    drop: Collection[Key],
    archived: Collection[Row],
    earlier: Mapping[Key, Row] = {},
    finished: Mapping[Key, str] = {},
    as_written: AsWritten = lambda _: None,
) -> str:
    """Puts rows in, in place or else at the end, and drops rows. One that people wrote on goes only if `archived`.

    A row that the page lacks gets the comments of its `earlier` copy. One that can't go yet gets its `finished` line.
    """
    parts: list[Block | str] = []
    present: set[Key] = set()
    for part in parts_of(text):
        if isinstance(part, Block):
            row = part.row
            if (row.key in drop or row.key in present) and (not is_written_on(part) or row in archived):
                continue
            present.add(row.key)
            if line := put.get(row.key) or finished.get(row.key):
                part = Block(part.separator, row.restored(site, line, as_written))
        parts.append(part)
    missing = {key: line for key, line in put.items() if key not in present}
    new = [f"|-\n{earlier[key].restored(site, line) if key in earlier else line}" for key, line in missing.items()]
    return with_rows(site, parts, new, LIST_CLASS)


def with_rows(site: Site, parts: list[Block | str], new: list[str], css_class: str) -> str:
    """Adds to the end of the table, in the current format. A table that has lost its head or its end is mended."""
    parts = list(parts)
    rows = [at for at, part in enumerate(parts) if isinstance(part, Block)]
    head = next((at for at, part in enumerate(parts) if HEAD.match(str(part))), None)
    if head is None:
        head = rows[0] if rows else len(parts)
        parts.insert(head, table_head(css_class))
        rows = [at + 1 for at in rows]
    end = next((at for at in range(head, len(parts)) if str(parts[at]).lstrip().startswith("|}")), None)
    if end is None:
        end = max([head, *rows]) + 1
        parts.insert(end, "|}")
    parts[end:end] = [part for text in new for part in parts_of(text)]
    if format_of(str(parts[head])) < FORMAT:
        parts[head] = table_head(css_class)
    lines = [line for part in parts[head + 1 :] for line in _in_current_format(site, part)]
    empty = [] if rows or new else [empty_row(site)]
    return "\n".join([*map(str, parts[: head + 1]), *empty, *lines])


def _in_current_format(site: Site, part: Block | str) -> list[str]:
    """The first format's column headings go, as does the note that the list is empty. People's words on them stay."""
    if isinstance(part, Block):
        return [str(Block(part.separator, part.row.converted(site)))]
    if part.startswith(EMPTY):
        words = min((added_words(f"{EMPTY} {own}", part) for own in wordings(site.language, "worklist.empty")), key=len)
    elif headings := old_headings(part):
        words = min((added_words(own, part) for own in headings), key=len)
    else:
        return [part]
    return ["|-", f"| {words}"] if words else []
