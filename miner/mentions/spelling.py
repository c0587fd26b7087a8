"""Decides whether words in a text spell a target's phrase, allowing for case, inflection and ways to write a letter."""

import re
from itertools import islice, product
from typing import NamedTuple

from config.rules import Rules
from miner.mentions.inflection import Inflection
from miner.mentions.letters import HALF_SPACE, lower, spelled
from miner.mentions.targets import Origin, Phrase, Target
from miner.wikitext.scripts import in_one_script, is_one_character, without_accents

MOST_SPELLINGS, MOST_SPACINGS = 64, 4
LONGEST_PREFIX, SHORTEST_AFTER_PREFIX = 4, 3
STROKES = str.maketrans("łŁøØđĐı", "lLoOdDi")
SHORTEST_UNACCENTED = 4
SURNAME = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,4}([^\W\d_][\w'’-]{2,})")


class Fit(NamedTuple):
    phrase: Phrase
    inflected: bool
    exact_case: bool
    converted: bool = False
    """Whether the words are in the wiki's other script."""
    prefix: int = 0
    """How many of their first letters are a prefix, which stays outside the link."""
    unaccented: bool = False
    """Whether the words lack the phrase's accents."""


class Speller:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.inflection = Inflection(rules)
        self._prefix, self._rare_prefix = re.compile(rules.prefixes), re.compile(rules.rare_prefixes)
        self._article = re.compile(rules.attached_articles or "(?!)")

    def search_key(self, word: str, written: str) -> str:
        """What the search knows a lower-case word by. Words that `fit` may take for one another should share it."""
        if not (word.isascii() and word.isalnum()):
            word = self.inflection.without_loose_endings(word) if HALF_SPACE in word else word
            word = in_one_script(self._rules, "".join(spelled(word)))
        if self._rules.prefix_letters:
            word = word[:-2].lstrip(self._rules.prefix_letters) + word[-2:]
        return self.inflection.key(word, written[0].isupper())

    def other_spellings(self, name: str) -> list[str]:
        """The forms of a title that `fit` accepts although their words have other search keys."""
        words = spelled(name)
        fixed = 0 if self._rules.inflects_every_word else len(words) - 1
        forms = [
            [word, *self.inflection.irregular_forms(lower(self._rules, word)), *([f"{word}s"] * word.isupper())]
            for word in words[fixed:]
        ]
        others = [" ".join([*words[:fixed], *ending]) for ending in islice(product(*forms), 1, MOST_SPELLINGS)]
        # The dictionary may know the first word as a name, and as a common word with another lemma.
        if words and self.inflection.has_dictionary and len(self.inflection.lemmas(lower(self._rules, words[0]))) > 1:
            others.append(lower(self._rules, name[0]) + name[1:])
        others += self._other_spacings(name)
        return others if (plain := _unaccented(name)) == name else [*others, plain]

    def _other_spacings(self, name: str) -> list[str]:
        """Persian writers type a space for a half-space, and the reverse."""
        if not self._rules.half_spaces:
            return []
        *parts, last = name.replace(HALF_SPACE, " ").split(" ")
        gaps = product(*([f"{part} ", part + HALF_SPACE] for part in parts), [last])
        return [other for other in map("".join, islice(gaps, MOST_SPACINGS)) if other != name]

    def surname(self, name: str) -> str:
        """What a text may call the subject, if that is a person. Empty unless the title is all capitalised words."""
        found = SURNAME.fullmatch(name)
        is_name = found and all(word[0].isupper() for word in name.split()) and not found[1].isupper()
        return found[1] if found and is_name else ""

    def fit(self, target: Target, phrase: Phrase, words: str) -> Fit | None:
        if phrase.origin == Origin.SURNAME and not (words[0].isupper() and target.traits.is_person):
            return None
        if words == phrase.text:
            return Fit(phrase, inflected=False, exact_case=True)
        if self._rules.prefixes and (fit := self._fit_after_prefix(target, phrase, words)):
            return fit
        return (
            self._fit(target, phrase, phrase.text, words)
            or self._fit_in_other_script(target, phrase, words)
            or self._fit_without_accents(target, phrase, words)
            or self._fit_with_half_spaces(target, phrase, words)
            or self._fit_shown_form(target, phrase, words)
        )

    def _fit_with_half_spaces(self, target: Target, phrase: Phrase, words: str) -> Fit | None:
        if not self._rules.half_spaces or HALF_SPACE not in words + phrase.text:
            return None
        name = phrase.text.replace(HALF_SPACE, " ")
        if fit := self._fit(target, phrase, name, words.replace(HALF_SPACE, " ")):
            return fit
        bare = self.inflection.without_loose_endings(words)
        fit = self.fit(target, phrase, bare) if bare != words and phrase.origin != Origin.ANCHOR else None
        return fit and fit._replace(inflected=True)

    def _fit_shown_form(self, target: Target, phrase: Phrase, words: str) -> Fit | None:
        for form in phrase.forms.splitlines():
            if fit := self._fit(target, phrase, form, words):
                return fit._replace(inflected=True)
        return None

    def _fit_without_accents(self, target: Target, phrase: Phrase, words: str) -> Fit | None:
        if phrase.origin >= Origin.ANCHOR or (plain := _unaccented(phrase.text)) == phrase.text:
            return None
        fit = self._fit(target, phrase, plain, words)
        return fit and fit._replace(unaccented=True)

    def _fit_after_prefix(self, target: Target, phrase: Phrase, words: str) -> Fit | None:
        names = [phrase.text]
        # In Hebrew a preposition takes the place of a name's article.
        if " " in phrase.text and (article := self._article.match(phrase.text)) and self._prefix.fullmatch(article[0]):
            names.append(phrase.text[article.end() :])
        for length in range(min(LONGEST_PREFIX, len(words) - SHORTEST_AFTER_PREFIX), 0, -1):
            prefix, rest = words[:length], words[length:]
            is_short = len(rest) == SHORTEST_AFTER_PREFIX
            if self._prefix.fullmatch(prefix) and not (is_short and self._rare_prefix.fullmatch(prefix)):
                for name in names[::-1] if rest[0].isalpha() else ():
                    if fit := self._fit(target, phrase, name, rest):
                        return fit._replace(prefix=length)
        return None

    def _fit_in_other_script(self, target: Target, phrase: Phrase, words: str) -> Fit | None:
        if not self._rules.two_scripts:
            return None
        # One simplified character may stand for several, and only a longer word tells which.
        if len(words) == len(phrase.text) == 1 and (self._rules.spaced or not is_one_character(words, phrase.text)):
            return None
        fit = self._fit(target, phrase, in_one_script(self._rules, phrase.text), in_one_script(self._rules, words))
        return fit and fit._replace(converted=True)

    def _fit(self, target: Target, phrase: Phrase, name: str, words: str) -> Fit | None:
        wanted, found = spelled(name), spelled(words)
        if len(wanted) != len(found):
            return None
        inflected, exact_case = False, True
        for place, (word, form) in enumerate(zip(wanted, found, strict=True)):
            if word == form:
                continue
            small_word, small_form = lower(self._rules, word), lower(self._rules, form)
            if small_word != small_form:
                may_inflect = self._may_inflect(target, phrase, is_last=place == len(wanted) - 1)
                acronyms = word.isupper() and form == f"{word}s"
                if not (may_inflect and (acronyms or self._is_form(small_word, small_form, len(wanted) > 1))):
                    return None
                inflected = True
            if _capitals(word) != _capitals(form):
                if not self._may_change_case(target, phrase, word, form, place):
                    return None
                exact_case = False
        if words.islower() and _capitals(phrase.text[1:]) and not target.traits.is_common:
            return None
        return Fit(phrase, inflected, exact_case)

    def _is_form(self, word: str, form: str, in_phrase: bool) -> bool:
        """A word may gain an attached article, but one that has it keeps it."""
        if article := self._article.match(form):
            own = self._article.match(word)
            bare, rest = word[own.end() :] if own else word, form[article.end() :]
            if len(rest) > 1 and (rest in (word, bare) or self.inflection.is_form(bare, rest)):
                return True
        return self.inflection.is_form(word, form, in_phrase=in_phrase)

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


def _unaccented(name: str) -> str:
    """A short word is left as it is, since it would mostly become another one."""
    return name if name.isascii() or len(name) < SHORTEST_UNACCENTED else without_accents(name).translate(STROKES)


def _capitals(word: str) -> list[int]:
    return [] if word.islower() else [place for place, letter in enumerate(word) if letter.isupper()]
