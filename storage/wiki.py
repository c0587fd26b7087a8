"""One wiki's part of the store: what a run reads and records."""

import dataclasses
import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, insert, select, update

from miner.records import Mention, Pair, Suggestion
from storage.database import Database
from storage.records import (
    FINAL,
    JUDGED,
    OPEN,
    OPERATOR,
    SETTLING_TIME,
    Act,
    FilterWarned,
    HeldUntil,
    Key,
    Proposal,
    SeeAlso,
    Status,
    VenueRecord,
    now,
)
from storage.schema import bookmarks, changes, proposals, runs, venue_clicks, venues, wikis

log = logging.getLogger(__name__)

VALUES_A_QUERY = 5000
OLDER_A_RUN = 500
_RETRY_AFTER_A_WARNING = datetime(9999, 1, 1)
_OF_PROPOSAL = ("venue", "revision", "reason", "changed_by", "page", "posted_at", "unmentioned", "orphan")
ACTS = ("link", "removal", "decline", "former_decline", "reopening")
_OF_SUGGESTION = ("source", "target", "score", "expected_clicks", "readers", "kind", "why", "evidence", "description")
_OF_MENTION = ("start", "end", "replacement", "section", "heading")
_APART = ("key", "suggestion", "status", "hold", "takedown_owed_since", "see_also", *_OF_PROPOSAL, *ACTS)
_OF_CHECK = [field.name for field in dataclasses.fields(Proposal) if field.name not in _APART]
"""They have no column, and are kept in `placement` under their names."""


