"""What a labeller sees of a candidate: one line, as benchmarks/labels/GUIDE.md explains it."""

import re
from collections import defaultdict
from functools import cache

from benchmarks.labelling.articles import Articles
from miner.wikitext import links
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.prose import LINK, Prose, read_prose
from miner.wikitext.reading import ASIDE, OPENING, heading_words, sentence, short_description, visible
from miner.wikitext.site import split_qualifier

# In characters.
BEFORE, LEAST_BEFORE, AFTER, ABOUT_SOURCE, ABOUT_TARGET, HEADING = 125, 50, 70, 45, 95, 30
MOST_RESEMBLING, MOST_OTHER_WORDS = 2, 2
STEM, LONGEST_ENDING = 3, 3
LEAST_DESCRIPTION_WORDS = 2
HATNOTE = re.compile(r"^[: ]*''[^'].*''\.? *$", re.MULTILINE)
DEBRIS = re.compile(r"[{}|=]")
UNSEEN = re.compile(r"\[\[.*?\]\]|\{\{.*?\}\}|<.*?>|\w+ ?= ?\S+", re.DOTALL)
LINK_OR_ITALICS = re.compile(rf"({LINK}+)|(?<!')(?:''|''''')(?!')")
WORD = re.compile(r"\w+")


class Rows:
    def __init__(self, articles: Articles) -> None:
        self._articles, self._site = articles, articles.site
        self._prose, self._about, self._links = cache(self._read), cache(self._described), cache(self._links_by_stem)

    def line(self, source: str, target: str, anchor: str, start: int) -> str:
        prose, end = self._prose(source), start + len(anchor)
        if prose.text[start:end] != anchor:
            raise ValueError(f"{source} doesn't have {anchor!r} at {start}: is this the dump that was scanned?")
        place = " § ".join(filter(None, [target, self._articles.section_for(anchor, target)]))
        parts = [
            f"{source} ({_head(self._about(source), ABOUT_SOURCE)})",
            self._passage(prose, start, end),
            f"=> {place}: {_head(self._about(target), ABOUT_TARGET)}",
        ]
        if resembling := self._resembling(source, target, anchor):
            parts.append(f"HAS {'; '.join(resembling)}")
        return " ".join(" | ".join(parts).split())

    def _read(self, title: str) -> Prose:
        return read_prose(self._site, self._articles.texts[title])

    def _passage(self, prose: Prose, start: int, end: int) -> str:
        line_start = prose.text.rfind("\n", 0, start) + 1
        first, last = sentence(prose, start, end)
        before = self._shown(prose, first, start)
        if len(before) < LEAST_BEFORE and line_start < first:
            before = _tail(self._shown(prose, line_start, start), len(before) + LEAST_BEFORE)
        after = _head(self._shown(prose, end, last), AFTER)
        passage = f"{_tail(before, BEFORE)}<<{self._shown(prose, start, end) or prose.text[start:end]}>>{after}"
        if prose.text[line_start] in "*#:;|!":
            return f"LIST({_head(heading_words(self._site, prose, start), HEADING)}) {passage}"
        return passage

    def _shown(self, prose: Prose, start: int, end: int) -> str:
        """As a reader sees it, with links in brackets and italics between stars."""
        pieces: list[str] = []
        for mark in LINK_OR_ITALICS.finditer(prose.mask, start, end):
            shown = f"[{visible(self._site, prose, *mark.span())}]" if mark[1] else "*"
            pieces += visible(self._site, prose, start, mark.start()), shown
            start = mark.end()
        return "".join([*pieces, visible(self._site, prose, start, end)])

    def _described(self, title: str) -> str:
        """The first of these that says something: its description, the start of its prose, any words of its text."""
        text = self._articles.texts.get(title, "")
        opening = HATNOTE.sub("", text[:OPENING])
        words = short_description(self._site, opening, title)
        if not _describes(words):
            prose = read_prose(self._site, opening)
            words = ASIDE.sub("", visible(self._site, prose, 0, len(opening))).strip()
        if not _describes(words):
            words = " ".join(WORD.findall(UNSEEN.sub("", links.without_links(self._site, opening).text)))
        name = re.escape(split_qualifier(title)[0])
        return re.sub(rf"(?i)^(?:\w{{1,3}} )?{name},? (?=\S+ \S)", "", words) or "(a page without prose)"

    def _links_by_stem(self, source: str) -> dict[str, set[tuple[str, str]]]:
        """The source's links as (title, words), under the first letters of each word in either."""
        found = defaultdict(set)
        for written, label in links.LINK.findall(without_inert_parts(self._articles.texts[source])):
            if ":" not in written:
                link = self._articles.resolved(written), links.shown_label(label or written)
                for word in _words(" ".join(link)):
                    found[word[:STEM]].add(link)
        return found

    def _resembling(self, source: str, target: str, anchor: str) -> list[str]:
        """Links whose title or words hold the target's name or the anchor, and little else. The closest come first."""
        found = []
        for name in filter(None, (_words(split_qualifier(target)[0]), _words(anchor))):
            for title, label in self._links(source).get(name[0][:STEM], ()):
                for text, shown in ((title, title), (label, f"{label}>{title}")):
                    words = _words(text)
                    if all(any(_alike(word, other) for other in words) for word in name):
                        found.append((len(words) - len(name), text != title, title, shown))
        closest: dict[str, str] = {}
        for others, _, title, shown in sorted(found):
            if title and others <= MOST_OTHER_WORDS:
                closest.setdefault(title, shown)
        return list(closest.values())[:MOST_RESEMBLING]


def _describes(words: str) -> bool:
    return len(words.split()) >= LEAST_DESCRIPTION_WORDS and not DEBRIS.search(words[:ABOUT_TARGET])


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def _alike(one: str, other: str) -> bool:
    shared = max(STEM + 1, len(one) - LONGEST_ENDING, len(other) - LONGEST_ENDING)
    return one[:shared] == other[:shared]


def _head(words: str, most: int) -> str:
    return words if len(words) <= most else f"{words[:most].rpartition(' ')[0] or words[:most]}…"


def _tail(words: str, most: int) -> str:
    return _head(words[::-1], most)[::-1]
