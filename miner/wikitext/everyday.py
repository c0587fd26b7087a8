"""Knows the titles that style guides say not to link: dates, common units, major countries and continents."""

import re
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.units import UnknownUnitError, format_unit

from config.rules import Rules

# Wikipedias mix these standards in their titles.
VARIANTS = {"en": ["en_GB"], "pt": ["pt_PT"], "zh": ["zh_Hant"], "sr": ["sr_Latn"], "no": ["nb"]}
WORD = re.compile(r"[^\s\d.,/()–-]+")
ROMAN_NUMBER = re.compile(r"[IVX]+(?:e|er)?")
MODEL_NUMBER = re.compile(r"[A-Z]-?\d|\d[A-Z]")
WITHOUT_FIELDS = str.maketrans("yMd'", "    ")


class Everyday:
    """Names are in lower case."""

    def __init__(self, rules: Rules) -> None:
        self.places = set(rules.everyday_titles)
        self.territories = set(rules.everyday_titles)
        """All countries and regions, major or not."""
        self.units: set[str] = set()
        self.calendar: set[str] = set()
        """Months and weekdays."""
        self._date_words = set(rules.date_words)
        language = rules.language.split("-")[0]
        for code in [language, *VARIANTS.get(language, [])]:
            with suppress(UnknownLocaleError, ValueError):
                self._learn(Locale.parse(code), rules)

    def _learn(self, locale: Locale, rules: Rules) -> None:
        codes = rules.major_countries | rules.continents
        self.places |= {name.lower() for code, name in locale.territories.items() if code.lower() in codes}
        self.territories |= {name.lower() for name in locale.territories.values()}
        for unit in rules.common_units:
            with suppress(UnknownUnitError):
                self.units.add(re.sub(r"\d", "", format_unit(1, unit, "long", locale=locale)).strip().lower())
        for names in (locale.months, locale.days):
            self.calendar |= {name.lower() for use in names.values() for name in use["wide"].values()}
        date_names = [
            *locale.eras["abbreviated"].values(),
            locale.date_formats["long"].pattern.translate(WITHOUT_FIELDS),
        ]
        date_names += [format_unit(1, f"duration-{unit}", "long", locale=locale) for unit in ("year", "century")]
        self._date_words |= {word for name in date_names for word in WORD.findall(name.lower())}

    def is_date(self, title: str) -> bool:
        """A year, decade, century, month, weekday or day of the year. Bare numbers count too."""
        if title.lower() in self.calendar:
            return True
        if MODEL_NUMBER.search(title):
            return False
        words = WORD.findall(title)
        numerals = [word for word in words if ROMAN_NUMBER.fullmatch(word)]
        others = [word.lower() for word in words if word not in numerals]
        # "X" and "Malcolm X" are no centuries, but "XIX век" is.
        numbered = any(map(str.isdigit, title)) or (numerals and any(len(word) > 2 for word in others))
        return bool(numbered) and all(word in self._date_words or word in self.calendar for word in others)


@cache
def everyday(rules: Rules) -> Everyday:
    return Everyday(rules)
