"""How much one command may ask of a live wiki. Every request that reads passes here."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bot.wiki.adapter import RequestCount
from config.errors import BudgetSpentError

MEGABYTE = 1_000_000


class Limits(NamedTuple):
    """Named as the settings are."""

    max_requests: float = float("inf")
    max_megabytes: float = float("inf")
    max_minutes: float = float("inf")


class Budget:
    def __init__(self) -> None:
        self.limits = Limits()
        self._held = 0.0
        self.restart(RequestCount(0, 0, 0))

    def restart(self, usage: RequestCount) -> None:
        self.was_spent = False
        """Whether any work has been stopped."""
        self._before, self._started = usage, time.monotonic()
        self._bytes, self._largest_reply = usage.bytes, 0

    def __str__(self) -> str:
        return "{:,} requests, {:,g} MB or {:,g} minutes".format(*self.limits)

    def check(self, usage: RequestCount) -> None:
        """Raises unless there is room for one more reply, as large as any so far."""
        self._bytes, self._largest_reply = usage.bytes, max(self._largest_reply, usage.bytes - self._bytes)
        # Edits are minutes apart on some wikis, so the time ends only the work that holds back for them.
        minutes = (time.monotonic() - self._started) / 60 if self._held else 0
        size = usage.bytes - self._before.bytes + self._largest_reply
        needed = Limits(usage.requests - self._before.requests + 1, size / MEGABYTE, minutes)
        for setting, amount, limit in zip(Limits._fields, needed, self.limits, strict=True):
            if amount > limit * (1 - self._held):
                self.was_spent = True
                raise BudgetSpentError(f"{setting} ({limit:,g}) is {'nearly ' * bool(self._held)}reached")

    @contextmanager
    def holding_back(self, share: float) -> Iterator[None]:
        """Keeps this share of each limit for the work that comes afterwards."""
        before, self._held = self._held, 1 - (1 - self._held) * (1 - share)
        try:
            yield
        finally:
            self._held = before
