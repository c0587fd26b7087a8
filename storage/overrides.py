"""An operator's own verdicts. The next run brings the wiki in line with them."""

from sqlalchemy import Connection, delete, insert, select, update

from config.errors import SettingsError
from miner.records import Pair
from storage.database import Database
from storage.records import OPEN, Status, now
from storage.schema import changes, proposals, wikis
from storage.wiki import WikiStore

OPERATOR = "(operator)"


def stored_wiki(database: Database, name: str | None) -> WikiStore:
    """The wiki with this name or api.php URL. With neither, the store's only wiki."""
    with database.reading() as connection:
        rows = connection.execute(select(wikis).order_by(wikis.c.name)).all()
    host = (name or "").partition("//")[2].partition("/")[0]
    matches = [row for row in rows if name in (None, row.name) or row.address.partition("/")[0] == host]
    if len(matches) != 1:
        known = ", ".join(row.name for row in rows) or "none yet"
        raise SettingsError(f"--wiki must name one of the wikis in {database.name}: {known}")
    return WikiStore(database, matches[0].id)


def decline(store: WikiStore, pair: Pair, reason: str = "") -> Status | None:
    """Returns the status before. A pair that was never proposed has none, and now never will be proposed."""
    with store.database.writing() as connection:
        found = _find(connection, store, pair)
        if not found:
            blank = {"reason": "", "changed_by": "", "kind": "", "proposed_at": now(), "changed_at": now()}
            row = insert(proposals).values(wiki_id=store.wiki_id, status=Status.DECLINED, **pair._asdict(), **blank)
            _set_status(connection, connection.execute(row).lastrowid, Status.DECLINED, reason)
            return None
        row_id, status, _ = found
        if status != Status.DECLINED:
            _set_status(connection, row_id, Status.DECLINED, reason)
        return status


def reopen(store: WikiStore, pair: Pair, reason: str = "") -> Status | None:
    """Queues a finished pair again. Returns the status before, or None if the store doesn't have the pair."""
    with store.database.writing() as connection:
        found = _find(connection, store, pair)
        if not found:
            return None
        row_id, status, was_proposed = found
        if not was_proposed:
            # There is nothing to post, so the pair goes back to being one that the miner may find.
            connection.execute(delete(changes).where(changes.c.proposal_id == row_id))
            connection.execute(delete(proposals).where(proposals.c.id == row_id))
        elif status in OPEN:
            connection.execute(update(proposals).where(proposals.c.id == row_id).values(retry_at=None))
        else:
            _set_status(connection, row_id, Status.QUEUED, reason)
            connection.execute(update(proposals).where(proposals.c.id == row_id).values(revision=0, linked_at=None))
        return status


def _find(connection: Connection, store: WikiStore, pair: Pair) -> tuple[int, Status, bool] | None:
    query = select(proposals.c.id, proposals.c.status, proposals.c.source_page).order_by(proposals.c.id)
    row = connection.execute(query.filter_by(wiki_id=store.wiki_id, **pair._asdict()).with_for_update()).first()
    return (row.id, Status(row.status), row.source_page is not None) if row else None


def _set_status(connection: Connection, row_id: int, status: Status, reason: str) -> None:
    change = {"status": status, "reason": reason, "changed_by": OPERATOR, "changed_at": now()}
    connection.execute(update(proposals).where(proposals.c.id == row_id).values(retry_at=None, **change))
    connection.execute(insert(changes).values(proposal_id=row_id, **change))
