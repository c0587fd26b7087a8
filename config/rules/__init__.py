"""What a language and its Wikipedia's style ask of a link: one TOML file a language, over default.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, eq=False)
class Rules:
    """Sets are in lower case. Patterns are regular expressions that must match a whole word."""

    language: str
    link_trail: str
    """A pattern for the letters that join a link from behind."""

    # [pages]: a language adds to the defaults, since wikis borrow each other's templates.
    end_sections: frozenset[str]
    """Headings of sections that hold references and pointers, not prose."""
    file_namespaces: frozenset[str]
    category_namespaces: frozenset[str]
    linking_templates: frozenset[str]
    """Hatnotes, and other templates that turn their parameters into links."""
    text_templates: frozenset[str]
    """Templates that print their parameters inside a sentence."""
    description_templates: frozenset[str]
    disambiguation_templates: frozenset[str]
    disambiguation_qualifiers: frozenset[str]
    disambiguation_leads: frozenset[str]
    """The words before the colon in "Mercury may refer to:"."""
    given_name_templates: frozenset[str]
    given_name_qualifiers: frozenset[str]
    given_name_categories: frozenset[str]
    """Parts of category names."""
    unit_qualifiers: frozenset[str]
    continent_templates: frozenset[str]
    person_templates: frozenset[str]
    person_categories: frozenset[str]
    """Parts of category names."""
    living_categories: frozenset[str]
    birth_categories: frozenset[str]
    """Parts of category names. With a year of birth and none of death, a person counts as living."""
    death_categories: frozenset[str]
    name_templates: frozenset[str]
    """Infoboxes of things that have proper names."""
    name_qualifiers: frozenset[str]
    """Last words of qualifiers that mark a proper name, as in "Queen (band)"."""
    major_countries: frozenset[str]
    """ISO 3166 codes. Their names, like those of continents, units and months, come from the Unicode CLDR."""
    continents: frozenset[str]
    """UN M49 codes."""
    common_units: frozenset[str]
    """CLDR unit ids."""
    everyday_titles: frozenset[str]
    """Titles of major countries, continents and common units that the CLDR spells otherwise."""
    date_words: frozenset[str]
    """What the title of a date may hold beside numbers and months."""

    # [words]: a language replaces the defaults.
    spaced: bool
    """Whether spaces part the words. If not, a segmenter does."""
    capitalises_nouns: bool
    dotless_i: bool
    """Whether I and ı, İ and i are the pairs of letters."""
    inflects_every_word: bool
    """Otherwise only a phrase's last word takes an ending."""
    inflects_names: bool
    """Whether proper names take endings. In English "Queens" is not "Queen"."""
    endings: str
    """A pattern for `old>new`, such as `y>ies`, that narrows what the stemmer accepts. Empty: no narrowing."""
    irregular_endings: frozenset[str]
    """Changes that the stemmer misses, as `old>new|new`."""
    elisions: str
    """A pattern for what may stand before an apostrophe and the words, as in "l'Etna"."""
    clitics: str
    """A pattern for what may stand after the words and an apostrophe, as in "Darwin's"."""
    particles: str
    """A pattern for what may follow the words without a space, and stays outside the link."""
    function_words: frozenset[str]
    """Words that are no part of a name when they open a sentence, and are never worth a link."""
    knows_openers: bool
    """Whether that list is so full that any other first word of a sentence may be taken for part of a name."""
    articles: frozenset[str]
    """They join a name's parts only behind a connector."""
    name_connectors: frozenset[str]
    """Words that join the parts of a name, as in "Bank of England"."""
    conjunctions: frozenset[str]
    honorifics: frozenset[str]
    """Words that may stand before a full name, as in "President Mary Robinson"."""
    name_starts: str
    """A pattern for words that make a longer name of what follows, where capitals don't tell."""
    name_ends: str
    """The same, for what goes before."""
    compound_scripts: tuple[str, ...]
    """Character classes. Two neighbours from one class belong to one word, whatever the segmenter says."""


@cache
def rules_for(language: str) -> Rules:
    """The rules of a language code. `pt-br` takes those of `pt`."""
    codes = list(dict.fromkeys([language.split("-")[0], language]))
    default = _read("default")
    pages, words = default["pages"], default["words"]
    for code in codes:
        own = _read(code)
        words |= _read("others").get(code, {}) | own.get("words", {})
        for key, added in own.get("pages", {}).items():
            pages[key] += added
    trails = {code: row["pattern"] for row in _read("link_trails")["trail"] for code in row["languages"].split()}
    sets: dict[str, Any] = {
        key: frozenset(entry.lower() for entry in value) if isinstance(value, list) else value
        for key, value in (pages | words).items()
    }
    sets["compound_scripts"] = tuple(words["compound_scripts"])
    return Rules(language=language, link_trail=trails.get(language) or trails.get(codes[0], "[a-z]+"), **sets)


def _read(name: str) -> dict[str, Any]:
    file = files(__package__) / f"{name}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
