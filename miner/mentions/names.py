"""Checks that a mention is a whole name, and not "York" in "New York Times"."""

import re
from itertools import takewhile

from config.rules import Rules
from miner.mentions.targets import Traits
from miner.mentions.words import OPENING_MARKS, Neighbours, is_capitalised, is_name
from miner.wikitext.kinds import everyday

INITIAL = r"[^\W\d_]\."
TYPE_LETTER = re.compile(r"[A-HJ-Z]\d*\W*")
"""As in "hepatitis A"."""
POSSESSIVES = ("'s", "’s")
CLOSING_MARKS = '.,;:!?)"”»'


class NameCheck:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._calendar = rules, everyday(rules).calendar
        self._name_start, self._name_end = re.compile(f"{INITIAL}|{rules.name_starts}"), re.compile(rules.name_ends)
        self._elided = re.compile(rf"(?i)((?:{rules.elisions})['’])(?=\w)")

    def is_whole(self, anchor: str, near: Neighbours, traits: Traits, page: str) -> bool:
        if not self._rules.spaced:
            return True
        if anchor == anchor.lower():
            return bool(near.suffix) or not (near.after and TYPE_LETTER.fullmatch(near.after[0]))
        words = anchor.split()
        near = self._with_elisions_apart(near) if self._rules.elisions else near
        left = near.before[0].lstrip(OPENING_MARKS) if near.before and not near.prefix else ""
        if is_capitalised(anchor) and is_capitalised(left) and self._name_start.fullmatch(left):
            return False
        if self._rules.capitalises_nouns:
            return not self._is_inside_among_nouns(near, len(words), traits)
        may_continue = is_capitalised(anchor) or left in self._rules.name_connectors
        if left and may_continue and self._continues_left(near, len(words), traits, page):
            return False
        return words[-1].islower() or not self._continues_right(near, len(words), traits)

    def _with_elisions_apart(self, near: Neighbours) -> Neighbours:
        """So that "d'" is a connector in "Jeanne d'Arc"."""

        def parted(words: list[str]) -> list[str]:
            return self._elided.sub(r"\1 ", " ".join(words)).replace("’ ", "' ").split()

        *before, prefix = parted([*reversed(near.before), near.prefix + "x"])
        return Neighbours(before[::-1], prefix[:-1], near.suffix, parted(near.after))

    def _is_inside_among_nouns(self, near: Neighbours, length: int, traits: Traits) -> bool:
        """Where every noun has a capital, one capitalised neighbour says little."""
        left = near.before[0] if near.before and not near.prefix else ""
        right = near.after[0].rstrip(",;:)") if near.after and not near.suffix else ""
        if self._name_end.fullmatch(right) or "&" in (left, right):
            return True
        return (
            bool(left)
            and self._is_part_of_name(near, 0)
            and ((traits.is_person and length == 1) or (is_capitalised(right) and not near.opens_sentence(0)))
        )

    def _continues_left(self, near: Neighbours, length: int, traits: Traits, page: str) -> bool:
        word = near.before[0].lstrip(OPENING_MARKS)
        if word.endswith(","):
            return not traits.is_person and self._is_region(near)
        if length > 1 and (word.lower() in self._rules.honorifics or self._follows_date(near)):
            return False
        if word.endswith(POSSESSIVES):
            return length == 1 and is_capitalised(word) and not traits.is_name and not near.opens_sentence(0)
        joined = self._connectors(near.before)
        # "Bank of the West" is a name, but "In Leeds the Beatles" is not.
        if joined == len(near.before) or (joined and near.before[joined - 1] in self._rules.articles):
            return False
        if not self._is_part_of_name(near, joined):
            return False
        if not near.opens_sentence(joined):
            return True
        # "Residents of York" and "Guitarist Ada Holm" have their first capital only because they open a sentence.
        if joined:
            return not near.before[joined].endswith("s")
        if not self._rules.knows_openers:
            return traits.is_person or re.search(rf" (?<=\w ){re.escape(word)} ", page) is not None
        return length == 1 or f" {word.lower()} " not in page

    def _follows_date(self, near: Neighbours) -> bool:
        """As in "In June Ada Holm left" and "On 4 May Ada Holm left"."""
        word, earlier = [*near.before, ""][:2]
        return word.lower() in self._calendar and (earlier.isdigit() or earlier.lower() in self._rules.function_words)

    def _is_part_of_name(self, near: Neighbours, place: int) -> bool:
        word = near.before[place].lstrip(OPENING_MARKS)
        if not is_capitalised(word) or not word[-1].isalnum() or word.endswith(POSSESSIVES):
            return False
        if word.lower() not in self._rules.function_words:
            return True
        return not near.opens_sentence(place) and word.lower() not in self._rules.articles

    def _is_region(self, near: Neighbours) -> bool:
        """As Vermont is in "Barre, Vermont", unless the names are a list or the second is the subject of a clause."""
        town = near.before[0][:-1]
        if not is_name(town) or town.lower() in self._rules.function_words or self._list_goes_on(near):
            return False
        return bool(near.suffix) or not near.after or near.after[0] in self._rules.function_words

    def _list_goes_on(self, near: Neighbours) -> bool:
        if near.suffix not in ("", ","):
            return False
        more = list(takewhile(lambda word: is_name(word) and not word.endswith("."), near.after))
        conjunction, name = [*near.after[len(more) :], "", ""][:2]
        return conjunction in self._rules.conjunctions and is_name(name)

    def _continues_right(self, near: Neighbours, length: int, traits: Traits) -> bool:
        if not near.after:
            return False
        word = near.after[0]
        if near.suffix == ",":
            return bool(self._name_end.fullmatch(word.rstrip(",")))
        if near.suffix:
            return near.suffix in POSSESSIVES and length == 1 and word[0].isupper() and not traits.is_name
        if word.removeprefix('"')[:1].isupper() or word[0].isdigit():
            return True
        joined = self._connectors(near.after)
        # A person is "of" a band or a town without taking its name.
        if joined in (0, len(near.after)) or word in self._rules.articles or (traits.is_person and word != "&"):
            return False
        return near.after[joined][0].isupper() or (length == 1 and not traits.is_name and is_name(near.after[joined]))

    def _connectors(self, words: list[str]) -> int:
        """How many of the first words can join the parts of a name."""
        count = 0
        while count < len(words) and (
            words[count] in self._rules.name_connectors or words[count] in self._rules.articles
        ):
            count += 1
        return count


