"""Where the store is."""

from config.settings.base import Group


class StoreSettings(Group):
    db: str = "desirelines.sqlite"
    """The store: the path of a SQLite file, or a database URL."""
