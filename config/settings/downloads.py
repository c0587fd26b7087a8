"""Where published clickstreams come from."""

from pathlib import Path

from pydantic import Field

from config.settings.base import Group

CACHE_GIGABYTES = 5.0


class DownloadSettings(Group):
    months: int = Field(1, ge=1, le=12)
    """How many of the newest published months to combine."""
    clickstream_url: str = Field("https://dumps.wikimedia.org/other/clickstream/", pattern=r"^https?://[^/\s]+\S*$")
    """Where the months are published, each in a folder named like 2026-09."""
    clickstream_mount: Path = Path("/public/dumps/public/other/clickstream")
    """A folder laid out in the same way, as on Toolforge. If it has the wiki's months, nothing is downloaded."""
    clickstream_cache_gigabytes: float = Field(CACHE_GIGABYTES, ge=0)
    """The most that downloaded and mined months take in the cache. Those in use always stay."""
