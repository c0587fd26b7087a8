"""The proposals that a run is concerned with. Each change goes straight to the store, except in a dry run."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta

from storage.records import Key, Proposal, Status, now
from storage.wiki import WikiStore

WATCH_FOR_REMOVAL = timedelta(days=30)


class Ledger:
    def __init__(self, store: WikiStore, run: int | None) -> None:
        """A dry run has no `run`."""
        self.store = store
        self._run = run
        self._proposals = {proposal.key: proposal for proposal in store.watched(now() - WATCH_FOR_REMOVAL)}
        self.bookmarks = store.bookmarks()
        self.changes: Counter[Status] = Counter()
        """How many proposals this run has moved to each status. Those that a lost store gets back don't count."""

    @property
    def is_dry(self) -> bool:
        return self._run is None

    def watched(self) -> list[Proposal]:
        """Those whose articles matter: the open ones, and those whose link was lately added."""
        unwatched = (Status.DECLINED, Status.EXPIRED)
        return [proposal for proposal in self._proposals.values() if proposal.status not in unwatched]

    def open(self) -> list[Proposal]:
        """Oldest first, which is the order of rank within a run."""
        return [proposal for proposal in self._proposals.values() if proposal.is_open]

    def due(self) -> list[Proposal]:
        """Queued, and not held back."""
        moment = now()
        return [
            proposal
            for proposal in self._proposals.values()
            if proposal.status == Status.QUEUED and (proposal.retry_at or moment) <= moment
        ]

    def find(self, keys: Collection[Key]) -> dict[Key, Proposal]:
        if missing := [key for key in keys if key not in self._proposals]:
            self._proposals |= self.store.by_keys(missing)
        return {key: self._proposals[key] for key in keys if key in self._proposals}

    def record(self, proposals: Iterable[Proposal]) -> None:
        latest = {new.key: new for new in proposals}
        versions = [(self._proposals.get(key), new) for key, new in latest.items() if new != self._proposals.get(key)]
        if versions and self._run:
            self.store.save(self._run, versions)
        for old, new in versions:
            self._proposals[new.key] = new
            self.changes[new.status] += old is not None and old.status != new.status

    def set_bookmarks(self, revisions: Mapping[str, int]) -> None:
        moved = {page: revision for page, revision in revisions.items() if self.bookmarks.get(page) != revision}
        if moved and self._run:
            self.store.set_bookmarks(moved)
        self.bookmarks |= moved
