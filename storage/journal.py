"""The store's changes as entries for the journal on the wiki, and back.

An entry is a posted proposal as it now stands, a link's clicks in a month, or the operator's word on a pair that the
wiki was never shown. Entries are public, so they hold nobody's reasons, and only the seal of such a pair.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, or_, select

from miner.records import Mention, Pair, Suggestion
from storage import overrides
from storage.outcomes import record_clicks
from storage.records import OPEN, OPERATOR, Key, Proposal, Status, seal
from storage.schema import clicks, journal_queue, proposals, sealed_pairs
from storage.wiki import ACTS, WikiStore, read_acts

Entry = dict[str, Any]
COLUMNS = ("source", "target", "status", "changed_by", "venue", "page", "anchor", "kind", "readers", "revision")
TIMES = ("changed_at", "posted_at", "retry_at")
RULED_OUT = (Status.DECLINED, Status.WITHDRAWN)


class Restored(NamedTuple):
    stored: Proposal | None
    proposal: Proposal
    changed_at: datetime


# From the store


def waiting(store: WikiStore, most: int) -> tuple[list[Entry], int]:
    """The oldest entries that the journal lacks, and the number to give `mark_written`: 0 if there are none."""
    queue = journal_queue.c
    of_month = (clicks.c.proposal_id == queue.proposal_id) & (clicks.c.month == queue.month)
    queued = [queue[name].label(f"queued_{name}") for name in ("id", "seal")]
    query = select(*queued, proposals, *clicks.c["month", "clicks"]).select_from(journal_queue)
    query = query.outerjoin(proposals, proposals.c.id == queue.proposal_id).outerjoin(clicks, of_month)
    with store.database.reading() as connection:
        rows = connection.execute(query.where(queue.wiki_id == store.wiki_id).order_by(queue.id).limit(most)).all()
    sealed = overrides.seals(store)
    entries = {subject(entry): entry for row in rows if (entry := _entry(row, sealed))}
    return list(entries.values()), rows[-1].queued_id if rows else 0


def mark_written(store: WikiStore, last: int) -> None:
    with store.database.writing() as connection:
        connection.execute(delete(journal_queue).filter_by(wiki_id=store.wiki_id).where(journal_queue.c.id <= last))


def queue_everything(store: WikiStore) -> None:
    """For a store that has no journal: it is older than journals are, or its page was deleted."""
    told = proposals.c.posted_at.is_not(None) | (proposals.c.changed_by == OPERATOR)
    rows = select(*proposals.c["wiki_id", "id"]).where(store.mine, told)
    months = select(proposals.c.wiki_id, *clicks.c["proposal_id", "month"]).join_from(clicks, proposals)
    with store.database.writing() as connection:
        connection.execute(delete(journal_queue).filter_by(wiki_id=store.wiki_id))
        connection.execute(insert(journal_queue).from_select(["wiki_id", "proposal_id"], rows))
        connection.execute(
            insert(journal_queue).from_select(["wiki_id", "proposal_id", "month"], months.where(store.mine))
        )
        sealed = select(sealed_pairs).filter_by(wiki_id=store.wiki_id)
        connection.execute(insert(journal_queue).from_select(["wiki_id", "seal"], sealed))


def subject(entry: Entry) -> Hashable:
    """A later entry replaces an earlier one with the same subject."""
    return (*entry["pages"], entry.get("month")) if "pages" in entry else str(entry["seal"])


def _entry(row: Any, sealed: Collection[str]) -> Entry:
    """Empty if its proposal has been deleted since, which a later entry tells."""
    if not row.id:
        status = Status.DECLINED if row.queued_seal in sealed else Status.QUEUED
        return {"seal": row.queued_seal, "status": status} if row.queued_seal else {}
    if not (row.page or row.posted_at):
        return {"seal": seal(Pair(row.source, row.target)), "status": row.status}
    pages, values = [row.source_page, row.target_page], row._asdict()
    if row.month:
        return {"pages": pages, "month": row.month, "clicks": row.clicks}
    entry = {"pages": pages, **{name: values[name] for name in COLUMNS}, "redirect": row.placement.get("redirect")}
    entry |= {name: values[name] and str(values[name]) for name in TIMES} | {"readers": round(row.readers)}
    entry["acts"] = {name: [*act[:3], "", act[4]] for name, act in (row.acts or {}).items()}
    return {name: value for name, value in entry.items() if value}


# Into the store. Each entry comes with the time at which it was written, as `written`.


def proposals_to_restore(store: WikiStore, entries: Collection[Entry]) -> list[Restored]:
    """What the store has changed since an entry was written stays as it is."""
    latest = {Key(*entry["pages"]): entry for entry in entries if "pages" in entry and "month" not in entry}
    stored = store.by_keys(latest)
    with store.database.reading() as connection:
        newer = {
            key for key, row in store.rows(connection, latest).items() if str(row.changed_at) > latest[key]["written"]
        }
    return [
        Restored(stored.get(key), _proposal(key, entry, stored.get(key)), datetime.fromisoformat(entry["changed_at"]))
        for key, entry in latest.items()
        if key not in newer
    ]


def with_seals(known: set[str], entries: Collection[Entry]) -> set[str]:
    """The seals of the pairs that are ruled out after these entries."""
    told = {entry["seal"]: entry["status"] in RULED_OUT for entry in entries if "seal" in entry}
    return {one for one in known | told.keys() if told.get(one, True)}


def restore(store: WikiStore, run: int, entries: Collection[Entry], counted_month: str) -> None:
    with _without_queueing(store):
        found = proposals_to_restore(store, entries)
        store.save(run, [one[:2] for one in found], since={one.proposal.key: one.changed_at for one in found})
        _restore_seals(store, {entry["seal"]: entry for entry in entries if "seal" in entry})
        _restore_clicks(store, [entry for entry in entries if "month" in entry], counted_month)


def _proposal(key: Key, entry: Entry, stored: Proposal | None) -> Proposal:
    """One that the store lacks has no sentence, until its row or its article is read."""
    mention = Mention(entry["anchor"], 0, 0, "", "", (0, 0), 0, "")
    bare = Suggestion(
        entry["source"], entry["target"], mention, 0, readers=entry.get("readers", 0), kind=entry.get("kind", "")
    )
    proposal = stored or Proposal(key, bare, "", redirect=entry.get("redirect", ""), revision=entry.get("revision", 0))
    status, acts = Status(entry["status"]), read_acts(entry.get("acts"))
    fields: dict[str, Any] = {name: entry.get(name, "") for name in ("venue", "page", "changed_by")}
    fields |= {name: datetime.fromisoformat(entry[name]) if name in entry else None for name in TIMES[1:]}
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


def _restore_seals(store: WikiStore, entries: dict[str, Entry]) -> None:
    """A pair that the store has keeps its titles. Of any other it keeps the seal, until the miner finds the pair."""
    if not entries:
        return
    unshown = or_(proposals.c.page.is_(None), proposals.c.page == ""), proposals.c.posted_at.is_(None)
    query = select(*proposals.c["source", "target", "status", "changed_at"]).where(store.mine, *unshown)
    with store.database.reading() as connection:
        rows = {seal(Pair(row.source, row.target)): row for row in connection.execute(query)}
        changed_since = set(connection.scalars(select(journal_queue.c.seal).filter_by(wiki_id=store.wiki_id)))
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
    sealed = with_seals(overrides.seals(store), [entries[one] for one in entries.keys() - rows.keys() - changed_since])
    with store.database.writing() as connection:
        connection.execute(delete(sealed_pairs).filter_by(wiki_id=store.wiki_id))
        if sealed:
            connection.execute(insert(sealed_pairs).values(wiki_id=store.wiki_id), [{"seal": one} for one in sealed])


def _restore_clicks(store: WikiStore, entries: Sequence[Entry], counted_month: str) -> None:
    with store.database.reading() as connection:
        rows = store.rows(connection, {Key(*entry["pages"]) for entry in entries})
    months: dict[str, list[tuple[int, int]]] = {counted_month: []} if counted_month else {}
    for entry in entries:
        if row := rows.get(Key(*entry["pages"])):
            months.setdefault(entry["month"], []).append((row.id, entry["clicks"]))
    for month, counts in months.items():
        record_clicks(store, month, counts)


@contextmanager
def _without_queueing(store: WikiStore) -> Iterator[None]:
    """What comes from the journal need not go back there."""
    with store.database.reading() as connection:
        last = connection.scalar(select(func.max(journal_queue.c.id))) or 0
    yield
    with store.database.writing() as connection:
        connection.execute(delete(journal_queue).filter_by(wiki_id=store.wiki_id).where(journal_queue.c.id > last))
