"""How to read server logs."""

from typing import Annotated

from pydantic import Field, StringConstraints

from config.settings.base import Group

PRIVACY_FLOOR = 10


class LogSettings(Group):
    min_clients: Annotated[int, Field(ge=PRIVACY_FLOOR)] = PRIVACY_FLOOR
    """Nothing from logs is output that rests on fewer distinct clients. It can be raised, but not lowered."""
    triangle_margin: Annotated[float, Field(gt=0, lt=1)] = 0.1
    """By how much Pr(target | source, middle) must exceed Pr(target | middle)."""
    article_path: Annotated[str, StringConstraints(pattern=r"^/([^?$]*/)?\$1$")] | None = None
    """The wiki's article path, such as /view/$1. The default is the wiki's own, or else the one that the log uses."""
    log_hosts: tuple[str, ...] = ()
    """The wiki's host names in the logs. The default is the wiki's own, or else the busiest one."""
