"""How much one command may ask of a live wiki."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from bot.wiki.client import Wiki
from config.settings import LiveSettings
from miner.pages.corpus import Allowance

MEGABYTE = 1_000_000
FOR_SOURCES, FOR_READING = 0.96, 0.98
"""Shares of the budget. The rest is for the step that is under way."""
BEST_PACKING = 1 / 3
"""What gzip makes of wikitext."""

Item = TypeVar("Item")


class Budget:
    def __init__(self, wiki: Wiki, settings: LiveSettings) -> None:
        self._wiki = wiki
        self._settings = settings
        self._started = time.monotonic()

    def __str__(self) -> str:
        most = self._settings
        return f"{most.max_requests:,} requests, {most.max_megabytes:,g} MB or {most.max_minutes:,g} minutes"

    def used(self, more_text: int = 0) -> dict[str, float]:
        """The share of each setting, if so many more bytes of text were fetched."""
        usage = self._wiki.usage
        packing = max(usage.bytes / max(usage.unpacked_bytes, 1), BEST_PACKING)
        amounts = {
            "max_requests": usage.requests,
            "max_megabytes": (usage.bytes + packing * more_text) / MEGABYTE,
            "max_minutes": (time.monotonic() - self._started) / 60,
        }
        return {name: amount / getattr(self._settings, name) for name, amount in amounts.items()}

    def exhausted(self, more_text: int = 0) -> str | None:
        """The setting that allows no more sources to be read, or none of that size."""
        return next((name for name, share in self.used(more_text).items() if share >= FOR_SOURCES), None)

    def allowance(self, more_text: int) -> Allowance:
        return Allowance(str(self), self.exhausted(more_text), spent=max(self.used(more_text).values()) >= FOR_READING)

    def parts(self, items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
        """So many at a time, for as long as the budget lasts."""
        for start in range(0, len(items), size):
            if self.exhausted():
                return
            yield items[start : start + size]
