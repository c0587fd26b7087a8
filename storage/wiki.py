"""One wiki's part of the store: what a run reads and records."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from miner.records import Mention, Pair, Suggestion
from storage.database import Database
from storage.records import OPEN, Key, Proposal, Status, now
from storage.schema import bookmarks, changes, proposals, runs, wikis

log = logging.getLogger(__name__)

VALUES_A_QUERY = 5000
_OF_PROPOSAL = ("venue", "revision", "reason", "changed_by", "page", "posted_at", "linked_at", "retry_at")
_OF_SUGGESTION = ("source", "target", "score", "expected_clicks", "readers", "kind", "why", "evidence", "description")
_OF_MENTION = ("start", "end", "replacement", "section", "heading")


class WikiStore:
    def __init__(self, database: Database, wiki_id: int) -> None:
        self.database = database
        self.wiki_id = wiki_id
        self._mine = proposals.c.wiki_id == wiki_id

    @classmethod
    def find(cls, database: Database, address: str) -> Self:
        """Writes nothing. A wiki that the store doesn't know has no rows."""
        with database.reading() as connection:
            return cls(database, connection.scalar(select(wikis.c.id).where(wikis.c.address == address)) or 0)

    @classmethod
    def register(cls, database: Database, name: str, address: str) -> Self:
        """Wikis are told apart by address, since many outside Wikimedia share a database name such as my_wiki."""
        with database.writing() as connection:
            known = dict(connection.execute(select(wikis.c.address, wikis.c.name)).all())
            if address not in known:
                if name in known.values():
                    log.warning("The store has a %s at another address, so this one is %s@%s", name, name, address)
                    name = f"{name}@{address}"
                connection.execute(insert(wikis).values(name=name, address=address))
        return cls.find(database, address)

    def start_run(self) -> int:
        with self.database.writing() as connection:
            return connection.execute(insert(runs).values(wiki_id=self.wiki_id, started_at=now())).lastrowid

    def finish_run(self, run: int, exit_code: int, summary: str) -> None:
        with self.database.writing() as connection:
            ending = {"finished_at": now(), "exit_code": exit_code, "summary": summary}
            connection.execute(update(runs).where(runs.c.id == run).values(ending))

    def watched(self, added_since: datetime) -> list[Proposal]:
        """The open proposals and those whose link was lately added, oldest first."""
        lately = proposals.c.status.in_([Status.ACCEPTED, Status.REVERTED]) & (proposals.c.changed_at >= added_since)
        with self.database.reading() as connection:
            rows = [
                row
                for wanted in (proposals.c.status.in_(OPEN), lately)
                for row in connection.execute(select(proposals).where(self._mine, wanted))
            ]
        return [_from_row(row) for row in sorted(rows, key=lambda row: row.id)]

    def by_keys(self, keys: Collection[Key]) -> dict[Key, Proposal]:
        with self.database.reading() as connection:
            return {key: _from_row(row) for key, row in self._rows(connection, keys).items()}

    def pairs_from(self, sources: Collection[str]) -> list[Pair]:
        """Every stored pair with one of these sources, whatever became of it."""
        query = select(proposals.c.source, proposals.c.target).where(self._mine)
        with self.database.reading() as connection:
            return [
                Pair(*row)
                for among in _among(proposals.c.source, sources)
                for row in connection.execute(query.where(among))
            ]

    def save(self, run: int, versions: Sequence[tuple[Proposal | None, Proposal]]) -> None:
        """Takes (as it was read, as it is now). What an operator has changed since it was read is left alone."""
        moment = now()
        with self.database.writing() as connection:
            stored = self._rows(connection, [new.key for _, new in versions])
            added, updated, changed = [], [], []
            for old, new in versions:
                row = stored.get(new.key)
                if row is None:
                    added.append(_to_row(new) | {"wiki_id": self.wiki_id, "proposed_at": moment, "changed_at": moment})
                elif old and old.status == row.status:
                    changed_at = row.changed_at if new.status == row.status else moment
                    updated.append(_to_row(new) | {"row_id": row.id, "changed_at": changed_at})
                else:
                    continue
                if row is None or new.status != row.status:
                    changed.append(new)
            if added:
                connection.execute(insert(proposals), added)
            if updated:
                connection.execute(update(proposals).where(proposals.c.id == bindparam("row_id")), updated)
            stored |= self._rows(connection, [new.key for new in changed if new.key not in stored])
            history = [
                {
                    "proposal_id": stored[new.key].id,
                    "status": new.status,
                    "changed_by": new.changed_by,
                    "reason": new.reason,
                }
                for new in changed
            ]
            if history:
                connection.execute(insert(changes).values(run_id=run, changed_at=moment), history)

    def bookmarks(self) -> dict[str, int]:
        query = select(bookmarks.c.page, bookmarks.c.revision).where(bookmarks.c.wiki_id == self.wiki_id)
        with self.database.reading() as connection:
            return dict(connection.execute(query).all())

    def set_bookmarks(self, revisions: Mapping[str, int]) -> None:
        with self.database.writing() as connection:
            for among in _among(bookmarks.c.page, revisions):
                connection.execute(delete(bookmarks).where(bookmarks.c.wiki_id == self.wiki_id, among))
            rows = [{"page": page, "revision": revision} for page, revision in revisions.items()]
            connection.execute(insert(bookmarks).values(wiki_id=self.wiki_id), rows)

    def _rows(self, connection: Connection, keys: Collection[Key]) -> dict[Key, Row[Any]]:
        # Ids first, from the index alone: a busy source has many rows, and few of them are wanted.
        wanted = set(keys)
        index = select(proposals.c.id, proposals.c.source_page, proposals.c.target_page).where(self._mine)
        ids = [
            row_id
            for among in _among(proposals.c.source_page, {key.source for key in wanted})
            for row_id, source, target in connection.execute(index.where(among))
            if (source, target) in wanted
        ]
        return {
            Key(row.source_page, row.target_page): row
            for among in _among(proposals.c.id, ids)
            for row in connection.execute(select(proposals).where(among).with_for_update(read=True))
        }


def _among(column: ColumnElement[Any], values: Iterable[Any]) -> Iterator[ColumnElement[bool]]:
    ordered = sorted(values)
    for start in range(0, len(ordered), VALUES_A_QUERY):
        yield column.in_(ordered[start : start + VALUES_A_QUERY])


def _to_row(proposal: Proposal) -> dict[str, Any]:
    mention = proposal.suggestion.mention
    placement = {name: getattr(mention, name) for name in (*_OF_MENTION, "highlight")}
    return {
        **{name: getattr(proposal, name) for name in _OF_PROPOSAL},
        **{name: getattr(proposal.suggestion, name) for name in _OF_SUGGESTION},
        "source_page": proposal.key.source,
        "target_page": proposal.key.target,
        "status": proposal.status.value,
        "anchor": mention.anchor,
        "context": mention.context,
        "placement": placement | {"place": proposal.place},
    }


def _from_row(row: Row[Any]) -> Proposal:
    values = row._asdict()
    placement = values["placement"]
    mention = Mention(
        anchor=values["anchor"],
        context=values["context"],
        highlight=tuple(placement["highlight"]),
        **{name: placement[name] for name in _OF_MENTION},
    )
    return Proposal(
        key=Key(values["source_page"], values["target_page"]),
        suggestion=Suggestion(mention=mention, **{name: values[name] for name in _OF_SUGGESTION}),
        place=placement["place"],
        status=Status(values["status"]),
        **{name: values[name] for name in _OF_PROPOSAL},
    )
