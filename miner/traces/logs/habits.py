"""Triangles that come from how people browse, and not from a missing link."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import pairwise, product

import polars as pl
from babel import Locale, UnknownLocaleError

from miner.pages.corpus import Pages
from miner.pages.link_places import LinkPlaces
from miner.traces.logs.counts import TRIANGLE
from miner.wikitext.everyday import ROMAN_UNITS
from miner.wikitext.site import Site

LIST, FIRST_LINKS = "list", "first links"
PAGES_KEPT = 256

WORD = re.compile(r"\d+(?:st|nd|rd|th|er|re|e)?(?![a-z])|\d+|[^\W\d]+")
_PLACES = ([digit.translate(str.maketrans("IVX", letters)) for digit in ROMAN_UNITS] for letters in ("CDM", "XLC"))
ROMAN = {"".join(parts): at for at, parts in enumerate(product(["", "M", "MM", "MMM"], *_PLACES, ROMAN_UNITS))}
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
# Elections come at uneven intervals, and wars interrupt tournaments. Routes 5, 66 and 101 are no walk.
LONGEST_UNEVEN_STEP = 12
# A letter counts in "List of birds: B", but is a name in "Vitamin B".
WORDS_OF_AN_INDEX = 3

WayToCount = Callable[[str], int | None]


def with_habits(triangles: pl.DataFrame, pages: Pages | None) -> pl.DataFrame:
    """Adds `habit`: LIST, FIRST_LINKS or null. With no pages, only the lists that show in titles are found."""
    language = (pages.site if pages else Site()).language
    by_title = [LIST if in_series(trail, language) else None for trail in triangles.select(TRIANGLE).rows()]
    habits = pl.Series("habit", by_title, pl.String)
    if pages and habits.has_nulls():
        rest = habits.is_null().arg_true()
        habits.scatter(rest, _by_link_places(triangles[rest], pages))
    return triangles.with_columns(habits)


def _by_link_places(triangles: pl.DataFrame, pages: Pages) -> pl.Series:
    corpus = pages.corpus(title for page in TRIANGLE for title in triangles[page])
    places = lru_cache(PAGES_KEPT)(partial(LinkPlaces, corpus))

    def habit(source: int, middle: int, target: int) -> str | None:
        if min(source, middle, target) < 0:
            return None
        # The same field twice, such as "predecessor", is a list whose titles don't show it.
        if (fields := places(source).fields(middle)) and fields & places(middle).fields(target):
            return LIST
        # "See also:" is such a sign too, but only a list has another for the way back.
        onward = places(source).signposts(middle) & places(middle).signposts(target)
        if onward and places(middle).signposts(source) - onward:
            return LIST
        return FIRST_LINKS if middle in places(source).first_links and target in places(middle).first_links else None

    trails = list(zip(*(corpus.ids(triangles[page]).tolist() for page in TRIANGLE), strict=True))
    found = {trail: habit(*trail) for trail in sorted(trails)}  # Sorted, so that a source is parsed once.
    return pl.Series([found[trail] for trail in trails], dtype=pl.String)


def in_series(titles: Sequence[str], language: str) -> bool:
    """True if the titles differ only in words that count, and count steadily up or down."""
    words = [WORD.findall(title) for title in titles]
    if len(set(map(len, words))) > 1:
        return False
    differing = [column for column in zip(*words, strict=True) if len(set(column)) > 1]
    ways: list[WayToCount] = [_arabic, ROMAN.get, lambda word: _named(language).get(word.lower())]
    if len(words[0]) >= WORDS_OF_AN_INDEX:
        ways.append(_letter)
    readings = [_values(column, ways) for column in differing]
    # One steady place is enough: from December 2007 to February 2008 it is the year.
    return all(readings) and any(_steady(values) for reading in readings for values in reading)


def _values(words: Sequence[str], ways: Sequence[WayToCount]) -> list[list[int]]:
    """Each way to read all the words as numbers. C, D and I are letters as well as numerals."""
    readings = [[value for word in words if (value := way(word)) is not None] for way in ways]
    return [values for values in readings if len(values) == len(words)]


def _steady(values: Sequence[int]) -> bool:
    steps = [after - before for before, after in pairwise(values)]
    one_way = min(steps) >= 0 or max(steps) <= 0
    return one_way and (len(set(steps)) == 1 or max(map(abs, steps)) <= LONGEST_UNEVEN_STEP)


def _arabic(word: str) -> int | None:
    digits = re.match(r"\d+", word)
    return int(digits[0]) if digits else None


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
