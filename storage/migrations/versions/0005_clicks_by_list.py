"""Each list's clicks by month, which would take too long to add up on every run."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, String

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "venue_clicks",
        Column("id", Integer, primary_key=True),
        Column("wiki_id", Integer, ForeignKey("wikis.id"), nullable=False),
        Column("venue", String(255)),
        Column("month", String(7), nullable=False),
        Column("clicks", BigInteger, nullable=False),
        if_not_exists=True,
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    op.execute("DELETE FROM venue_clicks")  # An upgrade that was cut short may have filled it.
    op.execute(
        """INSERT INTO venue_clicks (wiki_id, venue, month, clicks)
        SELECT p.wiki_id, p.venue, c.month, SUM(c.clicks) FROM clicks c JOIN proposals p ON p.id = c.proposal_id
        GROUP BY p.wiki_id, p.venue, c.month"""
    )
