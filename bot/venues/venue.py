"""What the worklist and talk pages have in common: reading a page of rows, and posting rows that may be refused."""

import logging
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Protocol

from bot.venues.marks import MarkReader, RowsOf
from bot.venues.worklist.rows import Row
from bot.verdicts.marks import Verdict
from bot.wiki.client import Revision
from bot.wiki.editor import Editor
from bot.wiki.history import last_version_by, versions
from bot.wiki.outcomes import Outcome
from storage.records import Key, Proposal, Status, now

log = logging.getLogger(__name__)

MOST_VERSIONS = 500
# Hitting a filter again and again gets a bot blocked.
REST_AFTER_REFUSAL = timedelta(days=30)
UNTIL_REOPENED = datetime(9999, 1, 1)

Changes = Iterator[list[Proposal]]
"""Proposals as each edit leaves them. The run records each batch before it asks for the next."""


class Record(Protocol):
    """What a venue may look up. Only the run changes it."""

    bookmarks: dict[str, int]

    def open(self) -> list[Proposal]: ...
    def due(self) -> list[Proposal]: ...
    def find(self, keys: Collection[Key]) -> dict[Key, Proposal]: ...


@dataclass
class Reading:
    """What some pages tell."""

    found: list[Proposal] = field(default_factory=list)
    """Rows that are on the wiki, whether the store knew that or had lost them."""
    verdicts: dict[Key, Verdict] = field(default_factory=dict)
    bookmarks: dict[str, int] = field(default_factory=dict)
    """The revision up to which each page has now been searched for marks."""


def read_page(
    editor: Editor, record: Record, marks: MarkReader, page: Revision, rows_of: RowsOf, venue: str, name: str
) -> Reading:
    """`name` is the title that the store knows the page by."""
    rows = rows_of(page.text)
    present = {row.key for row in rows}
    known = record.find(present)
    if len(known) < len(present) and (own := last_version_by(editor.wiki, page.title, editor.username)):
        known |= lost_proposals([row for row in rows_of(own.text) if row.key in present], record, venue)
    still_open = {key: posted(proposal, venue, name) for key, proposal in known.items() if proposal.is_open}
    reading = Reading(list(still_open.values()))
    since = record.bookmarks.get(name, 0)
    vanished = any(proposal.page == name and proposal.key not in present for proposal in posted_to(record, venue))
    if since != page.id and (vanished or any(row.key in still_open and marks.marks(row) for row in rows)):
        reading.verdicts = marks.verdicts(versions(editor.wiki, page, since=since, most=MOST_VERSIONS), rows_of)
    # A bookmark on a damaged page would hide the marks that come back when it is mended.
    if not vanished:
        reading.bookmarks[name] = page.id
    return reading


def lost_proposals(own_rows: Sequence[Row], record: Record, venue: str) -> dict[Key, Proposal]:
    """Rows that the bot wrote, and that the store has lost since."""
    known = record.find({row.key for row in own_rows})
    return {row.key: lost for row in own_rows if row.key not in known and row.intact and (lost := row.proposal(venue))}


def posted_to(record: Record, venue: str) -> list[Proposal]:
    return [proposal for proposal in record.open() if (proposal.status, proposal.venue) == (Status.POSTED, venue)]


def posted(proposal: Proposal, venue: str, page: str) -> Proposal:
    when = proposal.posted_at if proposal.status == Status.POSTED else now()
    cleared = replace(proposal, reason="", changed_by="", retry_at=None)
    return replace(cleared, status=Status.POSTED, venue=venue, page=page, posted_at=when)


def held(proposals: Sequence[Proposal], reason: str, until: datetime | None = None) -> list[Proposal]:
    """They stay queued, and leave their places on the list to others. Without `until`, the next run looks again."""
    if any(proposal.reason != reason for proposal in proposals):
        log.info("Holding back %s: %s", ", ".join(" → ".join(proposal.pair) for proposal in proposals), reason)
    return [replace(one, reason=reason, retry_at=until or one.retry_at or now()) for one in proposals]


def after_refusal(
    editor: Editor, rows: Sequence[Proposal], refusal: Outcome, post: Callable[[Sequence[Proposal]], Changes]
) -> Changes:
    """Finds the row at fault by posting parts. Many small parts cost more edits than halves do, but fewer refusals."""
    if len(rows) > 1 and not editor.would_pass_a_warning:
        size = math.isqrt(len(rows)) if len(rows) > 16 else 1
        for start in range(0, len(rows), size):
            yield from post(rows[start : start + size])
        return
    until = UNTIL_REOPENED if editor.would_pass_a_warning else now() + REST_AFTER_REFUSAL
    for row in held(rows, refusal.reason, until):
        yield [replace(row, status=Status.EXPIRED) if row.status == Status.POSTED else row]
