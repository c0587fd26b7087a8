"""Checks that a mention is a whole name, and not "York" in "New York Times"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from config.rules import Rules
from miner.mentions.rejections import Rejection
from miner.mentions.targets import Traits
from miner.mentions.words import OPENING_MARKS, Neighbours, is_capitalised, is_name
from miner.wikitext.everyday import everyday

INITIAL = r"[^\W\d_]\."
TYPE_LETTER = re.compile(r"[A-HJ-Z]\d*\W*")
"""As in "hepatitis A"."""
YEAR = re.compile(r"(?:1[89]|20)\d\d(?:[-–/]\d+)?")
NICKNAME_ENDS = ('"', "”")
PART_OF_TITLE = re.compile("[-–/]")
LONGEST_ADDRESS = 4
"""Commas. More than that make a list."""
LONGEST_CONNECTOR, LONGEST_CONJUNCTION = 3, 4
"""Letters, for a language whose small words are unknown."""
DASHES, DOUBLE_NAME = ("-", "–", "—"), ("-", "–", " - ", " – ")
POSSESSIVES = ("'s", "’s")
CLOSING_MARKS = '.,;:!?)"”»'


class NameCheck:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._calendar = rules, everyday(rules).calendar
        self._countries = everyday(rules).territories
        self._name_start, self._name_end = re.compile(f"{INITIAL}|{rules.name_starts}"), re.compile(rules.name_ends)
        self._ordinal, self._counting_word = re.compile(rules.ordinals), re.compile(rules.counting_words)
        self._last_ordinal = re.compile(f"(?:{rules.ordinals or '(?!)'})$")
        self._titles = {form for title in rules.honorifics for form in (title, *_plurals(title))}
        self._elided = re.compile(rf"(?i)((?:{rules.elisions})['’])(?=\w)")

    def rejection(self, anchor: str, near: Neighbours, traits: Traits, page: str) -> Rejection | None:
        if not self._rules.spaced:
            before = near.prefix or "".join(near.before[:1])
            return Rejection.EDITION if self._last_ordinal.search(before) and not traits.is_person else None
        if anchor == anchor.lower():
            is_type = not near.suffix and near.after and TYPE_LETTER.fullmatch(near.after[0])
            return Rejection.PART_OF_NAME if is_type else None
        near = self._with_elisions_apart(near) if self._rules.elisions else near
        if self._is_namesake(near, traits):
            # "Il teatro La Scala" may just say what the target is, but a person is never a theatre.
            return Rejection.NAMESAKE if traits.is_person else Rejection.PART_OF_NAME
        if near.before and anchor[0].isupper() and self._is_edition(anchor, near, traits):
            return Rejection.EDITION
        return None if self._is_whole(anchor, near, traits, page) else Rejection.PART_OF_NAME

    def follows_head(self, anchor: str, near: Neighbours, traits: Traits, page: str) -> bool:
        """As in "the sea of Norway", unless the target is itself a sea. The page may show such a name with capitals."""
        if not anchor[0].isupper() or near.prefix or traits.is_no_place:
            return False
        joined = self._connectors(near.before)
        if not joined and not self._rules.has_own_file and near.before[1:] and len(near.before[0]) <= LONGEST_CONNECTOR:
            joined = 1
        head = near.before[joined].rpartition("'")[2] if joined < len(near.before) else ""
        if not head.islower() or head in self._rules.function_words or head in traits.definition:
            return False
        if head in self._rules.name_heads:
            return True
        name = " ".join([head.title(), *reversed(near.before[:joined]), anchor])
        return bool(joined) and len(head) > 2 and f" {name}" in page

    def _is_namesake(self, near: Neighbours, traits: Traits) -> bool:
        """As in "piazza Ettore Valmarini". With a connector only for a person: "la piazza di Siena" is in Siena."""
        rules = self._rules
        if not near.suffix and near.after and near.after[0].rstrip(CLOSING_MARKS).lower() in rules.namesakes_after:
            return traits.is_person or not rules.knows_openers
        if near.prefix or not (rules.namesakes_before or rules.institutions_before):
            return False
        place = self._connectors(near.before)
        if place == len(near.before) or (place and not traits.is_person):
            return False
        word = near.before[place].lstrip(OPENING_MARKS).lower()
        return word in rules.namesakes_before or (not place and word in rules.institutions_before)

    def _is_edition(self, anchor: str, near: Neighbours, traits: Traits) -> bool:
        """As in "the 45th Grammy Awards" and "the 1994 World Cup", not "her 2nd Grammy" or "the 1994 Blur album"."""
        number, earlier = [*near.before, ""][:2]
        if near.prefix or traits.is_person or earlier.lower() in self._rules.possessives:
            return False
        if YEAR.fullmatch(number):
            return earlier.lower() in self._rules.articles and not traits.is_no_place
        if self._counting_word.fullmatch(number):
            return not self._rules.edition_words.isdisjoint(anchor.lower().split())
        return bool(self._ordinal.fullmatch(number))

    def _is_whole(self, anchor: str, near: Neighbours, traits: Traits, page: str) -> bool:
        words = anchor.split()
        left = near.before[0].lstrip(OPENING_MARKS) if near.before and not near.prefix else ""
        if is_capitalised(anchor) and is_capitalised(left) and self._name_start.fullmatch(left):
            return False
        if self._rules.capitalises_nouns:
            return not self._is_inside_among_nouns(near, len(words), traits)
        may_continue = is_capitalised(anchor) or left in self._rules.name_connectors
        if left and may_continue and self._continues_left(near, len(words), traits, page):
            return False
        return words[-1].islower() or not self._continues_right(near, anchor, traits)

    def _with_elisions_apart(self, near: Neighbours) -> Neighbours:
        """So that "d'" is a connector in "Jeanne d'Arc"."""

        def parted(words: list[str]) -> list[str]:
            return self._elided.sub(r"\1 ", " ".join(words)).replace("’ ", "' ").split()

        *before, prefix = parted([*reversed(near.before), near.prefix + "x"])
        return replace(near, before=before[::-1], prefix=prefix[:-1], after=parted(near.after))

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
            # A band may have the name of the region in "in Lawrence, Kansas".
            may_be_place = not traits.is_no_place or (traits.shares_name and self._follows_preposition(near))
            return may_be_place and self._is_region(near)
        if traits.is_person and not traits.shares_name and self._is_rank(near, traits):
            return False
        if length == 1 and word.endswith(".") and word.lower() in self._titles:  # "Mr. Holm"
            return True
        if word.endswith(NICKNAME_ENDS) and word != near.before[0] and is_capitalised("".join(near.before[1:2])):
            return not near.before[1].endswith(tuple(CLOSING_MARKS)) and not near.opens_sentence(1)
        if length > 1 and (self._is_title(near, traits) or self._follows_date(near)):
            return False
        if word.endswith(POSSESSIVES):
            return length == 1 and is_capitalised(word) and not traits.is_name and not near.opens_sentence(0)
        joined = self._connectors(near.before)
        # "Bank of the West" is a name, but "In Leeds the Beatles" is not.
        if joined == len(near.before) or (joined and near.before[joined - 1] in self._rules.articles):
            return False
        is_member = joined and traits.is_group and self._is_member(near, joined, length)
        if is_member or not self._is_part_of_name(near, joined):
            return False
        if not near.opens_sentence(joined):
            return True
        # "Residents of York" and "Guitarist Ada Holm" have their first capital only because they open a sentence.
        if joined:
            return not near.before[joined].endswith("s")
        if not self._rules.knows_openers:
            return traits.is_person or re.search(rf" (?<=\w ){re.escape(word)} ", page) is not None
        return (length == 1 and not traits.is_group) or f" {word.lower()} " not in page

    def _is_rank(self, near: Neighbours, traits: Traits) -> bool:
        """As in "Emperor Hirohito". Where titles are unknown, the person's article says what they were."""
        word = near.before[0].lstrip(OPENING_MARKS).lower()
        if word in self._titles:
            return not word.endswith(".")
        description = traits.definition.partition("'''")[2]
        return not self._rules.has_own_file and len(word) > 2 and word in re.split(r"\W+", description)

    def _is_title(self, near: Neighbours, traits: Traits) -> bool:
        """As in "Senators", "Vice-President", "Singer/songwriter" and, for a person, "Secretary of State"."""
        words = [word.lstrip(OPENING_MARKS) for word in near.before[:6]]
        titles = words[:1]
        if traits.is_person:
            if words[0].endswith("s") and self._list_goes_on(near):  # "Beatles John Lennon and George Harrison"
                return True
            names = len(list(takewhile(lambda word: is_capitalised(word) and word.isalpha(), words)))
            joined = self._connectors(words[names:])
            titles += words[names + joined : names + joined + 1] if names and joined else []
        forms = (part for title in titles for part in PART_OF_TITLE.split(title.lower()))
        return not self._titles.isdisjoint(forms)

    def _is_member(self, near: Neighbours, joined: int, length: int) -> bool:
        """As in "Cal Brennan of Iron Meadow". One of the two names must be long: "Duke of York" may not be the band."""
        before = near.before[joined:]
        name = list(takewhile(lambda word: is_capitalised(word) and word[-1] not in ",;:", before))
        name = list(takewhile(lambda word: word.lower() not in self._rules.function_words, name))
        has_article = "".join(before[len(name) :][:1]).lower() in self._rules.leading_articles
        return near.before[joined - 1] != "&" and not has_article and max(len(name), length) > 1

    def _follows_date(self, near: Neighbours) -> bool:
        """As in "In June Ada Holm left" and "On 4 May Ada Holm left"."""
        word, earlier = [*near.before, ""][:2]
        return word.lower() in self._calendar and (earlier.isdigit() or earlier.lower() in self._rules.function_words)

    def _is_part_of_name(self, near: Neighbours, place: int) -> bool:
        word = _without_affix(near.before[place])
        if not is_capitalised(word) or not word[-1].isalnum() or word.endswith(POSSESSIVES):
            return False
        if word.lower() not in self._rules.function_words:
            return True
        return not near.opens_sentence(place) and word.lower() not in self._rules.articles

    def _follows_preposition(self, near: Neighbours) -> bool:
        town = len(list(takewhile(lambda word: is_name(word) and not word.endswith(","), near.before[1:])))
        return "".join(near.before[1 + town :][:1]).lower() in self._rules.place_prepositions

    def _is_region(self, near: Neighbours) -> bool:
        """As Vermont is in "Barre, Vermont", unless the names are a list or the second is the subject of a clause."""
        town = near.before[0][:-1]
        if not is_name(town) or town.lower() in self._rules.function_words or self._list_goes_on(near):
            return False
        if town.lower() in self._countries:  # "France, Spain" is a list.
            return False
        if near.suffix:
            return near.suffix not in POSSESSIVES
        return not near.after or near.after[0] in self._rules.function_words

    def _list_goes_on(self, near: Neighbours) -> bool:
        if near.suffix not in ("", ","):
            return False
        more = list(takewhile(lambda word: is_name(word) and not word.endswith("."), near.after))
        conjunction, *last = [*near.after[len(more) :], "", "", ""][:3]
        earlier = takewhile(lambda word: is_name(word) and not word.endswith("."), near.before)
        commas = sum(word.endswith(",") for word in (*earlier, near.suffix, *more))
        is_guessed = not self._rules.has_own_file and conjunction.islower() and len(conjunction) <= LONGEST_CONJUNCTION
        is_guessed = is_guessed and conjunction not in self._rules.place_prepositions and is_name(last[0])
        if conjunction not in self._rules.conjunctions and not is_guessed:
            return commas > LONGEST_ADDRESS
        name = last[last[0] in self._rules.leading_articles]
        return is_name(name) or bool(more and more[-1][-1] != ",") or commas >= LONGEST_ADDRESS

    def _owns_name(self, near: Neighbours, anchor: str, traits: Traits) -> bool:
        """As in "Regent's Park" and "the Regent's Birthday Honours", but not "Regent's Cal Brennan"."""
        is_one_word = not (near.after[0].isalpha() and near.after[1:] and near.after[1][0].isupper())
        if traits.shares_name and is_one_word and not near.is_before_italics and not traits.is_person:
            return True
        if " " in anchor or near.suffix not in POSSESSIVES:
            return False
        has_article = bool(near.before) and near.before[0].lower() in self._rules.leading_articles
        return not traits.is_name or (has_article and not anchor.isupper())

    def _continues_right(self, near: Neighbours, anchor: str, traits: Traits) -> bool:
        if not near.after:
            return False
        word, length = near.after[0], len(anchor.split())
        if near.suffix == ",":
            return bool(self._name_end.fullmatch(word.rstrip(",")))
        if near.suffix:
            return (
                near.suffix in (*POSSESSIVES, "'", "’") and word[0].isupper() and self._owns_name(near, anchor, traits)
            )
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


