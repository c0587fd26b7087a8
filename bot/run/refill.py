"""Gives a store that was lost, or put back from a backup, the rows that the bot has posted without its knowing.

The wiki lists the bot's edits, and their texts hold every row that was ever posted. The run then judges those rows like
any others, from the histories of their articles and pages. A store that is up to date finds nothing new.
"""

import logging
import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from hashlib import sha256

from bot.legacy.journal import unread_journals
from bot.run.ledger import Ledger
from bot.venues.request_page import REQUESTS
from bot.venues.statistics import OWNER, STATISTICS
from bot.venues.talk.replies import STRUCK_BY_THE_BOT
from bot.venues.talk.replies import rows_of as talk_rows_of
from bot.venues.worklist.archive import STAMP, endings
from bot.venues.worklist.rows import Row
from bot.venues.worklist.sheet import HEAD, blocks_of, rows_of
from bot.venues.worklist.venue import read_lists
from bot.wiki.editor import Editor
from bot.wiki.history import MOST_VERSIONS, Trust, Version, by_id
from miner.pages.scope import Scope
from storage.records import OPERATOR, TALK, Act, Key, Proposal, Status, VenueRecord

log = logging.getLogger(__name__)

TAKEN_DOWN = "the bot had taken it down, and the store no longer knew why"


@dataclass
class _Posting:
    """A row's last stay on the wiki."""

    row: Row
    page: str
    on_talk: bool
    since: datetime
    is_a_return: bool = False
    ended_by: Version | None = None
    """The bot's first edit that lacks the row or its sentence, or strikes it out."""


@dataclass
class _Postings:
    """What the bot's edits show, read oldest first."""

    first_archives: tuple[str, ...]
    """What their titles may end in."""
    by_key: dict[Key, _Posting] = field(default_factory=dict)
    first_edits: dict[str, Version] = field(default_factory=dict)
    """Of each page of a list."""
    _standing: dict[str, set[Key]] = field(default_factory=dict)

    def read(self, title: str, version: Version, text: str) -> None:
        if re.sub(r"\d+$", "1", title).endswith(self.first_archives):
            self._read_stamps(text)
            return
        is_list = bool(HEAD.search(text))
        rows = {row.key: row for row in (rows_of if is_list else talk_rows_of)(text)}
        if is_list:
            self.first_edits.setdefault(title, version)
            ended = self._standing.get(title, set()) - rows.keys()
            self._standing[title] = set(rows)
        else:  # Rows leave a talk page when people archive it, which ends nothing.
            ended = {row.key for struck in STRUCK_BY_THE_BOT.findall(text) for row in talk_rows_of(struck[0])}
            ended |= {key for key, row in rows.items() if row.is_bare}
        for key, row in rows.items():
            last = self.by_key.get(key)
            if last and (key in ended or not last.ended_by):
                last.row, last.page = row if row.intact and not row.is_bare else last.row, title
            elif row.intact:
                self.by_key[key] = _Posting(row, title, not is_list, version.timestamp, is_a_return=bool(last))
        for key in ended & self.by_key.keys():
            if self.by_key[key].page == title:
                self.by_key[key].ended_by = self.by_key[key].ended_by or version

    def _read_stamps(self, text: str) -> None:
        """An archive knows a row's stay by the time that the store had for it, which can differ from the wiki's."""
        for block in blocks_of(text):
            posting, stamp = self.by_key.get(block.row.key), STAMP.search(block.separator)
            if posting and stamp and not posting.is_a_return:
                posting.since = datetime.fromisoformat(stamp[2])


