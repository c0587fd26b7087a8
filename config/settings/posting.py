"""Where and how much the bot posts."""

from pydantic import Field, NonNegativeInt, PositiveInt

from config.settings.base import Group


class PostingSettings(Group):
    worklist: str | None = None
    """The page that holds the worklist. The default is User:<the bot>/Worklist."""
    rows_per_page: int = Field(default=200, ge=1, le=500)
    """When a page of the worklist has this many rows, new ones go to a subpage."""
    divide: tuple[str, ...] = ()
    """Categories and WikiProject banners, such as "Category:Birds" or "WikiProject Birds", that get a subpage."""
    talk: bool = False
    """Post to each article's talk page instead of the worklist."""
    talk_pause_days: NonNegativeInt = 90
    """How long the bot stays away from a talk page after posting there."""
    max_edits: PositiveInt = 150
    """The most edits that one run tries. What is left stays queued for the next."""
