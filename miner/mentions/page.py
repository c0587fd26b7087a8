"""One source page, and the rules that a mention on it must pass."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from config.rules import rules_for
from miner.mentions.lines import line_rejection, passage
from miner.mentions.names import NameCheck, longer_phrases
from miner.mentions.rejections import Rejection
from miner.mentions.senses import Senses, yields_to_article
from miner.mentions.spelling import Fit
from miner.mentions.targets import Origin, Phrase, Target
from miner.mentions.words import Neighbours, Setting, WordCheck, is_glossed, is_piece_of_code, neighbours, touches_link
from miner.wikitext.enclosures import APOSTROPHE, Enclosures
from miner.wikitext.kinds import PageKind
from miner.wikitext.links import link_trail, linked_titles
from miner.wikitext.prose import PADDING, Prose
from miner.wikitext.site import Site


class Checks:
    """What is prepared once for a wiki."""

    def __init__(self, site: Site, *, plain: bool = False) -> None:
        self.site, self.plain = site, plain
        self.rules = rules_for(site.language)
        self.words, self.names = WordCheck(self.rules), NameCheck(self.rules)
        self.trail = link_trail(site)
        self.prefixes = [f"{namespace}:" for namespace in site.content_namespaces.values() if namespace]


@dataclass(slots=True)
class Hit:
    """Words that spell one of a target's phrases."""

    start: int
    end: int
    fit: Fit


@dataclass(slots=True)
class CheckedHit:
    """A batch holds thousands, so they don't keep the words around them."""

    fit: Fit
    setting: Setting
    rejections: list[Rejection]
    rivals: list[str]
    """If one of these is another article's title, the words belong to that article."""
    longer: list[str]
    """Those rivals that are longer than the words. It is enough that the wiki links one of these."""