class Refill:
    def __init__(self, editor: Editor, ledger: Ledger, trust: Trust, venue: VenueRecord) -> None:
        """`venue` is the one that this run posts to."""
        self._editor = editor
        self._wiki = editor.wiki
        self._ledger = ledger
        self._trust = trust
        self._venue = venue
        self._job = sha256(f"{venue.name}|{venue.scope}".encode()).hexdigest()[:12]
        self._bookmark = f"Special:Contributions/{self._job}"
        self._newest_edit = ledger.bookmarks.get(self._bookmark, 0)
        self._taken_down: set[Key] = set()
        self._was_behind = False

    def catch_up(self, scope: Callable[[], Scope]) -> None:
        """Records the rows as posted, and makes the venue this run's. The scope is looked up only if it is needed."""
        ledger = self._ledger
        if self._bookmark not in ledger.bookmarks:
            for journal in unread_journals(self._editor, ledger.token, self._venue, ledger.bookmarks):
                log.info("Reading %s entries from %s", f"{len(journal.entries):,}", journal.page.title)
                ledger.take_in(journal)
        postings = _Postings(tuple(endings(self._wiki.site.language, 1)))
        for edit in self._unread_edits():
            postings.read(*edit)
        found = self._unknown(postings, scope)
        # Any store may post to talk pages, so nothing there says whose statistics are whose.
        fresh_token = self._job if self._venue.name == TALK else secrets.token_hex(6)
        ledger.take_token(ledger.token or self._statistics_owner(self._venue.name) or fresh_token)
        self._taken_down = {one.key for one in found if postings.by_key[one.key].ended_by} | self._ended(postings)
        if found:
            log.warning("The store lacked %s suggestions that the bot has posted, and takes them in", f"{len(found):,}")
        self._was_behind = bool(found)
        ledger.claim(self._venue.name, self._venue.scope)
        # Another list's scope is known only when its own job next runs.
        ledger.set_venues([VenueRecord(name, name) for name in {one.venue for one in found} - ledger.venues.keys()])
        ledger.record(found)
        if not self._taken_down:
            ledger.set_bookmarks({self._bookmark: self._newest_edit})

    def finish(self) -> None:
        """After the judging. A row that left with no verdict or obstacle was retired, or ruled out by the operator."""
        unexplained = (one for one in self._ledger.find(self._taken_down).values() if one.is_open)
        self._ledger.record(replace(one, status=Status.WITHDRAWN, reason=TAKEN_DOWN) for one in unexplained)
        self._ledger.set_bookmarks({self._bookmark: self._newest_edit})
        if self._was_behind:
            self._ledger.changes.clear()

    def _unread_edits(self) -> Iterator[tuple[str, Version, str]]:
        """Oldest first, with their pages' titles and their texts."""
        read_up_to = self._newest_edit
        titles: dict[int, str] = {}
        query = {"ucuser": self._editor.username, "ucprop": "ids|title", "uclimit": MOST_VERSIONS}
        for reply in self._wiki.query(list="usercontribs", **query):
            edits = {edit["revid"]: edit["title"] for edit in reply["usercontribs"]}
            titles |= {
                revision: title
                for revision, title in edits.items()
                if revision > max(read_up_to, self._ledger.bookmarks.get(title, 0))
                and not (self._wiki.site.is_article(title) or title.startswith(self._editor.user_page(REQUESTS)))
            }
            self._newest_edit = max([self._newest_edit, *edits])
            if min(edits, default=0) <= read_up_to:
                break
        for batch in self._wiki.batches(map(str, sorted(titles))):
            yield from ((titles[one.id], one, text) for one, text in sorted(by_id(self._wiki, map(int, batch))))

    def _unknown(self, postings: _Postings, scope: Callable[[], Scope]) -> list[Proposal]:
        """The rows that the store should have, and lacks or still takes for queued. Stores may share an account."""
        ledger = self._ledger
        known = ledger.find(postings.by_key)
        own_venues = {self._venue.name, *ledger.venues}
        place = cache(partial(self._place, own_venues=own_venues))
        found = []
        for key, posting in postings.by_key.items():
            old = known.get(key)
            if old and (old.status != Status.QUEUED or old.reopening or not posting.ended_by):
                continue
            venue, page = (TALK, posting.page) if posting.on_talk else place(posting.page)
            if proposal := old or posting.row.proposal(venue):
                # The marks that ended its earlier stay no longer count.
                reopening = Act(OPERATOR, posting.since) if posting.is_a_return else None
                posted = replace(proposal, status=Status.POSTED, posted_at=posting.since, reopening=reopening)
                found.append(replace(posted, venue=venue, page=page, reason="", hold=None))
        on_own_lists = [one for one in found if one.venue in own_venues - {TALK}]
        on_talk = [one for one in found if one.venue == TALK] if TALK in own_venues else []
        on_talk = _within(scope(), on_talk) if on_talk else []
        if not on_own_lists and (ledger.token or not on_talk):
            return on_talk
        # The store is behind, so the rest is its own too, unless a list shows another store's statistics.
        owner = ledger.token or self._statistics_owner(self._venue.name)
        others = {one.venue for one in found} - own_venues
        foreign = {name for name in others if owner and self._statistics_owner(name) not in ("", owner)}
        return [one for one in found if one.venue not in foreign]

    def _ended(self, postings: _Postings) -> set[Key]:
        """Rows that the store takes for posted, and that a run took down. One that a person removed is put back."""
        ends: dict[Version, set[Key]] = {}
        struck: set[Key] = set()
        for one in self._ledger.watched():
            posting = postings.by_key.get(one.key)
            end = posting.ended_by if posting else postings.first_edits.get(one.page)
            if end and one.status == Status.POSTED:
                (struck if posting and posting.on_talk else ends.setdefault(end, set())).add(one.key)
        by_runs = {end.parent: ends[end] for end in ends if self._trust.vouch([end])[0].by_a_run}
        before = by_id(self._wiki, by_runs)
        return struck.union(*(by_runs[one.id] & {row.key for row in rows_of(text)} for one, text in before))

    def _place(self, title: str, own_venues: set[str]) -> tuple[str, str]:
        """The list that a page belongs to, and the page, by the titles that the store has for them."""
        above = (title.rsplit("/", levels)[0] for levels in (2, 1))
        first = next((one for one in above if f"[[{title}|" in self._editor.own_text(one)), title)
        moved = {page.title: name for name, page in read_lists(self._editor, own_venues - {TALK}).items()}
        name = moved.get(first, first)
        return name, name + title.removeprefix(first)

    def _statistics_owner(self, venue: str) -> str:
        """The token on the statistics page that a list links to, if it does."""
        page = read_lists(self._editor, [venue]).get(venue) if venue != TALK else None
        link = re.search(rf"\[\[({re.escape(self._editor.user_page(STATISTICS))}[ \d]*)\|", page.text if page else "")
        owner = link and OWNER.search(self._editor.own_text(link[1]))
        return owner[1] if owner else ""


def _within(scope: Scope, proposals: list[Proposal]) -> list[Proposal]:
    return [
        one
        for one in proposals
        if (scope.sources is None or one.pair.source in scope.source_names)
        and (scope.targets is None or one.pair.target in scope.target_names)
    ]