def _without_affix(word: str) -> str:
    """The Jefferson of "(ex-Jefferson"."""
    word = word.lstrip(OPENING_MARKS)
    return word.partition("-")[2] or word if word[:1].islower() else word


def _plurals(title: str) -> list[str]:
    """By the English rules. "Sen." gives "Sens."."""
    return [f"{title}s", f"{title}es", title.replace("man", "men"), f"{title[:-1]}ies", title.replace(".", "s.")]


def longer_phrases(rules: Rules, anchor: str, name: str, near: Neighbours) -> list[str]:
    """The mention with the next words on either side. If one is a title or a link, the mention is part of it.

    `name` is what the anchor spells, without its ending.
    """
    before = [] if near.prefix else _stretches(rules, near.before, inner_end=-1)
    after = [] if near.suffix else _stretches(rules, near.after, inner_end=0)
    phrases = [f"{words} {anchor}" for words in before] + [f"{anchor} {words}" for words in after]
    if before and after:
        phrases.append(f"{before[0]} {anchor} {after[0]}")
    plain = name if anchor[0].isupper() else name[0].lower() + name[1:]
    if before and plain != anchor:
        phrases.append(f"{before[0]} {plain}")
    if after and after[0].endswith("s"):
        phrases.append(f"{plain} {after[0][:-1]}")
    if near.prefix.endswith(DASHES) or near.suffix.startswith(DASHES):
        phrases.append(near.prefix.lstrip(OPENING_MARKS) + anchor + near.suffix.rstrip(CLOSING_MARKS))
    if anchor != anchor.lower():
        phrases += _longer_names(rules, anchor, near)
    return phrases


