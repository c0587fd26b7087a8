"""The rule for living people, whom traffic pairs with drugs and scandals. In doubt, a page is about one."""

import re
from collections.abc import Callable, Collection, Mapping

import polars as pl

from config.rules import rules_for
from miner.records import Document
from miner.traces.demand import PAIR, OtherWikis
from miner.wikitext.kinds import PageKind
from miner.wikitext.prose import BLOCK, HIDDEN, TEMPLATE, read_prose
from miner.wikitext.reading import visible
from miner.wikitext.site import Site, split_qualifier

# A field for the birth, or a sort key such as "Quick, Ann".
PERSON_MARKS = re.compile(
    r"(?i)\|\s*(?:birth[ _]?(?:date|place|name)|born)\s*=|\{\{DEFAULTSORT:[^,{}]+, (?!the\b|an?\b)"
)
NOT_PROSE = f"{HIDDEN}{TEMPLATE}{BLOCK} \n"
OPENING_CHARACTERS = 400
WORDS_OF_A_NAME = range(2, 5)
# The brackets behind the name, which hold a person's dates.
FIRST_ASIDE = re.compile(r"[^(（\n]{1,80}[(（]([^)）]*)")
YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
FIRST_LIVING_BIRTH = 1900
LIFE_SPAN = re.compile(r"\d{4}.*[-–—－†].*\d{4}")


def may_be_posted(
    site: Site,
    pairs: pl.DataFrame,
    read: Callable[[Collection[str]], Mapping[str, Document]],
    categories: Callable[[Collection[str]], Mapping[str, list[str]]],
    lenders: OtherWikis | None = None,
) -> pl.Series:
    """For pairs that no link joins. If either page may be about a living person, the pair must be `is_connected`.

    Where biographies can't be told, so must any pair that came from traffic, and was not `scanned`. There, and wherever
    it shows a living person, a page's counterpart in another language has the last word.
    """

    def titles(rows: pl.DataFrame) -> set[str]:
        return {*rows["source"], *rows["target"]}

    def both_in(chosen: list[str]) -> pl.Expr:
        return pl.all_horizontal(pl.col(PAIR).is_in(pl.Series(chosen, dtype=pl.String).implode()))

    is_connected, can_tell = pl.col("is_connected"), knows_biographies(site.language)
    living = lenders.living(titles(pairs.filter(~is_connected))) if lenders else {}
    told = [title for title, is_living in living.items() if not (is_living or can_tell)]
    is_clear = pl.col("scanned") | can_tell | both_in(told)
    pages = read(titles(pairs.filter(~is_connected, is_clear)) - {*told} - {it for it in living if living[it]})
    filed = categories(pages.keys())
    safe = [title for title, it in pages.items() if not may_be_living(site, it.title, it.text, filed.get(title, []))]
    return pairs.select(is_connected | (is_clear & both_in(safe + told))).to_series()


def knows_biographies(language: str) -> bool:
    """A language with no rules of its own has the English ones, which would find nobody."""
    own, english = rules_for(language), rules_for("en")
    marks = [(rules.living_categories, rules.birth_categories) for rules in (own, english)]
    return language.split("-")[0] in ("en", "simple") or marks[0] != marks[1]


def may_be_living(site: Site, title: str, text: str, categories: list[str]) -> bool:
    rules, kind = rules_for(site.language), PageKind(site, "", "".join(f"[[{name}]]" for name in categories) + text)
    if kind.is_living_person:
        return True
    if any(part in name.lower() for name in categories for part in rules.death_categories):
        return False
    opening = _opening(site, text)
    aside = found[1] if (found := FIRST_ASIDE.match(opening)) else ""
    if (years := YEAR.findall(aside)) and int(years[0]) < FIRST_LIVING_BIRTH:
        return False
    if kind.is_person or PERSON_MARKS.search(text):
        return True
    # Many biographies have no category or infobox that says so, least of all on a small wiki.
    if LIFE_SPAN.search(aside) and rules.biography_words.isdisjoint(_words(aside)):
        return False
    return (
        bool(YEAR.search(aside))
        or not rules.biography_words.isdisjoint(_words(opening))
        or (_is_like_a_name(site, title) and not kind.has_infobox)
    )


def _opening(site: Site, text: str) -> str:
    prose = read_prose(site, text)
    start = len(prose.mask) - len(prose.mask.lstrip(NOT_PROSE))
    return visible(site, prose, 0, min(len(text), start + OPENING_CHARACTERS))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _is_like_a_name(site: Site, title: str) -> bool:
    words = split_qualifier(site.bare_title(title))[0].split()
    connectors = rules_for(site.language).name_connectors
    return len(words) in WORDS_OF_A_NAME and all(
        (word[0].isalpha() and not word[0].islower()) or word in connectors for word in words
    )
