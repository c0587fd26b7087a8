"""Reads navigation paths: Wikispeedia's finished and unfinished games, or one path a line."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from config.errors import InputError
from miner.files.rows import CLICKSTREAM_ROW, Line, commonest_separator, read_lines, refuse_log, split
from miner.wikitext.site import NOT_IN_TITLES, decode_title

BACK = "<"
SCHEMA = pl.Schema({"steps": pl.List(pl.String()), "target": pl.String(), "finished": pl.Boolean()})

_PLAYER = re.compile(r"\b[0-9a-f]{16}\b", re.IGNORECASE)
# Player, time and duration, perhaps after a row number. The first group is the separator.
_GAME = re.compile(
    r"""(?:"?\d{1,9}"?[\t,;|])?? \s*"?(?:[0-9a-f]{16}|[\d.,]+e\+?\d+|null|n/?a|)"?\ *([\t,;|])
        (?:\ *"?(?:[-+\d][-+\d.,:/'\u00a0\u202f etz]*?|null|n/?a|)"?\ *\1){2} (?=\ *"?[^\t,;|])""",
    re.IGNORECASE | re.VERBOSE,
)
_ARROW = re.compile("(?:--?|==?)?>|→")
_PATH_IN_CELL = re.compile(r"[;\t][^;\t]++[;\t]")
_NO_TARGETS = re.compile(r"target\s*:\s*unknown", re.IGNORECASE)
_ENDINGS = ("timeout", "restart")


class _Game(NamedTuple):
    line: int
    steps: list[str]
    target: str | None
    finished: bool


def read_games(files: Sequence[Path]) -> pl.DataFrame:
    """One row a game: `steps` as clicked, with "<" for a back click; `target`, null if unknown; `finished`."""
    return pl.concat(_read_file(path) for path in files)


def visits_of(games: pl.DataFrame) -> pl.DataFrame:
    """Replays the back clicks, and gives a row for each page opened.

    Columns: `game` (its row), `page`, `parent` (the row of the visit that it was opened from), `depth` (clicks from
    the start) and `kept`, which is false for a page that the reader backed out of.
    """
    rows: list[tuple[int, str, int | None, int]] = []
    kept: list[int] = []
    for game, steps in enumerate(games["steps"].to_list()):
        history: list[int] = []
        for step in steps:
            if step != BACK:
                rows.append((game, step, history[-1] if history else None, len(history)))
                history.append(len(rows) - 1)
            elif len(history) > 1:
                history.pop()
        kept += history
    schema = {"game": pl.UInt32, "page": pl.String, "parent": pl.UInt32, "depth": pl.Int32}
    return pl.DataFrame(rows, schema, orient="row").with_columns(kept=pl.row_index().is_in(kept))


def _read_file(path: Path) -> pl.DataFrame:
    lines, comments = read_lines(path)
    sample = lines[:200]
    if sum(bool(CLICKSTREAM_ROW.search(line.text)) for line in sample) > len(sample) / 2:
        raise InputError(path, "this is a clickstream: it goes with --clickstream")
    refuse_log(path, [line.text for line in sample])
    starts = [start for line in sample if (start := _GAME.match(line.text))]
    # Four years in a row could pass for a game, but not for a player.
    if any(_PLAYER.search(start[0]) or "null" in start[0].lower() for start in starts):
        games = list(_wikispeedia_games(path, lines, Counter(start[1] for start in starts).most_common(1)[0][0]))
    else:
        games = list(_plain_games(path, lines, targets_known=not any(map(_NO_TARGETS.search, comments))))
    for game in games:
        if game.steps[0] == BACK or NOT_IN_TITLES.search("".join(game.steps).replace(BACK, "")):
            raise InputError(path, f"line {game.line} is not a path: expected titles with semicolons between them")
    decode = cache(decode_title)
    return pl.DataFrame(
        {
            "steps": [list(map(decode, game.steps)) for game in games],
            "target": [game.target and decode(game.target) for game in games],
            "finished": [game.finished for game in games],
        },
        SCHEMA,
    )


def _wikispeedia_games(path: Path, lines: list[Line], separator: str) -> Iterator[_Game]:
    """Drops the player, the time and the duration unread."""
    unfinished = None
    for number, text in lines:
        start = _GAME.match(text)
        if not start and (unfinished is None or "hashedipaddress" in text.lower()):
            continue  # a title or a header
        cells = split(text[start.end() :], separator) if start else []
        gave_up = len(cells) > 2 and cells[2].lower() in _ENDINGS
        rated = len(cells) > 1 and not any(cells[2:]) and len(cells[1]) <= len("NULL")
        if not (gave_up or (rated and not unfinished)) or not (steps := _titles(cells[0], ";")):
            cause = "the file is cut off: " if number == lines[-1].number else ""
            raise InputError(path, f"{cause}line {number} is not a whole Wikispeedia game")
        unfinished = gave_up
        yield _Game(number, steps, cells[1] if gave_up else steps[-1], not gave_up)


def _plain_games(path: Path, lines: list[Line], *, targets_known: bool) -> Iterator[_Game]:
    lines = [Line(number, _ARROW.sub("\t", text)) for number, text in lines]
    separator = commonest_separator(lines, "\t|;,")
    longest = 0
    for number, text in lines:
        if _PLAYER.search(text):
            raise InputError(path, f"line {number} has a player's id, but not Wikispeedia's columns")
        steps = _titles(text, separator)
        if len(steps) == 1:
            steps = _titles(steps[0], ";")  # a spreadsheet quotes a whole path that holds a comma
        if any(map(_PATH_IN_CELL.search, steps)):
            raise InputError(
                path, f"line {number} mixes separators: keep only the path, with one mark between its titles"
            )
        longest = max(longest, len(steps))
        if len(steps) > 1:
            known = targets_known and steps[-1] != BACK
            yield _Game(number, steps, steps[-1] if known else None, known)
    if longest < 3:
        raise InputError(path, "no line is a path of three or more titles with semicolons between them")


def _titles(text: str, separator: str) -> list[str]:
    return [title for title in split(text, separator) if title]
