"""Tells what kind of page a text is, by its title, templates, categories and opening."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache, cached_property

from babel import Locale, UnknownLocaleError
from babel.units import UnknownUnitError, format_unit

from config.rules import Rules, rules_for
from miner.wikitext.links import LINK, LINK_START, categories
from miner.wikitext.markup import TEMPLATE_NAME, Templates, outermost, template_name, transcluded_part
from miner.wikitext.site import TEMPLATE, Site, split_qualifier

MARK = "__DISAMBIG__"
OPENING = 600
"""Characters in which a disambiguation page says what it is."""
LONGEST_LIST_OF_SENSES, LONGEST_INTRODUCTION, LONGEST_FORMULA = 10_000, 250, 60
SIGN_OF_ARTICLE = re.compile(r"<ref|\n\{\||\n\s?\|[^=\n]{1,40}=")
"""A reference, a table or an infobox."""
LIST_ITEM, HEADING = re.compile(r"(?m)^[*#]+"), re.compile(r"(?m)^[=;:].*")
SIMPLE_TEMPLATE, BARE_TEMPLATE = re.compile(r"\{\{[^{}]*+\}\}"), re.compile(r"\{\{([^{}|]++)\}\}")
LEAST_LISTS, LEAST_SHARE = 3, 0.4
"""Of a template's pages, that must have the shape before the others are taken for disambiguation pages too."""
ENDING = 12_000
"""Characters that hold a page's categories."""
# Wikipedias mix these standards in their titles.
VARIANTS = {"en": ["en_GB"], "pt": ["pt_PT"], "zh": ["zh_Hant"], "sr": ["sr_Latn"], "no": ["nb"]}
WORD = re.compile(r"[^\s\d.,/()–-]+")
ROMAN_NUMBER = re.compile(r"[IVX]+(?:e|er)?")
MODEL_NUMBER = re.compile(r"[A-Z]-?\d|\d[A-Z]")
WITHOUT_FIELDS = str.maketrans("yMd'", "    ")


