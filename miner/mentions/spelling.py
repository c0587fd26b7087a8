"""Decides whether words in a text are a target's phrase, allowing for case and inflection."""

from itertools import islice, product
from typing import NamedTuple

from config.rules import Rules
from miner.mentions.inflection import Inflection
from miner.mentions.letters import lower, spelled
from miner.mentions.targets import Origin, Phrase, Target

MOST_SPELLINGS = 64


class Fit(NamedTuple):
    phrase: Phrase
    inflected: bool
    exact_case: bool


class Speller:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.inflection = Inflection(rules)

    def search_key(self, word: str) -> str:
        """What the search knows a lower-case word by. Words that `fit` may take for one another should share it."""
        return self.inflection.stem(word if word.isascii() and word.isalnum() else "".join(spelled(word)))

    def other_spellings(self, name: str) -> list[str]:
        """The forms of a title that `fit` accepts although their words have other search keys."""
        words = spelled(name)
        fixed = 0 if self._rules.inflects_every_word else len(words) - 1
        forms = [
            [word, *self.inflection.irregular_forms(lower(self._rules, word)), *([f"{word}s"] * word.isupper())]
            for word in words[fixed:]
        ]
        return [" ".join([*words[:fixed], *ending]) for ending in islice(product(*forms), 1, MOST_SPELLINGS)]

    def fit(self, target: Target, phrase: Phrase, words: str) -> Fit | None:
        if words == phrase.text:
            return Fit(phrase, inflected=False, exact_case=True)
        wanted, found = spelled(phrase.text), spelled(words)
        if len(wanted) != len(found):
            return None
        inflected, exact_case = False, True
        for place, (word, form) in enumerate(zip(wanted, found, strict=True)):
            small_word, small_form = lower(self._rules, word), lower(self._rules, form)
            if small_word != small_form:
                may_inflect = self._may_inflect(target, phrase, is_last=place == len(wanted) - 1)
                acronyms = word.isupper() and form == f"{word}s"
                if not (may_inflect and (acronyms or self.inflection.is_form(small_word, small_form))):
                    return None
                inflected = True
            if _capitals(word) != _capitals(form):
                if not self._may_change_case(target, phrase, word, form, place):
                    return None
                exact_case = False
        if words.islower() and _capitals(phrase.text[1:]) and not target.traits.is_common:
            return None
        return Fit(phrase, inflected, exact_case)

    def _may_inflect(self, target: Target, phrase: Phrase, *, is_last: bool) -> bool:
        if phrase.origin == Origin.ANCHOR or not (is_last or self._rules.inflects_every_word):
            return False
        return self._rules.inflects_names or not target.traits.is_name

    def _may_change_case(self, target: Target, phrase: Phrase, word: str, form: str, place: int) -> bool:
        """Only a word's first letter may change: AIDS is not "aids"."""
        if _capitals(word[1:]) != _capitals(form[1:]):
            return False
        if word[0].islower():
            return True
        if target.traits.is_common:
            return len(word) > 1
        if phrase.origin == Origin.ANCHOR:
            return place == 0 and word.lower() in self._rules.function_words
        later = phrase.text[len(word) :]
        if place or (len(word) == 1 and not later):
            return place > 0 and word.lower() in self._rules.function_words
        # MediaWiki capitalises every title. With another capital in it, as in "the Beatles", the name is still plain.
        if _capitals(phrase.text[1:]):
            return True
        return not (target.traits.is_name or self._rules.capitalises_nouns)


def _capitals(word: str) -> list[int]:
    return [place for place, letter in enumerate(word) if letter.isupper()]
