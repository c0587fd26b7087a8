"""Finds where a text may hold any of millions of phrases, without making a Python object of each word.

Every word gets a key that all its forms share, and a phrase's key is made of its words' keys. A match is only a hint,
which `Speller.fit` confirms.
"""

import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from config.rules import Rules
from miner.mentions.letters import APOSTROPHES, INVISIBLE, is_letter, lower
from miner.mentions.spelling import Speller
from miner.pages.columns import find_keys, sorting_order
from miner.pages.terms import code_points, for_each_point

Hashes = NDArray[np.uint64]
Places = NDArray[np.int64]

# Kinds of character. One that is ATTACHED, such as an accent, is of the kind before it. One that is ALONE is a word.
UNSEEN, GAP, LETTER, ALONE, ATTACHED = range(5)
BASE = 0x9E3779B97F4A7C15
TOP_BITS = 20
MOST_WORDS = 24
"""Of a phrase. In a script without spaces, a word is a character."""
_POWERS: dict[int, Hashes] = {}
"""The longest table so far, for each base."""


class Words(NamedTuple):
    """The words of some texts, which are laid end to end."""

    text: str
    points: NDArray[np.uint32]
    """Its code points."""
    text_starts: Places
    """Where each of the texts starts, and where another would."""
    texts: Places
    """For each word, as are the next four: which text it is in."""
    starts: Places
    ends: Places
    small: Hashes
    """The word in lower case."""
    keys: Hashes
    sums: Hashes
    """A running hash of the characters."""

    def spelling(self, starts: Places, ends: Places) -> Hashes:
        """A hash of the exact characters in each span."""
        return _spelling(self.sums, starts, ends)

    def capitals(self, places: Places) -> NDArray[np.uint8]:
        """1 where the word begins with a capital."""
        return np.strings.isupper(self.points[self.starts[places]].view("<U1")).astype(np.uint8)


class WordReader:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.speller = Speller(rules)
        self._kinds = np.zeros(0x110000, np.uint8)
        self._known = np.zeros((1 << TOP_BITS, 3), np.uint64)
        """A spelling, its `small` and its key, in the row that its top bits give. A newer one may take that row."""

    def read(self, texts: Sequence[str]) -> Words:
        text = "\n\n".join(["", *texts, ""])
        points = code_points(text)
        starts, ends = self._word_spans(points)
        sums = points * _powers(BASE, len(points))[: len(points)]
        np.cumsum(sums, out=sums)
        text_starts = np.cumsum([2, *(len(part) + 2 for part in texts)])
        in_text = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(starts, text_starts)))
        small, keys = self._look_up(_spelling(sums, starts, ends), text, starts, ends)
        return Words(text, points, text_starts, in_text, starts, ends, small, keys, sums)

    def _word_spans(self, points: NDArray[np.uint32]) -> tuple[Places, Places]:
        kinds = for_each_point(self._kinds, points)
        if len(new := np.flatnonzero(kinds == UNSEEN)):
            for point in np.flatnonzero(np.bincount(points[new])).tolist():
                self._kinds[point] = self._kind(chr(point))
            kinds[new] = self._kinds.take(points[new])
        if not (self._rules.elisions or self._rules.clitics):  # An apostrophe is then a letter, as in "сім'я".
            marks = np.flatnonzero(np.isin(points, code_points(APOSTROPHES)))
            kinds[marks[(kinds[marks - 1] == LETTER) & (kinds[marks + 1] == LETTER)]] = LETTER
        alone = kinds == ALONE
        attached = np.flatnonzero(kinds == ATTACHED)
        kinds[attached] = kinds[np.maximum.accumulate(np.where(np.diff(attached, prepend=-1) > 1, attached - 1, 0))]
        edges = np.flatnonzero((kinds[1:] != kinds[:-1]) | alone[1:]) + 1
        opening = np.flatnonzero(kinds[edges] != GAP)
        return edges[opening], edges[opening + 1]

    def _kind(self, character: str) -> int:
        category = unicodedata.category(character)
        if character in INVISIBLE or category[0] == "M":
            return ATTACHED
        if not is_letter(character):
            return GAP
        return ALONE if category in ("Lo", "Lm") and not self._rules.spaced else LETTER

    def _look_up(self, spellings: Hashes, text: str, starts: Places, ends: Places) -> NDArray[np.uint64]:
        """Each word's `small` and key. Only a spelling that is not remembered becomes a string."""
        rows = _top(spellings * np.uint64(BASE))
        found = self._known.take(rows, axis=0)
        missing = np.flatnonzero(found[:, 0] != spellings)
        new, examples, of_word = distinct(spellings[missing])
        first = missing[examples]
        words = [text[start:end] for start, end in zip(starts[first].tolist(), ends[first].tolist(), strict=True)]
        small = [lower(self._rules, word) for word in words]
        learnt = np.column_stack([new, *_hashed([*small, *map(self.speller.search_key, small, words)]).reshape(2, -1)])
        self._known[rows[first]], found[missing] = learnt, learnt[of_word]
        return np.ascontiguousarray(found[:, 1:].T)


reader_for = lru_cache(maxsize=4)(WordReader)
"""Learning and searching meet the same words, and so stem each once."""