def longer_phrases(rules: Rules, anchor: str, near: Neighbours) -> list[str]:
    """The mention with the next words on either side. If one is an article's title, the mention is part of it."""
    left = [] if near.prefix else _up_to_content(rules, near.before, inner_end=-1)
    right = [] if near.suffix else _up_to_content(rules, near.after, inner_end=0)
    before, after = " ".join(reversed(left)).lstrip(OPENING_MARKS), " ".join(right).rstrip(CLOSING_MARKS)
    phrases = [f"{before} {anchor}"] if before else []
    if after:
        phrases += [f"{phrase} {after}" for phrase in (anchor, *phrases)]
    if not near.suffix and anchor != anchor.lower() and (rest := _rest_of_name(rules, near.after)):
        first, _, others = anchor.partition(" ")
        phrases.append(f"{others if others and first in rules.articles else anchor} {rest}")
    return list(dict.fromkeys(phrases))


def _rest_of_name(rules: Rules, words: list[str]) -> str:
    """As far as capitals go on, as "and Roll Hall of Fame" does after "Rock"."""
    length = 0
    for place, word in enumerate(words, 1):
        if word[0].isupper():
            length = place
        if not word[-1].isalnum() or not (word[0].isupper() or word in rules.function_words):
            break
    return " ".join(words[:length]).rstrip(CLOSING_MARKS)


def _up_to_content(rules: Rules, words: list[str], *, inner_end: int) -> list[str]:
    """The words as far as the first that is no function word, unless punctuation comes before it."""
    for place, word in enumerate(words[:3]):
        if word == "&":
            continue
        if not word[inner_end].isalnum():
            break
        if word.lower() not in rules.function_words:
            return words[: place + 1]
    return []
