"""The journal: a page of the bot's from whose history a lost store, or an old backup, is brought up to date.

Each version holds a heading and the entries that have changed since the version before. Only the bot's are read.
"""

import json
import logging
import re
from collections.abc import Hashable, Iterable
from typing import Any

from bot.run.ledger import Ledger
from bot.wiki.editor import END_OF_OWN_PART, Editor
from bot.wiki.history import last_version_by, versions, with_texts
from bot.wiki.outcomes import Saved
from config.errors import RefusedError
from config.messages import messages
from storage import journal
from storage.journal import Entry
from storage.outcomes import newest_counted_month
from storage.records import TALK, VenueRecord, now

log = logging.getLogger(__name__)

ENTRIES_AN_EDIT, MOST_EDITS = 2000, 10
LINES = re.compile(r'^<pre class="desirelines-journal">\n(.*?)\n</pre>', re.MULTILINE | re.DOTALL)

Heading = dict[str, Any]
"""The `store`'s token, its `venues` with their scopes, the month last `counted`, and when it was `written`."""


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
        wiki, ledger = self._editor.wiki, self._ledger
        for title in self._editor.numbered_pages("Journal"):
            last = last_version_by(wiki, title, self._editor.username)
            if not last and not wiki.pages([title], prop="info"):
                break
            if last and (lines := _read(last[1])):
                heading = lines[0]
                if _names(heading, venue):
                    ledger.take_token(heading["store"])
                if heading["store"] == ledger.token:
                    self._title, self._venues = title, set(heading["venues"])
                if (self._title == title or _names(heading, venue)) and last[0].id > ledger.bookmarks.get(title, 0):
                    self._replay(title, heading)
        if not self._title and not ledger.is_dry:
            self._title = title
            ledger.take_token()
            journal.queue_everything(ledger.store)

    def is_behind(self) -> bool:
        return not self._ledger.is_dry and bool(journal.waiting(self._ledger.store, 1)[1])

    def write(self) -> None:
        """A journal that can't be written holds nothing else up."""
        store, language = self._ledger.store, self._editor.wiki.site.language
        venues = {one.name: one.scope for one in self._ledger.venues.values() if not one.moved_to}
        for _ in range(0 if self._refused else MOST_EDITS):
            entries, last = journal.waiting(store, ENTRIES_AN_EDIT)
            if not last and self._venues in (None, set(venues)):
                return
            heading = {"store": self._ledger.token, "venues": venues, "counted": newest_counted_month(store)}
            text = journal_text(language, heading | {"written": str(now())}, entries)
            try:
                saved = self._editor.write_own_page(self._title, text, messages(language, "journal")["summary"])
            except RefusedError as error:
                self._editor.check_stop_page()
                log.warning("The journal could not be written, so take a backup of the store: %s", error)
                self._refused = True
                return
            self._venues = set(venues)
            journal.mark_written(store, last)
            if isinstance(saved, Saved):
                self._ledger.set_bookmarks({self._title: saved.revision})

    def _replay(self, title: str, newest: Heading) -> None:
        wiki, ledger = self._editor.wiki, self._ledger
        page, bookmark = wiki.read([title])[title], ledger.bookmarks.get(title, 0)
        history = versions(wiki, page, back_to=lambda version: version.id <= bookmark)
        unread = [one for one in history if one.id > bookmark and one.user == self._editor.username]
        lists = {scope: name for name, scope in newest["venues"].items() if name != TALK}
        entries: dict[Hashable, Entry] = {}
        for heading, *lines in filter(None, (_read(text) for _, text in with_texts(wiki, unread, page))):
            for entry in lines:
                if (name := entry.get("venue")) and name not in newest["venues"]:  # The list has moved since.
                    entry["venue"] = lists.get(heading["venues"].get(name), name)
                entries[journal.subject(entry)] = entry | {"written": heading["written"]}
        log.info("Reading %s entries that the store lacks from %s", f"{len(entries):,}", title)
        for name, scope in newest["venues"].items():
            if name not in ledger.venues:
                moved = any(one.scope == scope and one.name not in newest["venues"] for one in ledger.venues.values())
                if moved and newest["store"] == ledger.token:
                    ledger.claim(name, scope)
                else:
                    ledger.set_venues([VenueRecord(name, scope)])
        ledger.restore(entries.values(), newest["counted"])
        ledger.set_bookmarks({title: page.id})


def journal_text(language: str, heading: Heading, entries: Iterable[Entry]) -> str:
    lines = "\n".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in (heading, *entries))
    inert = lines.replace("<", r"\u003c")  # Nothing else can end the tag.
    return f'{messages(language, "journal")["introduction"]}\n<pre class="desirelines-journal">\n{inert}\n</pre>'


def _read(text: str) -> list[dict[str, Any]]:
    """The heading, then the entries. Nothing if a person with the bot's account has spoilt them."""
    found = LINES.search(text.partition(END_OF_OWN_PART)[0])
    try:
        return [json.loads(line) for line in found[1].split("\n")] if found else []
    except json.JSONDecodeError:
        return []


def _names(heading: Heading, venue: VenueRecord) -> bool:
    """Any store may post to talk pages, so there the scope must be the same too."""
    return venue.name in heading["venues"] and (venue.name != TALK or heading["venues"][TALK] == venue.scope)
