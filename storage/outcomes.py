"""What came of the suggestions: verdicts for the ranker, clicks, and the figures for the statistics page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from miner.records import Pair
from storage.records import JUDGED, LOGGED_OUT, OPERATOR, Key, Status
from storage.schema import clicks, counted_months, proposals, venue_clicks
from storage.wiki import WikiStore, among

MOST_VERDICTS = 10_000
"""The ranker gets only the newest, so that a run's cost doesn't grow with the store."""
MOST_HELPERS = 10
FINISHED = (*JUDGED, Status.EXPIRED, Status.RETIRED)
"""The statuses that the statistics count."""

BY_EDITORS = proposals.c.posted_at.is_not(None) & (proposals.c.changed_by != OPERATOR)
"""The proposals that count in an acceptance rate: editors saw them, and the operator did not decide them."""
VERDICT_SCHEMA = {"source": str, "target": str, "accepted": bool, "anchor": str, "fault": str}


@dataclass
class Month:
    """What came of one venue's suggestions in one month."""

    finished: Counter[Status] = field(default_factory=Counter)
    clicks: int = 0
    helpers: list[int] = field(default_factory=list)
    """For each of those who judged most, the revision of one of their verdicts. Only the wiki knows whom to name."""


@dataclass(frozen=True)
class Statistics:
    months: dict[tuple[str, str], Month]
    """By venue and month."""
    best: list[tuple[str, str, int]]
    """Source, target and clicks of the most used links in the newest month."""
    rescued: int = 0
    """The orphans that a suggested link now leads to."""


def verdicts(store: WikiStore, *, unmentioned: bool = False) -> list[tuple[str, str, bool, str, str | None]]:
    """Rows of VERDICT_SCHEMA. The newest, all from one span of time so that their proportions are true.

    They are those on links with words, or else on those without: editors take far fewer of these.
    """
    newest = select(*proposals.c["source", "target", "status", "anchor", "fault", "changed_at", "id"])
    newest = newest.where(store.mine, proposals.c.source_page.is_not(None)).limit(MOST_VERDICTS)
    newest = newest.filter_by(unmentioned=unmentioned)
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
        for totals in (counted_months, venue_clicks):
            connection.execute(delete(totals).filter_by(wiki_id=store.wiki_id, month=month))
        if rows := [{"proposal_id": link, "clicks": count} for link, count in largest.items()]:
            connection.execute(insert(clicks).values(month=month), rows)
        total = sum(largest.values())
        connection.execute(insert(counted_months).values(wiki_id=store.wiki_id, month=month, clicks=total))
        groups = proposals.c.wiki_id, proposals.c.venue, clicks.c.month
        sums = select(*groups, func.sum(clicks.c.clicks)).join_from(clicks, proposals).group_by(*groups)
        sums = sums.where(store.mine, clicks.c.month == month)
        connection.execute(insert(venue_clicks).from_select(["wiki_id", "venue", "month", "clicks"], sums))


def statistics(store: WikiStore) -> Statistics:
    gained = select(*venue_clicks.c["venue", "month", "clicks"]).filter_by(wiki_id=store.wiki_id)
    # The wiki is tested inside a subquery, so that the database walks the index of clicks and stops at ten.
    wiki = select(proposals.c.wiki_id).where(proposals.c.id == clicks.c.proposal_id).scalar_subquery()
    best = select(clicks).where(wiki == store.wiki_id).order_by(clicks.c.clicks.desc()).limit(10)
    rescued = select(func.count(proposals.c.target_page.distinct()))
    rescued = rescued.where(store.mine, proposals.c.status == Status.ACCEPTED, proposals.c.orphan)
    with store.database.reading() as connection:
        months = _verdicts_by_month(connection, store)
        for venue, month, count in connection.execute(gained.where(venue_clicks.c.clicks > 0)):
            months[venue, month].clicks += count
        newest = max((month for (_, month), figures in months.items() if figures.clicks), default="")
        top = best.where(clicks.c.month == newest).subquery()
        titled = select(proposals.c.source, proposals.c.target, top.c.clicks).join_from(top, proposals)
        most_used = connection.execute(titled.order_by(top.c.clicks.desc(), proposals.c.id))
        most = [(source, target, count) for source, target, count in most_used]
        return Statistics(dict(months), most, connection.scalar(rescued.where(BY_EDITORS)) or 0)


def _verdicts_by_month(connection: Connection, store: WikiStore) -> defaultdict[tuple[str, str], Month]:
    """In one pass over an index."""
    in_month = func.substr(proposals.c.changed_at, 1, 7).label("month")
    groups = proposals.c.status, proposals.c.venue, proposals.c.changed_by, in_month
    query = select(*groups, func.count(), func.max(proposals.c.id)).group_by(*groups)
    months: defaultdict[tuple[str, str], Month] = defaultdict(Month)
    judged: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    example: dict[tuple[tuple[str, str], str], int] = {}
    for status, venue, name, month, count, newest in connection.execute(query.where(store.mine, BY_EDITORS)):
        if status in FINISHED:
            months[venue, month].finished[Status(status)] += count
        if status in JUDGED and name not in ("", LOGGED_OUT):
            judged[venue, month][name] += count
            example[(venue, month), name] = newest
    rows = {example[key, name]: key for key, names in judged.items() for name, _ in names.most_common(MOST_HELPERS)}
    acts = select(proposals.c.id, proposals.c.changed_revision)
    revisions = {row: at for some in among(proposals.c.id, rows) for row, at in connection.execute(acts.where(some))}
    for row, key in rows.items():
        months[key].helpers += filter(None, [revisions[row]])
    return months
