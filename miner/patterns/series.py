"""Recognises titles that are members of one series, in order: 2008, 2007, 2006."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise

from babel import Locale, UnknownLocaleError

WORD = re.compile(r"\d+(?:st|nd|rd|th|er|re|e)?(?![a-z])|\d+|[^\W\d]+")
ROMAN = re.compile(r"(?=.)M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


def in_series(titles: Sequence[str], language: str) -> bool:
    """True if the titles differ only in words that count, and count steadily up or down."""
    words = [WORD.findall(title) for title in titles]
    if len(set(map(len, words))) > 1:
        return False
    differing = [column for column in zip(*words, strict=True) if len(set(column)) > 1]
    readings = [_values(column, language) for column in differing]
    # One steady place is enough: from December 2007 to February 2008 it is the year.
    return all(readings) and any(_steady(values) for reading in readings for values in reading)


def _values(words: Sequence[str], language: str) -> list[list[int]]:
    """Each way to read all the words as numbers. C, D and I are letters as well as numerals."""
    ways: list[Callable[[str], int | None]] = [
        _arabic,
        _roman,
        _letter,
        lambda word: _named(language).get(word.lower()),
    ]
    readings = [[value for word in words if (value := way(word)) is not None] for way in ways]
    return [values for values in readings if len(values) == len(words)]


def _steady(values: Sequence[int]) -> bool:
    return all(a <= b for a, b in pairwise(values)) or all(a >= b for a, b in pairwise(values))


def _arabic(word: str) -> int | None:
    digits = re.match(r"\d+", word)
    return int(digits[0]) if digits else None


def _roman(word: str) -> int | None:
    if not ROMAN.fullmatch(word):
        return None
    digits = [ROMAN_DIGITS[letter] for letter in word]
    return sum(-digit if digit < following else digit for digit, following in pairwise([*digits, 0]))


def _letter(word: str) -> int | None:
    return ord(word) if len(word) == 1 and word.isupper() else None


@cache
def _named(language: str) -> dict[str, int]:
    """English ordinals, and the months of the wiki's language."""
    numbers = {name: number for number, name in enumerate(ORDINALS)}
    with suppress(UnknownLocaleError, ValueError):
        months = Locale.parse(language.split("-")[0]).months
        numbers |= {name.lower(): number for use in months.values() for number, name in use["wide"].items()}
    return numbers
