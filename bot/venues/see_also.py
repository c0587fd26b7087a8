"""Which section of an article lists related articles, or where one would go and under what heading.

The user script puts the line into that section.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from bot.venues.userscript.place import line_fingerprint
from config.rules import read_rules, rules_for
from miner.wikitext.links import LINK, categories, is_outside_sentence
from miner.wikitext.markup import extensions, outermost
from miner.wikitext.prose import BLOCK, HIDDEN, TEMPLATE, Heading, Prose, fill, is_end_section, read_prose
from miner.wikitext.site import Site
from storage.records import SeeAlso

# Outside the language's own names, a heading is known by its short lists of links, in articles on several subjects.
FEWEST_SUBJECTS, LEAST_SHARE, MOST_LINKS = 3, 0.2, 6
PLAIN_NAME = re.compile(r"[^=\[\]{}<>|~&\n]{1,60}")
ITEM = re.compile(r"^\*+ *(.*)", re.MULTILINE)
BARE_LINK = re.compile(r"\[\[[^\[\]]+\]\]\s*")
POINTS_OUTSIDE = re.compile(r"<references|^(?:\*.*|\[)https?://", re.MULTILINE | re.IGNORECASE)
LISTS_WORKS = re.compile(r"^(?:\{\||[*#] *(?:''|\d{4}\b))", re.MULTILINE)
FILLED_LINE = re.compile(r"^[ \t]*+\S.*", re.MULTILINE)
OPENING_TEMPLATES = re.compile(rf"\s*+(?:{TEMPLATE}++[ \t]*+\n?)+")
SHOWS_NOTHING = re.compile(rf"[\s{HIDDEN}{TEMPLATE}]*(?:__\w+__\s*)*")


class _Section(NamedTuple):
    heading: Heading
    name: str
    body: str
    """Up to the next heading of any level."""

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def bare_links(self) -> int:
        """How many it lists, if it lists nothing else."""
        items = ITEM.findall(self.body)
        return len(items) if all(map(BARE_LINK.fullmatch, items)) else 0


@dataclass(frozen=True)
class Customs:
    """How a wiki's editors do it."""

    name: str
    """Of a new section. Empty if neither the wiki nor its language tells."""
    names: frozenset[str]
    """All that such a section goes by, in lower case."""
    later: Mapping[str, int]
    """How much more often each other heading stands after it than before it."""

    @classmethod
    def learn(cls, site: Site, texts: Iterable[str]) -> "Customs":
        pages = [(text, _sections(read_prose(site, text))) for text in texts if "==" in text]
        known = _known_names()
        own = known.get(site.language) or known.get(site.language.split("-")[0], [])
        found = [name.lower() for name in own] or _learned_names(site, pages)
        names = frozenset(found).union(name.lower() for some in known.values() for name in some)
        spellings, later = Counter[str](), Counter[str]()
        for _, sections in pages:
            if listing := _listing(sections, names):
                spellings[listing.name] += listing.key in found and bool(PLAIN_NAME.fullmatch(listing.name))
                for other in sections:
                    later[other.key] += 1 if other.heading.start > listing.heading.start else -1
        return cls(next((name for name, _ in (+spellings).most_common(1)), own[0] if own else ""), names, later)

    def section_in(self, site: Site, prose: Prose) -> SeeAlso | None:
        text, sections = prose.text, _sections(prose)
        level, end = min((one.heading.level for one in sections if one.heading.level > 1), default=2), len(text)
        if listing := _listing(sections, self.names):
            below = sections[sections.index(listing) + 1 :]
            holds_others = below and below[0].heading.level > listing.heading.level and not ITEM.search(listing.body)
            if not holds_others or self.name.lower() in ("", listing.key):
                return SeeAlso(listing.name, listing.heading.number)
            # It only holds other sections, as on French wikis, so the list gets one of its own among them.
            end = next((one.heading.start for one in below if one.heading.level <= listing.heading.level), end)
            sections, level = [one for one in below if one.heading.start < end], below[0].heading.level
        if not self.name:
            return None
        first = self._first_later(site, [one for one in sections if one.heading.level <= level])
        at = first.heading.start if first else end if end < len(text) else _start_of_footer(site, prose)
        space = " " * (not sections or text[sections[-1].heading.start + sections[-1].heading.level] == " ")
        heading = f"{'=' * level}{space}{self.name}{space}{'=' * level}"
        place = line_fingerprint(text, at) if at < len(text) else ""
        return SeeAlso(self.name, prose.heading(at).number, heading, place)

    def _first_later(self, site: Site, sections: list[_Section]) -> _Section | None:
        """Of the closing sections. One that the wiki has not shown beside the list is judged by what it holds."""
        first = None
        for section in reversed(sections):
            is_appendix = is_end_section(rules_for(site.language), section.name) or POINTS_OUTSIDE.search(section.body)
            votes = self.later.get(section.key, 0)
            if votes > 1 or (votes > -2 and is_appendix and not LISTS_WORKS.search(section.body)):
                first = section
            elif first or votes < 0:
                break
        return first


