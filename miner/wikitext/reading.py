"""Turns a stretch of prose into the words that a reader sees."""

import html
import re

from config.rules import rules_for
from miner.wikitext import spans
from miner.wikitext.prose import LINK, TEMPLATE, Prose
from miner.wikitext.site import Site
from miner.wikitext.templates import template_name, unnamed

MARKUP = re.compile(r"\x01+|\x02+|[\x00\x04]+|''+")
LINK_TARGET = re.compile(r"\[\[(?:[^\[\]|]*+\||:)?|\[(?:\w{2,9}:)?//[^\s\]]*+ ?|\]")
INNER_MARKUP = re.compile(r"<ref[^<>]*+>[^<]*+</ref>|<[^<>]*+>|\{\{[^{}]*+\}\}|''+")
# Comments, files and references are matched only to be passed over.
INLINE_TAG = re.compile(
    r"<!--.*?(?:-->|$)|\[\[.*\]\]|<ref\b[^<>]*+(?<!/)>.*?(?:</ref|$)"
    r"|<(b|i|strong|nowiki|code|tt|kbd|samp|var|sub|sup|abbr|q|cite)\b[^<>]*+(?<!/)>(.*?)(?:</\1\s*>|$)",
    re.IGNORECASE | re.DOTALL,
)
SENTENCE_END = re.compile(
    r"(?<![\s.(][^\W\d_])(?<!\b[A-Z][a-z])(?<!\b(?:Mrs|Rev|Gen|Sen|Inc|Ltd|Vol|etc))(?<!\bvs)[.!?؟।]"
    r"[\"”»)']*+[\x00\x01]*+(?=\s++(?![a-zа-я]))|[。！？]"
)
REACH = 1500
"""How far to look for a sentence's ends. References take much of that room."""
LONGEST_TEMPLATE = 200
RANGE_WORDS = frozenset({"to", "and", "or", "by", "x", "-", "–"})
PUNCTUATION_TEMPLATES = {"'": "'", "'s": "'s", "nbsp": " ", "spaces": " ", "snd": " – ", "ndash": "–", "mdash": "—"}


def visible(site: Site, prose: Prose, start: int, end: int) -> str:
    """On one line. Spaces at either end are kept, as one."""

    def shown(found: re.Match[str]) -> str:
        written = prose.text[start + found.start() : start + found.end()]
        if found[0][0] == LINK:
            return plain_words(written)
        if found[0][0] == TEMPLATE:
            return "".join(_printed(site, written[a + 2 : b - 2]) for a, b in spans.outermost(written, "{{", "}}"))
        return _inline_words(written) if "</" in written else ""

    return re.sub(r"[\s\x00-\x1f]+", " ", MARKUP.sub(shown, prose.mask[start:end]))


def plain_words(wikitext: str) -> str:
    """For a short piece with links and emphasis, such as a heading."""
    return html.unescape(LINK_TARGET.sub("", INNER_MARKUP.sub("", wikitext)))


def heading_words(prose: Prose, position: int) -> str:
    """The heading of the section that holds the position. Empty in the lead."""
    heading = prose.heading(position)
    return " ".join(plain_words(prose.text[heading.start : heading.end].strip("=")).split())


def sentence(prose: Prose, start: int, end: int) -> spans.Span:
    """The sentence around these characters."""
    first, last = prose.paragraph(start)
    first, last = max(first, start - REACH), min(last, end + REACH, len(prose.mask))
    for stop in SENTENCE_END.finditer(prose.mask, first, last):
        if stop.end() <= start:
            first = stop.end()
        elif stop.end() >= end:
            return first, stop.end()
    return first, last


def _inline_words(hidden: str) -> str:
    """No link may go inside these tags, but readers see their words."""
    return "".join(
        html.unescape(words) if tag.lower() == "nowiki" else plain_words(words)
        for tag, words in INLINE_TAG.findall(hidden)
    )


def _printed(site: Site, inside: str) -> str:
    written, _, parameters = inside.partition("|")
    name = template_name(site, written)
    if name in PUNCTUATION_TEMPLATES:
        return PUNCTUATION_TEMPLATES[name]
    if name not in rules_for(site.language).text_templates or len(inside) > LONGEST_TEMPLATE:
        return ""
    values = unnamed(plain_words(parameters))
    if name in ("convert", "cvt"):
        return " ".join(values[: 4 if RANGE_WORDS.intersection(values[1:2]) else 2])
    return "".join(values[-1:] if name in ("lang", "langue", "transl", "transliteration") else values[:1])
