"""Keeps track of what the journal on the wiki has yet to be told."""

from alembic import op
from sqlalchemy import Column, ForeignKey, Integer, String

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "journal_queue",
        Column("id", Integer, primary_key=True),
        Column("wiki_id", Integer, ForeignKey("wikis.id"), nullable=False),
        Column("proposal_id", Integer),
        Column("month", String(7)),
        Column("source", String(255)),
        Column("target", String(255)),
        if_not_exists=True,
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
