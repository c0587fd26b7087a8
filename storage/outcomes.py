"""What came of the suggestions: verdicts for the ranker, clicks, and the figures for the statistics page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from miner.records import Pair
from storage.records import JUDGED, OPERATOR, Key, Status
from storage.schema import clicks, counted_months, proposals
from storage.wiki import WikiStore

MOST_VERDICTS = 10_000
"""The ranker gets only the newest, so that a run's cost doesn't grow with the store."""

BY_EDITORS = proposals.c.posted_at.is_not(None) & (proposals.c.changed_by != OPERATOR)
"""The proposals that count in an acceptance rate: editors saw them, and the operator did not decide them."""
VERDICT_SCHEMA = {"source": str, "target": str, "accepted": bool, "anchor": str, "fault": str}


@dataclass(frozen=True)
class Statistics:
    finished: dict[tuple[str, Status], int]
    """By month and status."""
    by_venue: dict[tuple[str, Status], int]
    """The verdicts, by venue and status."""
    clicks: dict[str, int]
    """By month."""
    best: list[tuple[str, str, int]]
    """Source, target and clicks of the most used links in the newest month."""


def verdicts(store: WikiStore) -> list[tuple[str, str, bool, str, str | None]]:
    """Rows of VERDICT_SCHEMA. The newest, all from one span of time so that their proportions are true."""
    newest = select(*proposals.c["source", "target", "status", "anchor", "fault", "changed_at", "id"])
    newest = newest.where(store.mine, proposals.c.source_page.is_not(None)).limit(MOST_VERDICTS)
    with store.database.reading() as connection:
        rows = [
            row
            for status in JUDGED
            for row in connection.execute(newest.filter_by(status=status).order_by(proposals.c.changed_at.desc()))
        ]
    rows.sort(key=lambda row: (row.changed_at, row.id))
    return [
        (row.source, row.target, row.status == Status.ACCEPTED, row.anchor, row.fault) for row in rows[-MOST_VERDICTS:]
    ]


def newest_counted_month(store: WikiStore) -> str:
    with store.database.reading() as connection:
        return (
            connection.scalar(select(func.max(counted_months.c.month)).where(counted_months.c.wiki_id == store.wiki_id))
            or ""
        )


def accepted_links(store: WikiStore) -> list[tuple[int, str, str]]:
    """Id, source and target."""
    return [(link, *pair) for link, _, pair in accepted_pages(store)]


def accepted_pages(store: WikiStore) -> list[tuple[int, Key, Pair]]:
    """Each accepted link's id, with its pages' ids and last known titles."""
    query = select(*proposals.c["id", "source_page", "target_page", "source", "target"])
    with store.database.reading() as connection:
        rows = connection.execute(query.where(store.mine, proposals.c.status == Status.ACCEPTED))
        return [(row.id, Key(row.source_page, row.target_page), Pair(row.source, row.target)) for row in rows]


def record_titles(store: WikiStore, moved: Mapping[int, Pair]) -> None:
    """Takes the ids of links whose pages have moved."""
    if rows := [{"row_id": link, **pair._asdict()} for link, pair in moved.items()]:
        with store.database.writing() as connection:
            connection.execute(update(proposals).where(proposals.c.id == bindparam("row_id")), rows)


def record_clicks(store: WikiStore, month: str, counts: Iterable[tuple[int, int]]) -> None:
    """Takes accepted links' ids, each with its clicks. A larger count stays, since logs lose their oldest days."""
    ours = select(proposals.c.id).where(proposals.c.wiki_id == store.wiki_id)
    of_month = (clicks.c.month == month) & clicks.c.proposal_id.in_(ours)
    with store.database.writing() as connection:
        largest = dict(connection.execute(select(clicks.c.proposal_id, clicks.c.clicks).where(of_month)).all())
        largest |= {link: count for link, count in counts if count > largest.get(link, -1)}
        connection.execute(delete(clicks).where(of_month))
        connection.execute(delete(counted_months).filter_by(wiki_id=store.wiki_id, month=month))
        if rows := [{"proposal_id": link, "clicks": count} for link, count in largest.items()]:
            connection.execute(insert(clicks).values(month=month), rows)
        total = sum(largest.values())
        connection.execute(insert(counted_months).values(wiki_id=store.wiki_id, month=month, clicks=total))


def statistics(store: WikiStore) -> Statistics:
    totals = select(counted_months.c.month, counted_months.c.clicks).filter_by(wiki_id=store.wiki_id)
    # The wiki is tested inside a subquery, so that the database walks the index of clicks and stops at ten.
    wiki = select(proposals.c.wiki_id).where(proposals.c.id == clicks.c.proposal_id).scalar_subquery()
    best = select(clicks).where(wiki == store.wiki_id).order_by(clicks.c.clicks.desc()).limit(10)
    by_venue = select(proposals.c.venue, proposals.c.status, func.count()).group_by("venue", "status")
    by_venue = by_venue.where(store.mine, proposals.c.status.in_(JUDGED), BY_EDITORS)
    with store.database.reading() as connection:
        by_month = dict(connection.execute(totals.where(counted_months.c.clicks > 0)).all())
        top = best.where(clicks.c.month == max(by_month, default="")).subquery()
        titled = select(proposals.c.source, proposals.c.target, top.c.clicks).join_from(top, proposals)
        return Statistics(
            finished={
                (month, status): count
                for status in (*JUDGED, Status.EXPIRED, Status.RETIRED)
                for month, count in _count_by_month(connection, store.wiki_id, status)
            },
            by_venue={(venue, Status(status)): count for venue, status, count in connection.execute(by_venue)},
            clicks=by_month,
            best=[
                (source, target, count)
                for source, target, count in connection.execute(titled.order_by(top.c.clicks.desc(), proposals.c.id))
            ],
        )


def _count_by_month(connection: Connection, wiki_id: int, status: Status) -> Iterator[tuple[str, int]]:
    """Counting ranges of the index is much faster than grouping by a part of the date."""
    wanted = (proposals.c.wiki_id == wiki_id) & (proposals.c.status == status) & BY_EDITORS
    time, end = proposals.c.changed_at, datetime(1970, 1, 1)
    while first := connection.scalar(select(func.min(time)).where(wanted, time >= end)):
        end = (datetime(first.year, first.month, 1) + timedelta(days=31)).replace(day=1)
        yield (
            f"{first:%Y-%m}",
            connection.execute(select(func.count()).where(wanted, time >= first, time < end)).scalar_one(),
        )
