"""Tells what kind of page a text is, by its title, templates, categories and opening."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import pairwise

from config.rules import rules_for
from miner.wikitext.everyday import everyday, spans_period
from miner.wikitext.links import LINK, LINK_START, MEDIA_FILE, categories
from miner.wikitext.markup import TEMPLATE_NAME, Templates, outermost, template_name, transcluded_part
from miner.wikitext.site import TEMPLATE, Site, last_part, split_qualifier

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
FIRST_PICTURE = 3_000
"""Characters in which a page shows its subject."""
FLAG = re.compile(r"flag of (?:the )?([a-z' ]+)$")
MAP = re.compile(r"location(?: of)? ?([a-z ]+)$|([a-z ]+) \(orthographic projection\)$")
"""How Wikimedia Commons names its files, whatever the wiki's language."""
ICON = re.compile(r"\|\s*(?:\d{0,2}x)?\d\d? ?px")
BOLD_NAME = re.compile(r"(?m)^(?![|!{ ])[^\n'=]{0,80}+(?:'(?!')[^\n'=]{0,40}+)?'{3,5}")
"""In a paragraph, and not in an infobox."""
LEAD = 1_500
IN_ENGLISH = re.compile(r"\[\[en:([^\[\]|#]+)\]\]")
LIFE = re.compile(r"[^\n]{1,100}?''' ?\(([^()\n]{4,200}+)\)")
"""The brackets after the name in bold type."""
YEAR, DAY = re.compile(r"\b\d{3,4}\b"), re.compile(r"\b\d\d?\b")
LIFETIMES = range(15, 111)
LAST_AMBIGUOUS_YEAR = 1000
LONGEST_POINTER, POINTERS_WORDS, POINTERS_WORDS_AN_ADDRESS = 1_000, 10, 12
ADDRESS = re.compile(r"\[(?:https?:)?//[^\]\n]*+\]|https?://\S++|\{\{\s*(?i:soft ?redirect)\s*\|[^{}]*+\}\}")
WORD, SENTENCE_BREAK = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d]+"), re.compile(r"[.!?] |[。\n]")
NO_SENTENCE = re.compile(r"(?m)^=.*|\[\[[^\]|]*+\]\]$|\{\{[^{}|]*+\}\}|<[^<>]*+>|__[A-Z]+__")
"""Headings, categories, bare templates and tags."""
BOLD_OPENING, OPENS = re.compile(r"'''(?:\w{1,3} )?$"), re.compile(r"(?:\n|[.。>] ?)(?:\w{1,3} )?$")
USES_OF_A_SUBJECT = 6
SAYS_MORE = re.compile(r"(?:\w{0,2}[ ,]|[^\x00-\u2fff])(?![^\n.]{0,40}//)")
PRESENT_COUNTRIES = 1800
"""Before this year, a people's name seldom means the state of today."""


