"""Checks that a mention is a whole name, and not "York" in "New York Times"."""

import re
from itertools import takewhile

from config.rules import Rules
from miner.mentions.neighbours import OPENING_MARKS, Neighbours, is_capitalised, is_name
from miner.mentions.targets import Traits

INITIAL = re.compile(r"(?:[^\W\d_]\.)+")
YEAR = re.compile(r"(?:1\d|20)\d\d\b")
CLOSING_MARKS = '.,;:!?)"”»'


class NameCheck:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._name_start, self._name_end = re.compile(rules.name_starts), re.compile(rules.name_ends)

    def is_whole(self, anchor: str, near: Neighbours, traits: Traits) -> bool:
        words = anchor.split()
        if not self._rules.spaced or anchor == anchor.lower():
            return True
        if self._rules.capitalises_nouns:
            return not self._is_inside_among_nouns(near)
        if is_capitalised(words[0]) and not near.prefix and self._continues_left(near, len(words), traits):
            return False
        # A sentence's first word has a capital whatever it is.
        if near.opens_sentence() and anchor[1:] == anchor[1:].lower() and traits.is_common:
            return not (near.after and not near.suffix and is_capitalised(near.after[0]))
        return words[-1].islower() or not self._continues_right(near, len(words), traits)

    def _is_inside_among_nouns(self, near: Neighbours) -> bool:
        left = near.before[0].lstrip(OPENING_MARKS) if near.before and not near.prefix else ""
        right = near.after[0].rstrip(",;:)") if near.after and not near.suffix else ""
        if self._name_start.fullmatch(left) and is_capitalised(left):
            return True
        if self._name_end.fullmatch(right) or "&" in (left, right) or (INITIAL.fullmatch(left) and left.isupper()):
            return True
        return right[:1].isdigit() and not YEAR.match(right) and not right[-1].isdigit()

    def _continues_left(self, near: Neighbours, length: int, traits: Traits) -> bool:
        if not near.before:
            return False
        word = near.before[0].lstrip(OPENING_MARKS)
        if self._name_start.fullmatch(word) or (INITIAL.fullmatch(word) and word.isupper() and len(word) == 2):
            return True
        if word.endswith(","):
            return not traits.is_person and self._is_region(near)
        if not word[-1:].isalnum() and word != "&":
            return False
        if word.lower() in self._rules.honorifics and length > 1:
            return False
        joined = sum(1 for _ in takewhile(self._rules.name_connectors.__contains__, near.before))
        if joined and (
            joined == len(near.before)
            or near.before[joined - 1] in self._rules.function_words - self._rules.name_connectors
        ):
            return False
        if joined and near.before[joined - 1] == "the":
            return False
        return self._is_part_of_name(near, joined)

    def _is_part_of_name(self, near: Neighbours, place: int) -> bool:
        word = near.before[place].lstrip(OPENING_MARKS)
        if not is_capitalised(word) or not word[-1].isalnum() or re.search(r"['’]s$", word):
            return False
        if word.lower() not in self._rules.function_words:
            return True
        return not near.opens_sentence(place) and word not in ("The", "I")

    def _is_region(self, near: Neighbours) -> bool:
        """As Vermont is in "Barre, Vermont", unless the names are a list or the second one is a clause's subject."""
        town = near.before[0][:-1]
        if not is_name(town) or town.lower() in self._rules.function_words:
            return False
        following = [near.suffix, *near.after]
        for place, word in enumerate(following[1:], 1):
            if word in self._rules.conjunctions:
                if place + 1 < len(following) and (is_name(following[place + 1]) or following[place + 1] == "the"):
                    return False
                break
            if not is_name(word) or following[place - 1].endswith("."):
                break
        return (
            bool(near.suffix)
            or not near.after
            or near.after[0] in self._rules.function_words
            or not near.after[0][0].isalpha()
        )

    def _continues_right(self, near: Neighbours, length: int, traits: Traits) -> bool:
        if not near.after:
            return False
        word = near.after[0]
        if near.suffix == ",":
            return bool(self._name_end.fullmatch(word.rstrip(",")))
        if near.suffix:
            return near.suffix in ("'s", "’s") and length == 1 and word[0].isupper() and not traits.is_name
        if word[0].isupper() or word[0].isdigit():
            return word != "I" or length > 1 or not near.after[1:2] or near.after[1] in self._rules.function_words
        joined = sum(1 for _ in takewhile(self._rules.name_connectors.__contains__, near.after))
        if not joined or joined == len(near.after) or word == "the" or (traits.is_person and word != "&"):
            return False
        return near.after[joined][0].isupper()


def longer_phrases(rules: Rules, anchor: str, near: Neighbours) -> list[str]:
    """The mention with the next words on either side. If one is an article's title, the mention is part of it."""
    left = [] if near.prefix else _up_to_content(rules, near.before, backwards=True)
    right = [] if near.suffix else _up_to_content(rules, near.after, backwards=False)
    before, after = " ".join(reversed(left)).lstrip(OPENING_MARKS), " ".join(right).rstrip(CLOSING_MARKS)
    phrases = [f"{before} {anchor}"] if before else []
    if after:
        phrases += [f"{phrase} {after}" for phrase in (anchor, *phrases)]
    return phrases


def _up_to_content(rules: Rules, words: list[str], *, backwards: bool) -> list[str]:
    """The words as far as the first that is no function word, unless punctuation comes before it."""
    for place, word in enumerate(words[:3]):
        if not (word[-1] if backwards else word[0]).isalnum() and word != "&":
            break
        if word.lower() not in rules.function_words and word != "&":
            return words[: place + 1]
    return []
