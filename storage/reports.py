"""What the operator reads: an overview, and the documented views row by row."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Row, String, cast, column, func, select, table

from config.errors import SettingsError
from miner.records import Pair
from storage.database import Database
from storage.opening import open_store
from storage.outcomes import BY_EDITORS
from storage.overrides import stored_wiki
from storage.records import JUDGED, Status
from storage.schema import clicks, proposals, runs, wikis

ROWS_AT_ONCE = 20_000
RECENT_RUNS = 5
AFTERWARDS: dict[str, str] = {
    Status.QUEUED: "A run posts it as soon as it can.",
    Status.POSTED: "It waits for an editor.",
    Status.EXPIRED: "It comes back by itself if that changes.",
}

VIEW_COLUMNS: dict[str, type] = {
    "id": int, "wiki": str, "source": str, "target": str, "status": str, "reason": str, "changed_by": str, "kind": str,
    "why": str, "readers": float, "score": float, "expected_clicks": float, "clicks": int, "anchor": str,
    "context": str, "page": str, "proposed_at": str, "posted_at": str, "changed_at": str,
}  # fmt: skip
EDIT_COLUMNS: dict[str, type] = {"start": int, "end": int, "replacement": str, "revision": int}
PURPOSE_COLUMNS: dict[str, type] = {"unmentioned": bool, "orphan": bool, "quote": str}
SUGGESTION_COLUMNS = VIEW_COLUMNS | EDIT_COLUMNS | PURPOSE_COLUMNS


class Run(NamedTuple):
    id: int
    started_at: datetime
    exit_code: int | None
    """None while it runs, and if it was killed."""
    summary: str | None


class Overview(NamedTuple):
    wiki: str
    statuses: dict[Status, int]
    acceptance: float | None
    """Of editors' verdicts on posted rows."""
    clicks: int
    """On accepted links, over all the months that were counted."""
    runs: list[Run]
    """The newest first."""


def overviews(database: Database, wiki_id: int | None) -> list[Overview]:
    """What `status` shows of one wiki, or with None of each."""
    found = []
    with database.reading() as connection:
        for wiki in connection.execute(select(wikis).order_by(wikis.c.name)).all():
            if wiki_id not in (None, wiki.id):
                continue
            mine = proposals.c.wiki_id == wiki.id
            by_status = select(proposals.c.status, func.count()).where(mine).group_by("status")
            counted = connection.execute(by_status)
            statuses = dict.fromkeys(Status, 0) | {Status(status): count for status, count in counted}
            judged = dict(connection.execute(by_status.where(proposals.c.status.in_(JUDGED), BY_EDITORS)).all())
            rate = judged.get(Status.ACCEPTED, 0) / sum(judged.values()) if judged else None
            gained = connection.scalar(select(func.sum(clicks.c.clicks)).join(proposals).where(mine))
            recent = select(runs.c.id, runs.c.started_at, runs.c.exit_code, runs.c.summary).where(
                runs.c.wiki_id == wiki.id
            )
            newest = connection.execute(recent.order_by(runs.c.id.desc()).limit(RECENT_RUNS))
            found.append(Overview(wiki.name, statuses, rate, int(gained or 0), [Run(*run) for run in newest]))
    return found


def look_up(location: str, wiki: str | None, pair: Pair) -> str:
    """What the store knows of a pair, in a sentence. Empty if it was never proposed, or the wiki has no store."""
    query, row = select(proposals).filter_by(**pair._asdict()).order_by(proposals.c.id.desc()), None
    with open_store(location, "preview") as database, suppress(SettingsError):
        mine = stored_wiki(database, wiki).mine
        with database.reading() as connection:
            row = connection.execute(query.where(mine)).first()
    if row is None:
        return ""
    parts = [
        f"It is {row.status} since {row.changed_at:%Y-%m-%d}",
        row.status == Status.POSTED and f" on {row.page}",
        row.changed_by and f", by {row.changed_by}",
        row.changed_revision and f" in revision {row.changed_revision}",
        row.reason and f": {row.reason.rstrip('.')}",
        ". " + AFTERWARDS.get(row.status, "A run proposes it again only after `desirelines reopen`."),
    ]
    return "".join(filter(None, parts))


def suggestion_rows(database: Database, wiki_id: int | None, statuses: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Batches of rows with SUGGESTION_COLUMNS. Each is its own transaction, so a slow reader holds up no run."""
    view = table("suggestions", *map(column, VIEW_COLUMNS))
    query = select(*(cast(cell, String) if cell.name.endswith("_at") else cell for cell in view.c))
    query = query.add_columns(*proposals.c["revision", "placement", *PURPOSE_COLUMNS]).join_from(
        view, proposals, view.c.id == proposals.c.id
    )
    with database.reading() as connection:
        last = connection.scalar(select(func.max(proposals.c.id))) or 0
        wiki = connection.scalar(select(wikis.c.name).where(wikis.c.id == wiki_id))
    for start in range(0, last, ROWS_AT_ONCE):
        # Filtered here: given a wiki or a status, the database would search that index anew for every batch.
        with database.reading() as connection:
            rows = connection.execute(query.where(view.c.id.between(start + 1, start + ROWS_AT_ONCE))).all()
        wanted = (row for row in rows if wiki in (None, row.wiki) and (not statuses or row.status in statuses))
        yield sorted((*row[: len(VIEW_COLUMNS)], *_edit(row), *row[-len(PURPOSE_COLUMNS) :]) for row in wanted)


def _edit(row: Row[Any]) -> tuple[Any, ...]:
    """The EDIT_COLUMNS. They are empty unless the last check found the words, unlinked, in that revision."""
    place = row.placement or {}
    if row.revision and row.context and place.get("size") and not place.get("text_obstacle"):
        return place["start"], place["end"], place["replacement"], row.revision
    return (None,) * len(EDIT_COLUMNS)
