"""Replays a page's history to learn who made each mark, and so which marks count."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import NamedTuple

from bot.wiki.history import Version
from storage.records import Key

log = logging.getLogger(__name__)

MOST_MARKS_AN_EDIT = 30
"""Nobody reads more rows than this between two saves."""
MOST_SWEPT = 9
"""Nor does anyone find fault with every row of a longer list."""


class Mark(Enum):
    DONE = "done"
    NOT_DONE = "not_done"
    STRIKE = "strike"


class Verdict(NamedTuple):
    done: bool
    user: str
    reason: str


def counted_marks(history: Iterable[tuple[Version, Mapping[Key, Counter[Mark]]]]) -> dict[Key, tuple[Mark, str]]:
    """Each row's deciding mark and its author, from each version's marks by row, oldest first.

    A mark that a row has when it first appears doesn't count. A row that vanishes keeps its marks.
    """
    seen: dict[Key, Counter[Mark]] = {}
    counted: dict[Key, list[tuple[Mark, str]]] = {}
    for version, rows in history:
        new = [(key, mark) for key, marks in rows.items() for mark in marks - seen.get(key, marks)]
        seen |= rows
        counted = {key: [one for one in made if one[0] in seen[key]] for key, made in counted.items()}
        marked = {key for key, _ in new}
        declined = marked - {key for key, mark in new if mark is Mark.DONE}
        if len(marked) > MOST_MARKS_AN_EDIT or len(declined) == len(rows) > MOST_SWEPT:
            log.warning("Special:Diff/%s marks too many rows to count: undo it, and mark a few at a time", version.id)
        elif version.user:
            for key, mark in new:
                counted.setdefault(key, []).append((mark, version.user))
    # The newest mark decides. People also strike out what they have done, so a strike counts only alone.
    return {
        key: max(reversed(made), key=lambda one: one[0] is not Mark.STRIKE) for key, made in counted.items() if made
    }
