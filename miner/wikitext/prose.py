"""Masks everything in a page that is not running prose. The mask is as long as the text, so offsets carry over."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from config.rules import Rules, rules_for
from miner.wikitext import links
from miner.wikitext.enclosures import APOSTROPHE, shown_apostrophes
from miner.wikitext.markup import TEMPLATE_NAME, Span, extensions, html_tags, outermost, template_name
from miner.wikitext.site import ENTITY, Site

HIDDEN = "\x00"
"""Comments, references, tags and pictures."""
TEMPLATE = "\x01"
LINK = "\x02"
BLOCK = "\x03"
"""Headings, whole sections, and tables and lists. With `lists_and_tables`, only their markup."""
PADDING = "\x04"
"""Follows the character that an entity stands for."""
CHARACTERS_KEPT = 4_000_000
"""Of the pages read last, since each is searched first and quoted later."""

WHOLE_LINK = re.compile(f"({links.LINK.pattern})")
EXTERNAL_LINK = re.compile(r"\[(?:(?:[a-zA-Z]{2,9}:)?//|mailto:|news:|urn:|\x01)[^\]\n]*+\]?")
BARE_URL = re.compile(r'://[^\s<>\[\]"\x00-\x02]++')
"""From the colon on, which is quick to search for."""
LINE_BREAK = re.compile(r"</?(?i:br|hr|p|div)\b[^<>]*+>")
LINE_BREAK_OR_LIST = re.compile(r"</?(?i:br|hr|p|div|[uod]l|li|dd|table|t[rd])\b[^<>]*+>")
CODE_NAME = re.compile(r"(?=\w*?(?:[^\W_](?:[_.:]|::)[^\W\d]|[a-z][A-Z]))[^\W\d]\w*+(?:(?:[.:]|::)\w++)*+")
"""A name that is no word: `sound_play`, `vector.new`, `VoxelArea`."""
NAME_AS_CODE = re.compile(rf"<(code|tt)>({CODE_NAME.pattern}(?:\([^()<\n]{{0,80}}+\))?)</\1>")
BEHAVIOUR_SWITCH = re.compile(r"__[^\W_]\w{1,40}?__")
HEADING = re.compile(r"\n\x00*+(=[^\n]*=)[ \t\x00]*+(?=\n|\Z)")
ODD_LINE = re.compile(r"\n\x00*+(?:\x01++(?=[*#:;|!{=])|)((?:[=*#:;|!]|\{\||----|[ \t]++[^\n])[^\n]*+)")
TABLE_EDGE = re.compile(
    r"\n[: \t\x00]*+(?:\x01*+(?:(\{\|)|(\|\}))[^\n]*+|(\x01)[\x00\x01 \t]*+(?=\w|\n\s*+[^|!]|\s*+\Z))",
)
"""A line that opens a table, one that closes it, or a line of templates that no row follows."""
ITEM_MARKS = re.compile(r"[*#:]*;[^:]*:?|[*#:]+")
CELL_MARKS = re.compile(r"(?:^\||\|\|)(?:[^|]*+\|(?!\|))?")
LISTED_SENTENCE = re.compile(r"[*#](?:[^\n]{30,}|(?: *+\S++){3} [^\n]+)[.!?。।؟][\"”»)]?[\s\x00\x01]*+")
NUMBERED_STEP = re.compile(r"(?:[*:]*+#[*#:]*+|[*:]++ ?\(?\d\d?[.)] )(?: *+\S++){3} [^\n]+")
LISTED_WORDS = re.compile(r"[*:]*+#[^\n]*+|\*(?: *+\S++){5} [^\n]+")
"""A numbered item, or one of six words. If it is no sentence, the style rules doubt it."""
HEADING_PARTS = re.compile(r"\s*(?:[,/&、・]|\s(?:and|und|et|y|e|i|и|en|och)\s|及び|および|[与與及和])\s*")
PLAIN_NON_PROSE = re.compile(r"\n(?:[ \t]{9}[^\n]*+|(?<=\n\n)[ \t]*+([^\n]{1,80}+)(?<![\s.!?:。])(?=\n\n[^\n]))")


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    number: int
    """What MediaWiki's edit links call the section."""


LEAD = Heading(0, 0, 0, 0)


@dataclass(frozen=True)
class Prose:
    text: str
    mask: str
    """The text with entities decoded, and with one of the marks above for each character that is not prose."""
    headings: list[Heading]
    links: list[tuple[str, str | None]]
    """Each one's target as written, and its label. Without those in templates and references."""

    def heading(self, position: int) -> Heading:
        """Of the section that holds the position."""
        following = bisect_right(self.headings, (position,))
        return self.headings[following - 1] if following else LEAD

    def paragraph(self, position: int) -> Span:
        following = bisect_right(self._breaks, position)
        return self._breaks[following - 1], self._breaks[following]

    @cached_property
    def _breaks(self) -> list[int]:
        return [0, *(gap.end() for gap in re.finditer(r"\n[ \t]*+[\n\x03]", self.mask)), len(self.mask) + 1]


