"""What the worklist and talk pages have in common: reading a page of rows, notices, and rows that are refused."""

import logging
import math
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from typing import NamedTuple, Protocol

from bot.venues.marks import MarkReader
from bot.venues.worklist.inert import inert, link
from bot.venues.worklist.rows import AsWritten, Row, row_id
from bot.verdicts.quotes import article_words, finished, row_words
from bot.verdicts.replay import Marks, standing_declines, versions_to_replay, without_reverted
from bot.wiki.client import Revision
from bot.wiki.editor import Editor
from bot.wiki.history import (
    Trust,
    Version,
    hidden_own_version,
    last_own_text,
    last_own_version,
    latest_version,
    versions,
    with_texts,
)
from bot.wiki.language import Language
from bot.wiki.outcomes import Outcome
from bot.wiki.readers import Readers
from config.messages import arrow, message
from miner.wikitext.site import Site
from storage.records import Act, FilterWarned, HeldUntil, Hold, Key, Proposal, Status, VenueRecord, now

log = logging.getLogger(__name__)

# Hitting a filter again and again gets a bot blocked.
REST_AFTER_REFUSAL = timedelta(days=30)
MOST_NAMED = 20
NOTICES = re.compile(r'\n<div class="desirelines-notices" data-sum="(\w+)"[^<>\n]*>([^\n]*?)</div>')

Changes = Iterator[list[Proposal]]
"""Proposals as each edit leaves them. The run records each batch before it asks for the next."""


class Record(Protocol):
    """What a venue may look up. Only the run changes it."""

    bookmarks: dict[str, int]
    has_new_words: bool
    venues: dict[str, VenueRecord]

    def watched(self, venue: str) -> list[Proposal]: ...
    def due(self, venue: str) -> list[Proposal]: ...
    def find(self, keys: Collection[Key]) -> dict[Key, Proposal]: ...


class Tools(NamedTuple):
    """What every venue works with."""

    editor: Editor
    record: Record
    trust: Trust
    readers: Readers
    marks: MarkReader


@dataclass
class PageNews:
    """What a run learns from reading a page of rows."""

    found: list[Proposal] = field(default_factory=list)
    """Rows that are on the wiki, whether the store knew that or had lost them."""
    declines: dict[Key, Act | None] = field(default_factory=dict)
    """Those that were made since the bookmark, and None for those that were taken back."""
    bookmarks: dict[str, int] = field(default_factory=dict)
    """The revision up to which the page has now been searched for marks."""
    deleted: set[str] = field(default_factory=set)
    """Pages that had rows, and are no more."""


