"""How suggestions are ordered and chosen."""

from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt

from config.settings.base import Group


class RankingSettings(Group):
    ranker: Literal["learned", "frequency", "relatedness", "svd"] = "learned"
    """What orders the suggestions."""
    model: Path | None = None
    """A ranker that `train` wrote."""
    limit: NonNegativeInt = 100
    """How many suggestions. 0 gives every candidate, with no score cut and no cap for each article."""
    least_confidence: float = Field(0.3, ge=0, le=1)
    """The learned ranker leaves out suggestions of which it is less sure than this."""
    source: tuple[str, ...] = ()
    """Only links from these articles."""
    target: tuple[str, ...] = ()
    """Only links to these articles."""
