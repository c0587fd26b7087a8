"""What the journal on the wiki has yet to be told, and the pairs that it gave back without their titles."""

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
        Column("seal", String(32)),
        if_not_exists=True,
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    op.create_table(
        "sealed_pairs",
        Column("wiki_id", Integer, ForeignKey("wikis.id"), primary_key=True),
        Column("seal", String(32), primary_key=True),
        if_not_exists=True,
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
