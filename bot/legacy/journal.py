"""Reads the journal that 0.2.0 kept on the wiki, at `User:<bot>/Journal`, `Journal 2` and so on.

Each version of the page holds a heading and the entries that had changed since the version before. An entry is a
posted proposal, a link's clicks in a month, or a seal. A checksum in the edit summary tells the bot's own versions.
"""

import json
import re
import unicodedata
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from itertools import islice
from typing import Any

from sqlalchemy import or_, select

from bot.legacy.seals import seal
from bot.wiki.client import Revision
from bot.wiki.editor import Editor
from bot.wiki.history import Version, latest_version, versions, with_texts
from miner.records import Mention, Pair, Suggestion
from storage import overrides
from storage.outcomes import record_clicks
from storage.records import OPEN, TALK, Key, Proposal, Status, VenueRecord
from storage.schema import proposals
from storage.wiki import ACTS, WikiStore, read_acts, read_retry_at

PAGES_AT_ONCE = 5
LINES = re.compile(r'^<pre class="desirelines-journal">\n(.*?)\n</pre>', re.MULTILINE | re.DOTALL)
RULED_OUT = (Status.DECLINED, Status.WITHDRAWN)

Entry = dict[str, Any]


@dataclass(frozen=True)
class Journal:
    page: Revision
    token: str
    """Of the store that wrote it."""
    venues: dict[str, str]
    """Their scopes, by their names."""
    counted_month: str
    entries: list[Entry]
    """The last word on each subject, oldest first, with the time at which it was `written`."""

    def proposals(self, store: WikiStore) -> dict[Key, tuple[Proposal, datetime]]:
        """Each with the time since which its status has held. What the store changed later is left out."""
        latest = {Key(*entry["pages"]): entry for entry in self.entries if "pages" in entry and "month" not in entry}
        stored = store.by_keys(latest)
        with store.database.reading() as connection:
            changed = {key: str(row.changed_at) for key, row in store.rows(connection, latest).items()}
        return {
            key: (_proposal(key, entry, stored.get(key)), datetime.fromisoformat(entry["changed_at"]))
            for key, entry in latest.items()
            if changed.get(key, "") <= entry["written"]
        }

    def seals(self, known: set[str]) -> set[str]:
        """Those of the pairs that are ruled out after its entries."""
        told = {entry["seal"]: entry["status"] in RULED_OUT for entry in self.entries if "seal" in entry}
        return {one for one in known | told.keys() if told.get(one, True)}

    def restore_unposted(self, store: WikiStore) -> set[str]:
        """Repeats the operator's word on the pairs whose titles the store has. Returns their seals."""
        entries = {entry["seal"]: entry for entry in self.entries if "seal" in entry}
        unposted = or_(proposals.c.page.is_(None), proposals.c.page == ""), proposals.c.posted_at.is_(None)
        query = select(*proposals.c["source", "target", "status", "changed_at"]).where(store.mine, *unposted)
        with store.database.reading() as connection:
            rows = {seal(Pair(row.source, row.target)): row for row in connection.execute(query)}
        for one in entries.keys() & rows.keys():
            row, status = rows[one], entries[one]["status"]
            if str(row.changed_at) <= entries[one]["written"] and row.status != status:
                selection = overrides.Selection(sources=[row.source], targets=[row.target])
                if status == Status.DECLINED:
                    overrides.decline(store, Pair(row.source, row.target))
                elif status == Status.WITHDRAWN:
                    overrides.withdraw(store, selection)
                elif row.status in RULED_OUT:
                    overrides.reopen(store, selection)
        return set(rows)

    def restore_clicks(self, store: WikiStore) -> None:
        entries = [entry for entry in self.entries if "month" in entry]
        with store.database.reading() as connection:
            rows = store.rows(connection, {Key(*entry["pages"]) for entry in entries})
        months: dict[str, list[tuple[int, int]]] = {self.counted_month: []} if self.counted_month else {}
        for entry in entries:
            if row := rows.get(Key(*entry["pages"])):
                months.setdefault(entry["month"], []).append((row.id, entry["clicks"]))
        for month, counts in months.items():
            record_clicks(store, month, counts)


