"""One source page, and the rules that a mention on it must pass."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from config.rules import rules_for
from miner.mentions.letters import lower
from miner.mentions.names import NameCheck, longer_phrases
from miner.mentions.neighbours import Neighbours, neighbours
from miner.mentions.search import Hit, Searcher
from miner.mentions.targets import Origin, Target
from miner.mentions.words import WordCheck
from miner.site import Site
from miner.wikitext.enclosures import Enclosures
from miner.wikitext.everyday import everyday
from miner.wikitext.kinds import PageKind, split_qualifier
from miner.wikitext.links import link_trail
from miner.wikitext.prose import Prose, decode_in_place, read_plain, read_prose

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
        """None, and no parsing, if the text cannot name any of the targets."""
        places = self.searcher.places(text if self.plain else decode_in_place(text), targets)
        if not places:
            return None
        prose = (read_plain if self.plain else read_prose)(self.site, text)
        return SourcePage(self, title, prose, self.searcher.hits(places, prose.mask))


class Passed(NamedTuple):
    hit: Hit
    near: Neighbours
    rivals: list[str]
    """If one of these is another article's title, the words belong to that article."""


class SourcePage:
    def __init__(self, checks: Checks, title: str, prose: Prose, hits: dict[str, list[Hit]]) -> None:
        self.prose, self.hits = prose, hits
        self._checks, self._rules, self._title = checks, checks.rules, title
        self._own_name = split_qualifier(title)[0].lower()
        self._enclosures: dict[int, Enclosures] = {}

    @cached_property
    def kind(self) -> PageKind:
        return PageKind(self._checks.site, self._title, self.prose.text)

    def links_by_template(self, target: Target) -> bool:
        links = self.kind.template_links
        return target.title in links or not links.isdisjoint(target.redirects)

    def mentions(self, target: Target, hits: list[Hit]) -> Iterator[Passed]:
        """Those of the hits that an editor could link."""
        checks, mask = self._checks, self.prose.mask
        for hit in hits[:MOST_TRIES]:
            anchor = mask[hit.start : hit.end]
            if self._breaks_line(anchor) or checks.trail.match(self.prose.text, hit.end):
                continue
            setting = self._setting(target, hit)
            if setting is None:
                continue
            near = neighbours(mask, hit.start, hit.end)
            if not checks.words.is_whole(anchor, near) or self._means_something_else(target, hit, near, setting):
                continue
            if setting:
                yield Passed(hit, near, [])
            elif checks.names.is_whole(anchor, near, target.traits):
                yield Passed(hit, near, self._rivals(hit, anchor, near))

    def _breaks_line(self, anchor: str) -> bool:
        return "\n" in anchor and (not self._checks.plain or anchor.count("\n") > 1)

    def _setting(self, target: Target, hit: Hit) -> str | None:
        """ "italic" or "quotation" for a whole title set that way, empty for ordinary words, None for no place."""
        first, last = self.prose.paragraph(hit.start)
        if first not in self._enclosures:
            self._enclosures[first] = Enclosures(self.prose.mask, first, last)
        setting, style = "", target.traits.style
        for kind, (start, end) in self._enclosures[first].around(hit.start, hit.end):
            inside = self.prose.mask[start:end] if end - start < 300 else self.prose.mask[start : start + 300]
            whole = start >= hit.start and not self.prose.mask[hit.end : min(end, hit.end + 2)].strip(",.")
            if kind == "italic" and inside[:1].islower():
                continue  # Emphasis, not a title.
            if kind == "bold" or not whole or (kind != style and (style or kind == "quotation")):
                return None
            setting = kind
        return setting

    def _means_something_else(self, target: Target, hit: Hit, near: Neighbours, setting: str) -> bool:
        anchor, traits = self.prose.mask[hit.start : hit.end], target.traits
        small = lower(self._rules, anchor)
        if small == self._own_name or self._is_linked_elsewhere(anchor):
            return True
        if setting:
            return False
        if traits.style in ("italic", "quotation") and traits.is_name:
            return True
        if small in self._rules.function_words and not (anchor.isupper() and len(anchor) > 1):
            return True
        if (len(anchor) == 1 and anchor.isascii() and near.opens_sentence()) or everyday(self._rules).is_date(anchor):
            return True
        if traits.is_common and anchor[0].isupper() and anchor[1:].islower() and not near.opens_sentence():
            return not self._rules.capitalises_nouns and hit.fit.phrase.origin == Origin.TITLE
        return self._is_short_name(target, hit, anchor)

    def _is_linked_elsewhere(self, anchor: str) -> bool:
        """The page links the same words, so to another article."""
        return f"[[{anchor}]]" in self.prose.text or f"|{anchor}]]" in self.prose.text

    def _is_short_name(self, target: Target, hit: Hit, anchor: str) -> bool:
        """A surname on its own means whoever the page has named in full."""
        if " " in anchor or not anchor[0].isupper() or self._rules.capitalises_nouns:
            return False
        if anchor in self._title.split() and (hit.fit.phrase.origin != Origin.TITLE or self.kind.is_person):
            return True
        if hit.fit.phrase.origin == Origin.TITLE:
            return False
        return target.traits.is_person or f" {anchor}]]" in self.prose.text

    def _rivals(self, hit: Hit, anchor: str, near: Neighbours) -> list[str]:
        if not self._rules.spaced:
            before = self._checks.words.segments(near.prefix[-8:])[-1:]
            after = self._checks.words.segments(near.suffix[:8])[:1]
            return [*(word + anchor for word in before), *(anchor + word for word in after)]
        anchor = " ".join(anchor.replace("\x04", "").split())
        return longer_phrases(self._rules, anchor, near) + ([anchor] if hit.fit.inflected else [])