class Matches(NamedTuple):
    phrases: Places
    first: Places
    """The first word, and then the last."""
    last: Places
    starts: Places
    ends: Places


class PhraseTable(NamedTuple):
    keys: Hashes
    """Of every phrase and of every beginning of one, sorted."""
    bounds: Places
    """Where each key's entries start."""
    entries: NDArray[np.int32]
    """Rows of a phrase's number, and how much punctuation it has before and after its words, as "C++" has."""

    @classmethod
    def of(cls, read: Callable[[Sequence[str]], Words], spellings: pl.Series, numbers: NDArray[np.integer]) -> Self:
        """Several spellings may have one number."""
        beginnings, keys, entries = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)], [np.empty((0, 3), np.int32)]
        for start in range(0, len(spellings), 100_000):
            words = read(spellings.slice(start, 100_000).to_list())
            texts, first, sizes = np.unique(words.texts, return_index=True, return_counts=True)
            texts, first, sizes = (column[sizes <= MOST_WORDS] for column in (texts, first, sizes))
            key = words.keys[first]
            for length in range(1, sizes.max(initial=0)):
                longer = sizes > length
                beginnings.append(key[longer])
                key[longer] = chained(key[longer], words.keys[first[longer] + length])
            before = words.starts[first] - words.text_starts[texts]
            after = words.text_starts[texts + 1] - 2 - words.ends[first + sizes - 1]
            keys.append(key)
            entries.append(np.column_stack([numbers[start + texts], before, after]).astype(np.int32))
        whole = np.concatenate(keys)
        order, different = sorting_order(whole), grouped(np.concatenate([whole, *beginnings]))[0]
        bounds = np.append(np.searchsorted(whole[order], different), len(whole))
        return cls(different, bounds, np.concatenate(entries)[order])

    def matches(self, words: Words) -> Matches:
        """Every run of words that has one of the spellings, overlapping ones too."""
        first, key, found = np.arange(len(words.keys)), words.keys, []
        for length in range(MOST_WORDS):
            if len(key) > len(self.keys):  # Most words begin no phrase, and their top bits tell that without a search.
                possible = np.zeros(1 << TOP_BITS, np.bool_)
                possible[_top(self.keys)] = True
                kept = np.flatnonzero(possible.take(_top(key)))
                first, key = first[kept], key[kept]
            places = find_keys(self.keys, key)
            known = np.flatnonzero(places >= 0)
            first, key, places = first[known], key[known], places[known]
            sizes = self.bounds[places + 1] - self.bounds[places]
            owners = np.repeat(np.arange(len(sizes)), sizes)
            entries = (self.bounds[places] - np.cumsum(sizes) + sizes)[owners] + np.arange(len(owners))
            found.append((entries, first[owners], first[owners] + length))
            goes_on = first + length + 1 < len(words.keys)
            first = first[goes_on]
            key = chained(key[goes_on], words.keys[first + length + 1])
            if not len(first):
                break
        entries, first, last = map(np.concatenate, zip(*found, strict=True))
        phrases, before, after = self.entries.take(entries, axis=0).T
        starts, ends, texts = words.starts[first] - before, words.ends[last] + after, words.texts[first]
        inside = (starts >= words.text_starts[texts]) & (ends <= words.text_starts[texts + 1] - 2)
        matches = Matches(phrases.astype(np.int64), first, last, starts, ends)
        return matches if inside.all() else Matches(*(column[inside] for column in matches))


def chained(first: Hashes, second: Hashes) -> Hashes:
    """One hash for two, in their order."""
    return np.asarray((first ^ first >> np.uint64(29)) * np.uint64(BASE) + second)


def _top(hashes: Hashes) -> Places:
    return np.asarray(hashes >> np.uint64(64 - TOP_BITS)).view(np.int64)


def _spelling(sums: Hashes, starts: Places, ends: Places) -> Hashes:
    return np.asarray((sums[ends - 1] - sums[starts - 1]) * _powers(pow(BASE, -1, 1 << 64), len(sums))[starts])


def _powers(base: int, count: int) -> Hashes:
    """The base to the power of 1, 2 and so on: at least `count` of them."""
    if len(powers := _POWERS.get(base, np.empty(0, np.uint64))) < count:
        powers = _POWERS[base] = np.cumprod(np.broadcast_to(np.uint64(base), count + count // 8), dtype=np.uint64)
    return powers


def grouped(hashes: Hashes) -> tuple[Hashes, Places, Places]:
    """The different hashes, sorted; the places of all in that order; and where each one's places start and end."""
    order = sorting_order(hashes)
    ordered, opens = hashes.take(order), np.ones(len(hashes) + 1, np.bool_)
    opens[1:-1] = ordered[1:] != ordered[:-1]
    bounds = np.flatnonzero(opens)
    return ordered[bounds[:-1]], order, bounds


def distinct(hashes: Hashes) -> tuple[Hashes, Places, Places]:
    """Like `np.unique` with an index and an inverse, which is several times slower."""
    (different, order, bounds), inverse = grouped(hashes), np.empty(len(hashes), np.int64)
    inverse[order] = np.repeat(np.arange(len(different)), np.diff(bounds))
    return different, order[bounds[:-1]], inverse


def _hashed(words: list[str]) -> Hashes:
    return pl.Series(words, dtype=pl.String).hash().to_numpy()
