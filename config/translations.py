"""Checks the messages that people write in JSON, and says which a language lacks."""

import json
import re
import unicodedata
from typing import NamedTuple

from config.messages import BLANK, PLURAL, shipped, sources

LONGEST_TEXT, LONGEST_NAME = 2000, 60
LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]|]*))?\]\]")
# Single characters wherever a plural form or a value could supply the other half of the markup.
MARKUP = re.compile(
    r"[{}<>\[\]|~_＿\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]|!!|//|mailto:|^[=#!;:*-]", re.IGNORECASE | re.M
)
NOT_IN_NAMES = re.compile(r"[/#:.%&$\n\xa0\u200e\u200f\u202a-\u202e]|  |^[\d ]+$")


class Translations(NamedTuple):
    texts: dict[str, str]
    faults: dict[str, str]
    """For each key that is left out, the name of the message `notices.translation_…` that says why."""


def read_translations(written: str) -> Translations | None:
    """None unless it is a JSON object. A key that begins with @ is a comment, and an English text is no translation."""
    try:
        table = json.loads(written)
    except (ValueError, RecursionError):
        return None
    if not isinstance(table, dict):
        return None
    found, english = Translations({}, {}), shipped("en")
    for key, value in table.items():
        text = unicodedata.normalize("NFC", value).strip().replace("&#32;", " ") if isinstance(value, str) else None
        if key.startswith("@") or text in ("", english.get(key, "")):
            continue
        if text is None or key not in english or len(text) > LONGEST_TEXT:
            found.faults[key] = "form" if key in english else "unknown"
        elif fault := _fault(key, text, found.texts):
            found.faults[key] = fault
        else:
            found.texts[key] = text
    return found


def _fault(key: str, text: str, others: dict[str, str]) -> str:
    english = shipped("en")[key]
    if set(BLANK.findall(text)) != set(BLANK.findall(english)):
        return "blanks"
    targets = {link[1] for link in LINK.finditer(english)}
    words = LINK.sub(lambda link: f"({link[2]})" if link[1] in targets else link[0], text)
    words = PLURAL.sub(lambda plural: re.sub(r"(?:^|\|)(?:\d+=)?", "\n", plural[2]), words)
    words = words.replace("|", "\n") if key.startswith("marks.") else words
    words = words.replace("\n* ", "\n") if "\n* " in english else words
    if MARKUP.search(words) or ("\n" in text and "\n" not in english):
        return "markup"
    if key.startswith("pages."):
        taken = (name for one, name in [*shipped("en").items(), *others.items()] if one.startswith("pages."))
        return "name" if NOT_IN_NAMES.search(text) or len(text) > LONGEST_NAME or text in taken else ""
    return "" if text.strip() else "form"


def untranslated(language: str) -> list[str]:
    """The keys for which the language, its fallbacks and the wiki have only English."""
    return [key for key in shipped("en") if sources(language, key)[0][0] == "en"] * (language.split("-")[0] != "en")


def template(language: str) -> str:
    """For a translator to fill in: what is missing, or else every message, each below its explanation."""
    table: dict[str, str] = {}
    for key in untranslated(language) or shipped("en"):
        table |= {f"@{key}": shipped("qqq")[key], key: re.sub("^ | $", "&#32;", sources(language, key)[0][1])}
    return json.dumps(table, ensure_ascii=False, indent="\t")
