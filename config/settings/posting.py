"""Where and how much the bot posts."""

from config.settings.base import Group


class PostingSettings(Group):
    worklist: str | None = None
    """The page that holds the worklist. The default is a subpage of the bot's user page."""
    talk: bool = False
    """Post to each article's talk page instead of the worklist."""
