"""The first tables and views."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, DateTime, Double, ForeignKey, Integer, String, Text

revision = "0001"
down_revision = None

VIEWS = {
    "suggestions": """
        SELECT w.name AS wiki, p.source, p.target, p.status, p.reason, p.changed_by, p.kind, p.why, p.readers,
            p.score, p.expected_clicks, p.anchor, p.context, p.page, p.proposed_at, p.posted_at, p.changed_at,
            (SELECT COALESCE(SUM(c.clicks), 0) FROM clicks c WHERE c.proposal_id = p.id) AS clicks, p.evidence, p.id
        FROM proposals p JOIN wikis w ON w.id = p.wiki_id""",
    "history": """
        SELECT w.name AS wiki, p.source, p.target, c.status, c.reason, c.changed_by, c.changed_at, c.run_id, c.id
        FROM changes c JOIN proposals p ON p.id = c.proposal_id JOIN wikis w ON w.id = p.wiki_id""",
    "monthly_clicks": """
        SELECT w.name AS wiki, p.source, p.target, c.month, c.clicks, p.expected_clicks
        FROM clicks c JOIN proposals p ON p.id = c.proposal_id JOIN wikis w ON w.id = p.wiki_id""",
    "run_log": """
        SELECT w.name AS wiki, r.started_at, r.finished_at, r.exit_code, r.summary, r.id
        FROM runs r JOIN wikis w ON w.id = r.wiki_id""",
}


def _table(name: str, *columns: Column[Any]) -> None:
    # MariaDB cannot roll back a table's creation, so an interrupted migration must be able to run again.
    # The binary collation keeps apart titles that differ only in case or accents.
    op.create_table(name, *columns, if_not_exists=True, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin")


def upgrade() -> None:
    _table(
        "wikis",
        Column("id", Integer, primary_key=True),
        Column("name", String(255), nullable=False, unique=True),
        Column("address", String(255), nullable=False, unique=True),
    )
    _table(
        "runs",
        Column("id", Integer, primary_key=True),
        Column("wiki_id", Integer, ForeignKey("wikis.id"), nullable=False),
        Column("started_at", DateTime, nullable=False),
        Column("finished_at", DateTime),
        Column("exit_code", Integer),
        Column("summary", Text),
    )
    _table(
        "proposals",
        Column("id", Integer, primary_key=True),
        Column("wiki_id", Integer, ForeignKey("wikis.id"), nullable=False),
        *(Column(name, String(255), nullable=False) for name in ("source", "target")),
        *(Column(name, BigInteger) for name in ("source_page", "target_page")),
        Column("status", String(16), nullable=False),
        Column("reason", Text, nullable=False),
        Column("changed_by", String(255), nullable=False),
        Column("kind", String(16), nullable=False),
        *(Column(name, DateTime, nullable=False) for name in ("proposed_at", "changed_at")),
        *(Column(name, DateTime) for name in ("posted_at", "linked_at", "retry_at")),
        Column("venue", String(255)),
        Column("page", Text),
        Column("revision", BigInteger),
        *(Column(name, Double) for name in ("score", "readers", "expected_clicks")),
        *(Column(name, Text) for name in ("anchor", "context", "why", "description")),
        *(Column(name, JSON) for name in ("placement", "evidence")),
    )
    _table(
        "changes",
        Column("id", Integer, primary_key=True),
        Column("proposal_id", Integer, ForeignKey("proposals.id"), nullable=False),
        Column("run_id", Integer, ForeignKey("runs.id")),
        Column("changed_at", DateTime, nullable=False),
        Column("status", String(16), nullable=False),
        Column("changed_by", String(255), nullable=False),
        Column("reason", Text, nullable=False),
    )
    _table(
        "clicks",
        Column("proposal_id", Integer, ForeignKey("proposals.id"), primary_key=True),
        Column("month", String(7), primary_key=True),
        Column("clicks", BigInteger, nullable=False),
    )
    _table(
        "counted_months",
        Column("wiki_id", Integer, ForeignKey("wikis.id"), primary_key=True),
        Column("month", String(7), primary_key=True),
        Column("clicks", BigInteger, nullable=False),
    )
    _table(
        "bookmarks",
        Column("wiki_id", Integer, ForeignKey("wikis.id"), primary_key=True),
        Column("page", String(320), primary_key=True),
        Column("revision", BigInteger, nullable=False),
    )
    by_page = ["wiki_id", "source_page", "target_page"]
    op.create_index("proposals_by_page", "proposals", by_page, unique=True, if_not_exists=True)
    op.create_index("proposals_by_title", "proposals", ["wiki_id", "source", "target"], if_not_exists=True)
    op.create_index("proposals_by_status", "proposals", ["wiki_id", "status", "changed_at"], if_not_exists=True)
    op.create_index("changes_by_proposal", "changes", ["proposal_id"], if_not_exists=True)
    op.create_index("clicks_by_month", "clicks", ["month", "clicks"], if_not_exists=True)
    for name, query in VIEWS.items():
        op.execute(f"DROP VIEW IF EXISTS {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")
