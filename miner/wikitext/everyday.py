"""What style guides say not to link: dates, common units, major countries, continents and major languages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.languages import get_official_languages
from babel.units import UnknownUnitError, format_unit

from config.rules import Rules
from miner.wikitext.scripts import without_accents

# Wikipedias mix these standards in their titles.
VARIANTS = {"en": ["en_GB"], "pt": ["pt_PT"], "zh": ["zh_Hant"], "sr": ["sr_Latn"], "no": ["nb"]}
WORD = re.compile(r"[^\s\d.,/()–-]+")
ROMAN_NUMBER = re.compile(r"([IVX]+)(?:e|er)?")
ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
ROMAN_NUMBERS = {"X" * (number // 10) + ROMAN_UNITS[number % 10]: number for number in range(1, 31)}
NUMBER = re.compile(r"\d{1,4}")
NUMBER_IN_ENGLISH = re.compile(r"\d+ \(number\)")
MODEL_NUMBER = re.compile(r"[A-Z]-?\d|\d[A-Z]")
WITHOUT_FIELDS = str.maketrans("yMd'", "    ")
VOWELS = re.compile("[aeiouy]+")
LONGEST_SMALL_WORD = 3
"""Such as a preposition, an article or the ending of an ordinal."""
DEFINITION = 300
"""Characters in which a page says what it is about."""


class Everyday:
    """All in lower case. Where the CLDR knows little of a language, its country's official languages stand in."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.places = set(rules.everyday_titles)
        self.territories = set(rules.everyday_titles)
        """All countries and regions, major or not."""
        self.continents: set[str] = set()
        self.units: set[str] = set()
        self.calendar: set[str] = set()
        """Months and weekdays."""
        self.languages: set[str] = set()
        self._months: set[str] = set()
        self._date_words = set(rules.date_words)
        language, english = rules.language.split("-")[0], Locale("en")
        self._languages = rules.major_languages | {language}
        names = [name.lower() for code, name in english.languages.items() if code in self._languages]
        self.languages_in_english = {*names, *(f"{name} language" for name in names)}
        own = list(_locales([language, *VARIANTS.get(language, [])]))
        for locale in own:
            self._learn(locale)
        if language == "en":
            self.languages = self.languages_in_english
        self._likenesses: set[str] = set()
        self._period_likenesses: set[str] = set()
        if not rules.has_own_file:
            self._borrow(language, own)

    def _borrow(self, language: str, own: list[Locale]) -> None:
        if not any(locale.territories.keys() >= {code.upper() for code in self._rules.continents} for locale in own):
            country = get_global("likely_subtags").get(language, "").rpartition("_")[2]
            known = set(self.places)
            for locale in _locales(list(get_official_languages(country, de_facto=True))):
                self._learn(locale)
            self._likenesses = {_likeness(name) for name in self.places - known if _consonants(name)}
            self._likenesses -= {_likeness(name) for name in self.territories - self.places}
        self.places |= _places(Locale("en"), self._rules.continents | self._rules.major_countries)
        self._period_likenesses = {_consonants(word) for word in self._months | self._rules.century_words} - {""}

    def _learn(self, locale: Locale) -> None:
        self.continents |= _places(locale, self._rules.continents)
        self.places |= self.continents | _places(locale, self._rules.major_countries)
        self.territories |= {name.lower() for name in locale.territories.values()}
        self.languages |= {name.lower() for code, name in locale.languages.items() if code in self._languages}
        for unit in self._rules.common_units:
            with suppress(UnknownUnitError):
                self.units.add(re.sub(r"\d", "", format_unit(1, unit, "long", locale=locale)).strip().lower())
        months, days = (
            {name.lower() for use in names.values() for name in use["wide"].values()}
            for names in (locale.months, locale.days)
        )
        self.calendar |= months | days
        self._months |= {month.rpartition(" ")[2] for month in months}
        date_names = [
            *locale.eras["abbreviated"].values(),
            locale.date_formats["long"].pattern.translate(WITHOUT_FIELDS),
        ]
        date_names += [format_unit(1, f"duration-{unit}", "long", locale=locale) for unit in ("year", "century")]
        self._date_words |= {word for name in date_names for word in WORD.findall(name.lower())}

    def resembles_place(self, title: str) -> bool:
        """Whether only vowels and accents part it from a borrowed name of a major country or a continent."""
        return bool(self._likenesses) and _likeness(title.lower()) in self._likenesses

    def is_date(self, title: str) -> bool:
        """A year, decade, century, month, weekday or day of the year. Bare numbers count too."""
        if title.lower() in self.calendar or NUMBER_IN_ENGLISH.fullmatch(title):
            return True
        if MODEL_NUMBER.search(title):
            return False
        words = WORD.findall(title)
        others = [word.lower() for word in words if not ROMAN_NUMBER.fullmatch(word)]
        if any(map(str.isdigit, title)):
            if all(word in self._date_words or word in self.calendar for word in others):
                return True
        elif len(others) == len(words) or not self._months.isdisjoint(others):  # "August II" was a king.
            return False
        # "X" and "Malcolm X" are no centuries, but "XIX век" is.
        elif any(len(word) > 2 for word in others) and self._date_words.issuperset(others):
            return True
        return not self._rules.has_own_file and self._resembles_date(title, others)

    def _resembles_date(self, title: str, words: list[str]) -> bool:
        """A low number and the name of a month or a century, with nothing else but small words."""
        if not 0 < _number(title) <= 31 or "(" in title:
            return False
        if len(long := [word for word in words if len(word) > LONGEST_SMALL_WORD] or words[-1:]) > 2:
            return False
        name = "".join(long)
        if name in self._rules.century_words:
            return True
        is_like = name in self._months or _consonants(name) in self._period_likenesses
        return is_like and (title[0].isdigit() or title.split()[0] in ROMAN_NUMBERS)


everyday = cache(Everyday)


def spans_period(title: str, lead: str) -> bool:
    """Whether a page begins with the first and last years of the century or decade that its title numbers."""
    if not (number := _number(title)) or len(title.split()) > 4:
        return False
    years, end = set(map(int, NUMBER.findall(lead[:DEFINITION]))), 100 * number
    is_century = number > 1 and ({end - 99, end} <= years or {end - 100, end - 1} <= years)
    return is_century or (number % 10 == 0 and number >= 100 and {number, number + 9} <= years and " " not in title)


def _number(title: str) -> int:
    """The title's only number, or 0."""
    roman = (ROMAN_NUMBER.fullmatch(word) for word in WORD.findall(title))
    numbers = [*map(int, NUMBER.findall(title)), *(ROMAN_NUMBERS.get(found[1], 0) for found in roman if found)]
    return numbers[0] if len(numbers) == 1 else 0


def _locales(codes: list[str]) -> Iterator[Locale]:
    for code in codes:
        with suppress(UnknownLocaleError, ValueError):
            yield Locale.parse(code)


def _places(locale: Locale, codes: frozenset[str]) -> set[str]:
    return {name.lower() for code, name in locale.territories.items() if code.lower() in codes}


def _likeness(name: str) -> str:
    """Dialects differ mostly in their vowels, so only the first letter and the places of the others count."""
    plain = without_accents(name).replace("-", " ")
    return plain[:1] + VOWELS.sub("a", plain[1:])


def _consonants(word: str) -> str:
    """Empty for a word with too few to go by."""
    letters = VOWELS.sub("", without_accents(word))
    return letters if len(letters) > 2 else ""
