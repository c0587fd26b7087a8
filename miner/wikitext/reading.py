"""Turns wikitext into the words that a reader sees: a stretch of prose, a sentence, or an article's summary."""

import re
import textwrap

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from config.rules import rules_for
from miner.wikitext.enclosures import APOSTROPHE
from miner.wikitext.links import is_outside_sentence
from miner.wikitext.markup import HTML_TAG, TRANSPARENT_TAGS, Span, Templates, extensions, outermost, template_name
from miner.wikitext.prose import LINK, TEMPLATE, Prose, fill, read_prose
from miner.wikitext.site import Site, decode_entities, split_qualifier

MARKUP = re.compile(r"\x01+|\x02+|[\x00\x04]+|''+|’+")
INLINE_END = re.compile(r"</(?i:b|i|strong|nowiki|code|tt|kbd|samp|var|sub|sup|abbr|q|cite)\s*>")
"""No link may go inside these tags, but readers see their words."""
SENTENCE_END = re.compile(
    r"(?<![\s.(][^\W\d_])(?<!\b[A-Z][a-z])(?<!\b(?:Mrs|Rev|Gen|Sen|Inc|Ltd|Vol|etc))(?<!\bvs)[.!?؟।]"
    r"[\"”»)']*+[\x00\x01]*+(?=\s++(?![a-zа-я]))|[。！？]"
)
REACH = 1500
"""How far to look for a sentence's ends. References take much of that room."""
LONGEST_PIECE = 500
"""Parsing hostile wikitext takes time out of all proportion to its length."""
RANGE_WORDS = frozenset({"to", "and", "or", "by", "x", "-", "–"})
PUNCTUATION_TEMPLATES = {"'": "'", "'s": "'s", "nbsp": " ", "spaces": " ", "snd": " – ", "ndash": "–", "mdash": "—"}

LONGEST_SUMMARY = 140
OPENING = 20_000
"""Characters that hold an article's first sentence, behind its infobox."""
MOST_SENTENCES = 8
FULL_STOPS = (".", "。", "।")
WORD = re.compile(r"\w")
ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")


def visible(site: Site, prose: Prose, start: int, end: int) -> str:
    """On one line. Spaces at either end are kept, as one."""

    def shown(found: re.Match[str]) -> str:
        written = prose.text[start + found.start() : start + found.end()]
        if found[0][0] == APOSTROPHE:
            return written.replace("&", "'")
        if found[0][0] == LINK:
            return plain_words(site, written)
        if found[0][0] == TEMPLATE:
            return "".join(plain_words(site, written[a:b]) for a, b in outermost(written, "{{", "}}"))
        # References may be long, and show nothing.
        notes = ((a, b or len(written)) for a, b in extensions(written) if written[a : a + 4].lower() == "<ref")
        return plain_words(site, fill(written, notes, "")) if INLINE_END.search(written) else ""

    return re.sub(r"[\s\x00-\x1f]+", " ", MARKUP.sub(shown, prose.mask[start:end]))


def plain_words(site: Site, wikitext: str) -> str:
    """For a short piece, such as a link or a heading. A longer one gives nothing."""
    return _words(site, mwparserfromhell.parse(wikitext, skip_style_tags=True)) if len(wikitext) < LONGEST_PIECE else ""


def heading_words(site: Site, prose: Prose, position: int) -> str:
    """The heading of the section that holds the position. Empty in the lead."""
    heading = prose.heading(position)
    return " ".join(plain_words(site, prose.text[heading.start : heading.end].strip("=")).split())


def sentence(prose: Prose, start: int, end: int) -> Span:
    """The sentence around these characters."""
    first, last = prose.paragraph(start)
    first, last = max(first, start - REACH), min(last, end + REACH, len(prose.mask))
    for stop in SENTENCE_END.finditer(prose.mask, first, last):
        if stop.end() <= start:
            first = stop.end()
        elif stop.end() >= end:
            return first, stop.end()
    return first, last


def short_description(site: Site, text: str, title: str = "", *, plain: bool = False) -> str:
    """The page's own short description, or else the sentence that introduces it. Plain text, on one line."""
    for values in Templates(site, text[:1000]).parameters(rules_for(site.language).description_templates):
        if values and values[0].lower() not in ("", "none"):
            return _shortened(plain_words(site, values[0]))
    prose = read_prose(site, text[:OPENING].partition("\n==")[0], plain=plain)
    name, end = split_qualifier(site.bare_title(title))[0].lower(), 0
    # Captions and notes may come first, so the sentence must have the subject's name, or bold type.
    for _ in range(MOST_SENTENCES):
        if not (word := WORD.search(prose.mask, end)):
            break
        start, end = sentence(prose, *word.span())
        words = ASIDE.sub("", ASIDE.sub("", visible(site, prose, start, end))).strip()
        if "'''" in prose.mask[start:end] or (name in words.lower() and words.endswith(FULL_STOPS)):
            return _shortened(words)
    return ""


def _shortened(words: str) -> str:
    words = " ".join(words.split())
    return words if len(words) <= LONGEST_SUMMARY else textwrap.wrap(words, LONGEST_SUMMARY - 1)[0] + "…"


def _words(site: Site, code: Wikicode | None) -> str:
    return "".join(_node_words(site, node) for node in code.nodes) if code else ""


def _node_words(site: Site, node: Node) -> str:
    match node:
        case Text() | HTMLEntity():
            return decode_entities(re.sub("''+", "", HTML_TAG.sub("", str(node))))
        case Wikilink() if not is_outside_sentence(site, str(node)[2:-2]):
            return _words(site, node.text) or _words(site, node.title).removeprefix(":")
        case ExternalLink():
            return _words(site, node.title) if node.brackets else str(node)
        case Tag() if str(node.tag).lower() in TRANSPARENT_TAGS or INLINE_END.match(f"</{node.tag}>"):
            return _words(site, node.contents)
        case Template():
            return _printed(site, node)
    return ""


def _printed(site: Site, template: Template) -> str:
    name = template_name(site, str(template.name))
    if name not in rules_for(site.language).text_templates:
        return PUNCTUATION_TEMPLATES.get(name, "")
    values = [_words(site, part.value).strip() for part in template.params if part.name.strip().isdigit()]
    if name in ("convert", "cvt"):
        return " ".join(values[: 4 if RANGE_WORDS.intersection(values[1:2]) else 2])
    return "".join(values[-1:] if name in ("lang", "langue", "transl", "transliteration") else values[:1])
