"""Which wiki to talk to, and as whom."""

from config.settings.base import Group


class ConnectionSettings(Group):
    wiki: str | None = None
    """A database name such as enwiki, or the URL of any wiki's api.php."""
    contact: str | None = None
    """How to reach the operator: an email address or a user page. Wikimedia requires it."""