def decode_in_place(text: str) -> str:
    """Decodes entities and keeps the length."""

    def decoded(entity: re.Match[str]) -> str:
        character = html.unescape(entity[0])
        if len(character) != 1 or character < " ":
            return HIDDEN * len(entity[0])
        # An escaped character must not turn into markup.
        if character == "'" and text.endswith("'", 0, entity.start()):
            character = APOSTROPHE
        return (HIDDEN if character in "[]{}<>|=*#:; " else character).ljust(len(entity[0]), PADDING)

    return ENTITY.sub(decoded, text) if "&" in text else text


def read_prose(site: Site, text: str, *, plain: bool = False) -> Prose:
    """`plain` is for a text without markup."""
    rules = rules_for(site.language)
    return _read_plain(rules, text) if plain else _read_wikitext(site, rules, text)


@cached(LRUCache(CHARACTERS_KEPT, lambda prose: len(prose.text) + 1), lock=Lock())
def _read_wikitext(site: Site, rules: Rules, text: str) -> Prose:
    mask = fill(_with_unix_lines(text), _hidden_tags(text), HIDDEN)
    # A heading inside a template starts no section, but takes a number.
    numbered = [_heading(found, number) for number, found in enumerate(HEADING.finditer("\n" + mask), 1)]
    mask = fill(mask, outermost(mask, "{{", "}}"), TEMPLATE)
    headings = [heading for heading in numbered if mask[heading.start] != TEMPLATE]
    mask, written = _without_links(site, mask)
    if "[" in mask:
        mask = EXTERNAL_LINK.sub(lambda link: LINK * len(link[0]), mask)
    mask = BARE_URL.sub(lambda link: LINK * len(link[0]), mask)
    if "{" in mask and "-{" in mask:  # The markup for variants of a script.
        mask = fill(mask, outermost(mask, "-{", "}-"), TEMPLATE)
    tables = list(_tables(site, text, mask)) if "{" in mask else []
    mask = fill(mask, _end_sections(rules, text, headings), BLOCK)
    if rules.lists_and_tables:
        mask, blocks = _without_list_marks(mask, tables), []
    else:
        mask = fill(mask, tables, BLOCK)
        blocks = list(_odd_lines(mask))
    if "<" in mask:
        mask = (LINE_BREAK_OR_LIST if rules.lists_and_tables else LINE_BREAK).sub(lambda tag: BLOCK * len(tag[0]), mask)
        mask = NAME_AS_CODE.sub(_as_prose, mask)
        mask = fill(mask, html_tags(mask), HIDDEN)
    if "_" in mask:
        mask = BEHAVIOUR_SWITCH.sub(lambda switch: HIDDEN * len(switch[0]), mask)
    mask = fill(mask, blocks, BLOCK)
    return Prose(text, decode_in_place(fill(mask, shown_apostrophes(mask), APOSTROPHE)), headings, written)


def _as_prose(code: re.Match[str]) -> str:
    """A lone name in the type of code may have a page. Its arguments stay hidden."""
    return (HIDDEN * (code.start(2) - code.start()) + code[2].partition("(")[0]).ljust(len(code[0]), HIDDEN)


def _read_plain(rules: Rules, text: str) -> Prose:
    """A short line on its own is a heading and a deep indent is a table."""
    mask = _with_unix_lines(text)
    lines = list(PLAIN_NON_PROSE.finditer("\n\n" + mask))
    alone = enumerate((line for line in lines if line[1]), 1)
    headings = [Heading(line.start(1) - 2, line.end() - 2, 2, number) for number, line in alone]
    mask = fill(mask, ((line.start() - 1, line.end() - 2) for line in lines), BLOCK)
    return Prose(text, fill(mask, _end_sections(rules, text, headings), BLOCK), headings, [])


def fill(text: str, covered: Iterable[Span], mark: str) -> str:
    parts: list[str] = []
    done = 0
    for start, end in covered:
        parts += text[done:start], mark * (end - start)
        done = end
    return "".join([*parts, text[done:]])


def _with_unix_lines(text: str) -> str:
    return text.replace("\r\n\r\n", "\n\n\n\n").replace("\r", " ") if "\r" in text else text


def _heading(found: re.Match[str], number: int) -> Heading:
    """The match is in a text with one more line break in front."""
    line = found[1]
    level = min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")))
    return Heading(found.start(1) - 1, found.end(1) - 1, level, number)


def _hidden_tags(text: str) -> Iterable[Span]:
    """Nobody can tell what a tag that is never closed was meant to hold, so it hides the rest."""
    for start, end in extensions(text):
        yield start, end or len(text)
        if not end:
            break


