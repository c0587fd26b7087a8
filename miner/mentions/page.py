"""One source page, and the rules that a mention on it must pass."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from config.rules import rules_for
from miner.mentions.names import NameCheck, longer_phrases
from miner.mentions.neighbours import Neighbours, neighbours
from miner.mentions.search import Hit, Searcher
from miner.mentions.senses import Senses, yields_to_article
from miner.mentions.targets import Target
from miner.mentions.words import WordCheck
from miner.wikitext.enclosures import Enclosures
from miner.wikitext.kinds import PageKind
from miner.wikitext.links import link_trail
from miner.wikitext.prose import PADDING, Prose, decode_in_place, read_prose
from miner.wikitext.site import Site

MOST_TRIES = 40
"""Mentions of one target to try on one page."""


class Checks:
    """What is prepared once for a wiki."""

    def __init__(self, site: Site, *, plain: bool = False) -> None:
        self.site, self.plain = site, plain
        self.rules = rules_for(site.language)
        self.searcher = Searcher(self.rules)
        self.words, self.names = WordCheck(self.rules), NameCheck(self.rules)
        self.trail = link_trail(site)

    def search(self, title: str, text: str, targets: list[Target]) -> "SourcePage | None":
        """None if the page's prose names none of the targets. A text that cannot name any is not parsed."""
        places = self.searcher.places(text if self.plain else decode_in_place(text), targets)
        if not places:
            return None
        prose = read_prose(self.site, text, plain=self.plain)
        hits = self.searcher.hits(places, prose.mask)
        return SourcePage(self, title, prose, hits) if hits else None


class Setting(Enum):
    PROSE = auto()
    WORK = auto()
    """The whole of a title in italics or quotation marks, as the target's own article sets it."""
    ENCLOSED = auto()
    """In bold, in a quotation or in the title of another work."""


class Passed(NamedTuple):
    hit: Hit
    near: Neighbours
    rivals: list[str]
    """If one of these is another article's title, the words belong to that article."""


class SourcePage:
    def __init__(self, checks: Checks, title: str, prose: Prose, hits: dict[Target, list[Hit]]) -> None:
        self.prose, self.hits = prose, hits
        self._kind = PageKind(checks.site, title, prose.text)
        self._checks = checks
        self._senses = Senses(checks.rules, title, prose, self._kind)
        self._enclosures: dict[int, Enclosures] = {}

    def may_link(self, target: Target, *, hide_links: bool = False) -> bool:
        """False on a disambiguation page, and where a hatnote links the target already."""
        links = set() if hide_links else self._kind.template_links
        return not self._kind.is_disambiguation and links.isdisjoint([target.title, *target.redirects])

    def mentions(self, target: Target, hits: list[Hit]) -> Iterator[Passed]:
        """Those of the hits that an editor could link."""
        for hit in hits[:MOST_TRIES]:
            if self._can_be_bracketed(hit) and (passed := self._judge(target, hit)):
                yield passed

    def _can_be_bracketed(self, hit: Hit) -> bool:
        """Not across lines, except in wrapped plain text, nor before the rest of an entity, formula or link trail."""
        mask = self.prose.mask
        return (
            mask.count("\n", hit.start, hit.end) <= self._checks.plain
            and not mask.startswith(PADDING, hit.end)
            and not self.prose.text.startswith(("<sub", "<sup"), hit.end)
            and not self._checks.trail.match(self.prose.text, hit.end)
        )

    def _judge(self, target: Target, hit: Hit) -> Passed | None:
        mask, setting = self.prose.mask, self._setting(target, hit)
        anchor, near = mask[hit.start : hit.end], neighbours(mask, hit.start, hit.end)
        if (
            setting == Setting.ENCLOSED
            or not self._checks.words.is_whole(anchor, near)
            or self._senses.is_taken(anchor)
        ):
            return None
        if setting == Setting.WORK:
            # A magazine's name in italics may begin the name of its chart.
            goes_on = not near.suffix and near.after and (near.after[0][0].isupper() or near.after[0][0].isdigit())
            return None if goes_on else Passed(hit, near, [])
        if not self._checks.names.is_whole(anchor, near, target.traits, mask):
            return None
        if self._senses.is_other(target, hit.fit.phrase, anchor, near):
            return None
        return Passed(hit, near, self._rivals(hit, anchor, near))

    def _setting(self, target: Target, hit: Hit) -> Setting:
        mask, (first, last) = self.prose.mask, self.prose.paragraph(hit.start)
        if first not in self._enclosures:
            self._enclosures[first] = Enclosures(mask, first, last)
        setting, style = Setting.PROSE, target.traits.style
        for kind, (start, end) in self._enclosures[first].around(hit.start, hit.end):
            if kind == "italic" and mask[start].islower():
                continue  # Emphasis, not a title.
            whole = start >= hit.start and not mask[hit.end : min(end, hit.end + 2)].strip(",.")
            if not whole or kind != (style or "italic"):
                return Setting.ENCLOSED
            setting = Setting.WORK
        return setting

    def _rivals(self, hit: Hit, anchor: str, near: Neighbours) -> list[str]:
        anchor, phrase = " ".join(anchor.replace(PADDING, "").split()), hit.fit.phrase
        # "Windows" has an article of its own.
        rivals = [anchor] * hit.fit.inflected + [phrase.text] * yields_to_article(phrase, near)
        if self._checks.rules.spaced:
            return rivals + longer_phrases(self._checks.rules, anchor, near)
        before, after = self._checks.words.next_segments(near)
        return rivals + [longer for longer in (before + anchor, anchor + after) if longer != anchor]
