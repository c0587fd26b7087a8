"""Tells whether a word is an inflected form of another."""

import re
from collections.abc import Callable
from os.path import commonprefix

import Stemmer

from config.rules import Rules
from miner.mentions.letters import without_accents

LONGEST_ENDING = 6
LONGEST_LOST_ENDING = 2


class Inflection:
    """Words are in lower case.

    A Snowball stemmer alone takes "university" for a form of "universe", so the language's endings must fit as well.
    """

    def __init__(self, rules: Rules) -> None:
        self._endings = re.compile(rules.endings) if rules.endings else None
        self._stem: Callable[[str], str] | None
        try:
            self._stem = Stemmer.Stemmer(rules.language.split("-")[0]).stemWord
        except KeyError:
            self._stem = None
        self._changes_stems = rules.inflects_every_word

    def root(self, word: str) -> str | None:
        """What every form begins with, accents apart. None for a word that doesn't inflect."""
        shortest = 3 if self._stem else 2
        if len(word) < shortest or not word[-1].isalpha() or not (self._stem or self._endings):
            return None
        plain = without_accents(word)
        length = len(commonprefix([plain, without_accents(self._stem(word))])) if self._stem else len(word)
        if self._changes_stems and len(word) > 4:
            length = min(length, len(word) - 1)
        return word[: max(length, len(word) - LONGEST_LOST_ENDING, shortest)]

    def is_form(self, word: str, form: str) -> bool:
        root = self.root(word)
        plain, plain_form = without_accents(word), without_accents(form)
        shared = len(commonprefix([plain, plain_form]))
        if not root or shared < len(root) or plain == plain_form:
            return False
        if self._stem and self._stem(form) not in (self._stem(word), word):
            return False
        if self._endings:
            return bool(self._endings.fullmatch(f"{plain[shared:]}>{plain_form[shared:]}"))
        return len(form) - shared <= LONGEST_ENDING
