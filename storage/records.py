"""The records that the store keeps."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from miner.records import Pair, Suggestion


class Status(StrEnum):
    QUEUED = "queued"
    """Chosen, and not yet seen on the wiki."""
    POSTED = "posted"
    ACCEPTED = "accepted"
    DECLINED = "declined"
    REVERTED = "reverted"
    """The link was added, and then removed."""
    EXPIRED = "expired"
    """It no longer applies, and nobody judged it."""


OPEN = (Status.QUEUED, Status.POSTED)


class Key(NamedTuple):
    """The wiki's page ids when the pair was proposed. Unlike titles, they outlast a move."""

    source: int
    target: int


@dataclass(frozen=True, slots=True)
class Proposal:
    """A suggestion, and what has become of it."""

    key: Key
    suggestion: Suggestion
    venue: str
    """The title of its worklist, or "talk"."""
    place: str = ""
    """The fingerprint by which the user script finds the sentence."""
    revision: int = 0
    """The source's revision when it was last checked."""
    status: Status = Status.QUEUED
    reason: str = ""
    changed_by: str = ""
    page: str = ""
    """Where it was posted."""
    posted_at: datetime | None = None
    linked_at: datetime | None = None
    """When the link was first seen in the article."""
    retry_at: datetime | None = None
    """Set while a queued proposal is held back."""

    @property
    def pair(self) -> Pair:
        return self.suggestion.pair

    @property
    def is_open(self) -> bool:
        return self.status in OPEN


def now() -> datetime:
    """All stored times are UTC, in whole seconds."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
