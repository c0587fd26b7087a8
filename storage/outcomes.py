"""What came of the suggestions: verdicts for the ranker, clicks, and the figures for the statistics page."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import String, cast, func, insert, select, update

from storage.records import Status
from storage.schema import clicks, proposals, wikis
from storage.wiki import WikiStore

MOST_VERDICTS = 10_000
"""The ranker gets only the newest, so that a run's cost doesn't grow with the store."""

JUDGED = (Status.ACCEPTED, Status.DECLINED, Status.REVERTED)


class Verdict(NamedTuple):
    source: str
    target: str
    accepted: bool


@dataclass(frozen=True)
class Statistics:
    finished: dict[tuple[str, Status], int]
    """By month and status."""
    clicks: dict[str, int]
    """By month."""
    best: list[tuple[str, str, int]]
    """Source, target and clicks of the most used links in the newest month."""


def verdicts(store: WikiStore) -> list[Verdict]:
    """The newest verdicts, all from one span of time so that their proportions are true."""
    mine = proposals.c.wiki_id == store.wiki_id
    newest = select(proposals.c.source, proposals.c.target, proposals.c.status, proposals.c.changed_at, proposals.c.id)
    newest = newest.order_by(proposals.c.changed_at.desc(), proposals.c.id.desc()).limit(MOST_VERDICTS)
    with store.database.reading() as connection:
        rows = [
            row for status in JUDGED for row in connection.execute(newest.where(mine, proposals.c.status == status))
        ]
    rows.sort(key=lambda row: (row.changed_at, row.id))
    return [Verdict(row.source, row.target, row.status == Status.ACCEPTED) for row in rows[-MOST_VERDICTS:]]


def newest_counted_month(store: WikiStore) -> str:
    with store.database.reading() as connection:
        return connection.scalar(select(wikis.c.clicks_month).where(wikis.c.id == store.wiki_id)) or ""


def accepted_links(store: WikiStore) -> list[tuple[int, str, str]]:
    """Id, source and target."""
    query = select(proposals.c.id, proposals.c.source, proposals.c.target)
    query = query.where(proposals.c.wiki_id == store.wiki_id, proposals.c.status == Status.ACCEPTED)
    with store.database.reading() as connection:
        return [(link, source, target) for link, source, target in connection.execute(query)]


def record_clicks(store: WikiStore, month: str, counts: Iterable[tuple[int, int]]) -> None:
    """Takes the ids that `accepted_links` gave, each with its clicks."""
    rows = [{"proposal_id": link, "clicks": count} for link, count in counts]
    with store.database.writing() as connection:
        if rows:
            connection.execute(insert(clicks).values(month=month), rows)
        connection.execute(update(wikis).where(wikis.c.id == store.wiki_id).values(clicks_month=month))


def statistics(store: WikiStore) -> Statistics:
    mine = proposals.c.wiki_id == store.wiki_id
    month = func.substr(cast(proposals.c.changed_at, String), 1, 7).label("month")
    finished = select(month, proposals.c.status, func.count()).group_by("month", proposals.c.status)
    finished = finished.where(mine, proposals.c.status.in_([*JUDGED, Status.EXPIRED]))
    totals = select(clicks.c.month, func.sum(clicks.c.clicks)).join(proposals).where(mine).group_by(clicks.c.month)
    best = select(proposals.c.source, proposals.c.target, clicks.c.clicks).join_from(clicks, proposals).where(mine)
    best = best.order_by(clicks.c.clicks.desc(), proposals.c.id).limit(10)
    with store.database.reading() as connection:
        by_month = {name: int(total) for name, total in connection.execute(totals)}
        newest = connection.execute(best.where(clicks.c.month == max(by_month))).all() if by_month else []
        return Statistics(
            finished={(name, Status(status)): count for name, status, count in connection.execute(finished)},
            clicks=by_month,
            best=[(source, target, count) for source, target, count in newest],
        )
