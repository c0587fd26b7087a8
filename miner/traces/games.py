"""Reads navigation paths: Wikispeedia's finished and unfinished games, or one path a line."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from config.errors import InputError
from miner.files.limits import PATHS
from miner.files.rows import CLICKSTREAM_ROW, NumberedLine, commonest_separator, read_lines, refuse_log, split
from miner.progress import progress
from miner.traces.privacy import ADDRESS, LIKE_AN_ID, SMALL_FIRST_LETTER
from miner.wikitext.site import NOT_IN_TITLES, decode_title

log = logging.getLogger(__name__)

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
_STEP_HEADING = re.compile(
    r"""(?:(?:start|first|second|third|fourth|fifth|middle|next|last|end|target|goal|source|from|to|via|destination
    |path|route|trail|navigation|step|click|hop|page|article|title|visited|pfad|schritt|seite|ziel|chemin|étape|ruta
    |paso|página)s?[\s_.#-]*\d*)+""",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_HEADING = re.compile(
    r"(?i)user|player|reader|visitor|participant|name|session|client|id$|ip$|e-?mail|time|date|duration|note|comment"
    r"|remark|rating|type|benutzer|notiz|utilisateur|usuario|nota"
)
_ENDINGS = ("timeout", "restart")


class _Game(NamedTuple):
    line: int
    steps: list[str]
    target: str | None
    finished: bool


def read_games(files: Sequence[Path]) -> pl.DataFrame:
    """One row a game: `steps` as clicked, with "<" for a back click; `target`, null if unknown; `finished`."""
    with progress("Reading paths"):
        return pl.concat(_read_file(path) for path in files)


def titles_of(games: pl.DataFrame) -> pl.Series:
    """Each once, sorted."""
    return pl.concat([games["steps"].explode(empty_as_null=False), games["target"]]).drop_nulls().unique().sort()


def visits_of(games: pl.DataFrame) -> pl.DataFrame:
    """Replays the back clicks, and gives a row for each page opened.

    Columns: `game` (its row), `page`, `parent` (the row of the visit that it was opened from), `depth` (clicks from
    the start) and `kept`, which is false for a page that the reader backed out of.
    """
    step = pl.col("steps")
    steps = games.select(step).with_row_index("game").explode("steps", empty_as_null=False)
    parents: list[int | None] = []
    depths: list[int] = []
    kept: list[int] = []
    backs = iter((steps["steps"] == BACK).to_list())
    for length in games["steps"].list.len().to_list():
        history: list[int] = []
        for is_back in islice(backs, length):
            if not is_back:
                parents.append(history[-1] if history else None)
                depths.append(len(history))
                history.append(len(depths) - 1)
            elif len(history) > 1:
                history.pop()
        kept += history
    return steps.filter(step != BACK).select(
        "game",
        page=step,
        parent=pl.Series(parents, dtype=pl.UInt32),
        depth=pl.Series(depths, dtype=pl.Int32),
        kept=pl.row_index().is_in(pl.Series(kept, dtype=pl.UInt32).implode()),
    )


def _read_file(path: Path) -> pl.DataFrame:
    lines, comments = read_lines(path, PATHS)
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
    # Polars is slow to take lists of lists, and no title has a bar.
    written = pl.DataFrame(
        {
            "steps": pl.Series(["|".join(game.steps) for game in games], dtype=pl.String).str.split("|"),
            "target": [game.target for game in games],
            "finished": [game.finished for game in games],
        },
        SCHEMA,
    )
    titles = titles_of(written)
    decoded = titles, pl.Series(map(decode_title, titles), dtype=pl.String)
    return written.with_columns(
        pl.col("steps").list.eval(pl.element().replace(*decoded)), pl.col("target").replace(*decoded)
    )


def _wikispeedia_games(path: Path, lines: list[NumberedLine], separator: str) -> Iterator[_Game]:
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


def _plain_games(path: Path, lines: list[NumberedLine], *, targets_known: bool) -> Iterator[_Game]:
    lines = [NumberedLine(number, _ARROW.sub("\t", text)) for number, text in lines]
    separator = commonest_separator(lines, "\t|;,")
    rows = {number: split(text, separator) for number, text in lines}
    rows = _under_header({number: cells for number, cells in rows.items() if any(cells)})
    paths = {}
    for number, cells in rows.items():
        if _PLAYER.search("\t".join(cells)):
            raise InputError(path, f"line {number} has a player's id, but not Wikispeedia's columns")
        steps = [cell for cell in cells if cell]
        if len(steps) == 1:  # The whole path is in one cell.
            steps = _titles(steps[0], ";")
        if any(map(_PATH_IN_CELL.search, steps)):
            raise InputError(
                path, f"line {number} mixes separators: keep only the path, with one mark between its titles"
            )
        if len(steps) > 1:
            paths[number] = steps
    for end, name in (0, "first"), (-1, "last"):
        while _is_no_column_of_titles(list(paths.values()), end):
            log.warning("%s: left out the %s column, which doesn't hold titles", path, name)
            paths = {number: steps[:-1] if end else steps[1:] for number, steps in paths.items() if len(steps) > 2}
    if max(map(len, paths.values()), default=0) < 3:
        raise InputError(path, "no line is a path of three or more titles with semicolons between them")
    for number, steps in paths.items():
        known = targets_known and steps[-1] != BACK
        yield _Game(number, steps, steps[-1] if known else None, known)


def _under_header(rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """If the first row of several cells is a header: the rows below it, with only the columns that hold steps."""
    line, header = next(((number, cells) for number, cells in rows.items() if sum(map(bool, cells)) > 1), (0, []))
    below = {number: cells for number, cells in rows.items() if number > line and cells != header}
    places = [place for place, cell in enumerate(header) if _STEP_HEADING.fullmatch(cell)]
    known = len(places) + sum(bool(_OTHER_HEADING.match(cell)) for cell in header)
    headings = {header[place] for place in places}
    # A path can run through pages with such names, but then so do others.
    if not places or 2 * known < sum(map(bool, header)) or line + 1 in rows.keys() - below.keys():
        return rows
    if not (below or known > len(places)) or not all(map(headings.isdisjoint, below.values())):
        return rows
    after = sum(map(bool, header[places[-1] + 1 :]))

    numbered = {place: re.search(r"\d{1,9}$", header[place]) for place in places}
    in_order = iter(sorted((int(found[0]), place) for place, found in numbered.items() if found))
    order = [next(in_order)[1] if numbered[place] else place for place in places]

    def steps(cells: list[str]) -> list[str]:
        """A path may run on over more columns than the header has for it."""
        longer = cells[places[-1] + 1 : len(cells) - after] if len(cells) > len(header) or not after else []
        return [cells[place].replace("\t", ";") for place in order if place < len(cells)] + longer

    return {number: steps(cells) for number, cells in below.items()}


def _is_no_column_of_titles(paths: list[list[str]], end: int) -> bool:
    """Whether nearly all the first or last cells are row numbers, names, times or notes."""
    cells = [steps[end] for steps in paths]
    others = {step for steps in paths for step in (steps[:-1] if end else steps[1:])}
    if len(cells) > 2 and cells in ([str(number) for number in range(first, first + len(cells))] for first in (0, 1)):
        return True
    odd = [ADDRESS, LIKE_AN_ID] + [SMALL_FIRST_LETTER] * (2 * sum(step[0].isupper() for step in others) > len(others))
    unlike = pl.Series([cell for cell in cells if cell not in others], dtype=pl.String).str.contains(
        "|".join(f"(?:{pattern})" for pattern in odd)
    )
    return len(cells) > 1 and unlike.sum() >= 0.9 * len(cells)


def _titles(text: str, separator: str) -> list[str]:
    return [title for title in split(text, separator) if title]