class WikiStore:
    def __init__(self, database: Database, wiki_id: int) -> None:
        self.database = database
        self.wiki_id = wiki_id
        self.mine = proposals.c.wiki_id == wiki_id
        """The condition for this wiki's proposals."""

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

    def token(self) -> str:
        """Tells this store's work on the wiki from another store's. Empty until a run sets it."""
        with self.database.reading() as connection:
            return connection.scalar(select(wikis.c.token).filter_by(id=self.wiki_id)) or ""

    def set_token(self, token: str) -> None:
        with self.database.writing() as connection:
            connection.execute(update(wikis).filter_by(id=self.wiki_id).values(token=token))

    def watched(self) -> list[Proposal]:
        """What a run checks, oldest first: the open, the lately finished, and the next few of the older ones."""
        status = proposals.c.status
        lately = status.in_([*JUDGED, Status.EXPIRED]) & (proposals.c.changed_at >= now() - SETTLING_TIME)
        unremoved = (status == Status.WITHDRAWN) & proposals.c.retry_at.is_not(None)
        query = select(proposals)
        with self.database.reading() as connection:
            turn = connection.scalar(select(func.count()).where(runs.c.wiki_id == self.wiki_id)) or 0
            first = turn % ((connection.scalar(select(func.max(proposals.c.id))) or 0) // OLDER_A_RUN + 1) * OLDER_A_RUN
            # Filtered here, or the database would search the wiki's whole index instead of this range of ids.
            rows = {
                row.id: row
                for row in connection.execute(query.where(proposals.c.id.between(first, first + OLDER_A_RUN - 1)))
                if row.wiki_id == self.wiki_id and row.status not in FINAL and not _is_settled(row)
            }
            for wanted in (status.in_(OPEN), lately, unremoved):
                rows |= {row.id: row for row in connection.execute(query.where(self.mine, wanted))}
        return [_from_row(rows[row_id]) for row_id in sorted(rows) if rows[row_id].source_page is not None]

    def by_keys(self, keys: Collection[Key]) -> dict[Key, Proposal]:
        with self.database.reading() as connection:
            return {key: _from_row(row) for key, row in self.rows(connection, keys).items()}

    def posted_to(self, venue: str) -> list[Key]:
        """However long ago, and whatever has become of them."""
        query = select(proposals.c.source_page, proposals.c.target_page).where(self.mine, proposals.c.page != "")
        with self.database.reading() as connection:
            return [Key(*row) for row in connection.execute(query.where(proposals.c.venue == venue))]

    def pairs_from(self, sources: Collection[str]) -> dict[Pair, Status]:
        """Every stored pair with one of these sources."""
        query = select(proposals.c.source, proposals.c.target, proposals.c.status).where(self.mine)
        with self.database.reading() as connection:
            return {
                Pair(source, target): Status(status)
                for some in among(proposals.c.source, sources)
                for source, target, status in connection.execute(query.where(some).order_by(proposals.c.id))
            }

    def save(
        self, run: int, versions: Sequence[tuple[Proposal | None, Proposal]], since: Mapping[Key, datetime] = {}
    ) -> None:
        """Takes (as it was read, as it is now). What an operator has changed since it was read is left alone.

        `since` has the times of changes that were made before now, and that no act dates.
        """
        moment = now()
        with self.database.writing() as connection:
            stored = self.rows(connection, [new.key for _, new in versions])
            added = {new.key: new for _, new in versions if new.key not in stored}
            kept = [
                (old, new)
                for old, new in versions
                if old and new.key in stored and stored[new.key].status == old.status
            ]
            changed = [
                new for old, new in kept if (old.status, old.act(old.status)) != (new.status, new.act(new.status))
            ]
            if added:
                fixed = insert(proposals).values(wiki_id=self.wiki_id, changed_at=moment)
                rows = [_to_row(new) | {"proposed_at": new.posted_at or moment} for new in added.values()]
                connection.execute(fixed, rows)
                stored |= self.rows(connection, added)
            news = {stored[new.key].id: new for new in [*added.values(), *changed]}
            times = _log_changes(connection, run, news, since)
            updates = [
                _to_row(new) | {"row_id": row.id, "changed_at": times.get(row.id, row.changed_at)}
                for new in [*(new for new in added.values() if new.status != Status.QUEUED), *(new for _, new in kept)]
                for row in [stored[new.key]]
            ]
            if updates:
                connection.execute(update(proposals).where(proposals.c.id == bindparam("row_id")), updates)

    def venues(self) -> dict[str, VenueRecord]:
        """The one that was posted to longest ago first."""
        last_post = select(func.max(proposals.c.id)).where(self.mine, proposals.c.venue == venues.c.name)
        order = last_post.where(proposals.c.status == Status.POSTED).scalar_subquery()
        query = select(*(venues.c[name] for name in VenueRecord._fields)).filter_by(wiki_id=self.wiki_id)
        with self.database.reading() as connection:
            return {row.name: VenueRecord(*row) for row in connection.execute(query.order_by(order, venues.c.name))}

    def set_venues(self, changed: Sequence[VenueRecord], forgotten: Collection[str] = ()) -> None:
        """A venue that has moved hands all of its proposals to its successor."""
        names = [*forgotten, *(venue.name for venue in changed)]
        with self.database.writing() as connection:
            connection.execute(delete(venues).where(venues.c.wiki_id == self.wiki_id, venues.c.name.in_(names)))
            for venue in changed:
                connection.execute(insert(venues).values(wiki_id=self.wiki_id, **venue._asdict()))
                for table in (proposals, venue_clicks) if venue.moved_to else ():
                    theirs = update(table).filter_by(wiki_id=self.wiki_id, venue=venue.name)
                    connection.execute(theirs.values(venue=venue.moved_to))

    def bookmarks(self) -> dict[str, int]:
        query = select(bookmarks.c.page, bookmarks.c.revision).where(bookmarks.c.wiki_id == self.wiki_id)
        with self.database.reading() as connection:
            return dict(connection.execute(query).all())

    def set_bookmarks(self, revisions: Mapping[str, int]) -> None:
        with self.database.writing() as connection:
            for some in among(bookmarks.c.page, revisions):
                connection.execute(delete(bookmarks).where(bookmarks.c.wiki_id == self.wiki_id, some))
            rows = [{"page": page, "revision": revision} for page, revision in revisions.items()]
            connection.execute(insert(bookmarks).values(wiki_id=self.wiki_id), rows)

    def rows(self, connection: Connection, keys: Collection[Key]) -> dict[Key, Row[Any]]:
        # Ids first, from the index alone: a busy source has many rows, and few of them are wanted.
        wanted = set(keys)
        index = select(proposals.c.id, proposals.c.source_page, proposals.c.target_page).where(self.mine)
        ids = [
            row_id
            for some in among(proposals.c.source_page, {key.source for key in wanted})
            for row_id, source, target in connection.execute(index.where(some))
            if (source, target) in wanted
        ]
        return {
            Key(row.source_page, row.target_page): row
            for some in among(proposals.c.id, ids)
            for row in connection.execute(select(proposals).where(some).with_for_update(read=True))
        }


def among(column: ColumnElement[Any], values: Iterable[Any]) -> Iterator[ColumnElement[bool]]:
    """Conditions that together match the values, each short enough for one query."""
    ordered = sorted(values)
    for start in range(0, len(ordered), VALUES_A_QUERY):
        yield column.in_(ordered[start : start + VALUES_A_QUERY])


def read_acts(stored: Mapping[str, list[Any]] | None) -> dict[str, Act]:
    return {name: Act(by, datetime.fromisoformat(at), *rest) for name, (by, at, *rest) in (stored or {}).items()}


def read_retry_at(retry_at: datetime | None, status: str) -> dict[str, Any]:
    """The fields of a `Proposal` that share this one column."""
    if retry_at is None or status == Status.WITHDRAWN:
        return {"hold": None, "takedown_owed_since": retry_at}
    hold = FilterWarned() if retry_at == _RETRY_AFTER_A_WARNING else HeldUntil(retry_at)
    return {"hold": hold, "takedown_owed_since": None}


def _retry_at(proposal: Proposal) -> datetime | None:
    if proposal.status == Status.WITHDRAWN:
        return proposal.takedown_owed_since
    if isinstance(proposal.hold, FilterWarned):
        return _RETRY_AFTER_A_WARNING
    return proposal.hold.moment if proposal.hold else None


def act_columns(acts: Mapping[str, Act], deciding: Act | None) -> dict[str, Any]:
    link = acts.get("link")
    return {
        "acts": {name: [act.by, str(act.at), *act[2:]] for name, act in acts.items()} or None,
        "changed_revision": (deciding and deciding.revision) or None,
        "fault": deciding and deciding.fault,
        "linked_by": link and link.by,
        "linked_at": link and link.at,
        "linked_revision": link and link.revision,
    }


def _is_settled(row: Row[Any]) -> bool:
    """An older store's accepted links are checked once more, to learn who added them, if anyone did."""
    return bool(row.status == Status.ACCEPTED and row.linked_revision is not None)


def _log_changes(
    connection: Connection, run: int, changed: Mapping[int, Proposal], since: Mapping[Key, datetime]
) -> dict[int, datetime]:
    """Marks the changes that no longer stand as undone, and adds the new ones. Returns since when each status holds."""
    logs: dict[int, list[Row[Any]]] = {row_id: [] for row_id in changed}
    for some in among(changes.c.proposal_id, changed):
        for entry in connection.execute(select(changes).where(some, ~changes.c.undone).order_by(changes.c.id)):
            logs[entry.proposal_id].append(entry)
    undone, added, times = [], [], {}
    for row_id, proposal in changed.items():
        entries, act = logs[row_id], proposal.act(proposal.status)
        # A verdict that holds again takes the history back to where it first did.
        told = [(entry.status, entry.changed_by, entry.changed_at) for entry in entries]
        again = (proposal.status, act.by, act.at) if act else None
        back_to = told.index(again) if again and again in told else len(entries)
        while entries and (len(entries) > back_to + 1 or not _stands(entries[-1], proposal)):
            undone.append(entries.pop().id)
        if entries and entries[-1].status == proposal.status:
            times[row_id] = entries[-1].changed_at
        else:
            times[row_id] = act.at if act else since.get(proposal.key) or now()
            change = {"status": proposal.status, "changed_by": proposal.changed_by, "reason": proposal.reason}
            added.append(change | {"proposal_id": row_id, "changed_at": times[row_id]})
    for some in among(changes.c.id, undone):
        connection.execute(update(changes).where(some).values(undone=True))
    if added:
        connection.execute(insert(changes).values(run_id=run), added)
    return times


def _stands(entry: Row[Any], proposal: Proposal) -> bool:
    """A verdict stands as long as the act behind it does, and an expiry only until something else happens."""
    if entry.status not in (*JUDGED, Status.EXPIRED) or entry.changed_by == OPERATOR:
        return True
    act = proposal.act(entry.status)
    return act is not None and (act.by, act.at) == (entry.changed_by, entry.changed_at)


def _to_row(proposal: Proposal) -> dict[str, Any]:
    mention = proposal.suggestion.mention
    placement = {name: getattr(mention, name) for name in (*_OF_MENTION, "highlight")}
    acts = {name: act for name in ACTS if (act := getattr(proposal, name))}
    return {
        **{name: getattr(proposal, name) for name in _OF_PROPOSAL},
        **{name: getattr(proposal.suggestion, name) for name in _OF_SUGGESTION},
        **act_columns(acts, proposal.act(proposal.status)),
        "source_page": proposal.key.source,
        "target_page": proposal.key.target,
        "status": proposal.status.value,
        "retry_at": _retry_at(proposal),
        "anchor": mention.anchor,
        "context": mention.context,
        "quote": proposal.suggestion.quote,
        "placement": placement | {name: getattr(proposal, name) for name in (*_OF_CHECK, "see_also")},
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
    fields: dict[str, Any] = {name: values[name] for name in _OF_PROPOSAL} | read_acts(values["acts"])
    fields |= read_retry_at(row.retry_at, row.status)
    return Proposal(
        key=Key(values["source_page"], values["target_page"]),
        suggestion=Suggestion(
            mention=mention, quote=row.quote or "", **{name: values[name] for name in _OF_SUGGESTION}
        ),
        see_also=SeeAlso(*placement["see_also"]) if placement.get("see_also") else None,
        status=Status(values["status"]),
        **fields | {name: placement[name] for name in _OF_CHECK if name in placement},
    )