class PageKind:
    def __init__(self, site: Site, title: str, text: str) -> None:
        self._site, self._rules, self._title = site, rules_for(site.language), site.bare_title(title)
        self._name, self._qualifier = split_qualifier(self._title)
        self._text = text

    @cached_property
    def _templates(self) -> Templates:
        return Templates(self._site, self._text)

    @cached_property
    def is_disambiguation(self) -> bool:
        rules, text = self._rules, self._templates.text
        lead = text[:OPENING].partition("\n==")[0].replace("：", ":")
        return (
            self._qualifier in rules.disambiguation_qualifiers
            or self._uses(rules.disambiguation_templates)
            or self._uses(self._site.disambiguation_templates)
            or any(name.endswith(" disambiguation") and "title" not in name for name in self._templates.names)
            or MARK in text
            or any(name.endswith("disambiguation pages") for name in self._categories)
            or (":\n" in lead and any(f"{words}:\n" in lead for words in rules.disambiguation_leads))
            or self.is_list_of_senses
        )

    @property
    def is_list_of_senses(self) -> bool:
        """The shape of a disambiguation page in any language: the name in a few words, then a list of links."""
        if len(self._text) > LONGEST_LIST_OF_SENSES or not LIST_ITEM.search(self._text, 0, OPENING):
            return False
        if SIGN_OF_ARTICLE.search(text := self._templates.text):
            return False
        lead, *items = LIST_ITEM.split(SIMPLE_TEMPLATE.sub("", text).lower())
        lead, name = " ".join(HEADING.sub("", lead).split()), self._name.lower()
        lines = [item.partition("\n") for item in items]
        senses = [line for line, _, _ in lines if "[[" in line]
        others = LINK.sub("", HEADING.sub("", "\n".join(rest for _, _, rest in lines))).replace("\n", "")
        if len(senses) < 2 or len(lead) + len(others) > LONGEST_INTRODUCTION:
            return False
        if 2 * sum(any(f"[[{name}{mark}" in sense for mark in (" (", "（", ",")) for sense in senses) >= len(senses):
            return True
        introduces = name in lead and lead.endswith((":", "：")) and ". " not in lead
        # An article links what its subject is, after the name.
        introduces = introduces and "[[" not in lead.partition(name)[2]
        is_formula = len(lead) - len(name) < LONGEST_FORMULA
        is_marked = is_formula and not self._categories and ("{{" in text or lead.strip("' :：") == name)
        return introduces and bool(is_marked or 2 * sum(name in sense for sense in senses) > len(senses))

    @property
    def is_given_name(self) -> bool:
        """Pages about surnames count too: like these, they list people."""
        rules = self._rules
        return (
            self._qualifier in rules.given_name_qualifiers
            or self._uses(rules.given_name_templates)
            or (" " not in self._name and self._filed_under(rules.given_name_categories))
        )

    @property
    def is_date(self) -> bool:
        return everyday(self._rules).is_date(self._title)

    @property
    def is_everyday(self) -> bool:
        """A date, a common unit, a major country or a continent."""
        known, name = everyday(self._rules), self._name.lower()
        if self._uses(self._rules.continent_templates):
            return True
        if name in known.units and (not self._qualifier or self._qualifier in self._rules.unit_qualifiers):
            return True
        return self._title.lower() in known.places or self.is_date

    @cached_property
    def is_person(self) -> bool:
        rules = self._rules
        dated = self._filed_under(rules.person_categories | rules.birth_categories)
        return dated or self._uses(rules.person_templates)

    @property
    def is_living_person(self) -> bool:
        rules = self._rules
        if not rules.living_categories.isdisjoint(self._categories):
            return True
        return self._filed_under(rules.birth_categories) and not self._filed_under(rules.death_categories)

    @property
    def has_proper_name(self) -> bool:
        rules = self._rules
        last_word = self._qualifier.rpartition(" ")[2]
        # What is told apart by a name, as in "Problems (Aristotle)", mostly is one.
        named = (
            bool(self._qualifier) and not self._title.endswith(f"({self._qualifier})") and not rules.capitalises_nouns
        )
        return named or last_word in rules.name_qualifiers or self._uses(rules.name_templates) or self.is_person

    @property
    def is_group(self) -> bool:
        """A band, a company, a team: something that has members."""
        rules = self._rules
        starts = tuple(rules.infobox_starts)
        names = [self._qualifier, *(name for name in self._templates.names if name.startswith(starts))]
        descriptions = (
            values[0].lower() for values in self._templates.parameters(rules.description_templates) if values
        )
        names += [words.rpartition(" ")[2] for words in (*self._categories, *descriptions)]
        return bool(_any_word(rules.group_words).search("\n".join(names))) and not self.is_person

    @property
    def has_infobox(self) -> bool:
        return any("infobox" in name for name in self._templates.names)

    @cached_property
    def template_links(self) -> set[str]:
        """The titles that hatnotes and their like link to."""
        uses = self._templates.parameters(self._rules.linking_templates)
        return {self._site.title(value) for values in uses for value in values}

    @property
    def link_targets(self) -> list[str]:
        """As written, with those in templates and references."""
        return LINK_START.findall(self._templates.text)

    @cached_property
    def _categories(self) -> list[str]:
        return categories(self._site, self._templates.text[-ENDING:])

    def _uses(self, templates: frozenset[str]) -> bool:
        return not templates.isdisjoint(self._templates.names)

    def _filed_under(self, parts: frozenset[str]) -> bool:
        names = "\n".join(self._categories)
        return any(part in names for part in parts)


@cache
def _any_word(words: frozenset[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, words))})(?!\S)")


class DisambiguationTemplates:
    """Finds in a dump the templates that make a page a disambiguation page."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._holders: set[str] = set()
        self._users: dict[str, list[str]] = defaultdict(list)
        self._uses, self._uses_in_lists = Counter[str](), Counter[str]()

    def add(self, title: str, text: str, redirect: str | None = None) -> None:
        """Takes the template pages, and the articles too."""
        if self._site.namespace(title) != TEMPLATE:
            self._add_article(title, text)
            return
        name, part = template_name(self._site, title), transcluded_part(text)
        if redirect:
            self._users[template_name(self._site, redirect)].append(name)
        elif MARK in part:
            self._holders.add(name)
        else:
            # A call inside another one is mostly under a condition, which most pages won't meet.
            for start, _ in outermost(part, "{{", "}}"):
                if called := TEMPLATE_NAME.match(part, start):
                    self._users[template_name(self._site, called[1])].append(name)

    def _add_article(self, title: str, text: str) -> None:
        if not self._holders and (used := set(BARE_TEMPLATE.findall(text))):
            names = {template_name(self._site, written) for written in used}
            self._uses.update(names)
            if PageKind(self._site, title, text).is_list_of_senses:
                self._uses_in_lists.update(names)

    def names(self) -> frozenset[str]:
        """In lower case: those that hold `__DISAMBIG__`, and those that use them or redirect to them.

        Where none holds it, they are those that often stand on pages with the shape of a disambiguation page.
        """
        often = self._uses_in_lists.items()
        names = set[str]()
        new = self._holders or {
            name for name, count in often if count >= max(LEAST_LISTS, self._uses[name] * LEAST_SHARE)
        }
        while new:
            names |= new
            new = {user for name in new for user in self._users.get(name, ())} - names
        return frozenset(names)


class Everyday:
    """What style guides say not to link, in lower case: dates, common units, major countries and continents."""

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


everyday = cache(Everyday)
