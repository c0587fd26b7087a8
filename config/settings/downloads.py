"""Where published clickstreams come from."""

from config.settings.base import Group


class DownloadSettings(Group):
    months: int = 1
    """How many of the newest published months to combine."""
