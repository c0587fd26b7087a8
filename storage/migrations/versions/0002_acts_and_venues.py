"""Keeps what people did beside each status, the changes that were undone, and the venues."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Integer, String, inspect

revision = "0002"
down_revision = "0001"

VIEWS = {
    "history": """
        SELECT w.name AS wiki, p.source, p.target, c.status, c.reason, c.changed_by, c.changed_at, c.run_id, c.id
        FROM changes c JOIN proposals p ON p.id = c.proposal_id JOIN wikis w ON w.id = p.wiki_id WHERE NOT c.undone""",
    "verdicts": """
        SELECT w.name AS wiki, p.source, p.target, p.status, p.changed_by, p.changed_at, p.changed_revision AS revision,
            p.reason, p.fault, p.linked_by, p.linked_at, p.linked_revision, p.anchor, p.kind, p.venue, p.id
        FROM proposals p JOIN wikis w ON w.id = p.wiki_id
        WHERE p.status IN ('accepted', 'declined', 'reverted') AND p.posted_at IS NOT NULL
            AND p.changed_by <> '(operator)'""",
}


def _add(table: str, *columns: Column[Any]) -> None:
    # MariaDB cannot roll back a change to a table, so every step must be able to run again.
    present = {column["name"] for column in inspect(op.get_bind()).get_columns(table)}
    for column in columns:
        if column.name not in present:
            op.add_column(table, column)


def upgrade() -> None:
    _add("wikis", Column("token", String(16)))
    _add("changes", Column("undone", Boolean, nullable=False, server_default="0"))
    _add(
        "proposals",
        Column("acts", JSON),
        Column("changed_revision", BigInteger),
        Column("fault", String(16)),
        Column("linked_by", String(255)),
        Column("linked_revision", BigInteger),
    )
    op.create_table(
        "venues",
        Column("wiki_id", Integer, ForeignKey("wikis.id"), primary_key=True),
        Column("name", String(255), primary_key=True),
        Column("scope", String(255), nullable=False),
        Column("moved_to", String(255)),
        Column("evidence", String(32), nullable=False),
        if_not_exists=True,
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    by_outcome = ["wiki_id", "status", "changed_at", "posted_at", "changed_by", "venue"]
    op.create_index("proposals_by_outcome", "proposals", by_outcome, if_not_exists=True)
    op.drop_index("proposals_by_status", "proposals", if_exists=True)

    op.execute("DELETE FROM venues")
    op.execute("""
        INSERT INTO venues (wiki_id, name, scope, evidence)
        SELECT DISTINCT wiki_id, venue, '', '' FROM proposals WHERE venue IS NOT NULL""")
    # Who added or removed a link was not kept. Runs look that up in the articles' histories.
    op.execute("""
        UPDATE proposals SET acts = JSON_OBJECT('decline', JSON_ARRAY(changed_by, changed_at, 0, reason, NULL))
        WHERE status = 'declined'""")
    for name, query in VIEWS.items():
        op.execute(f"DROP VIEW IF EXISTS {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")
