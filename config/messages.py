"""Texts that editors read. They are in i18n/<code>.json, in the form that translatewiki.net takes.

To add one, give it a key `topic.name` in en.json and explain it in qqq.json, with a line for each of `$1`, `$2` and so
on. Then call `message(language, key, first, second)`. Other languages may follow later: English fills any gap.

The operator's text comes first, then the wiki's own, then those of its language and of that one's fallbacks.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

from babel import Locale, localedata
from icu4py.messageformat import MessageFormat

FOLDER = files("config") / "i18n"
BLANK = re.compile(r"\$(\d+)")
PLURAL = re.compile(r"\{\{\s*PLURAL:\s*\$(\d+)\s*\|([^{}]*)\}\}", re.IGNORECASE)
BETWEEN_FORMS = re.compile(r"\|(?![^\[]*\]\])")
PLURAL_ORDER = ("zero", "one", "two", "few", "many", "other")
A_VALUE = r"(?:(?!</?(?:div|small))[^\n]){1,600}?"

Texts = Mapping[str, str]

_own: dict[str, str] = {}
_fallbacks: dict[str, Sequence[str]] = {}
_on_wiki: dict[str, Sequence[Texts]] = {}


def use_own_messages(texts: Texts) -> None:
    """An operator's texts. They count in every language."""
    _own.clear()
    _own.update(texts)


def use_fallbacks(language: str, codes: Sequence[str]) -> None:
    """As the wiki names them."""
    _fallbacks[language] = codes


def use_translations(language: str, versions: Sequence[Texts]) -> None:
    """A community's texts, and then their earlier versions, which are only recognised."""
    _on_wiki[language] = versions


def message(language: str, key: str, *values: str | int) -> str:
    """With the values in place of `$1`, `$2` and so on. Give a count as an int, so that `{{PLURAL:}}` can follow it."""
    code, text = sources(language, key)[0]
    given = {str(place): value for place, value in enumerate(values, 1)}
    shown = {place: value if isinstance(value, str) else number(language, value) for place, value in given.items()}
    text = PLURAL.sub(lambda found: _form(code, given.get(found[1]), BETWEEN_FORMS.split(found[2])), text)
    return BLANK.sub(lambda found: shown.get(found[1], found[0]), text)


def sources(language: str, key: str) -> list[tuple[str, str]]:
    """Each text that there is for a key, unfilled and with its language. The best comes first."""
    layers = [(language, texts) for texts in (_own, *_on_wiki.get(language, ())[:1])]
    layers += [(code, shipped(code)) for code in chain(language)]
    return [(code, texts[key]) for code, texts in layers if key in texts]


def chain(language: str) -> list[str]:
    return list(dict.fromkeys((language, *_fallbacks.get(language, ()), language.split("-")[0], "en")))


def vocabulary(language: str, name: str) -> list[str]:
    """What editors write for something: the wiki's own words, then those of its fallbacks and English."""
    return [word for words in word_lists(language, name) for word in words if word]


def word_lists(language: str, name: str) -> list[list[str]]:
    return [[word.strip() for word in text.lower().split("|")] for _, text in sources(language, f"marks.{name}")]


@cache
def shipped(code: str) -> dict[str, str]:
    """The messages in one language's file. A wiki trims them, so `&#32;` stands for a space at either end."""
    texts = json.loads((FOLDER / f"{code}.json").read_text("utf-8")) if code in (*languages(), "qqq") else {}
    return {key: text.replace("&#32;", " ") for key, text in texts.items() if key != "@metadata"}


def languages() -> list[str]:
    """Those that have a file."""
    return sorted({file.name.removesuffix(".json") for file in FOLDER.iterdir()} - {"qqq"})


# What the bot wrote before a translation came or changed


def wordings(language: str, key: str) -> list[str]:
    """Today's, and then all that the bot may once have used."""
    earlier = (texts[key] for texts in _on_wiki.get(language, ()) if key in texts)
    return list(dict.fromkeys([*(text for _, text in sources(language, key)), *earlier]))


def other_wordings(language: str, text: str) -> list[str]:
    """The same for a text without blanks, whose key is not at hand."""
    return next((known for key in shipped("en") if (known := wordings(language, key))[0] == text), [text])


