"""How much one command may ask of a live wiki. Every request passes here, also logins, edits and retries."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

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
        self._share: Limits | None = None
        """The lower limits of the work in hand."""
        self._foreseen: int | None = None
        self.restart()

    def restart(self) -> None:
        self.was_spent = False
        """Whether any work has been stopped, other than at the end of its own share."""
        self._requests = self._bytes = self._largest_reply = 0
        self._started = time.monotonic()

    def __str__(self) -> str:
        return "{:,} requests, {:,g} MB or {:,g} minutes".format(*self.limits)

    @property
    def left(self) -> Limits:
        """For the work in hand."""
        return Limits(*(limit - used for limit, used in zip(self._share or self.limits, self._used, strict=True)))

    def check(self) -> None:
        """Raises unless there is room for one more reply: of the foreseen size, or else as large as any so far."""
        size = self._largest_reply if self._foreseen is None else self._foreseen
        # Edits are minutes apart on some wikis, so the time ends only the work that holds back for them.
        needed = Limits(1, size / MEGABYTE, 0 if self._share else -float("inf"))
        for setting, amount, left, limit in zip(Limits._fields, needed, self.left, self.limits, strict=True):
            if amount > left:
                self.was_spent = True
                raise BudgetSpentError(f"the budget of {setting} = {limit:,g} is {'nearly ' * bool(self._share)}spent")

    def count(self, reply_bytes: int) -> None:
        self._requests += 1
        self._bytes += reply_bytes
        if self._foreseen is None:
            self._largest_reply = max(self._largest_reply, reply_bytes)

    @contextmanager
    def foreseeing(self, reply_bytes: int) -> Iterator[None]:
        self._foreseen = reply_bytes
        try:
            yield
        finally:
            self._foreseen = None

    @contextmanager
    def holding_back(self, share: float) -> Iterator[None]:
        """Keeps this share of each limit for the work that comes afterwards."""
        with self._within(Limits(*(limit * (1 - share) for limit in self._share or self.limits))):
            yield

    @contextmanager
    def at_most(self, share: float) -> Iterator[None]:
        """For work that can stop anywhere: it ends quietly once it has used this share of a limit."""
        was_spent = self.was_spent
        ends = (used + share * limit for used, limit in zip(self._used, self.limits, strict=True))
        with suppress(BudgetSpentError), self._within(Limits(*map(min, ends, self._share or self.limits))):
            yield
        self.was_spent = was_spent

    @contextmanager
    def _within(self, share: Limits) -> Iterator[None]:
        before, self._share = self._share, share
        try:
            yield
        finally:
            self._share = before

    @property
    def _used(self) -> Limits:
        return Limits(self._requests, self._bytes / MEGABYTE, (time.monotonic() - self._started) / 60)
