"""Recognises what earlier releases wrote on a worklist: all of page format 1, and one of 0.2.0's instructions.

A row's fields have the same names in both formats, so `bot.venues.worklist.rows` parses either.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

READERS_CELL = re.compile(r'data-sort-value="(\d{1,15})"')


def is_first_format(row: str) -> bool:
    return "data-fields" not in row


def readers_in_cell(row: str) -> str | None:
    """Format 1 had a column for the number of readers."""
    cell = READERS_CELL.search(row)
    return cell[1] if cell else None


def old_headings(line: str) -> list[str]:
    """If the line holds format 1's column headings: those as the bot wrote them, in each language."""
    is_heading = line.startswith("!") and 'data-sort-type="number"' in line
    return [texts["headings"] for texts in _old_texts()] if is_heading else []


def without_old_instructions(text: str, introduction: str, by_hand: str) -> str:
    """Puts today's introduction in the place of format 1's, and today's line on editing by hand in that of 0.2.0's."""
    for old in _old_introduction().findall(text):
        text, introduction = text.replace(old, f"{introduction}\n" if introduction else "", 1), ""
    for texts in _old_texts():
        text = text.replace(texts["by_hand"], by_hand, 1)
    return text


@cache
def _old_texts() -> list[dict[str, str]]:
    return list(tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).values())


@cache
def _old_introduction() -> re.Pattern[str]:
    """Matches each of its lines that people have not changed, up to anything that they added at the end."""
    lines = (re.escape(line) for texts in _old_texts() for line in texts["introduction"].split("\n") if line)
    return re.compile(f"^(?:{'|'.join(lines)})\n{{0,2}}".replace("TITLE", r"[^|\n]+"), re.MULTILINE)
