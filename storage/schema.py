"""The tables as the newest migration leaves them. The views over them are defined in the migrations."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)
from sqlalchemy.dialects import sqlite

VERSION = "0006"
DROPPED_TABLES = ("journal_queue",)
"""A first upgrade that is cut short may leave them."""

TITLE = String(255)
TIME = DateTime().with_variant(sqlite.DATETIME(truncate_microseconds=True), "sqlite")  # type: ignore[no-untyped-call]

metadata = MetaData()

wikis = Table(
    "wikis",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", TITLE, nullable=False, unique=True),
    Column("address", TITLE, nullable=False, unique=True),
    Column("token", String(16)),  # by which this store knows its own statistics page
)

venues = Table(
    "venues",
    metadata,
    Column("wiki_id", ForeignKey("wikis.id"), primary_key=True),
    Column("name", TITLE, primary_key=True),
    Column("scope", TITLE, nullable=False),
    Column("moved_to", TITLE),
    Column("evidence", String(32), nullable=False),
    Column("unhelped", JSON(none_as_null=True)),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("wiki_id", ForeignKey("wikis.id"), nullable=False),
    Column("started_at", TIME, nullable=False),
    Column("finished_at", TIME),
    Column("exit_code", Integer),
    Column("summary", Text),
)

proposals = Table(
    "proposals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("wiki_id", ForeignKey("wikis.id"), nullable=False),
    Column("source", TITLE, nullable=False),
    Column("target", TITLE, nullable=False),
    # Null for a pair that an operator declined before it was ever proposed.
    Column("source_page", BigInteger),
    Column("target_page", BigInteger),
    Column("status", String(16), nullable=False),
    Column("reason", Text, nullable=False),
    Column("changed_by", TITLE, nullable=False),
    Column("kind", String(16), nullable=False),
    Column("proposed_at", TIME, nullable=False),
    Column("changed_at", TIME, nullable=False),
    Column("posted_at", TIME),
    Column("linked_at", TIME),
    Column("retry_at", TIME),  # a hold, or an owed takedown: see `read_retry_at`
    Column("venue", TITLE),
    Column("page", Text),
    Column("revision", BigInteger),
    Column("score", Double),
    Column("readers", Double),
    Column("expected_clicks", Double),
    Column("anchor", Text),
    Column("context", Text),
    Column("why", Text),
    Column("description", Text),
    Column("placement", JSON(none_as_null=True)),  # the rest of the mention, and what the last check found
    Column("evidence", JSON(none_as_null=True)),
    Column("acts", JSON(none_as_null=True)),  # what people did; the next four repeat some of it for the views
    Column("changed_revision", BigInteger),
    Column("fault", String(16)),
    Column("linked_by", TITLE),
    Column("linked_revision", BigInteger),
    Column("unmentioned", Boolean, nullable=False, server_default="0"),
    Column("orphan", Boolean, nullable=False, server_default="0"),
    Column("quote", Text),
    Index("proposals_by_page", "wiki_id", "source_page", "target_page", unique=True),
    Index("proposals_by_title", "wiki_id", "source", "target"),
    Index("proposals_by_outcome", "wiki_id", "status", "changed_at", "posted_at", "changed_by", "venue"),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("proposal_id", ForeignKey("proposals.id"), nullable=False),
    Column("run_id", ForeignKey("runs.id")),  # null for an operator's change
    Column("changed_at", TIME, nullable=False),
    Column("status", String(16), nullable=False),
    Column("changed_by", TITLE, nullable=False),
    Column("reason", Text, nullable=False),
    Column("undone", Boolean, nullable=False, server_default="0"),
    Index("changes_by_proposal", "proposal_id"),
)

clicks = Table(
    "clicks",
    metadata,
    Column("proposal_id", ForeignKey("proposals.id"), primary_key=True),
    Column("month", String(7), primary_key=True),
    Column("clicks", BigInteger, nullable=False),
    Index("clicks_by_month", "month", "clicks"),
)

# The months of clickstream that have been counted, each with its total.
counted_months = Table(
    "counted_months",
    metadata,
    Column("wiki_id", ForeignKey("wikis.id"), primary_key=True),
    Column("month", String(7), primary_key=True),
    Column("clicks", BigInteger, nullable=False),
)

# The same totals for each venue. One that has moved may have several rows for a month.
venue_clicks = Table(
    "venue_clicks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("wiki_id", ForeignKey("wikis.id"), nullable=False),
    Column("venue", TITLE),
    Column("month", String(7), nullable=False),
    Column("clicks", BigInteger, nullable=False),
)

# How far each page's history has been read, and for each job the bot's own list of edits.
bookmarks = Table(
    "bookmarks",
    metadata,
    Column("wiki_id", ForeignKey("wikis.id"), primary_key=True),
    Column("page", String(320), primary_key=True),
    Column("revision", BigInteger, nullable=False),
)

# Pairs that the operator ruled out before they were posted, as 0.2.0's journal gave them back: without their titles.
sealed_pairs = Table(
    "sealed_pairs",
    metadata,
    Column("wiki_id", ForeignKey("wikis.id"), primary_key=True),
    Column("seal", String(32), primary_key=True),
)
