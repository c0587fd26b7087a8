"""The journal is no longer written, so nothing waits for it."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.drop_table("journal_queue", if_exists=True)
