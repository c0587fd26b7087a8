"""What to read."""

from pathlib import Path

from pydantic import Field

from config.settings import places
from config.settings.base import Group


class InputSettings(Group):
    paths: tuple[Path, ...] = ()
    """Files of navigation paths."""
    clickstream: tuple[Path, ...] = ()
    """Clickstream files, one a month. With no traces at all, the wiki's newest published months are used."""
    logs: tuple[Path, ...] = ()
    """Web server logs."""
    pages: tuple[Path, ...] = ()
    """An XML dump, its parts, or a folder of plain texts. Without it, pages come from the live wiki."""
    links: Path | None = None
    """The links between plain texts, as source-tab-target lines."""
    cache_dir: Path = Field(default_factory=places.cache)
    """Where downloads and indexes are kept, all of which can be rebuilt. The default is the user's cache folder, or
    $TOOL_DATA_DIR/cache on Toolforge."""
