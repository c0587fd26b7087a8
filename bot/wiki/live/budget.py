"""How much one command may ask of a live wiki."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from bot.wiki.client import Wiki
from config.settings import LiveSettings

MEGABYTE = 1_000_000
RESERVE = 0.15
"""The share that is kept for the targets of the sources that were read, and for posting."""

Item = TypeVar("Item")


class Budget:
    def __init__(self, wiki: Wiki, settings: LiveSettings) -> None:
        self._wiki = wiki
        self._settings = settings
        self._started = time.monotonic()

    def __str__(self) -> str:
        most = self._settings
        return f"{most.max_requests:,} requests, {most.max_megabytes:,g} MB or {most.max_minutes:,g} minutes"

    def exhausted(self, more_bytes: int = 0) -> str | None:
        """The setting that allows no more sources to be read, or none of that size."""
        requests, received = self._wiki.usage
        used = {
            "max_requests": requests,
            "max_megabytes": (received + more_bytes) / MEGABYTE,
            "max_minutes": (time.monotonic() - self._started) / 60,
        }
        return next((name for name in used if used[name] >= (1 - RESERVE) * getattr(self._settings, name)), None)

    def parts(self, items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
        """So many at a time, for as long as the budget lasts."""
        for start in range(0, len(items), size):
            if self.exhausted():
                return
            yield items[start : start + size]
