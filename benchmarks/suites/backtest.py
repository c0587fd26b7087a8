"""Hides the links of some articles' first paragraphs, and counts those that come back (Gerlach and others, 2021).

It finds links with patterns of its own, so that the test stays the same when the miner's reading changes.
"""

import bz2
import html
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from xml.sax.saxutils import escape

import polars as pl

from benchmarks.labelling.articles import dump_of, group_of
from benchmarks.labelling.candidates import scan
from benchmarks.measure import DESIRELINES, Bench, Result

WIKIS = ("enwiki-2006-03", "papwiki-2022-07", "gdwiki-2009-07", "vlswiki-2009-04")
PRECISION, RECALL = 0.8, 0.5
SHORTEST_PARAGRAPH = 61
PAGE = re.compile(r"<page>.*?</page>", re.DOTALL)
TITLE = re.compile("<title>(.*?)</title>")
TEXT = re.compile(r"<text[^>/]*(?:/[^>]+)?>(.*?)</text>", re.DOTALL)
LINK = re.compile(r"\[\[([^\[\]|\n:]+)(?:\|([^\[\]\n]*))?\]\]")
REDIRECT = re.compile(r"\s*#[^\s\[#]{4,24}\s*:?\s*\[\[([^\]|]+)")
OPENS, CLOSES = re.compile(r"\{\{|^\{\||<table|<!--"), re.compile(r"\}\}|^\|\}(?!\})|</table|-->")
NOT_JUDGED = re.compile(r"\d")
"""Most titles with a digit are dates."""


class Hidden(NamedTuple):
    text: str
    paragraph: range
    targets: set[str]


class Recovery(NamedTuple):
    hidden: int
    recall: float
    """The best at `PRECISION`."""
    precision: float
    """The best at `RECALL`."""
    most_recall: float


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        return
    recalls = []
    for wiki in WIKIS:
        found = backtest(DESIRELINES, dump_of(bench.data, wiki))
        recalls.append(found.recall)
        yield Result(
            f"{wiki}, {found.hidden:,} hidden links",
            f"recall {found.recall:.3f} at {PRECISION:.0%} precision and {found.most_recall:.3f} at most, "
            f"precision {found.precision:.3f} at {RECALL:.0%} recall",
        )
    yield Result(f"Mean recall at {PRECISION:.0%} precision", f"{mean(recalls):.3f}")


def backtest(command: str, dump: Path) -> Recovery:
    xml = bz2.decompress(dump.read_bytes()).decode()
    tests = hide(dict(map(title_and_text, PAGE.findall(xml))))

    def rewritten(page: re.Match[str]) -> str:
        if not (test := tests.get(title_and_text(page[0])[0])):
            return page[0]
        return TEXT.sub(lambda _: f'<text xml:space="preserve">{escape(test.text)}</text>', page[0])

    with tempfile.TemporaryDirectory() as folder:
        pages = Path(folder, "pages.xml")
        pages.write_text(PAGE.sub(rewritten, xml), encoding="utf-8")
        return recovery(scan(command, pages, list(tests), Path(folder, "candidates.jsonl")), tests)


def hide(pages: dict[str, str]) -> dict[str, Hidden]:
    """The backtest's articles lose each link of their first paragraph, and their other links to the same targets."""
    redirects = {title: title_of(found[1]) for title, text in pages.items() if (found := REDIRECT.match(text))}
    texts = {title: text for title, text in pages.items() if text and ":" not in title and title not in redirects}

    def target_of(link: re.Match[str]) -> str:
        return redirects.get(title_of(link[1]), title_of(link[1]))

    def hidden(title: str, number: int) -> Hidden:
        targets = set(map(target_of, LINK.finditer(texts[title].split("\n")[number])))
        plain = LINK.sub(lambda link: (link[2] or link[1]) if target_of(link) in targets else link[0], texts[title])
        lines = plain.split("\n")
        start = sum(len(line) + 1 for line in lines[:number])
        judged = {target for target in targets - {title} if target in texts and not NOT_JUDGED.search(target)}
        return Hidden(plain, range(start, start + len(lines[number])), judged)

    numbers = {title: first_paragraph(text) for title, text in texts.items() if group_of(title) == "backtest"}
    return {title: hidden(title, number) for title, number in numbers.items() if number is not None}


def recovery(candidates: pl.DataFrame, tests: dict[str, Hidden]) -> Recovery:
    """A candidate counts if it lies in the paragraph, and is right if its target was linked there."""
    ranked = candidates.sort("score", descending=True, maintain_order=True).select("source", "target", "start")
    hidden, right, curve = sum(len(test.targets) for test in tests.values()), 0, list[tuple[float, float]]()
    for source, target, start in ranked.iter_rows():
        if source in tests and start in tests[source].paragraph and not NOT_JUDGED.search(target):
            right += target in tests[source].targets
            curve.append((right / (len(curve) + 1), right / hidden))
    return Recovery(
        hidden,
        max((recall for precision, recall in curve if precision >= PRECISION), default=0),
        max((precision for precision, recall in curve if recall >= RECALL), default=0),
        right / hidden,
    )


def title_and_text(page: str) -> tuple[str, str]:
    title, text = (html.unescape(found[1]) if (found := part.search(page)) else "" for part in (TITLE, TEXT))
    return title, text


def title_of(written: str) -> str:
    name = re.sub(r"[\s_]+", " ", html.unescape(written).partition("#")[0]).strip()
    return name[:1].title() + name[1:]


def first_paragraph(text: str) -> int | None:
    """The number of the first line of prose that has a link, before any heading."""
    depth = 0
    for number, line in enumerate(text.split("\n")):
        if line.startswith("="):
            break
        if not depth and re.match(r"[\w'\"]", line) and len(line) >= SHORTEST_PARAGRAPH and LINK.search(line):
            return number
        depth = max(0, depth + len(OPENS.findall(line)) - len(CLOSES.findall(line)))
    return None
