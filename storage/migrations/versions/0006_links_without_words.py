"""Keeps the links whose words are not there yet, and what became of orphans."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Text, inspect

revision = "0006"
down_revision = "0005"

VIEWS = {
    "unmentioned": """
        SELECT w.name AS wiki, p.source, p.target, p.status, p.anchor, p.quote, p.id
        FROM proposals p JOIN wikis w ON w.id = p.wiki_id WHERE p.unmentioned""",
    "orphans": """
        SELECT w.name AS wiki, p.source, p.target, p.status, p.id
        FROM proposals p JOIN wikis w ON w.id = p.wiki_id WHERE p.orphan""",
}


def upgrade() -> None:
    # MariaDB cannot roll back a change to a table, so every step must be able to run again.
    for table, column in (
        ("proposals", Column("unmentioned", Boolean, nullable=False, server_default="0")),
        ("proposals", Column("orphan", Boolean, nullable=False, server_default="0")),
        ("proposals", Column("quote", Text)),
        ("venues", Column("unhelped", JSON)),
    ):
        if column.name not in {known["name"] for known in inspect(op.get_bind()).get_columns(table)}:
            op.add_column(table, column)
    for name, query in VIEWS.items():
        op.execute(f"DROP VIEW IF EXISTS {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")
