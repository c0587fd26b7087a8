"""The journal: a page of the bot's from whose history a lost store, or an old backup, is brought up to date.

Each version holds a heading and the entries that have changed since the version before. The wiki's
own record of who saved it, with a checksum in the edit summary, tells the bot's versions from all others.
"""

import json
import logging
import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from hashlib import sha256
from itertools import count, islice
from typing import Any

from bot.run.ledger import Ledger
from bot.wiki.client import Revision
from bot.wiki.editor import Editor
from bot.wiki.history import Version, latest_version, versions, with_texts
from bot.wiki.outcomes import Saved
from config.errors import RefusedError
from config.messages import messages
from storage import journal
from storage.journal import Entry
from storage.outcomes import newest_counted_month
from storage.records import TALK, VenueRecord, now

log = logging.getLogger(__name__)

JOURNAL_FORMAT = 1
ENTRIES_AN_EDIT, MOST_EDITS = 1000, 10
PAGES_AT_ONCE = 5
MOST_BYTES = 1_000_000  # half of MediaWiki's limit, so that an edit's entries always fit
LINES = re.compile(r'^<pre class="desirelines-journal">\n(.*?)\n</pre>', re.MULTILINE | re.DOTALL)

Heading = dict[str, Any]
"""The `format`, the `store`'s token, its `venues` with their scopes, the month last `counted`, and when `written`."""


def journal_titles(editor: Editor, group: int = 0) -> list[str]:
    """Each store has its own. They are read in groups, so that a deleted one doesn't hide the next."""
    return list(islice(editor.numbered_pages("Journal"), group * PAGES_AT_ONCE, (group + 1) * PAGES_AT_ONCE))