def _without_links(site: Site, text: str) -> tuple[str, list[tuple[str, str | None]]]:
    """Also gives the links. They are most of a page's markup, so they are masked in one go."""
    parts = WHOLE_LINK.split(text)
    written = list(zip(parts[2::4], parts[3::4], strict=True))
    parts[1::4] = [(_link_mark(site, link) if ":" in link else LINK) * len(link) for link in parts[1::4]]
    del parts[3::4], parts[2::3]
    mask = "".join(parts)
    # What is left in double brackets is a picture with links in its caption, or broken.
    parts, done = [], 0
    for start, end in outermost(mask, "[[", "]]"):
        parts += [mask[done:start], _link_mark(site, text[start:end]) * (end - start)]
        done = end
    return "".join([*parts, mask[done:]]), written


def _link_mark(site: Site, link: str) -> str:
    return HIDDEN if links.is_outside_sentence(site, link[2:-2]) else LINK


def _tables(site: Site, text: str, mask: str) -> Iterable[Span]:
    """The outermost ones. A template closes a table if its name says so, or if nothing else does."""
    edges = list(TABLE_EDGE.finditer("\n" + mask))
    opened: list[int] = []
    for edge in edges:
        if edge[1]:
            opened.append(edge.start())
        elif edge[2] and opened:
            opened.pop()
    never_closed, opened = set(opened), []
    for edge in edges:
        if edge[1]:
            opened.append(edge.start())
        elif opened and (edge[2] or opened[-1] in never_closed or _ends_table(site, text, edge.start(3) - 1)):
            start = opened.pop()
            if not opened:
                yield start, edge.end() - 1
    if opened:
        yield opened[0], len(mask)


def _ends_table(site: Site, text: str, start: int) -> bool:
    name = template_name(site, called[1]) if (called := TEMPLATE_NAME.match(text, start)) else ""
    return not rules_for(site.language).table_end_words.isdisjoint(re.split("[ -]", name))


def is_listed_sentence(item: str) -> bool:
    """Whether a list item, with its marks, is a whole sentence or a numbered step."""
    return bool(LISTED_SENTENCE.fullmatch(item) or NUMBERED_STEP.fullmatch(item))


def _odd_lines(mask: str) -> Iterable[Span]:
    """The lines that are not paragraphs. Of a list item that may be prose, only the marks."""
    for line in ODD_LINE.finditer("\n" + mask):
        start, end = line.start(), line.end() - 1
        if line[1][0] in "*#:" and (LISTED_WORDS.match(line[1]) or is_listed_sentence(line[1])):
            yield start, end - len(line[1].lstrip("*#:"))
        elif not (line[1][0] in " \t" and mask[start] == HIDDEN):
            yield start, end


def _without_list_marks(mask: str, tables: list[Span]) -> str:
    """Keeps the words of items and cells, but not those of headers, captions and defined terms."""

    def masked(line: re.Match[str]) -> str:
        following = bisect_right(tables, (line.start() + 1,))
        in_table = following and line.start() < tables[following - 1][1]
        words = line[1].lstrip() if in_table else line[1]
        if item := ITEM_MARKS.match(words):
            words = words[item.end() :]
        elif in_table and words.startswith("|") and not words.startswith(("|-", "|+", "|}")):
            # Each cell is a paragraph of its own.
            words = CELL_MARKS.sub(lambda mark: ("\n" * bool(mark.start())).ljust(len(mark[0]), BLOCK), words)
        elif words.startswith((" ", "\t")) and line[0][1] == HIDDEN:
            return line[0]
        elif not in_table or words.startswith(("|", "!", "{|", "=", "----")):
            words = ""
        return "\n" + words.rjust(len(line[0]) - 1, BLOCK)

    return ODD_LINE.sub(masked, "\n" + mask)[1:]


def _end_sections(rules: Rules, text: str, headings: list[Heading]) -> Iterable[Span]:
    opened: Heading | None = None
    for heading in headings:
        if opened and heading.level <= opened.level:
            yield opened.start, text.rfind("\n", 0, heading.start)
            opened = None
        if not opened and is_end_section(rules, text[heading.start : heading.end][:300]):
            opened = heading
    if opened:
        yield opened.start, len(text)


@lru_cache(maxsize=4096)
def is_end_section(rules: Rules, heading: str) -> bool:
    """Also "Notes and references", and "Literatur (Auswahl)"."""
    words = re.sub(r"<[^<>]*>|\{\{[^{}]*\}\}|\([^()]*\)|[='\[\]:]", "", heading.replace("İ", "i"))
    name = " ".join(html.unescape(words).lower().split())
    return name in rules.end_sections or all(part in rules.end_sections for part in HEADING_PARTS.split(name))