class PageKind:
    def __init__(self, site: Site, title: str, text: str, redirects: Sequence[str] = ()) -> None:
        self._site, self._rules, self._title = site, rules_for(site.language), site.bare_title(title)
        self._name, self._qualifier = split_qualifier(self._title)
        self._text, self._names = text, [name.lower() for name in (self._title, *redirects)]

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
    def is_pointer(self) -> bool:
        """Whether all that the page says is where else to look. A stub says something of its subject first."""
        if len(self._text) > LONGEST_POINTER or not ADDRESS.search(text := self._templates.text):
            return False
        rest = NO_SENTENCE.sub("", ADDRESS.sub("\0", text)).strip()
        if SIGN_OF_ARTICLE.search(text) or "{{" in rest or self.introduces_subject:
            return False
        sentences = [(part.count("\0"), len(WORD.findall(part))) for part in SENTENCE_BREAK.split(rest)]
        return sum(max(words - POINTERS_WORDS_AN_ADDRESS * links, 0) for links, words in sentences) <= POINTERS_WORDS

    @property
    def introduces_subject(self) -> bool:
        """Whether the page keeps using its name, sets it in bold type, or opens a sentence with it."""
        name, text = last_part(self._name).lower(), self._templates.text[:FIRST_PICTURE].lower()
        parts = text.replace("_", " ").split(name.removesuffix("s") or "s")
        return len(parts) > USES_OF_A_SUBJECT or any(
            BOLD_OPENING.search(before[-9:]) or (OPENS.search(f"\n{before}"[-9:]) and SAYS_MORE.match(after))
            for before, after in pairwise(parts)
        )

    @property
    def is_given_name(self) -> bool:
        """Pages about surnames count too: like these, they list people."""
        rules = self._rules
        return (
            self._qualifier in rules.given_name_qualifiers
            or self._uses(rules.given_name_templates)
            or (" " not in self._name and self._filed_under(rules.given_name_categories))
        )

    @cached_property
    def is_date(self) -> bool:
        if everyday(self._rules).is_date(self._title):
            return True
        if self._english_title:
            return everyday(rules_for("en")).is_date(self._english_title)
        return not self._rules.has_own_file and spans_period(self._title, self.lead)

    @property
    def is_everyday(self) -> bool:
        """A date, a common unit, a major country or a continent."""
        rules, known = self._rules, everyday(self._rules)
        if self._uses(rules.continent_templates) or self.is_date:
            return True
        if self._name.lower() in known.units and (not self._qualifier or self._qualifier in rules.unit_qualifiers):
            return True
        # A country's article may stand under its formal name.
        if not known.places.isdisjoint(self._names):
            return True
        if in_english := self._english_title or self._pictured_place:
            english = everyday(rules_for("en"))
            return in_english.lower() in english.places or in_english.lower() in english.units
        return known.resembles_place(self._title)

    @property
    def is_major_language(self) -> bool:
        if self._english_title.lower() in everyday(self._rules).languages_in_english:
            return True
        return not everyday(self._rules).languages.isdisjoint(self._names)

    @property
    def first_year(self) -> int:
        """Before which its subject did not exist, or 0 if that is unknown."""
        parts = self._rules.birth_categories | self._rules.founding_categories
        years = [int(year) for name in self._categories if _any_part(parts).search(name) for year in YEAR.findall(name)]
        if years or self._life:
            first = min(years or self._life)
            # A year before the common era has no sign that holds in every language, so early years are left out.
            return first if first > LAST_AMBIGUOUS_YEAR else 0
        in_english = self._english_title or self._pictured_place
        is_country = in_english and in_english.lower() in everyday(rules_for("en")).territories
        return PRESENT_COUNTRIES if is_country or self._title.lower() in everyday(self._rules).territories else 0

    @cached_property
    def lead(self) -> str:
        """Wikitext, from the subject's name in bold type on."""
        text = self._templates.text
        start = found.end() if (found := BOLD_NAME.search(text)) else 0
        return text[start : start + LEAD].partition("\n==")[0]

    @cached_property
    def _english_title(self) -> str:
        """Of the same article, where the language links stand in the text."""
        found = self._rules.language != "en" and IN_ENGLISH.search(self._templates.text)
        return found[1].replace("_", " ").strip() if found else ""

    @cached_property
    def _pictured_place(self) -> str:
        """In English, if the page's first picture is a country's flag or a continent's map."""
        text = self._templates.text
        picture = not (self._rules.has_own_file or self._qualifier) and MEDIA_FILE.search(text, 0, FIRST_PICTURE)
        if not picture or self._life:
            return ""
        name = text[: picture.start()][-60:].lower().replace("_", " ")
        if flag := FLAG.search(name):
            return "" if ICON.match(text, picture.end()) else flag[1]
        # A village may show its country's map, but hardly its continent's.
        place = (found[1] or found[2]).strip() if (found := MAP.search(name)) else ""
        return place if place in everyday(rules_for("en")).continents else ""

    @cached_property
    def is_person(self) -> bool:
        rules = self._rules
        dated = self._filed_under(rules.person_categories | rules.birth_categories)
        return dated or self._uses(rules.person_templates) or bool(self._life)

    @cached_property
    def _life(self) -> list[int]:
        """A lifetime's years, or a birthday's, in brackets after a name. For languages whose categories are unknown."""
        dates = not self._rules.has_own_file and LIFE.match(self.lead)
        if not dates or not self._name.rpartition(" ")[2][:1].isupper():
            return []
        years = sorted({int(year) for year in YEAR.findall(dates[1])})
        is_life = years[1] - years[0] in LIFETIMES if len(years) == 2 else len(years) == 1 and DAY.search(dates[1])
        return years if is_life else []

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
        return bool(_any_part(parts).search("\n".join(self._categories)))


@cache
def _any_part(parts: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, parts)) or "(?!)")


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
