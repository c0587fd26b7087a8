"""Takes out the only sentence in which an article names a target, and looks for its paragraph (Feith and others, 2024).

Like the backtest, it reads wikitext with patterns of its own.
"""

import bz2
import math
import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from benchmarks.suites.backtest import LINK, NOT_JUDGED, PAGE, REDIRECT, TEXT, title_and_text, title_of

MOST_TESTS, FEWEST_PARAGRAPHS, SHORTEST_PARAGRAPH = 1000, 5, 121
SENTENCE_END = re.compile(r"(?<=[^\W\dA-Z]{2}\.|\]\]\.) +")


class Test(NamedTuple):
    lines: list[str]
    paragraphs: list[int]
    """The numbers of the lines that are running text."""
    target: str
    right: int
    """The line that held the link."""


class Placement:
    def __init__(self, dump: Path) -> None:
        self._xml = bz2.decompress(dump.read_bytes()).decode()
        pages = dict(map(title_and_text, PAGE.findall(self._xml)))
        self._redirects = {title: title_of(it[1]) for title, text in pages.items() if (it := REDIRECT.match(text))}
        self._texts = {it: text for it, text in pages.items() if text and ":" not in it and it not in self._redirects}
        self.tests: dict[str, Test] = {}
        chance, titles = random.Random(1), sorted(self._texts)
        chance.shuffle(titles)
        for title in titles:
            if len(self.tests) < MOST_TESTS and (test := self._shortened(title, chance)):
                self.tests[title] = test

    def write(self, pages: Path, clicks: Path) -> None:
        """The shortened wiki, and a clickstream that wants each test's pair."""

        def rewritten(page: re.Match[str]) -> str:
            if not (test := self.tests.get(title_and_text(page[0])[0])):
                return page[0]
            text = escape("\n".join(test.lines))
            return TEXT.sub(lambda _: f'<text xml:space="preserve">{text}</text>', page[0])

        pages.write_text(PAGE.sub(rewritten, self._xml), "utf-8")
        rows = (f"other-search\t{s}\texternal\t5000\n{s}\t{it.target}\tother\t200\n" for s, it in self.tests.items())
        clicks.write_text("".join(rows).replace(" ", "_"), "utf-8")

    def by_bm25(self, test: Test) -> int:
        """With the target's title and opening as the query."""
        own = self._texts[test.target].split("\n")
        query = sorted(set(_words(" ".join([test.target, *(own[number] for number in _paragraphs(own)[:1])]))))
        bags = {number: Counter(_words(test.lines[number])) for number in test.paragraphs}
        usual = sum(bag.total() for bag in bags.values()) / len(bags)
        holders = {word: sum(word in bag for bag in bags.values()) for word in query}
        rarity = {word: math.log(1 + (len(bags) - count + 0.5) / (count + 0.5)) for word, count in holders.items()}

        def weight(bag: Counter[str]) -> float:
            return sum(rarity[it] * bag[it] / (bag[it] + 0.375 + 1.125 * bag.total() / usual) for it in query)

        return max(bags, key=lambda number: weight(bags[number]))

    def _shortened(self, title: str, chance: random.Random) -> Test | None:
        """Every paragraph that has several sentences loses one, so that its length gives nothing away."""
        lines, removed = self._texts[title].split("\n"), []
        for number in (paragraphs := _paragraphs(lines)):
            sentences = SENTENCE_END.split(lines[number])
            if len(sentences) > 1 and not re.search(r"[{}<>]", sentences[place := chance.randrange(len(sentences))]):
                removed += [(link, number) for link in LINK.finditer(sentences.pop(place))]
                lines[number] = " ".join(sentences)
        rest = "\n".join(lines)
        linked, small = {title, *map(self._target, LINK.finditer(rest))}, rest.lower()
        gone = [
            (target, number)
            for link, number in removed
            if (target := self._target(link)) in self._texts and target not in linked and not NOT_JUDGED.search(target)
            if not any(name.lower() in small for name in (target.split(" (")[0], link[2] or link[1]))
        ]
        return Test(lines, paragraphs, *chance.choice(gone)) if gone and len(paragraphs) >= FEWEST_PARAGRAPHS else None

    def _target(self, link: re.Match[str]) -> str:
        return self._redirects.get(title_of(link[1]), title_of(link[1]))


def _paragraphs(lines: list[str]) -> list[int]:
    return [number for number, it in enumerate(lines) if len(it) >= SHORTEST_PARAGRAPH and re.match(r"[\w'\"]", it)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w\w+", LINK.sub(lambda link: link[2] or link[1], text).lower())
