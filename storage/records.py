"""The records that the store keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from miner.records import Pair, Suggestion

OPERATOR, LOGGED_OUT = "(operator)", "(logged out)"
TALK = "talk"
"""The venue of proposals on talk pages. Any other venue is a worklist's title."""
ASKED_FOR = "asked:"
"""So begins the scope of a list that editors asked for."""
SETTLING_TIME = timedelta(days=30)
"""For this long a finished proposal is checked on every run, and the removal of its link is a revert."""


class Status(StrEnum):
    QUEUED = "queued"
    """Chosen, and not yet seen on the wiki."""
    POSTED = "posted"
    ACCEPTED = "accepted"
    """A person put the link in the article."""
    DECLINED = "declined"
    REVERTED = "reverted"
    """The link was added, and someone else removed it."""
    EXPIRED = "expired"
    """Something is in the way, and nobody judged it. It is open again once the obstacle has gone."""
    RETIRED = "retired"
    """Nobody touched it, and a better one took its place."""
    WITHDRAWN = "withdrawn"
    """The operator took it back."""


OPEN = (Status.QUEUED, Status.POSTED)
JUDGED = (Status.ACCEPTED, Status.DECLINED, Status.REVERTED)
FINAL = (Status.RETIRED, Status.WITHDRAWN)
"""Nothing on the wiki changes these."""


class Key(NamedTuple):
    """The wiki's page ids when the pair was proposed. Unlike titles, they outlast a move."""

    source: int
    target: int


class Act(NamedTuple):
    """Something that a person did about a proposal."""

    by: str
    at: datetime
    revision: int = 0
    """The edit that did it. 0 for the operator's commands, and where it is not known."""
    reason: str = ""
    fault: str | None = None
    """The kind of a decline's reason: everyday, sense or span."""


@dataclass(frozen=True)
class HeldUntil:
    """The wiki refused the row, or its page can't take it yet. A run tries again from this moment on."""

    moment: datetime


@dataclass(frozen=True)
class FilterWarned:
    """A second try would pass the filter's warning, so there is none until the operator reopens the row."""


Hold = HeldUntil | FilterWarned


class SeeAlso(NamedTuple):
    """An article's list of related articles."""

    name: str
    section: int
    """Its number. If it is yet to be made, that of the section which it would follow."""
    new_heading: str = ""
    """The line that makes it, if the article has none."""
    place: str = ""
    """The fingerprint of the line above which it is made. Empty for the end of the page."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """A suggestion, what people have done about it, and the status that follows from that."""

    key: Key
    suggestion: Suggestion
    venue: str
    place: str = ""
    """The fingerprint by which the user script finds the sentence."""
    search: str = ""
    """Wikitext that holds the words, and that finds them in an edit box. Just the words, if they stand only once."""
    redirect: str = ""
    """The redirect by whose title the words name the target, if that is how they do."""
    unmentioned: bool = False
    """Whether its source didn't name the target when it was proposed. It has an anchor while the source does."""
    see_also: SeeAlso | None = None
    """Where a line could link the target, while there is no anchor."""
    ties: str = ""
    """The end of its `why`: what the two articles' texts show to connect them."""
    unconnected: bool = False
    """Whether it has no anchor, and breaks the rule for living people."""
    orphan: bool = False
    """Whether it was proposed because no article linked its target."""
    status: Status = Status.QUEUED
    reason: str = ""
    changed_by: str = ""
    page: str = ""
    """Where it was posted."""
    posted_at: datetime | None = None
    hold: Hold | None = None
    """What keeps or last kept its row from being posted. Only posting, a verdict or reopening clears it."""
    takedown_owed_since: datetime | None = None
    """Set while a withdrawn row may still stand on the wiki."""

    link: Act | None = None
    removal: Act | None = None
    decline: Act | None = None
    former_decline: Act | None = None
    """The last one that stopped counting. It is its author's again if the mark comes back."""
    reopening: Act | None = None
    """The operator's. Marks made before it no longer count."""

    revision: int = 0
    """The source's last checked revision that was not a blanking or the like."""
    size: int = 0
    """The source's least length in such a revision. 0 until its text has been checked."""
    text_obstacle: str = ""
    """Why the words could not be linked in the text that was last checked."""
    shown_mark: str = ""
    """The kind of mark that its row showed, whether that counted or not: done or not_done."""
    archived: bool = False
    """Whether the store knows of its row in an archive, whose stamp then tells it nothing new."""
    decliner_blocked: bool = False
    """Whether the author of its decline, or else of its former one, was blocked when a run last asked."""
    left_comments: bool = False
    """Whether its row left the list with people's words on it, and has not been back since."""
    described: int = 0
    """The target's revision that the description is from. 0 if it has not been read on the live wiki."""
    quoted: str = ""
    """A checksum of the articles' words that its row on a talk page was last seen to quote."""
    redacted: str = ""
    """The same of the words that an admin took out of its row."""

    @property
    def pair(self) -> Pair:
        return self.suggestion.pair

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def needs_words(self) -> bool:
        """Whether an editor would have to write a sentence or a line for the link."""
        return self.unmentioned and not self.suggestion.mention.anchor

    def is_held(self, at: datetime) -> bool:
        return at < self.hold.moment if isinstance(self.hold, HeldUntil) else self.hold is not None

    def act(self, status: str) -> Act | None:
        """The act that would give it this status: its link, decline or removal. None for any other status."""
        acts: dict[str, Act | None] = dict(zip(JUDGED, (self.link, self.decline, self.removal), strict=True))
        return acts.get(status)


class VenueRecord(NamedTuple):
    name: str
    scope: str = ""
    """What tells one list from another when its title changes."""
    moved_to: str | None = None
    """Set until the old pages have been tidied."""
    evidence: str = ""
    """The month whose figures its open rows quote."""
    unhelped: Sequence[str] | None = None
    """On a list for orphans, those for which no source was found."""

    @property
    def is_asked_for(self) -> bool:
        return self.scope.startswith(ASKED_FOR)

    @property
    def group(self) -> str:
        """The category or banner for which an asked list is topped up, if it is."""
        return self.scope.removeprefix(ASKED_FOR) if self.is_asked_for else ""


def now() -> datetime:
    """All stored times are UTC, in whole seconds."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