class SourcePage:
    def __init__(self, checks: Checks, title: str, prose: Prose) -> None:
        self.prose = prose
        self._kind = PageKind(checks.site, title, prose.text)
        self._checks, self._title = checks, title
        self._original, self._language = checks.site.translated(title)
        self._senses = Senses(checks.rules, checks.site.bare_title(title), prose, self._kind)
        self._enclosures: dict[int, Enclosures] = {}
        self._lines: dict[int, Rejection | None] = {}

    def pair_rejections(self, target: Target) -> Iterator[Rejection]:
        """What speaks against any link from this page to the target."""
        if target.traits.rejection:
            yield target.traits.rejection
        if self._kind.is_disambiguation:
            yield Rejection.SOURCE_DISAMBIGUATES
        if not self._kind.template_links.isdisjoint([target.title, *target.redirects]):
            yield Rejection.HATNOTE
        original, language = target.translated
        if self._senses.links_alike(target) or (self._language and original in self._linked_originals):
            yield Rejection.LINKED_ALIKE
        if (language or self._language) and original == self._original:
            yield Rejection.OWN_ORIGINAL
        if language and language.lower() not in (self._language.lower(), f"/{self._checks.site.language}"):
            yield Rejection.OTHER_LANGUAGE

    @cached_property
    def _linked_originals(self) -> set[str]:
        site = self._checks.site
        return {site.translated(title)[0] for title in linked_titles(site, self.prose.text, self._title)}

    def check(self, target: Target, hit: Hit, tolerated: Container[Rejection]) -> CheckedHit | None:
        """None as soon as the words break a rule that is not tolerated."""
        mask, rejections = self.prose.mask, []
        anchor, near = mask[hit.start : hit.end], neighbours(mask, hit.start, hit.end)
        enclosure, is_work = self._enclosure(target, hit)
        for rejection in self._rejections(target, hit, anchor, near, enclosure, is_work):
            if rejection not in tolerated:
                return None
            rejections.append(rejection)
        rivals, longer = ([], []) if is_work else self._rivals(hit.fit, anchor, near)
        return CheckedHit(hit.fit, self._checks.words.setting(near), rejections, rivals, longer)

    def _rejections(
        self, target: Target, hit: Hit, anchor: str, near: Neighbours, enclosure: Rejection | None, is_work: bool
    ) -> Iterator[Rejection]:
        if hit.fit.phrase.origin >= Origin.ANCHOR:
            yield from self._doubts_about_phrase(target, hit.fit.phrase)
        if not self._can_be_bracketed(hit):
            yield Rejection.SPLIT_MARKUP
        if enclosure:
            yield enclosure
        if touches_link(near):
            yield Rejection.BESIDE_LINK
        if in_word := self._checks.words.rejection(anchor, near):
            yield in_word
        if (near.prefix or near.suffix) and is_piece_of_code(self.prose.text, hit.start, hit.end):
            yield Rejection.PART_OF_WORD
        if taken := self._senses.taken(anchor):
            yield taken
        if line := self._line(hit.start):
            yield line
        if not is_work:
            yield from self._doubts_about_words(target, hit, anchor, near)
        # A magazine's name in italics may begin the name of its chart.
        elif not near.suffix and near.after and (near.after[0][0].isupper() or near.after[0][0].isdigit()):
            yield Rejection.PART_OF_NAME

    def _doubts_about_phrase(self, target: Target, phrase: Phrase) -> Iterator[Rejection]:
        """For one that is no title or redirect."""
        if not phrase.established:
            yield Rejection.RARE_ANCHOR
        if phrase.origin == Origin.ANCHOR and target.lacks(phrase):
            yield Rejection.UNRELATED_ANCHOR
        if phrase.origin == Origin.SURNAME and self._senses.has_longer_name(phrase.text):
            yield Rejection.NAMED_IN_FULL

    def _doubts_about_words(self, target: Target, hit: Hit, anchor: str, near: Neighbours) -> Iterator[Rejection]:
        """For words that are not set as the title of a work."""
        traits, phrase, mask = target.traits, hit.fit.phrase, self.prose.mask
        if in_name := self._checks.names.rejection(anchor, near, traits, mask):
            yield in_name
        yield from self._senses.rejections(target, phrase, anchor, near)
        is_inflected_name = hit.fit.inflected and anchor[0].isupper() and not near.opens_sentence()
        if self._senses.is_short_form(target, hit.start, phrase.text if is_inflected_name else anchor, near):
            yield Rejection.SHORT_FORM
        if self._checks.names.follows_head(anchor, near, traits, mask):
            yield Rejection.AFTER_HEAD
        if self._checks.words.is_in_term(anchor, near, mask):
            yield Rejection.COMPOUND
        if common := self._common_word(target, anchor, near):
            yield common
        if hit.fit.unaccented and " " not in anchor and not self._is_plainly_a_name(target, anchor, near):
            yield Rejection.MISSING_ACCENT
        is_term = not traits.is_name and (traits.is_common or not anchor[0].isupper())
        if is_term and is_glossed(self.prose.text, hit.start, hit.end):
            yield Rejection.GLOSSED
        if linked := self._senses.linked_in_effect(target, phrase, is_term=is_term):
            yield linked
        yield from self._senses.other_subjects(target, phrase, hit.start)

    def _common_word(self, target: Target, anchor: str, near: Neighbours) -> Rejection | None:
        checks = self._checks
        is_housekeeping = not checks.site.is_wikipedia and target.translated[0].lower() in checks.rules.housekeeping
        if is_housekeeping and not self._is_plainly_a_name(target, anchor, near):
            return Rejection.HOUSEKEEPING
        return Rejection.VERB if checks.words.is_verb(anchor, near) else None

    def _is_plainly_a_name(self, target: Target, anchor: str, near: Neighbours) -> bool:
        has_telling_capital = not near.opens_sentence() and not self._checks.rules.capitalises_nouns
        return anchor[0].isupper() and (target.traits.is_name or has_telling_capital)

    def _line(self, position: int) -> Rejection | None:
        first, last = passage(self.prose, position)
        if first not in self._lines:
            self._lines[first] = line_rejection(self._checks.rules, self.prose, first, last)
        return self._lines[first]

    def _can_be_bracketed(self, hit: Hit) -> bool:
        """Not across lines, except in wrapped plain text, nor before the rest of an entity, formula or link trail."""
        mask = self.prose.mask
        return (
            mask.count("\n", hit.start, hit.end) <= self._checks.plain
            and not mask.startswith(PADDING, hit.end)
            and not self.prose.text.startswith(("<sub", "<sup"), hit.end)
            and not self._checks.trail.match(self.prose.text, hit.end)
        )

    def _enclosure(self, target: Target, hit: Hit) -> tuple[Rejection | None, bool]:
        """What the words are enclosed in, and whether they are a work's whole title, set as its article sets it."""
        mask, (first, last) = self.prose.mask, self.prose.paragraph(hit.start)
        if first not in self._enclosures:
            self._enclosures[first] = Enclosures(mask, first, last)
        is_work = False
        for kind, (start, end) in self._enclosures[first].around(hit.start, hit.end):
            if kind == "italic" and mask[start].islower():
                continue  # Emphasis, not a title.
            whole = start >= hit.start and not mask[hit.end : min(end, hit.end + 2)].strip(",." + APOSTROPHE)
            if not whole or kind != (target.traits.style or "italic"):
                return Rejection[kind.upper()], False
            is_work = True
        return None, is_work

    def _rivals(self, fit: Fit, anchor: str, near: Neighbours) -> tuple[list[str], list[str]]:
        """All of them, and the longer ones."""
        rules, anchor = self._checks.rules, " ".join(anchor.replace(PADDING, "").split())
        if rules.spaced:
            longer = longer_phrases(rules, anchor, fit.phrase.text, near)
        else:
            before, after = self._checks.words.next_segments(near)
            # What looks like a particle may be a word's last syllable.
            longer = [before + anchor, anchor + after, *([anchor + after[:1]] if rules.particles else [])]
        longer, rivals = [words for words in longer if words != anchor], []
        # "Windows" has an article of its own. So may the words in their script, or with what looks like a prefix.
        if fit.inflected or fit.converted or fit.unaccented:
            rivals.append(anchor)
        if yields_to_article(fit.phrase, near):
            rivals.append(fit.phrase.text)
        if fit.prefix:
            rivals.append(near.prefix[-fit.prefix :] + anchor)
        rivals += longer
        for prefix in self._checks.prefixes:
            rivals += [prefix + words for words in longer]
        return rivals, longer
