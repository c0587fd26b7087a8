"""What a place to post must offer, and how a proposal that can't be posted is held back."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from bot.run.ledger import Ledger
from config.errors import RefusedError
from storage.records import Proposal, Status, now

log = logging.getLogger(__name__)

# Hitting a filter again and again gets a bot blocked.
REST_AFTER_REFUSAL = timedelta(days=30)
MOST_REFUSALS = 10


class Venue(Protocol):
    name: str

    def read(self) -> None:
        """Shows its pages to the run's `Reading`."""

    def occupied(self) -> int:
        """How many of its posted proposals count against the limit."""

    def publish(self) -> None:
        """Posts the proposals that are due, or holds them back."""


class Holds:
    """A held proposal stays queued, with the reason, and leaves its place on the list to another."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.refusals: list[str] = []

    def hold(self, proposals: Sequence[Proposal], reason: str, until: datetime | None = None) -> None:
        """Without `until`, the next run looks again."""
        queued = [proposal for proposal in proposals if proposal.status == Status.QUEUED]
        if any(proposal.reason != reason for proposal in queued):
            log.info("Holding back %s: %s", ", ".join(" → ".join(proposal.pair) for proposal in queued), reason)
        self._ledger.record(replace(held, reason=reason, retry_at=until or held.retry_at or now()) for held in queued)

    def refuse(self, proposal: Proposal, reason: str) -> None:
        """For a row whose text the wiki won't take."""
        if proposal.status == Status.POSTED:
            self._ledger.record(
                [replace(proposal, status=Status.EXPIRED, reason=f"its new text was refused: {reason}")]
            )
        self.hold([proposal], reason, now() + REST_AFTER_REFUSAL)
        self.refusals.append(reason)
        if len(self.refusals) == MOST_REFUSALS:
            raise RefusedError(f"the wiki has refused {MOST_REFUSALS} rows, the last with: {reason}")
