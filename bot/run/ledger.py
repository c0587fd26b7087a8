"""The proposals that a run has in hand. Each change goes straight to the store, except in a dry run."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from bot.legacy.journal import Journal
from bot.legacy.seals import replace_seals, seal, stored_seals
from miner.records import Pair
from storage.records import OPERATOR, TALK, Act, Key, Proposal, Status, VenueRecord, now
from storage.wiki import WikiStore

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, store: WikiStore, run: int | None) -> None:
        """`run` is the number under which changes are saved. A dry run has none, and saves nothing."""
        self.store = store
        self._run = run
        self._proposals = {proposal.key: proposal for proposal in store.watched()}
        self._seals = stored_seals(store)
        self.token = store.token()
        self.bookmarks = store.bookmarks()
        self.has_new_words = False
        """Whether the messages or the marks have changed since the last run."""
        self.venues = {one.venue: VenueRecord(one.venue) for one in self.open()} | store.venues()
        self.changes: Counter[Status] = Counter()
        """How many proposals this run has moved to each status. Those that a lost store gets back don't count."""

    @property
    def is_dry(self) -> bool:
        return self._run is None

    def watched(self, venue: str | None = None) -> list[Proposal]:
        """Oldest first, which is the order of rank within a run."""
        return [proposal for proposal in self._proposals.values() if venue in (None, proposal.venue)]

    def open(self) -> list[Proposal]:
        return [proposal for proposal in self._proposals.values() if proposal.is_open]

    def due(self, venue: str) -> list[Proposal]:
        """Queued, and not held back."""
        moment = now()
        return [one for one in self.watched(venue) if one.status == Status.QUEUED and not one.is_held(moment)]

    def find(self, keys: Collection[Key]) -> dict[Key, Proposal]:
        if missing := [key for key in keys if key not in self._proposals]:
            self._proposals |= self.store.by_keys(missing)
        return {key: self._proposals[key] for key in keys if key in self._proposals}

    def pairs_from(self, sources: Collection[str]) -> dict[Pair, Status]:
        """Every known pair with one of these sources."""
        wanted = set(sources)
        unsaved = {one.pair: one.status for one in self.watched() if one.pair.source in wanted} if self.is_dry else {}
        return self.store.pairs_from(wanted) | unsaved

    def record(self, proposals: Iterable[Proposal], since: Mapping[Key, datetime] = {}) -> None:
        """`since` has the times of changes that were made before now, and that no act dates."""
        latest = {new.key: new for new in proposals}
        sealed = [one for one in latest.values() if one.status == Status.QUEUED and seal(one.pair) in self._seals]
        for one in sealed:
            latest[one.key] = replace(one, status=Status.DECLINED, changed_by=OPERATOR, decline=Act(OPERATOR, now()))
        versions = [(self._proposals.get(key), new) for key, new in latest.items() if new != self._proposals.get(key)]
        if versions and self._run:
            self.store.save(self._run, versions, since)
        for old, new in versions:
            self._proposals[new.key] = new
            self.changes[new.status] += old is not None and old.status != new.status
        self._set_seals(self._seals - {seal(one.pair) for one in sealed})

    def follow(self, edits: Iterable[Iterable[Proposal]]) -> None:
        """Records the proposals as each edit leaves them, before the next is made."""
        for changed in edits:
            self.record(changed)

    def take_in(self, journal: Journal) -> None:
        """What 0.2.0 told its journal, and the store lacks."""
        self.take_token(journal.token)
        for name, scope in journal.venues.items():
            if name not in self.venues:
                moved = any(one.scope == scope and one.name not in journal.venues for one in self.venues.values())
                if moved and journal.token == self.token:
                    self.claim(name, scope)
                else:
                    self.set_venues([VenueRecord(name, scope)])
        told = journal.proposals(self.store)
        self.find(told)
        self.record((proposal for proposal, _ in told.values()), {key: since for key, (_, since) in told.items()})
        seals = journal.seals(self._seals)
        if self._run:
            journal.restore_clicks(self.store)
            seals -= journal.restore_unposted(self.store)
            self._proposals = {proposal.key: proposal for proposal in self.store.watched()}
        self._set_seals(seals)
        self.set_bookmarks({journal.page.title: journal.page.id})
        self.changes.clear()

    def _set_seals(self, seals: set[str]) -> None:
        if seals != self._seals and self._run:
            replace_seals(self.store, seals)
        self._seals = seals

    def take_token(self, token: str) -> None:
        """A store keeps the first one that it gets."""
        if not self.token:
            self.token = token
            if self._run:
                self.store.set_token(token)

    def set_bookmarks(self, revisions: Mapping[str, int]) -> None:
        moved = {page: revision for page, revision in revisions.items() if self.bookmarks.get(page) != revision}
        if moved and self._run:
            self.store.set_bookmarks(moved)
        self.bookmarks |= moved

    def claim(self, name: str, scope: str) -> None:
        """Makes a venue this run's. A new title with the scope of a known list is that list, moved."""
        known = self.venues.get(name)
        alike = [one for one in self.venues.values() if one.scope == scope and one.name != TALK and not one.moved_to]
        if name != TALK and alike and (not known or known.moved_to):
            old = alike[-1]
            log.warning("Moving the list from %s to %s. To keep both, give each a list_name.", old.name, name)
            self.set_venues([old._replace(moved_to=name), old._replace(name=name)])
            self._proposals |= {one.key: replace(one, venue=name) for one in self.watched(old.name)}
        elif not known or (known.scope, known.moved_to) != (scope, None):
            self.set_venues([VenueRecord(name, scope)])

    def set_venues(self, changed: list[VenueRecord], forgotten: Collection[str] = ()) -> None:
        if self._run:
            self.store.set_venues(changed, forgotten)
        self.venues = {one.name: one for one in [*self.venues.values(), *changed] if one.name not in forgotten}