def values_in(language: str, key: str, text: str) -> Iterable[dict[str, str]]:
    """By their numbers, the values with which each wording of a message stands in the text."""
    found = (_matcher(wording, "", "$", ".+").search(text) for wording in wordings(language, key))
    return (_values(one) for one in found if one)


def reworded(language: str, key: str, text: str, renew: Callable[[str], str] = str) -> str:
    """Puts today's wording in the place of an earlier one that opens a line or a tag, and keeps its values.

    One that a person has changed stays as it is. `renew` can bring the values up to date.
    """
    for wording in sorted(filter(None, wordings(language, key)), key=len, reverse=True):  # One may hold another.
        if found := _matcher(wording, r"(?:^|(?<=>))", r"(?=$|</(?:div|small))", A_VALUE).search(text):
            return text[: found.start()] + _refilled(language, key, found, renew) + text[found.end() :]
    return text


def sentences_reworded(language: str, keys: Sequence[str], text: str) -> list[str] | None:
    """The same for a text that is a row of these messages. None if any of it is something else."""
    if not text:
        return []
    known = ((key, wording) for key in keys for wording in wordings(language, key) if wording)
    found = [(one, key) for key, wording in known if (one := _matcher(wording, "", "$", A_VALUE).match(text))]
    # A value could swallow a sentence or part of one, so the reading with the shortest values comes first.
    for one, key in sorted(found, key=lambda match: sum(map(len, match[0].groups()))):
        if (rest := sentences_reworded(language, keys, text[one.end() :].lstrip())) is not None:
            return [_refilled(language, key, one), *rest]
    return None


def _refilled(language: str, key: str, found: re.Match[str], renew: Callable[[str], str] = str) -> str:
    counts, written = {place for place, _ in PLURAL.findall(shipped("en")[key])}, _values(found)
    values = ((place, written.get(place, "")) for place in "123456789")
    return message(language, key, *(_count(value) if place in counts else renew(value) for place, value in values))


def _count(written: str) -> int | str:
    digits = re.sub(r"\W", "", written)
    return int(digits) if digits.isdecimal() else written


@cache
def _matcher(wording: str, start: str, after_a_last_value: str, value: str) -> re.Pattern[str]:
    parts = BLANK.split(PLURAL.sub("$0", wording))
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [f"(?P<v{place}_{at}>{value})" for at, place in enumerate(parts[1::2])]
    return re.compile(start + "".join(parts) + ("" if parts[-1] else after_a_last_value), re.MULTILINE)


def _values(found: re.Match[str]) -> dict[str, str]:
    return {name[1:].partition("_")[0]: value for name, value in found.groupdict().items()}


# Numbers


def number(language: str, value: float) -> str:
    """Rounded, in the language's digits and with its separators."""
    return _numbers(str(locale(language))).format({"value": round(value)})


def arrow(language: str) -> str:
    """It points the way that the language is read."""
    return "←" if is_right_to_left(language) else "→"


def is_right_to_left(language: str) -> bool:
    """On such a wiki, a message that is still in English must be given its own direction."""
    return locale(language).text_direction == "rtl"


def locale(language: str) -> Locale:
    """A language that Unicode's data lack takes the rules of its fallback, as in MediaWiki."""
    return _first_locale(*chain(language))


@cache
def _first_locale(*codes: str) -> Locale:
    return Locale.parse(next(filter(localedata.exists, codes)))


@cache
def _numbers(code: str) -> MessageFormat:
    return MessageFormat("{value, number}", code)


def _form(language: str, count: str | int | None, forms: list[str]) -> str:
    """As MediaWiki chooses: a form such as `1=…` first, then by the language's rules, and the last for any missing."""
    for form in forms:
        if form.startswith(f"{count}="):
            return form.partition("=")[2]
    forms, rule = [form for form in forms if not re.match(r"\d+=", form)] or [""], locale(language).plural_form
    kinds = [kind for kind in PLURAL_ORDER if kind in {*rule.tags, "other"}]
    return forms[: kinds.index(rule(count) if isinstance(count, int) else "other") + 1][-1]