@cache
def _known_names() -> dict[str, list[str]]:
    return read_rules("see_also")


def _sections(prose: Prose) -> list[_Section]:
    ends = [*(heading.start for heading in prose.headings[1:]), len(prose.text)]
    return [
        _Section(heading, prose.text[heading.start : heading.end].strip("=").strip(), prose.text[heading.end : end])
        for heading, end in zip(prose.headings, ends, strict=False)
    ]


def _listing(sections: list[_Section], names: frozenset[str]) -> _Section | None:
    """The last of those with items, if there are several."""
    named = [one for one in sections if one.key.strip("': ") in names]
    return max(named, key=lambda one: (bool(ITEM.search(one.body)), one.heading.start), default=None)


def _learned_names(site: Site, pages: list[tuple[str, list[_Section]]]) -> list[str]:
    uses, lists, links = Counter[str](), Counter[str](), Counter[str]()
    subjects: dict[str, set[str]] = defaultdict(set)
    for text, sections in pages:
        for section in sections:
            uses[section.key] += 1
            if count := section.bare_links:
                lists[section.key] += 1
                links[section.key] += count
                subjects[section.key].add(next(iter(categories(site, text)), text[:100]))
    return [
        key
        for key, count in lists.items()
        if len(key) > 1
        and len(subjects[key]) >= FEWEST_SUBJECTS
        and count >= LEAST_SHARE * uses[key]
        and links[key] <= MOST_LINKS * count
    ]


def _start_of_footer(site: Site, prose: Prose) -> int:
    """Of the closing lines that hold only templates, pictures, categories and language links."""
    text, start = prose.text, prose.headings[-1].end if prose.headings else 0
    tags = [(left, right or len(text)) for left, right in extensions(text)]
    mask = fill(fill(text, tags, BLOCK), (tag for tag in tags if text.startswith("<!--", tag[0])), HIDDEN)
    mask = fill(mask, outermost(mask, "{{", "}}"), TEMPLATE)
    mask = LINK.sub(lambda link: HIDDEN * len(link[0]) if is_outside_sentence(site, link[1]) else link[0], mask)
    # Templates right below a heading are that section's text.
    own = OPENING_TEMPLATES.match(mask, start)
    footer = len(text)
    for line in reversed(list(FILLED_LINE.finditer(mask, own.end() if own else start))):
        words = re.findall(r"\w+", text[slice(*line.span())].partition("|")[0].lower())
        ends_columns = line[0].startswith(TEMPLATE) and not rules_for(site.language).table_end_words.isdisjoint(words)
        if not SHOWS_NOTHING.fullmatch(line[0]) or (ends_columns and ITEM.search(mask, start, line.start())):
            break
        footer = line.start()
    return footer
