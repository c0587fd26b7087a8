"""Turns wikitext into the words that a reader sees: a stretch of prose, a sentence, or an article's summary."""

import re
import textwrap
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from config.rules import rules_for
from miner.wikitext.enclosures import APOSTROPHE
from miner.wikitext.links import is_outside_sentence, shown_title
from miner.wikitext.markup import HTML_TAG, TRANSPARENT_TAGS, Span, Templates, extensions, outermost, template_name
from miner.wikitext.prose import BLOCK, HIDDEN, LINK, TEMPLATE, Prose, fill, read_prose
from miner.wikitext.site import Site, decode_entities, split_qualifier

# Where each branch of a pattern opens with a plain character, the search skips the others several times as fast.
MARKUP = re.compile(r"\x01\x01*|\x02\x02*|\x00[\x00\x04]*|\x04[\x00\x04]*|''+|’’*")
CONTROL = re.compile(r"[\x00-\x1f]")
_WORDS = r"(?:[^\[\]{}<>|&:'\x00-\x1f]++|'(?!'))++"
JUST_WORDS = re.compile(rf"\[\[(?!//)(?:{_WORDS}\|)?({_WORDS})\]\]|(?![-=*#;]){_WORDS}")
"""Nearly every link and heading. They need no parser."""
INLINE_END = re.compile(r"</(?i:b|i|strong|nowiki|code|tt|kbd|samp|var|sub|sup|abbr|q|cite)\s*>")
"""No link may go inside these tags, but readers see their words."""
SENTENCE_END = re.compile(
    r"[.!?؟।。！？](?:(?<=[。！？])|(?<![\s.(][^\W\d_].)(?<!\b[A-Z][a-z].)(?<!\b(?:Mrs|Rev|Gen|Sen|Inc|Ltd|Vol|etc).)"
    r"(?<!\bvs.)[\"”»)']*+[\x00\x01]*+(?=\s++(?![a-zа-я])))"
)
REACH = 1500
"""How far to look for a sentence's ends. References take much of that room."""
MARKS = HIDDEN + TEMPLATE + LINK
LONGEST_PIECE = 500
"""Parsing hostile wikitext takes time out of all proportion to its length."""
RANGE_WORDS = frozenset({"to", "and", "or", "by", "x", "-", "–"})
PUNCTUATION_TEMPLATES = {"'": "'", "'s": "'s", "nbsp": " ", "spaces": " ", "snd": " – ", "ndash": "–", "mdash": "—"}

LONGEST_SUMMARY = 140
OPENING = 20_000
"""Characters that hold an article's first sentence, behind its infobox."""
MOST_SENTENCES, MOST_SENTENCES_READ = 8, 40
A_SENTENCE, AN_INTRODUCTION = 1, 2
LEAST_SAID = 4
"""Characters beside the name."""
FULL_STOP = re.compile(r"[.!。।][\"”»]?$")
WORD, SHOWN = re.compile(r"[^\W\d]"), re.compile(r"[\w\x02]")
PAGE_NAME = re.compile(r"\{\{ *(?:FULL|BASE|SUB)?PAGENAME *\}\}")
ITALIC_PARAGRAPH = re.compile(r"[\s\x00\x01\x03]*+''(?!')(?:[^'\n]|'(?!')|'''(?!'))++''[.\s\x00\x01\x03]*+")
"""A hatnote or a motto."""
RUNNING_LINE = re.compile(r"(?m)^[^\w\n]*+\w[^\n]*+")
DEBRIS = re.compile(r"\{[{|]|[|}]\}|\[\[|\]\]|\|[^|=]{1,40}=|^[|!]")
LOOSE_MARK = re.compile(r" ?,(?= ?[,.])| (?=[,.](?: |$))")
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

    words = MARKUP.sub(shown, prose.mask[start:end])
    is_tidy = words.isprintable() and "  " not in words
    return words if is_tidy else " ".join(CONTROL.sub(" ", f"x{words}x").split())[1:-1]


def plain_words(site: Site, wikitext: str) -> str:
    """For a short piece, such as a link or a heading. A longer one gives nothing."""
    if len(wikitext) >= LONGEST_PIECE:
        return ""
    found = JUST_WORDS.fullmatch(wikitext)
    return found[1] or wikitext if found else _words(site, mwparserfromhell.parse(wikitext, skip_style_tags=True))


def heading_words(site: Site, prose: Prose, position: int) -> str:
    """The heading of the section that holds the position. Empty in the lead."""
    heading = prose.heading(position)
    return " ".join(plain_words(site, prose.text[heading.start : heading.end].strip("=")).split())


