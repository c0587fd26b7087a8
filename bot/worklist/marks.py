"""Finds the verdicts that people write on a row."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import NamedTuple

import mwparserfromhell

from bot.worklist.rows import Row
from config.messages import messages
from miner.site import FILE, TEMPLATE, Site
from miner.wikitext.links import LINK

LONGEST_REASON = 500
SIGNATURE_NAMESPACES = (-1, 2, 3)

QUOTED = re.compile(r"<!--.*?(?:-->|$)|<(nowiki|pre|code)\b[^>/]*>.*?</\1\s*>", re.IGNORECASE | re.DOTALL)
STRIKE_TAG = re.compile(r"<(?:s|del|strike)(?:\s[^>]*)?>|text-decoration\s*:\s*line-through", re.IGNORECASE)
STRUCK_TEXT = re.compile(r"<(s|del|strike)(?:\s[^>]*)?>.*?</\1\s*>", re.IGNORECASE | re.DOTALL)
STRAY_TAG = re.compile(r"</(?:s|del|strike)\s*>", re.IGNORECASE)
TEMPLATE_NAME = re.compile(r"\{\{([^{}|]+)(?=\||\}\})")
TIMESTAMP = re.compile(r"(?:\d{4}年.{0,14})?\d\d[:.]\d\d\b.{0,30}?\([A-Z]{3,5}\)")
LEFT_BY_A_SIGNATURE = re.compile(r"\([\s|·•]*\)")


class Mark(Enum):
    DONE = "done"
    NOT_DONE = "not_done"
    STRIKE = "strike"


class Verdict(NamedTuple):
    done: bool
    user: str
    reason: str


def vocabulary(language: str, key: str) -> list[str]:
    """The wiki's own words for something, then the English ones."""
    return [word for code in dict.fromkeys((language, "en")) for word in messages(code, "marks")[key].split("|")]


class MarkReader:
    def __init__(self, site: Site, aliases: Mapping[str, Iterable[str]] | None = None) -> None:
        """`aliases` has the redirects to any of the templates, by title."""
        self._site = site
        self._templates = {name: mark for mark in Mark for name in vocabulary(site.language, f"{mark.value}_templates")}
        for title, redirects in (aliases or {}).items():
            self._templates = {
                self._name(name): self._templates[self._name(title)] for name in redirects
            } | self._templates
        self._words = {mark: self._opening(f"{mark.value}_words") for mark in (Mark.DONE, Mark.NOT_DONE)}

    @property
    def template_names(self) -> list[str]:
        return list(self._templates)

    def marks(self, row: Row) -> list[Mark]:
        """Striking out the suggestion is a mark. Striking out one's own comment takes that comment back."""
        if row.untouched:
            return []
        own, notes = QUOTED.sub("", row.own), _standing(row.notes)
        found = self._templates_in(own) + [Mark.STRIKE] * bool(STRIKE_TAG.search(own))
        found += [mark for mark in self._templates_in(notes) if mark is not Mark.STRIKE]
        for line in notes.split("\n"):
            if not self._templates_in(line):
                comment = self._plain(line, parameters=False)
                found += [mark for mark, words in self._words.items() if words.match(comment)]
        return found

    def reason(self, row: Row) -> str:
        """What people wrote, without their marks and signatures."""
        own = mwparserfromhell.parse(QUOTED.sub("", row.own)).filter_templates()
        marks = [
            str(template) for template in own if self._templates.get(self._name(str(template.name))) in self._words
        ]
        text = " ".join(self._plain(line) for line in [*marks, *_standing(row.notes).split("\n")]).strip()
        for words in self._words.values():
            text = words.sub("", text)
        return " ".join(text.split()).strip(" -–—:;,")[:LONGEST_REASON]

    def _templates_in(self, text: str) -> list[Mark]:
        return [mark for name in TEMPLATE_NAME.findall(text) if (mark := self._templates.get(self._name(name)))]

    def _name(self, written: str) -> str:
        title = self._site.title(written)
        return (title.partition(":")[2] if self._site.namespace(title) == TEMPLATE else title).strip().lower()

    def _opening(self, key: str) -> re.Pattern[str]:
        words = "|".join(map(re.escape, vocabulary(self._site.language, key)))
        # "Not done yet" is no verdict. A symbol needs no punctuation after it.
        return re.compile(rf"^(?:{words})(?:(?<!\w)|\s*$|\s*[-–—.,:;!(。、：])", re.IGNORECASE)

    def _plain(self, line: str, *, parameters: bool = True) -> str:
        """A reason is often among a template's parameters."""
        unsigned = LINK.sub(lambda found: "" if self._decorates(found[1]) else found[0], TIMESTAMP.sub("", line))
        text = mwparserfromhell.parse(unsigned.lstrip("|*: \t")).strip_code(keep_template_params=parameters)
        return str(LEFT_BY_A_SIGNATURE.sub("", text)).strip(" |")

    def _decorates(self, title: str) -> bool:
        return self._site.namespace(title) in (*SIGNATURE_NAMESPACES, FILE)


def _standing(notes: str) -> str:
    return STRAY_TAG.sub("", STRUCK_TEXT.sub("", QUOTED.sub("", notes)))
