"""Catches words that are spelled like a target's name and mean something else."""

from collections.abc import Iterator
from functools import cached_property

from config.rules import Rules
from miner.mentions.rejections import Rejection
from miner.mentions.spelling import lower
from miner.mentions.targets import LEAST_COUNT, Origin, Phrase, Target
from miner.mentions.words import Neighbours
from miner.wikitext.kinds import PageKind, everyday
from miner.wikitext.prose import Prose
from miner.wikitext.site import split_qualifier

RARE_SENSE = 4
"""A sense is rare if fewer than one in so many links with the words lead to it."""


class Senses:
    def __init__(self, rules: Rules, title: str, prose: Prose, kind: PageKind) -> None:
        self._rules, self._prose, self._kind = rules, prose, kind
        self._everyday = everyday(rules)
        self._own_name = split_qualifier(title)[0]

    def taken(self, anchor: str) -> Rejection | None:
        """Whether the words have another meaning on this page."""
        if anchor.lower() == self._own_name.lower():
            return Rejection.OWN_NAME
        return Rejection.LINKED_ELSEWHERE if anchor in self._link_words else None

    @cached_property
    def _link_words(self) -> set[str]:
        return {label or written for written, label in self._prose.links}

    def rejections(self, target: Target, phrase: Phrase, anchor: str, near: Neighbours) -> Iterator[Rejection]:
        """For words that are not set as the title of a work."""
        if target.traits.style in ("italic", "quotation") and target.traits.is_name:
            yield Rejection.UNMARKED_WORK
        if self._is_grammar(anchor, lower(self._rules, anchor)):
            yield Rejection.GRAMMAR
        # Editors link "soundtrack" to one film's, but the word on another page is about another film.
        if phrase.origin == Origin.ANCHOR and anchor.islower() and target.traits.is_name:
            yield Rejection.COMMON_WORD
        if phrase.qualifier and (self._everyday.is_date(anchor) or self._is_rare_sense(phrase, anchor, near)):
            yield Rejection.RARE_SENSE
        if " " in anchor or not anchor[0].isupper() or self._rules.capitalises_nouns:
            return
        if self._has_telling_capital(target, phrase, anchor, near):
            yield Rejection.COMMON_WORD if near.opens_sentence() else Rejection.PROPER_NAME
        if self._is_surname(target, phrase, anchor):
            yield Rejection.SURNAME

    def _is_grammar(self, anchor: str, small: str) -> bool:
        """Function words alone, unless capitals set them apart, as in "the Who" or "WHO"."""
        return self._rules.function_words.issuperset(small.split()) and anchor[1:] == anchor[1:].lower()

    def _is_rare_sense(self, phrase: Phrase, anchor: str, near: Neighbours) -> bool:
        """A small article counts too: "the Republican" is seldom the newspaper."""
        first, *others = anchor.split()
        rare = (
            (anchor.lower() in self._everyday.places and not anchor.islower())
            or _is_rare(phrase)
            or (len(others) == 1 and first in self._rules.articles)
        )
        return rare and not _has_cue(phrase, near)

    def _has_telling_capital(self, target: Target, phrase: Phrase, anchor: str, near: Neighbours) -> bool:
        """A common noun with a capital is someone's name. A name that opens a sentence may be a common word."""
        if not anchor[1:].islower():
            return len(anchor) == 1 and near.opens_sentence()
        if near.opens_sentence():
            return target.traits.is_name and f" {anchor.lower()} " in self._prose.mask
        return target.traits.is_common and phrase.origin == Origin.TITLE

    def _is_surname(self, target: Target, phrase: Phrase, anchor: str) -> bool:
        """On its own, a surname means whoever the page has named in full."""
        if anchor in self._own_name.split() and (phrase.origin != Origin.TITLE or self._kind.is_person):
            return True
        if phrase.origin == Origin.TITLE:
            return False
        return target.traits.is_person or any(words.endswith(f" {anchor}") for words in self._link_words)


def yields_to_article(phrase: Phrase, near: Neighbours) -> bool:
    """Whether an article with exactly these words for its title has the better claim to them."""
    if phrase.origin == Origin.ANCHOR:
        return _is_rare(phrase)
    return bool(phrase.qualifier) and phrase.count < LEAST_COUNT and not _has_cue(phrase, near)


def _is_rare(phrase: Phrase) -> bool:
    return RARE_SENSE * (phrase.count + 1) < phrase.total


def _has_cue(phrase: Phrase, near: Neighbours) -> bool:
    """Whether the title's qualifier stands close by, as it does in "the band Europe"."""
    around = " ".join([*near.before[:2], near.prefix[-8:], near.suffix[:8], *near.after[:2]]).lower()
    return any(word in around for word in phrase.qualifier.split() if len(word) > 2 or not word.isascii())
