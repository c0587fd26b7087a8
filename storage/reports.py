"""What the operator reads: an overview, and the documented views row by row."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import String, cast, column, func, select, table

from miner.records import Pair
from storage.database import Database
from storage.records import Status
from storage.schema import clicks, proposals, runs, wikis
from storage.wiki import WikiStore

ROWS_AT_ONCE = 20_000
RECENT_RUNS = 5

SUGGESTION_COLUMNS: dict[str, type] = {
    "id": int, "wiki": str, "source": str, "target": str, "status": str, "reason": str, "changed_by": str, "kind": str,
    "why": str, "readers": float, "score": float, "expected_clicks": float, "clicks": int, "anchor": str,
    "context": str, "page": str, "proposed_at": str, "posted_at": str, "changed_at": str,
}  # fmt: skip


class Run(NamedTuple):
    started_at: datetime
    exit_code: int | None
    """None while it runs, and if it was killed."""
    summary: str | None


class Overview(NamedTuple):
    wiki: str
    statuses: dict[Status, int]
    clicks: int
    """On accepted links, over all the months that were counted."""
    runs: list[Run]
    """The newest first."""

    @property
    def acceptance(self) -> float | None:
        judged = sum(self.statuses[status] for status in (Status.ACCEPTED, Status.DECLINED, Status.REVERTED))
        return self.statuses[Status.ACCEPTED] / judged if judged else None


def overviews(database: Database, wiki_id: int | None) -> list[Overview]:
    """Of one wiki, or of all."""
    found = []
    with database.reading() as connection:
        for wiki in connection.execute(select(wikis).order_by(wikis.c.name)).all():
            if wiki_id not in (None, wiki.id):
                continue
            mine = proposals.c.wiki_id == wiki.id
            counted = connection.execute(select(proposals.c.status, func.count()).where(mine).group_by("status"))
            statuses = dict.fromkeys(Status, 0) | {Status(status): count for status, count in counted}
            gained = connection.scalar(select(func.sum(clicks.c.clicks)).join(proposals).where(mine))
            recent = select(runs.c.started_at, runs.c.exit_code, runs.c.summary).where(runs.c.wiki_id == wiki.id)
            newest = connection.execute(recent.order_by(runs.c.id.desc()).limit(RECENT_RUNS))
            found.append(Overview(wiki.name, statuses, int(gained or 0), [Run(*run) for run in newest]))
    return found


def has_pair(store: WikiStore, pair: Pair) -> bool:
    with store.database.reading() as connection:
        return bool(connection.scalar(select(proposals.c.id).filter_by(wiki_id=store.wiki_id, **pair._asdict())))


def suggestion_rows(database: Database, wiki_id: int | None, statuses: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Batches of rows with SUGGESTION_COLUMNS. Each is its own transaction, so a slow reader holds up no run."""
    view = table("suggestions", *map(column, SUGGESTION_COLUMNS))
    query = select(*(cast(cell, String) if cell.name.endswith("_at") else cell for cell in view.c))
    with database.reading() as connection:
        last = connection.scalar(select(func.max(proposals.c.id))) or 0
        wiki = connection.scalar(select(wikis.c.name).where(wikis.c.id == wiki_id))
    for start in range(0, last, ROWS_AT_ONCE):
        # Filtered here: given a wiki or a status, the database would search that index anew for every batch.
        with database.reading() as connection:
            rows = connection.execute(query.where(view.c.id.between(start + 1, start + ROWS_AT_ONCE))).all()
        wanted = (row for row in rows if wiki in (None, row.wiki) and (not statuses or row.status in statuses))
        yield sorted(map(tuple, wanted))
