"""Tells whether a word is an inflected form of another."""

import re
from collections.abc import Callable

import Stemmer

from config.rules import Rules
from miner.mentions.letters import without_accents

LONGEST_ENDING = 6
LONGEST_LOST_ENDING = 2
MOST_STEMMINGS = 4


class Inflection:
    """Words are in lower case.

    A Snowball stemmer alone takes "university" for a form of "universe" and misses "wolves", so a language's rules
    narrow it and add to it.
    """

    def __init__(self, rules: Rules) -> None:
        self._endings = re.compile(rules.endings) if rules.endings else None
        # With nothing to narrow the stemmer, short words have too many false relatives.
        self._shortest = 3 if rules.endings else 4
        self._irregular = [
            (old, new.split("|")) for old, _, new in (entry.partition(">") for entry in sorted(rules.irregular_endings))
        ]
        self._stem: Callable[[str], str] | None
        try:
            self._stem = Stemmer.Stemmer(rules.language.split("-")[0], maxCacheSize=0).stemWord
        except KeyError:
            self._stem = None

    def stem(self, word: str) -> str:
        """The same for all regular forms of a word. A form's stem may be the word, whose own stem is shorter still."""
        for _ in range(MOST_STEMMINGS):
            word, before = self._stem(word) if self._stem else word, word
            if word == before:
                break
        return word

    def _root(self, word: str) -> str | None:
        """What every form begins with, accents apart. None for a word that doesn't inflect."""
        if not self._stem or len(word) < self._shortest or not word[-1].isalpha():
            return None
        stem = _shared(word, self._stem(word))
        length = max(stem, len(word) - LONGEST_LOST_ENDING, self._shortest)
        return word[: min([length, *(_shared(word, form) for form in self.irregular_forms(word))])]

    def is_form(self, word: str, form: str) -> bool:
        root = self._root(word)
        if not root or not self._stem:
            return False
        if form in self.irregular_forms(word):
            return True
        shared = _shared(word, form)
        if shared < len(root) or self._stem(form) not in (self._stem(word), word):
            return False
        old, new = without_accents(word[shared:]), without_accents(form[shared:])
        if self._endings:
            return bool(self._endings.fullmatch(f"{old}>{new}"))
        return 0 < len(new) <= LONGEST_ENDING

    def irregular_forms(self, word: str) -> list[str]:
        return [
            word.removesuffix(old) + new
            for old, endings in self._irregular
            if word.endswith(old) and len(word) > len(old) + 1
            for new in endings
        ]


def _shared(word: str, form: str) -> int:
    """How many letters they begin with alike, accents apart."""
    if form.startswith(word):
        return len(word)
    pairs = zip(without_accents(word), without_accents(form), strict=False)
    return next((place for place, (one, other) in enumerate(pairs) if one != other), min(len(word), len(form)))
