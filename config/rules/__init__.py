"""What a language and its Wikipedia's style ask of a link: one TOML file a language, over default.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

PATTERNS = {"endings", "elisions", "clitics", "particles", "prefixes", "rare_prefixes", "attached_articles"}
PATTERNS |= {"ordinals", "counting_words", "name_starts", "name_ends", "compound_scripts"}
SCRIPTS = ("", "chinese", "serbian")
_own: dict[str, dict[str, Any]] = {}


@dataclass(frozen=True, eq=False)
class Rules:
    """default.toml explains each field. Sets are in lower case."""

    language: str
    version: str
    """Changes whenever any rule does, so it can name what is cached."""
    link_trail: str
    """A pattern for the letters that join a link from behind."""
    has_own_file: bool
    """Without one, more is guessed from the shape of a page."""

    # [pages]: a language adds to the defaults, since wikis borrow each other's templates.
    end_sections: frozenset[str]
    file_namespaces: frozenset[str]
    category_namespaces: frozenset[str]
    my_language_pages: frozenset[str]
    housekeeping: frozenset[str]
    language_names: frozenset[str]
    table_end_words: frozenset[str]
    linking_templates: frozenset[str]
    text_templates: frozenset[str]
    description_templates: frozenset[str]
    disambiguation_templates: frozenset[str]
    disambiguation_qualifiers: frozenset[str]
    disambiguation_leads: frozenset[str]
    given_name_templates: frozenset[str]
    given_name_qualifiers: frozenset[str]
    given_name_categories: frozenset[str]
    unit_qualifiers: frozenset[str]
    continent_templates: frozenset[str]
    person_templates: frozenset[str]
    person_categories: frozenset[str]
    living_categories: frozenset[str]
    birth_categories: frozenset[str]
    death_categories: frozenset[str]
    biography_words: frozenset[str]
    name_templates: frozenset[str]
    name_qualifiers: frozenset[str]
    infobox_starts: frozenset[str]
    group_words: frozenset[str]
    major_countries: frozenset[str]
    continents: frozenset[str]
    major_languages: frozenset[str]
    common_units: frozenset[str]
    everyday_titles: frozenset[str]
    date_words: frozenset[str]
    century_words: frozenset[str]
    founding_categories: frozenset[str]
    hatnote_formulas: frozenset[str]

    # [words]: a language replaces the defaults.
    lists_and_tables: bool
    spaced: bool
    capitalises_nouns: bool
    dotless_i: bool
    inflects_every_word: bool
    inflects_names: bool
    half_spaces: bool
    dictionary: str
    stemmer: str
    dictionary_vetoes: bool
    endings: str
    irregular_endings: frozenset[str]
    elisions: str
    clitics: str
    particles: str
    prefixes: str
    rare_prefixes: str
    prefix_letters: str
    attached_articles: str
    two_scripts: str
    function_words: frozenset[str]
    knows_openers: bool
    articles: frozenset[str]
    name_connectors: frozenset[str]
    conjunctions: frozenset[str]
    honorifics: frozenset[str]
    name_heads: frozenset[str]
    leading_articles: frozenset[str]
    possessives: frozenset[str]
    place_prepositions: frozenset[str]
    before_verbs: frozenset[str]
    may_precede_verbs: frozenset[str]
    after_verbs: frozenset[str]
    namesakes_before: frozenset[str]
    institutions_before: frozenset[str]
    namesakes_after: frozenset[str]
    ordinals: str
    edition_words: frozenset[str]
    counting_words: str
    name_starts: str
    name_ends: str
    compound_scripts: tuple[str, ...]


def use_own_rules(tables: dict[str, dict[str, Any]]) -> None:
    """An operator's rules, laid over a language's as those are over the defaults."""
    if tables != _own:
        _own.clear()
        _own.update(tables)
        rules_for.cache_clear()


@cache
def rules_for(language: str) -> Rules:
    """The rules of a language code. `pt-br` takes those of `pt`."""
    codes = list(dict.fromkeys([language.split("-")[0], language]))
    default = read_rules("default")
    pages, words = default["pages"], default["words"]
    layers = [layer for code in codes for layer in ({"words": read_rules("others").get(code, {})}, read_rules(code))]
    for own in [*layers, _own]:
        words |= own.get("words", {})
        for key, added in own.get("pages", {}).items():
            pages[key] += added
    aliases = {code: row for row in read_rules("namespace_aliases")["names"] for code in row["languages"].split()}
    for kind in ("file", "category"):
        pages[f"{kind}_namespaces"] += aliases.get(language, aliases.get(codes[0], {})).get(kind, [])
    trails = {code: row["pattern"] for row in read_rules("link_trails")["trail"] for code in row["languages"].split()}
    sets: dict[str, Any] = {
        key: frozenset(entry.lower() for entry in value) if isinstance(value, list) else value
        for key, value in (pages | words).items()
    }
    sets["compound_scripts"] = tuple(words["compound_scripts"])
    trail = trails.get(language) or trails.get(codes[0], "[a-z]+")
    version = sha256(repr([language, trail, pages, words]).encode()).hexdigest()[:16]
    return Rules(language, version, trail, has_own_file=any("pages" in layer for layer in layers), **sets)


def read_rules(name: str) -> dict[str, Any]:
    file = files(__package__) / f"{name}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