class Journal:
    def __init__(self, editor: Editor, ledger: Ledger) -> None:
        self._editor = editor
        self._ledger = ledger
        self._title = ""
        self._venues: set[str] | None = None
        """Those that its newest version names. None until it has one."""
        self._refused = False

    def catch_up(self, venue: VenueRecord) -> None:
        """Reads what the store lacks, from its own journal and from any that names this run's venue.

        A new store that finds such a journal is its successor, and takes over its token and so its statistics.
        """
        free: list[str] = []
        for group in count():
            titles = journal_titles(self._editor, group)
            pages = self._editor.read(titles)
            for page in pages.values():
                self._take_in(page, venue)
            free += [title for title in titles if title not in pages]
            if titles[-1] not in pages:
                break
        if not self._title and not self._ledger.is_dry:
            self._title = free[0]
            self._ledger.take_token()
            journal.queue_everything(self._ledger.store)

    def is_behind(self) -> bool:
        return not self._ledger.is_dry and bool(journal.waiting(self._ledger.store, 1)[1])

    def write(self) -> None:
        """A journal that can't be written holds nothing else up."""
        store, language = self._ledger.store, self._editor.wiki.site.language
        venues = {one.name: one.scope for one in self._ledger.venues.values() if not one.moved_to}
        summary = messages(language, "journal")["summary"]
        for _ in range(0 if self._refused else MOST_EDITS):
            entries, last = journal.waiting(store, ENTRIES_AN_EDIT)
            if not last and self._venues in (None, set(venues)):
                return
            heading = {"format": JOURNAL_FORMAT, "store": self._ledger.token, "venues": venues}
            heading |= {"counted": newest_counted_month(store), "written": str(now())}
            text, checksum = journal_text(language, heading, entries)
            try:
                saved = self._editor.write_own_page(self._title, text, summary, f" {checksum}")
            except RefusedError as error:
                self._editor.check_stop_page()
                log.warning("The journal could not be written, so take a backup of the store: %s", error)
                self._refused = True
                return
            if isinstance(saved, Saved) and saved.merged:  # Somebody's edit may have spoilt it.
                continue
            self._venues = set(venues)
            journal.mark_written(store, last)
            if isinstance(saved, Saved):
                self._ledger.set_bookmarks({self._title: saved.revision})

    def _take_in(self, page: Revision, venue: VenueRecord) -> None:
        """One that was moved, turned into a redirect or stuffed with text is still read, and another is begun."""
        ledger = self._ledger
        stuffed = page.user != self._editor.username and len(page.text.encode()) > MOST_BYTES
        writable = not (page.redirect or stuffed)
        last = next(self._own_versions(page), None)
        if not last and page.redirect and (moved := self._editor.wiki.read([page.title], follow=True).get(page.title)):
            page, last = moved, next(self._own_versions(moved), None)
        if not last:
            return
        version, (heading, *_) = last
        if heading["format"] > JOURNAL_FORMAT:
            raise RefusedError(f"{page.title} was written by a newer version of desirelines: upgrade it")
        if _names(heading, venue):
            ledger.take_token(heading["store"])
        if (is_ours := heading["store"] == ledger.token) and writable:
            self._title, self._venues = page.title, set(heading["venues"])
        if (is_ours or _names(heading, venue)) and version.id > ledger.bookmarks.get(page.title, 0):
            self._replay(page, heading)

    def _own_versions(self, page: Revision, after: int = 0) -> Iterator[tuple[Version, list[Entry]]]:
        """Newest first, each with its heading and entries. The history is fetched only if the latest won't do."""
        wiki, bot, latest = self._editor.wiki, self._editor.username, latest_version(page)
        if latest.user == bot and (lines := _read(latest, page.text)):
            yield latest, lines
        history = versions(wiki, page, back_to=lambda version: version.id <= after)
        own = [one for one in reversed(history) if after < one.id < latest.id and one.user == bot]
        yield from ((one, lines) for one, text in with_texts(wiki, own, page) if (lines := _read(one, text)))

    def _replay(self, page: Revision, newest: Heading) -> None:
        ledger, title = self._ledger, page.title
        lists = {scope: name for name, scope in newest["venues"].items() if name != TALK}
        entries: dict[Hashable, Entry] = {}
        for _, (heading, *lines) in self._own_versions(page, ledger.bookmarks.get(title, 0)):
            for entry in reversed(lines) if heading["store"] == newest["store"] else ():  # Two may have begun at once.
                if (name := entry.get("venue")) and name not in newest["venues"]:  # The list has moved since.
                    entry["venue"] = lists.get(heading["venues"].get(name), name)
                entries.setdefault(journal.subject(entry), entry | {"written": heading["written"]})
        log.info("Reading %s entries that the store lacks from %s", f"{len(entries):,}", title)
        for name, scope in newest["venues"].items():
            if name not in ledger.venues:
                moved = any(one.scope == scope and one.name not in newest["venues"] for one in ledger.venues.values())
                if moved and newest["store"] == ledger.token:
                    ledger.claim(name, scope)
                else:
                    ledger.set_venues([VenueRecord(name, scope)])
        ledger.restore(list(entries.values())[::-1], newest["counted"])
        ledger.set_bookmarks({title: page.id})


def journal_text(language: str, heading: Heading, entries: Iterable[Entry]) -> tuple[str, str]:
    """With the checksum for its edit summary."""
    lines = "\n".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in (heading, *entries))
    inert = lines.replace("<", r"\u003c")  # Nothing else can end the tag.
    introduction = messages(language, "journal")["introduction"]
    return f'{introduction}\n<pre class="desirelines-journal">\n{inert}\n</pre>', _checksum(inert)


def _read(version: Version, text: str) -> list[Entry]:
    """The heading, then the entries. Nothing if anyone has had a hand in them, even from the bot's account."""
    lines = next((found for found in LINES.findall(text) if version.summary.endswith(_checksum(found))), "")
    return [json.loads(line) for line in lines.split("\n") if line]


def _checksum(lines: str) -> str:
    """The wiki normalises what it saves. No title has a #, so no other summary of the bot's can end like this."""
    return f"(#{sha256(unicodedata.normalize('NFC', lines).encode()).hexdigest()[:16]})"


def _names(heading: Heading, venue: VenueRecord) -> bool:
    """Any store may post to talk pages, so there the scope must be the same too."""
    return venue.name in heading["venues"] and (venue.name != TALK or heading["venues"][TALK] == venue.scope)
