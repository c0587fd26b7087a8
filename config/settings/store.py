"""Where the store is."""

from pydantic import Field

from config.settings.base import Group


class StoreSettings(Group):
    db: str = Field(default="desirelines.sqlite", min_length=1, repr=False)
    """The store: the path of a SQLite file, or a URL such as mysql://user:password@host/database."""