def unread_journals(editor: Editor, token: str, venue: VenueRecord, bookmarks: Mapping[str, int]) -> Iterator[Journal]:
    """Those of the store with this token, and any that names this venue, from their bookmarks on."""
    for page in _pages(editor):
        last = next(_own_versions(editor, page), None)
        if not last and page.redirect and (moved := editor.wiki.read([page.title], follow=True).get(page.title)):
            page, last = moved, next(_own_versions(editor, moved), None)
        if last:
            version, (heading, *_) = last
            if _names(heading, venue):
                token = token or heading["store"]
            if (heading["store"] == token or _names(heading, venue)) and version.id > bookmarks.get(page.title, 0):
                entries = _entries(editor, page, heading, bookmarks.get(page.title, 0))
                yield Journal(page, heading["store"], heading["venues"], heading["counted"], entries)


def _pages(editor: Editor) -> Iterator[Revision]:
    """They are read in groups, so that a deleted one doesn't hide the next."""
    numbered = editor.numbered_pages("Journal")
    while True:
        titles = list(islice(numbered, PAGES_AT_ONCE))
        pages = editor.read(titles)
        yield from pages.values()
        if titles[-1] not in pages:
            return


def _names(heading: Entry, venue: VenueRecord) -> bool:
    """Any store may post to talk pages, so there the scope must be the same too."""
    return venue.name in heading["venues"] and (venue.name != TALK or heading["venues"][TALK] == venue.scope)


def _own_versions(editor: Editor, page: Revision, after: int = 0) -> Iterator[tuple[Version, list[Entry]]]:
    """Newest first, each with its heading and entries. The history is fetched only if the latest won't do."""
    wiki, bot, latest = editor.wiki, editor.username, latest_version(page)
    if latest.user == bot and (lines := _read(latest, page.text)):
        yield latest, lines
    history = versions(wiki, page, back_to=lambda version: version.id <= after)
    own = [one for one in reversed(history) if after < one.id < latest.id and one.user == bot]
    yield from ((one, lines) for one, text in with_texts(wiki, own, page) if (lines := _read(one, text)))


def _read(version: Version, text: str) -> list[Entry]:
    """The heading, then the entries. Nothing if anyone has had a hand in them, even from the bot's account."""
    for lines in LINES.findall(text):
        if version.summary.endswith(f"(#{sha256(unicodedata.normalize('NFC', lines).encode()).hexdigest()[:16]})"):
            return [json.loads(line) for line in lines.split("\n") if line]
    return []


def _entries(editor: Editor, page: Revision, newest: Entry, after: int) -> list[Entry]:
    lists = {scope: name for name, scope in newest["venues"].items() if name != TALK}
    entries: dict[Hashable, Entry] = {}
    for _, (heading, *lines) in _own_versions(editor, page, after):
        for entry in reversed(lines) if heading["store"] == newest["store"] else ():  # Two may have begun at once.
            if (name := entry.get("venue")) and name not in newest["venues"]:  # The list has moved since.
                entry["venue"] = lists.get(heading["venues"].get(name), name)
            subject = (*entry["pages"], entry.get("month")) if "pages" in entry else entry["seal"]
            entries.setdefault(subject, entry | {"written": heading["written"]})
    return list(entries.values())[::-1]


def _proposal(key: Key, entry: Entry, stored: Proposal | None) -> Proposal:
    """One that the store lacks has no sentence, until its row or its article is read."""
    mention = Mention(entry["anchor"], 0, 0, "", "", (0, 0), 0, "")
    bare = Suggestion(
        entry["source"], entry["target"], mention, 0, readers=entry.get("readers", 0), kind=entry.get("kind", "")
    )
    proposal = stored or Proposal(key, bare, "", redirect=entry.get("redirect", ""), revision=entry.get("revision", 0))
    status, acts = Status(entry["status"]), read_acts(entry.get("acts"))
    fields: dict[str, Any] = {name: entry.get(name, "") for name in ("venue", "page", "changed_by")}
    times = {name: datetime.fromisoformat(entry[name]) for name in ("posted_at", "retry_at") if name in entry}
    fields |= {"posted_at": times.get("posted_at")} | read_retry_at(times.get("retry_at"), status)
    for name in ACTS:  # The store's own copy of an act may have a reason that the entry lacks.
        own, told = getattr(proposal, name), acts.get(name)
        fields[name] = own if own and told and own[:3] == told[:3] else told
    if fields["removal"] != proposal.removal:
        fields["size"] = 0  # Its article is then read again, for the edit summary.
    # An archive's stamp is older than an entry that calls the proposal open.
    archived = proposal.archived or (status in OPEN and bool(acts))
    restored = replace(proposal, status=status, archived=archived, **fields)
    act = restored.act(status)
    return replace(restored, reason=act.reason if act else proposal.reason if status == proposal.status else "")