def _longer_names(rules: Rules, anchor: str, near: Neighbours) -> Iterator[str]:
    if near.suffix in ("", *POSSESSIVES) and (rest := _rest_of_name(rules, near.after)):
        first, _, others = anchor.partition(" ")
        yield f"{others if others and first in rules.articles else anchor}{near.suffix} {rest}"
    # A double name is also written with spaces round its dash.
    if not near.suffix and near.after[1:] and near.after[0] in DASHES:
        rest = _rest_of_name(rules, near.after[1:]) or near.after[1]
        yield from (f"{anchor}{dash}{rest}" for dash in DOUBLE_NAME)
    if not near.prefix and near.before[1:] and near.before[0] in DASHES:
        name = list(takewhile(is_capitalised, near.before[1:4]))
        for words in (" ".join(name[length::-1]).lstrip(OPENING_MARKS) for length in range(len(name))):
            yield from (f"{words}{dash}{anchor}" for dash in DOUBLE_NAME)


def _rest_of_name(rules: Rules, words: list[str]) -> str:
    """As far as capitals go on, as "and Roll Hall of Fame" does after "Rock"."""
    length = 0
    for place, word in enumerate(words, 1):
        if word[0].isupper():
            length = place
        if not word[-1].isalnum() or not (word[0].isupper() or word in rules.function_words):
            break
    return " ".join(words[:length]).rstrip(CLOSING_MARKS)


def _stretches(rules: Rules, words: list[str], *, inner_end: int) -> list[str]:
    """The words as far as the first that is no function word, and as far as the second, up to any punctuation."""
    found, stretch = [], ""
    for word in words[:3]:
        stretch = word if not stretch else f"{word} {stretch}" if inner_end else f"{stretch} {word}"
        if word == "&":
            continue
        if not word[inner_end].isalnum():
            break
        if word.lower() not in rules.function_words:
            found.append(stretch.lstrip(OPENING_MARKS) if inner_end else stretch.rstrip(CLOSING_MARKS))
        if len(found) == 2 or not word[-1 - inner_end].isalnum():
            break
    return found