@dataclass(frozen=True)
class PageReader:
    """Reads the pages of one venue."""

    editor: Editor
    record: Record
    trust: Trust
    venue: str
    rows_of: Callable[[str], list[Row]]
    marks_of: Callable[[str], dict[Key, Marks]]
    line_of: Callable[[Site, Proposal], str]

    def read(self, name: str, page: Revision) -> PageNews:
        """`name` is the title that the store knows the page by."""
        marks = self.marks_of(page.text)
        known = self.record.find(marks)
        found = []
        if len(known) < len(marks) or any(map(_lacks_sentence, known.values())):
            own = last_own_version(self.editor.wiki, page, self.editor.username)
            known |= {key: lost for key, lost in self.lost_proposals(page.title, own).items() if key in marks}
        redacted = self._redacted(name, page)
        for key, proposal in (redacted | known).items():
            if proposal.venue == self.venue:
                confirmed = posted(proposal, self.venue, name) if proposal.is_open else proposal
                confirmed = replace(confirmed, redacted=article_words(proposal)) if key in redacted else confirmed
                found.append(replace(confirmed, shown_mark=shown_mark(marks.get(key, Marks()))))
        declines = self._declines(page, self.record.bookmarks.get(name, 0), known)
        uncounted = {one.key for one in found if one.is_open and one.shown_mark == "not_done"} - declines.keys()
        if uncounted and self.record.has_new_words:  # When they were made, the bot may not have known them for marks.
            declines |= {key: act for key, act in self._declines(page, 0, known).items() if key in uncounted}
        return PageNews(found, declines, {name: page.id})

    def _redacted(self, name: str, page: Revision) -> dict[Key, Proposal]:
        """The rows from which an admin has cut words, or that have gone while the bot's version was hidden."""
        wiki, bookmark = self.editor.wiki, self.record.bookmarks.get(name, 0)
        if page.user == self.editor.username and self.trust.vouch([latest_version(page)])[0].by_a_run:
            return {}
        there = (one for one in self.record.watched(self.venue) if one.status == Status.POSTED and one.page == name)
        expected, rows = {one.key: one for one in there}, {row.key: row for row in self.rows_of(page.text)}
        missing = expected.keys() - rows.keys()
        redacted = missing if missing and hidden_own_version(wiki, page, self.editor.username) else set()
        lines = {
            key: self.line_of(wiki.site, one) for key, one in expected.items() if key in rows and not rows[key].intact
        }
        if cut := {key for key, line in lines.items() if rows[key].lacks_words_of(line)}:
            history = [one for one in versions(wiki, page, lambda one: one.id <= bookmark) if one.id >= bookmark]
            admins = {one.id for one in self.trust.by_admins(history) if one.id > bookmark}
            before: set[Key] = set()
            for version, text in with_texts(wiki, history, page) if admins else ():
                after = {row.key for row in self.rows_of(text) if row.key in cut and row.lacks_words_of(lines[row.key])}
                redacted |= after - before if version.id in admins else set()
                before = after
        return {key: expected[key] for key in redacted}

    def lost_proposals(self, title: str, own: tuple[Version, str] | None) -> dict[Key, Proposal]:
        """The rows in the bot's last version of a page that the store has lost since, or has only entries for."""
        if not own:
            return {}
        shown = {row.key: one for row in self.rows_of(own[1]) if row.intact and (one := row.proposal(self.venue))}
        known = self.record.find(shown)
        lost = {}
        for key, row in shown.items():
            if key not in known:
                lost[key] = replace(row, status=Status.POSTED, page=title, posted_at=own[0].timestamp)
            elif _lacks_sentence(known[key]) and not _lacks_sentence(row):
                suggestion = replace(row.suggestion, kind=known[key].suggestion.kind)
                lost[key] = replace(known[key], suggestion=suggestion, place=row.place)
        return lost

    def _declines(self, page: Revision, bookmark: int, known: dict[Key, Proposal]) -> dict[Key, Act | None]:
        if bookmark == page.id:
            return {}
        first_post = min((one.posted_at for one in known.values() if one.posted_at), default=now())
        history = versions(
            self.editor.wiki, page, lambda one: one.id <= bookmark if bookmark else one.timestamp < first_post
        )
        new = self.trust.vouch([version for version in history if version.id > bookmark])
        replayed = self.trust.vouch(versions_to_replay([*history[: len(history) - len(new)], *new], bookmark))
        if not any(version.trusted or version.blocked for version in new):
            return {}
        texts = with_texts(self.editor.wiki, without_reverted(replayed), page)
        marks = [(version, self.marks_of(text)) for version, text in texts]
        known = known | self.record.find({key for _, rows in marks for key in rows})
        declines = standing_declines(known, replayed, marks)
        return {key: act for key, act in declines.items() if key not in known or act != known[key].decline}


def _lacks_sentence(proposal: Proposal) -> bool:
    """True of an open proposal that was read from 0.2.0's journal, which held no sentences."""
    return proposal.is_open and not proposal.suggestion.mention.context


def shown_mark(marks: Marks) -> str:
    return "not_done" if marks.declines else "done" if marks.done else ""


def joined_marks(rows: Iterable[tuple[Key, Marks]]) -> dict[Key, Marks]:
    """Where a row stands twice, the copy with the most marks counts."""
    return dict(sorted(rows, key=lambda row: row[1][:2]))


# Rows


def rows_as_written(editor: Editor, page: Revision | None, rows_of: Callable[[str], list[Row]]) -> AsWritten:
    """The page's history is read only if a row is asked for."""
    rows = cache(lambda: {row.key: row for row in rows_of(last_own_text(editor.wiki, page, editor.username))})
    return lambda key: rows().get(key)


def up_to_date(site: Site, row: Row, proposal: Proposal, line: str, as_written: AsWritten) -> Row:
    """Gives it `line`, unless it has those words, or is finished and has only been changed by people since."""
    is_as_left = not (row.intact or proposal.is_open) and proposal.quoted == row_words(proposal)
    if row.differs_from(line, in_texts=is_as_left) or (proposal.is_open and not row.intact):
        return row.restored(site, line, as_written)
    return row


def as_finished(site: Site, readers: Readers, page: str, proposals: Collection[Proposal]) -> dict[Key, Proposal]:
    """What a row still says when it is off the list, by the titles that this page's readers can find today."""
    last_known = {number: title for one in proposals for number, title in zip(one.key, one.pair, strict=True)}
    titles = readers.present_titles(page, last_known)
    return {one.key: finished(site, one, titles) for one in proposals}


