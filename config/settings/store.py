"""Where the store is."""

from pydantic import Field

from config.settings.base import Group
from config.settings.places import home


class StoreSettings(Group):
    db: str = Field(default_factory=lambda: str(home() / "desirelines.sqlite"), min_length=1, repr=False)
    """The store: the path of a SQLite file, or a URL such as mysql://user:password@host/database."""
