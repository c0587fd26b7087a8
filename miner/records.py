"""The records that enter and leave the miner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

UNTITLED = "(text)"
"""The title of a document that was given none."""


class Document(NamedTuple):
    """An article, a draft or any other text that may get links."""

    title: str
    text: str
    links: Sequence[str] | None = None
    """The titles that a plain text links to. None for wikitext, which holds its own links."""


class Pair(NamedTuple):
    """Titles with spaces, as a reader sees them."""

    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Mention:
    """An edit that makes a link: `replacement` takes the place of `anchor`, at `text[start:end]` in code points.

    Where the source doesn't name the target it is only a place, and a guess: `anchor` and `replacement` are empty,
    `start` and `end` are both the end of the paragraph that fits best, and `context` is that paragraph's last
    sentence, with an empty `highlight` at its end. In a page with no paragraph it is the text's end, with no context.
    """

    anchor: str
    start: int
    end: int
    replacement: str
    context: str
    """The sentence as a reader sees it: plain text, on one line."""
    highlight: tuple[int, int]
    """Where the words are in `context`."""
    section: int
    """The number that MediaWiki's edit links take. The lead is 0."""
    heading: str

    @property
    def around(self) -> tuple[str, str, str]:
        """The sentence in three parts: before the words, the words, and after them."""
        start, end = self.highlight
        return self.context[:start], self.context[start:end], self.context[end:]


@dataclass(frozen=True, slots=True)
class Suggestion:
    source: str
    target: str
    mention: Mention
    score: float
    expected_clicks: float | None = None
    """Clicks a month that the link should get. None where the traces tell nothing about months."""
    readers: float = 0.0
    """How many readers the evidence rests on."""
    kind: str = ""
    """The strongest kind of evidence: paths, clickstream, logs or simulated. With none, scan."""
    why: str = ""
    """The evidence in an editor's words, as plain text. With no anchor, also why the two belong together."""
    evidence: dict[str, Any] = field(default_factory=dict)
    """The pair's non-empty columns of the demand table."""
    description: str = ""
    """What the target is, in a few words of plain text."""
    tier: Literal["sure", "check"] = "sure"
    """Whether the score reaches the cut, or a person should look twice."""
    quote: str = ""
    """With no anchor: the sentence in which the target speaks of the source, if it does. Plain text, on one line."""

    @property
    def pair(self) -> Pair:
        return Pair(self.source, self.target)


class Selection(list[Suggestion]):
    """The suggestions that were chosen, best first."""

    unhelped: frozenset[str] = frozenset()
    """With `orphans`: those whose likely sources were all judged, and none was good enough or allowed.

    Not those that only found no room, or that the budget left for another day. One whose pairs were all proposed
    before is among them, so a run takes away the targets of its open rows.
    """
