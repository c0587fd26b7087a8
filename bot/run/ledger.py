"""The proposals that a run has in hand. Each change goes straight to the store, except in a dry run."""

import logging
import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from miner.records import Pair
from storage import journal, overrides
from storage.records import TALK, Key, Proposal, Status, VenueRecord, now, seal
from storage.wiki import WikiStore

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, store: WikiStore, run: int | None) -> None:
        """A dry run has no `run`."""
        self.store = store
        self._run = run
        self._proposals = {proposal.key: proposal for proposal in store.watched()}
        self._unsaved: dict[Pair, Status] = {}
        """What a dry run has read from the journal."""
        self._seals = overrides.seals(store)
        self.token = store.token()
        self.bookmarks = store.bookmarks()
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
        return [
            one for one in self.watched(venue) if one.status == Status.QUEUED and (one.retry_at or moment) <= moment
        ]

    def find(self, keys: Collection[Key]) -> dict[Key, Proposal]:
        if missing := [key for key in keys if key not in self._proposals]:
            self._proposals |= self.store.by_keys(missing)
        return {key: self._proposals[key] for key in keys if key in self._proposals}

    def pairs_from(self, sources: Collection[str]) -> dict[Pair, Status]:
        """Every known pair with one of these sources."""
        wanted = set(sources)
        return self.store.pairs_from(wanted) | {
            pair: one for pair, one in self._unsaved.items() if pair.source in wanted
        }

    def record(self, proposals: Iterable[Proposal]) -> None:
        latest = {new.key: new for new in proposals}
        versions = [(self._proposals.get(key), new) for key, new in latest.items() if new != self._proposals.get(key)]
        if versions and self._run:
            self.store.save(self._run, versions)
        for old, new in versions:
            self._proposals[new.key] = new
            self.changes[new.status] += old is not None and old.status != new.status

    def restore(self, entries: Collection[journal.Entry], counted_month: str) -> None:
        """Takes in a journal's entries."""
        if self._run:
            journal.restore(self.store, self._run, entries, counted_month)
            self._proposals = {proposal.key: proposal for proposal in self.store.watched()}
            self._seals = overrides.seals(self.store)
            return
        restored = [one.proposal for one in journal.proposals_to_restore(self.store, entries)]
        self._proposals |= {one.key: one for one in restored}
        self._unsaved |= {one.pair: one.status for one in restored}
        self._seals = journal.with_seals(self._seals, entries)

    def unseal(self, sources: Collection[str], targets: Collection[str]) -> bool:
        """Whether the journal has ruled out a pair with any of these titles. If so, the store now learns them."""
        pairs = (Pair(source, target) for source in sources for target in targets) if self._seals else ()
        if (sealed := [pair for pair in pairs if seal(pair) in self._seals]) and self._run:
            overrides.unseal(self.store, sealed)
        return bool(sealed)

    def take_token(self, inherited: str = "") -> None:
        """A store keeps the first one that it gets."""
        if not self.token:
            self.token = inherited or secrets.token_hex(6)
            if self._run:
                self.store.set_token(self.token)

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
