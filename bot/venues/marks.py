"""Finds the verdicts that people write on a row."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

import mwparserfromhell

from bot.venues.worklist.rows import Row
from bot.verdicts.marks import Mark, Verdict, counted_marks
from bot.wiki.client import Wiki
from bot.wiki.history import Version
from config.messages import vocabulary
from miner.wikitext.links import LINK
from miner.wikitext.markup import TEMPLATE_NAME, template_name, without_inert_parts
from miner.wikitext.site import FILE, TEMPLATE, Site
from storage.records import Key

LONGEST_REASON = 500
# Anyone can write on a row, and parsing hostile wikitext takes time out of all proportion to its length.
LONGEST_TEXT, LONGEST_LINE = 10_000, 1000
SIGNATURE_NAMESPACES = (-1, 2, 3)

STRIKE_TAG = re.compile(r"<(?:s|del|strike)(?:\s[^<>]*)?>|text-decoration\s*:\s*line-through", re.IGNORECASE)
STRUCK_TEXT = re.compile(r"<(s|del|strike)(?:\s[^<>]*)?>.*?</\1\s*>", re.IGNORECASE | re.DOTALL)
STRAY_TAG = re.compile(r"</(?:s|del|strike)\s*>", re.IGNORECASE)
PLAIN_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}")
TIMESTAMP = re.compile(r"(?:\d{4}年.{0,14})?\d\d[:.]\d\d\b.{0,30}?\([A-Z]{3,5}\)")
LEFT_BY_A_SIGNATURE = re.compile(r"\([\s|·•]*\)")


RowsOf = Callable[[str], list[Row]]


class MarkReader:
    def __init__(self, site: Site, aliases: Mapping[str, Iterable[str]] | None = None) -> None:
        """`aliases` has the redirects to any of the templates, by title."""
        self._site = site
        self._templates = {name: mark for mark in Mark for name in vocabulary(site.language, f"{mark.value}_templates")}
        for title, redirects in (aliases or {}).items():
            for name in redirects:
                self._templates.setdefault(template_name(site, name), self._templates[template_name(site, title)])
        self._words = {mark: self._opening(f"{mark.value}_words") for mark in (Mark.DONE, Mark.NOT_DONE)}

    @classmethod
    def of(cls, wiki: Wiki) -> "MarkReader":
        titles = [f"{wiki.namespace_names[TEMPLATE]}:{name}" for name in cls(wiki.site)._templates]
        pages = wiki.pages(titles, prop="redirects", rdlimit="max", rdnamespace=TEMPLATE).items()
        return cls(wiki.site, {title: [alias["title"] for alias in page.get("redirects", ())] for title, page in pages})

    def verdicts(self, history: Iterable[Version], rows_of: RowsOf) -> dict[Key, Verdict]:
        """Takes a page's versions, oldest first."""
        latest: dict[Key, list[Row]] = {}

        def marked() -> Iterator[tuple[Version, dict[Key, Counter[Mark]]]]:
            for version in history:
                copies: dict[Key, list[Row]] = {}
                for row in rows_of(version.text):
                    copies.setdefault(row.key, []).append(row)
                latest.update(copies)
                yield version, {key: Counter(chain(*map(self.marks, rows))) for key, rows in copies.items()}

        return {
            key: Verdict(mark is Mark.DONE, user, " ".join(filter(None, map(self.reason, latest[key]))))
            for key, (mark, user) in counted_marks(marked()).items()
        }

    def marks(self, row: Row) -> list[Mark]:
        """Striking out the suggestion is a mark. Striking out one's own comment takes that comment back."""
        if row.untouched:
            return []
        own, notes = _unquoted(row.own), _standing(f"{row.inserted}\n{row.notes}")
        found = self._templates_in(own) + [Mark.STRIKE] * bool(STRIKE_TAG.search(own))
        found += [mark for mark in self._templates_in(notes) if mark is not Mark.STRIKE]
        for line in notes.split("\n"):
            if not self._templates_in(line):
                comment = self._plain(line, parameters=False)
                found += [mark for mark, words in self._words.items() if words.match(comment)]
        return found

    def reason(self, row: Row) -> str:
        """What people wrote, without their marks and signatures."""
        marks = [
            found
            for found in PLAIN_TEMPLATE.findall(_unquoted(row.own))
            if self._words.keys() & self._templates_in(found)
        ]
        notes = _standing(f"{PLAIN_TEMPLATE.sub('', row.inserted)}\n{row.notes}")
        text = " ".join(self._plain(line) for line in [*marks, *notes.split("\n")]).strip()
        for words in self._words.values():
            text = words.sub("", text)
        return " ".join(text.split()).strip(" -–—:;,")[:LONGEST_REASON]

    def _templates_in(self, text: str) -> list[Mark]:
        return [
            mark
            for name in TEMPLATE_NAME.findall(text)
            if (mark := self._templates.get(template_name(self._site, name)))
        ]

    def _opening(self, key: str) -> re.Pattern[str]:
        words = "|".join(map(re.escape, vocabulary(self._site.language, key)))
        # "Not done yet" is no verdict. A symbol needs no punctuation after it.
        return re.compile(rf"^(?:{words})(?:(?<!\w)|\s*$|\s*[-–—.,:;!(。、：])", re.IGNORECASE)

    def _plain(self, line: str, *, parameters: bool = True) -> str:
        """A reason is often among a template's parameters."""
        unsigned = LINK.sub(
            lambda found: "" if self._decorates(found[1]) else found[0], TIMESTAMP.sub("", line[:LONGEST_LINE])
        )
        text = mwparserfromhell.parse(unsigned.lstrip("|*: \t")).strip_code(keep_template_params=parameters)
        return str(LEFT_BY_A_SIGNATURE.sub("", text)).strip(" |")

    def _decorates(self, title: str) -> bool:
        return self._site.namespace(title) in (*SIGNATURE_NAMESPACES, FILE)


def _unquoted(text: str) -> str:
    return without_inert_parts(text[:LONGEST_TEXT], "")


def _standing(notes: str) -> str:
    return STRAY_TAG.sub("", STRUCK_TEXT.sub("", _unquoted(notes)))
