"""How to read server logs."""

from config.settings.base import Group


class LogSettings(Group):
    pass
