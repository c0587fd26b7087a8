"""What an operator changes by hand. The next run brings the wiki in line with it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select, update

from config.errors import SettingsError
from miner.records import Pair
from storage.database import Database
from storage.opening import Mode, open_store
from storage.records import OPEN, OPERATOR, Act, Status, now
from storage.schema import changes, proposals, wikis
from storage.wiki import WikiStore, act_columns, among, read_acts

Found = Row[int, str, int | None, str, str]
"""A proposal's id, its status, its source's page id, and its titles."""


@dataclass(frozen=True)
class Selection:
    """Proposals that pass every filter that is given."""

    statuses: Collection[str] = ()
    runs: Collection[int] = ()
    """The runs that queued or posted them."""
    sources: Collection[str] = ()
    targets: Collection[str] = ()
    venues: Collection[str] = ()
    users: Collection[str] = ()
    """Who gave them their present status."""

    def conditions(self) -> list[ColumnElement[bool]]:
        of_runs = select(changes.c.proposal_id).where(changes.c.run_id.in_(self.runs), changes.c.status.in_(OPEN))
        filters = {"status": self.statuses, "source": self.sources, "target": self.targets, "venue": self.venues}
        filters |= {"changed_by": self.users}
        tests: list[ColumnElement[bool]] = [proposals.c[name].in_(values) for name, values in filters.items() if values]
        return tests + [proposals.c.id.in_(of_runs)] * bool(self.runs)


def stored_wiki(database: Database, name: str | None) -> WikiStore:
    """The wiki with this name or api.php URL. With neither, the store's only wiki."""
    with database.reading() as connection:
        rows = connection.execute(select(wikis).order_by(wikis.c.name)).all()
    matches = [row for row in rows if name is None or name == row.name or _leads_to(name, row.address)]
    if len(matches) != 1:
        known = ", ".join(row.name for row in rows) or "none yet"
        raise SettingsError(f"--wiki must name one of the wikis in {database.name}: {known}")
    return WikiStore(database, matches[0].id)


@contextmanager
def open_wiki(location: str, name: str | None, mode: Mode) -> Iterator[WikiStore]:
    with open_store(location, mode) as database:
        yield stored_wiki(database, name)


def decline(store: WikiStore, pair: Pair, reason: str = "") -> Status | None:
    """Returns the status before. A pair that was never proposed has none, and now never will be proposed."""
    with store.database.writing() as connection:
        found = _find(connection, store, Selection(sources=[pair.source], targets=[pair.target]))
        if found and found[-1].status == Status.DECLINED:
            return Status.DECLINED
        blank = {"status": "", "reason": "", "changed_by": "", "kind": "", "proposed_at": now(), "changed_at": now()}
        new = insert(proposals).values(wiki_id=store.wiki_id, **pair._asdict(), **blank)
        row_id = found[-1].id if found else connection.execute(new).lastrowid
        acts = read_acts(connection.scalar(select(proposals.c.acts).where(proposals.c.id == row_id)))
        act = Act(OPERATOR, now(), 0, reason)
        columns = act_columns(acts | {"decline": act}, act)
        _set_status(connection, [row_id], Status.DECLINED, reason, retry_at=None, **columns)
        return Status(found[-1].status) if found else None


def withdraw(store: WikiStore, selection: Selection, reason: str = "") -> list[Status]:
    """Returns the statuses before. Expired proposals go too, since they could come back."""
    with store.database.writing() as connection:
        found = _find(connection, store, selection, proposals.c.status.in_([*OPEN, Status.EXPIRED]))
        _set_status(connection, [row.id for row in found], Status.WITHDRAWN, reason, retry_at=now())
        return [Status(row.status) for row in found]


def reopen(store: WikiStore, selection: Selection, reason: str = "") -> list[Status]:
    """Queues finished proposals again, and ends the wait of held ones. Returns the statuses before."""
    with store.database.writing() as connection:
        found = _find(connection, store, selection)
        # With no page ids there is nothing to post, so the pair goes back to being one that the miner may find.
        unproposed = [row for row in found if row.source_page is None]
        for table, column in ((changes, changes.c.proposal_id), (proposals, proposals.c.id)):
            for some in among(column, [row.id for row in unproposed]):
                connection.execute(delete(table).where(some))
        for some in among(proposals.c.id, [row.id for row in found]):
            connection.execute(update(proposals).where(some).values(retry_at=None))
        finished = [row.id for row in found if row.source_page is not None and row.status not in OPEN]
        afresh = act_columns({"reopening": Act(OPERATOR, now(), 0, reason)}, None)
        _set_status(connection, finished, Status.QUEUED, reason, revision=0, posted_at=None, **afresh)
        return [Status(row.status) for row in found]


def _leads_to(url: str, address: str) -> bool:
    """Wikis may share a host, so the path counts where it is that of an API."""
    host, _, path = url.strip().split("://")[-1].partition("?")[0].rstrip("/").partition("/")
    own_host, _, own_path = address.partition("/")
    return host.lower() == own_host and (path == own_path or not path.endswith("api.php"))


def _find(connection: Connection, store: WikiStore, selection: Selection, *more: ColumnElement[bool]) -> list[Found]:
    query = select(*proposals.c["id", "status", "source_page", "source", "target"]).order_by(proposals.c.id)
    return list(connection.execute(query.where(store.mine, *selection.conditions(), *more).with_for_update()))


def _set_status(connection: Connection, ids: list[int], status: Status, reason: str, **columns: object) -> None:
    change = {"status": status, "reason": reason, "changed_by": OPERATOR, "changed_at": now()}
    for some in among(proposals.c.id, ids):
        connection.execute(update(proposals).where(some).values(change | columns))
    if rows := [{"proposal_id": row_id} for row_id in ids]:
        connection.execute(insert(changes).values(change), rows)