def sentence(prose: Prose, start: int, end: int) -> Span:
    """The sentence around these characters."""
    first, last = prose.paragraph(start)
    # Half a template or a reference would be read as words.
    if first < start - REACH:
        first = start - len(prose.mask[start - REACH : start].lstrip(MARKS))
    last = min(last, len(prose.mask))
    if last > end + REACH:
        last = end + len(prose.mask[end : end + REACH].rstrip(MARKS))
    for stop in SENTENCE_END.finditer(prose.mask, first, last):
        if stop.end() <= start:
            first = stop.end()
        elif stop.end() >= end:
            return first, stop.end()
    return first, last


def paragraphs(prose: Prose) -> Iterator[Span]:
    """Those of running text, without the lines of templates, pictures and categories at their edges."""
    end = 0
    while line := RUNNING_LINE.search(prose.mask, end):
        end = min(prose.paragraph(line.end())[1], len(prose.mask))
        *_, last = RUNNING_LINE.finditer(prose.mask, line.start(), end)
        if not ITALIC_PARAGRAPH.fullmatch(prose.mask, line.start(), last.end()):
            stop = last.start() + len(last[0].rstrip())
            shown = last.start() + len(last[0].rstrip(MARKS + BLOCK))
            # Markup that is left open hides the rest of the page, which is no part of its paragraph.
            yield line.start(), shown if stop == len(prose.mask) and "\n\n" in prose.text[shown:] else stop
        end = last.end()


def short_description(site: Site, text: str, title: str = "", *, plain: bool = False) -> str:
    """The page's own short description, or else the sentence that introduces it. Plain text, on one line."""
    for values in Templates(site, text[:1000]).parameters(rules_for(site.language).description_templates):
        if values and (own := plain_words(site, values[0]).strip()).lower() not in ("", "none"):
            return _shortened(own)
    name = split_qualifier(site.bare_title(title))[0]
    # The lead mostly has a sentence, and is far quicker to read than the page.
    for part in dict.fromkeys([text[:OPENING].partition("\n==")[0], text]):
        prose = read_prose(site, PAGE_NAME.sub(lambda _: name, part), plain=plain)
        best = max(islice(_introductions(site, prose, name), MOST_SENTENCES), key=itemgetter(0), default=(0, ""))
        if best[0] >= A_SENTENCE:
            break
    return _shortened(best[1])


def _introductions(site: Site, prose: Prose, name: str) -> Iterator[tuple[int, str]]:
    """The first sentences, each with how well it would do. Captions and notes may come before the right one."""
    end = 0
    for _ in range(MOST_SENTENCES_READ):
        if not (word := SHOWN.search(prose.mask, end)):
            return
        start, end = _with_whole_brackets(prose, *sentence(prose, *word.span()))
        first, last = prose.paragraph(word.start())
        words = _tidy(visible(site, prose, start, end))
        if ITALIC_PARAGRAPH.fullmatch(prose.mask, first, last) or _is_hatnote(site, words):
            end = max(end, last)
        elif not DEBRIS.search(words) and WORD.search(words.lower().replace(name.lower(), "")):
            is_bold, is_whole = "'''" in prose.mask[start:end], bool(FULL_STOP.search(words))
            says_more = len(words) > len(name) + LEAST_SAID
            if says_more and (is_bold or (is_whole and name.lower() in words.lower())):
                yield AN_INTRODUCTION, words
                return
            yield A_SENTENCE * (is_whole and not prose.mask.endswith(BLOCK, 0, first)), words


def _is_hatnote(site: Site, words: str) -> bool:
    small, formulas = words.lower().rstrip("."), tuple(rules_for(site.language).hatnote_formulas)
    return small.startswith(formulas) or small.endswith(formulas)


def _with_whole_brackets(prose: Prose, start: int, end: int) -> Span:
    """A full stop between brackets is an abbreviation's."""
    closes = prose.mask.find(")", end, min(end + LONGEST_PIECE, prose.paragraph(end - 1)[1]))
    if closes >= 0 and prose.mask.count("(", start, end) > prose.mask.count(")", start, end):
        return start, sentence(prose, start, closes + 1)[1]
    return start, end


def _tidy(words: str) -> str:
    """Without asides, nor the punctuation around what templates would have shown."""
    words = ASIDE.sub("", ASIDE.sub("", words))
    return LOOSE_MARK.sub("", words).strip().lstrip(",;:.。、 ")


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
            return _words(site, node.text) or shown_title(site, _words(site, node.title))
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
