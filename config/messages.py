"""Texts that editors read. They are in i18n/<code>.json, in the form that translatewiki.net takes.

To add one, give it a key `topic.name` in en.json and explain it in qqq.json, with a line for each of `$1`, `$2` and so
on. Then call `message(language, key, first, second)`. Other languages may follow later: English fills any gap.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from babel import Locale, localedata
from babel.numbers import format_decimal

FOLDER = files("config") / "i18n"
BLANK = re.compile(r"\$(\d+)")
PLURAL = re.compile(r"\{\{\s*PLURAL:\s*\$(\d+)\s*\|([^{}]*)\}\}", re.IGNORECASE)
BETWEEN_FORMS = re.compile(r"\|(?![^\[]*\]\])")
PLURAL_ORDER = ("zero", "one", "two", "few", "many", "other")

_own: dict[str, str] = {}


def use_own_messages(texts: Mapping[str, str]) -> None:
    """An operator's texts. They count in every language."""
    _own.clear()
    _own.update(texts)


def message(language: str, key: str, *values: str | int) -> str:
    """With the values in place of `$1`, `$2` and so on. Give a count as an int, so that `{{PLURAL:}}` can follow it."""
    code, text = _versions(language, key)[0]
    given = {str(place): value for place, value in enumerate(values, 1)}
    shown = {place: value if isinstance(value, str) else number(language, value) for place, value in given.items()}
    text = PLURAL.sub(lambda found: _form(code, given.get(found[1]), BETWEEN_FORMS.split(found[2])), text)
    return BLANK.sub(lambda found: shown.get(found[1], found[0]), text)


def pattern(language: str, key: str) -> str:
    """The message with its blanks unfilled."""
    return _versions(language, key)[0][1]


def vocabulary(language: str, name: str) -> list[str]:
    """What editors write for something: the wiki's own words, then the English ones."""
    return [word for words in word_lists(language, name) for word in words if word]


def word_lists(language: str, name: str) -> list[list[str]]:
    return [text.split("|") for _, text in _versions(language, f"marks.{name}")]


def number(language: str, value: float) -> str:
    """Rounded, with the language's thousands separator."""
    return format_decimal(round(value), locale=locale(language))


def languages() -> list[str]:
    """Those that have a file."""
    return sorted({file.name.removesuffix(".json") for file in FOLDER.iterdir()} - {"qqq"})


@cache
def shipped(code: str) -> dict[str, str]:
    """The messages in one language's file. The wiki trims them, so `&#32;` stands for a space at either end."""
    texts = json.loads((FOLDER / f"{code}.json").read_text("utf-8")) if code in (*languages(), "qqq") else {}
    return {key: text.replace("&#32;", " ") for key, text in texts.items() if key != "@metadata"}


def _chain(language: str) -> list[str]:
    return list(dict.fromkeys((language, language.split("-")[0], "en")))


def _versions(language: str, key: str) -> list[tuple[str, str]]:
    """Each text that there is for a key, with its language. The best comes first."""
    layers = [(language, _own), *((code, shipped(code)) for code in _chain(language))]
    return [(code, texts[key]) for code, texts in layers if key in texts]


@cache
def locale(language: str) -> Locale:
    return Locale.parse(next(filter(localedata.exists, _chain(language))))


def _form(language: str, count: str | int | None, forms: list[str]) -> str:
    """As MediaWiki chooses: a form such as `1=…` first, then by the language's rules, and the last for any missing."""
    for form in forms:
        if form.startswith(f"{count}="):
            return form.partition("=")[2]
    forms, rule = [form for form in forms if not re.match(r"\d+=", form)] or [""], locale(language).plural_form
    kinds = [kind for kind in PLURAL_ORDER if kind in {*rule.tags, "other"}]
    return forms[: kinds.index(rule(count) if isinstance(count, int) else "other") + 1][-1]