# Notices


def mark_notices(site: Site, proposals: Collection[Proposal], first: Iterable[str] = ()) -> str:
    """A mark on a row that is still open has not counted. This line says why, after the `first` notices.

    It gives the script those rows' ids, and the status of each row that is not open.
    """
    notices = list(filter(None, first))
    marked = [proposal for proposal in proposals if proposal.is_open and proposal.shown_mark]
    for kind in ("not_done", "done"):
        rows = [f" {arrow(site.language)} ".join(map(link, one.pair)) for one in marked if one.shown_mark == kind]
        if rows:
            named = rows[:MOST_NAMED] + ["…"] * (len(rows) > MOST_NAMED)
            notices.append(message(site.language, f"notices.{kind}", "; ".join(named)))
    uncounted = [proposal.key for proposal in marked if proposal.shown_mark == "not_done"]
    return notices_line(notices, uncounted, [proposal for proposal in proposals if not proposal.is_open])


def translation_notice(language: Language) -> str:
    """Empty while the wiki's translations have no fault."""
    faults = (f"<code>{inert(key)}</code> " * bool(key) + inert(why) for key, why in language.faults(language.code))
    named = " ".join(faults)
    return named and message(language.code, "notices.translations", link(language.page), named)


def notices_line(notices: Sequence[str], uncounted: Iterable[Key] = (), ended: Iterable[Proposal] = ()) -> str:
    """With the line break before it. Empty if there are none."""
    words = "<br>".join(notices)
    style = "margin:.5em 0;padding:.2em .8em;border-inline-start:4px solid var(--border-color-warning,#ab7f2a)"
    data = f'data-sum="{_checksum(words)}" data-uncounted="{" ".join(map(row_id, uncounted))}"'
    if statuses := " ".join(f"{row_id(one.key)}:{one.status}" for one in ended):
        data += f' data-status="{statuses}"'
    return words and f'\n<div class="desirelines-notices" {data} style="{style};unicode-bidi:plaintext">{words}</div>'


def without_notices(text: str) -> str:
    """A notice that somebody has written into stays, and so does what follows one on its line."""

    def rest(found: re.Match[str]) -> str:
        followed = text[found.end() : found.end() + 1] not in ("", "\n")
        return found[0] if found[1] != _checksum(found[2]) else "\n" * followed

    return NOTICES.sub(rest, text)


def _checksum(words: str) -> str:
    return f"{zlib.crc32(words.encode()):x}"


# Posting


def posted(proposal: Proposal, venue: str, page: str) -> Proposal:
    when = proposal.posted_at if proposal.status == Status.POSTED else now()
    redacted = proposal.redacted if proposal.posted_at else ""  # The operator has reopened it.
    cleared = replace(proposal, reason="", changed_by="", hold=None, left_comments=False, redacted=redacted)
    return replace(cleared, status=Status.POSTED, venue=venue, page=page, posted_at=when)


def to_take_down(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Withdrawn ones that may still stand on the wiki."""
    return [proposal for proposal in proposals if proposal.takedown_owed_since]


def held(proposals: Sequence[Proposal], reason: str, hold: Hold | None = None) -> list[Proposal]:
    """They stay queued, and leave their places on the list to others. Without a `hold`, the next run looks again."""
    if any(proposal.reason != reason for proposal in proposals):
        log.info("Holding back %s: %s", ", ".join(" → ".join(proposal.pair) for proposal in proposals), reason)
    return [replace(one, reason=reason, hold=hold or one.hold or HeldUntil(now())) for one in proposals]


def after_refusal(
    editor: Editor, rows: Sequence[Proposal], refusal: Outcome, post: Callable[[Sequence[Proposal]], Changes]
) -> Changes:
    """Finds the row at fault by posting parts. Many small parts cost more edits than halves do, but fewer refusals."""
    if len(rows) > 1 and not editor.would_pass_a_warning:
        size = math.isqrt(len(rows)) if len(rows) > 16 else 1
        for start in range(0, len(rows), size):
            yield from post(rows[start : start + size])
        return
    hold = FilterWarned() if editor.would_pass_a_warning else HeldUntil(now() + REST_AFTER_REFUSAL)
    for row in held(rows, refusal.reason, hold):
        yield [replace(row, status=Status.EXPIRED) if row.status == Status.POSTED else row]
