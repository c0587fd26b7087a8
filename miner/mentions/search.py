"""Finds where a page may name its targets, in one pass for all of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from config.rules import Rules
from miner.mentions.letters import Outline, Outliner, is_letter, lower, spelled
from miner.mentions.spelling import Fit, Speller
from miner.mentions.targets import Origin, Phrase, Target
from miner.wikitext.prose import BLOCK

MOST_PLACES = 200_000
"""On one page. Only a page built to stall the bot has more."""


class Shape(NamedTuple):
    """What to search for in an outline, and how far the words reach from there."""

    pattern: bytes
    words_before: int
    words_after: int
    marks_before: int
    marks_after: int
    """Punctuation that belongs to the phrase, as in "C++"."""


@dataclass(slots=True)
class Key:
    target: Target
    shape: Shape
    phrases: list[Phrase] = field(default_factory=list)
    fits: dict[str, Fit | None] = field(default_factory=dict)
    """The verdict on each spelling met so far."""


class Hit(NamedTuple):
    start: int
    end: int
    fit: Fit


class Places(NamedTuple):
    """Rough matches, as a key's index and a span of the outline."""

    keys: list[Key]
    outline: Outline
    matches: list[tuple[int, int, int]]


class Searcher:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._outliner, self._speller = Outliner(), Speller(rules)
        self._keys: dict[Target, tuple[list[Key], list[bytes]]] = {}

    def places(self, text: str, targets: Iterable[Target]) -> Places | None:
        """Cheap, and needs no parsing. None if the text cannot name any of the targets."""
        keys: list[Key] = []
        patterns: list[bytes] = []
        for target in targets:
            own_keys, own_patterns = self._keys.get(target) or self._make_keys(target)
            keys += own_keys
            patterns += own_patterns
        if not keys:
            return None
        outline = self._outliner.text(text)
        automaton = BytesAhoCorasick(patterns, implementation=Implementation.ContiguousNFA)
        matches = automaton.find_matches_as_indexes(outline.data, overlapping=True)
        return Places(keys, outline, matches[:MOST_PLACES]) if matches else None

    def hits(self, places: Places, mask: str) -> dict[Target, list[Hit]]:
        """The true matches in prose, by target, in the order of the text and without overlaps."""
        keys, (data, positions), matches = places
        spaced = self._rules.spaced
        hits: dict[Target, list[Hit]] = {}
        for index, first, last in matches:
            if mask[positions[first + spaced] - 1] <= BLOCK:
                continue
            key = keys[index]
            if spaced:
                first, last = _whole_words(data, first, last, key.shape)
            start = positions[first] - 1 - key.shape.marks_before
            end = positions[last] - 1 + key.shape.marks_after
            words = mask[start:end]
            if words not in key.fits:
                key.fits[words] = self._best_fit(key, words)
            if fit := key.fits[words]:
                hits.setdefault(key.target, []).append(Hit(start, end, fit))
        return {target: list(_without_overlaps(found)) for target, found in hits.items()}

    def _best_fit(self, key: Key, words: str) -> Fit | None:
        fits = [fit for phrase in key.phrases if (fit := self._speller.fit(key.target, phrase, words))]
        return min(fits, key=lambda fit: (fit.phrase.origin, fit.inflected, not fit.exact_case), default=None)

    def _make_keys(self, target: Target) -> tuple[list[Key], list[bytes]]:
        keys: dict[Shape, Key] = {}
        for phrase in target.phrases:
            if shape := self._shape(phrase.text):
                keys.setdefault(shape, Key(target, shape)).phrases.append(phrase)
        self._keys[target] = list(keys.values()), [shape.pattern for shape in keys]
        return self._keys[target]

    def _shape(self, phrase: str) -> Shape | None:
        outline = self._outliner.phrase(phrase)
        if not outline:
            return None
        marks = _marks(phrase), _marks(phrase[::-1])
        if not self._rules.spaced:
            return Shape(outline, 0, 0, *marks)
        words = spelled(lower(self._rules, phrase))
        # Where every word inflects, the longest one is searched for. Elsewhere all are, up to the last one's root.
        pivot = words.index(max(words, key=len)) if self._rules.inflects_every_word else len(words) - 1
        root = self._speller.inflection.root(words[pivot])
        if not root and not self._rules.inflects_every_word:
            return Shape(b" %s " % outline, 0, 0, *marks)
        first = pivot if self._rules.inflects_every_word else 0
        pattern = self._outliner.phrase(" ".join([*words[first:pivot], root or words[pivot]]))
        before, after = (
            len(self._outliner.phrase(" ".join(part)).split()) for part in (words[:first], words[pivot + 1 :])
        )
        if not pattern:
            return Shape(b" %s " % outline, 0, 0, *marks)
        return Shape(b" " + pattern + (b"" if root else b" "), before, after, *marks)


def _marks(phrase: str) -> int:
    return next((place for place, character in enumerate(phrase) if is_letter(character)), 0)


def _whole_words(data: bytes, first: int, last: int, shape: Shape) -> tuple[int, int]:
    """From a match that begins with a space to the first byte of the phrase and the space after it."""
    last = data.find(b" ", last - 1)
    if shape.words_before or shape.words_after:
        for _ in range(shape.words_before):
            first = max(data.rfind(b" ", 0, first), 0)
        for _ in range(shape.words_after):
            last = max(data.find(b" ", last + 1), last)
    return first + 1, last


def _without_overlaps(hits: list[Hit]) -> Iterator[Hit]:
    """Of two that overlap, a title or redirect beats an anchor text, and then the longer wins."""
    hits.sort(key=lambda hit: hit.start)
    best = hits[0]
    for hit in hits[1:]:
        if hit.start >= best.end:
            yield best
            best = hit
        elif _strength(hit) > _strength(best):
            best = hit
    yield best


def _strength(hit: Hit) -> tuple[bool, int, int]:
    return hit.fit.phrase.origin != Origin.ANCHOR, hit.end - hit.start, -hit.fit.phrase.origin
