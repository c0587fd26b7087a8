"""Replays a page's history to learn who made each mark, and so which marks count."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bot.venues.worklist.marks import Mark, MarkReader, Verdict
from bot.venues.worklist.rows import Row
from bot.wiki.history import Version
from storage.records import Key

log = logging.getLogger(__name__)

MOST_MARKS_AN_EDIT = 30
"""Nobody reads more rows than this between two saves."""
MOST_SWEPT = 9
"""Nor does anyone find fault with every row of a longer list."""


@dataclass
class _Seen:
    rows: list[Row]
    marks: Counter[Mark]
    counted: list[tuple[Mark, str]] = field(default_factory=list)
    """The marks that logged-in users made, with their names, oldest first."""


def counted_verdicts(
    versions: Iterable[Version], rows_of: Callable[[str], list[Row]], reader: MarkReader
) -> dict[Key, Verdict]:
    """Takes the versions oldest first. A mark that a row already has when it first appears doesn't count.

    A row that vanishes keeps its state, so blanking a page and restoring it changes nothing.
    """
    seen: dict[Key, _Seen] = {}
    for version in versions:
        copies: dict[Key, list[Row]] = {}
        for row in rows_of(version.text):
            copies.setdefault(row.key, []).append(row)
        new_marks = [(key, mark) for key, rows in copies.items() for mark in _note(seen, key, rows, reader)]
        if _is_vandalism(new_marks, len(copies)):
            log.warning("Special:Diff/%s marks too many rows to count: undo it, and mark a few at a time", version.id)
        elif version.user:
            for key, mark in new_marks:
                seen[key].counted.append((mark, version.user))
    return {key: _verdict(state, reader) for key, state in seen.items() if state.counted}


def _is_vandalism(new_marks: list[tuple[Key, Mark]], rows: int) -> bool:
    marked = {key for key, _ in new_marks}
    declined = marked - {key for key, mark in new_marks if mark is Mark.DONE}
    return len(marked) > MOST_MARKS_AN_EDIT or len(declined) == rows > MOST_SWEPT


def _note(seen: dict[Key, _Seen], key: Key, rows: list[Row], reader: MarkReader) -> list[Mark]:
    """Returns the marks that are new."""
    before = seen.get(key)
    if before and before.rows == rows:
        return []
    marks = Counter(mark for row in rows for mark in reader.marks(row))
    if not before:
        seen[key] = _Seen(rows, marks)
        return []
    seen[key] = _Seen(rows, marks, [(mark, user) for mark, user in before.counted if mark in marks])
    return list(marks - before.marks)


def _verdict(state: _Seen, reader: MarkReader) -> Verdict:
    """The newest mark decides. People also strike out what they have done, so a strike counts only alone."""
    mark, user = max(reversed(state.counted), key=lambda made: made[0] is not Mark.STRIKE)
    return Verdict(mark is Mark.DONE, user, " ".join(filter(None, map(reader.reason, state.rows))))
