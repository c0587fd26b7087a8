"""Finds inert text, tags and templates, in linear time. `without_inert_parts` is the one definition of inert text."""

import re
from collections.abc import Collection, Iterator

from miner.wikitext.site import TEMPLATE, Site

Span = tuple[int, int]

# MediaWiki cuts out comments and these tags before it reads anything else, and they don't nest.
# In the first kind, markup means nothing.
INERT_TAGS = "nowiki|pre|math|chem|ce|syntaxhighlight|source|score|graph|hiero|templatedata|includeonly"
OTHER_EXTENSION_TAGS = (
    "ref|references|gallery|imagemap|timeline|poem|mapframe|maplink|inputbox|categorytree|indicator|charinsert"
)
INERT_START, EXTENSION_START = (
    re.compile(rf"<(?:!--|((?ai:{tags}))(?=[\s/>])[^<>]*+(>)?)")
    for tags in (INERT_TAGS, f"{INERT_TAGS}|{OTHER_EXTENSION_TAGS}")
)
ENDS = {name: re.compile(rf"</(?i:{name})\s*>") for name in f"{INERT_TAGS}|{OTHER_EXTENSION_TAGS}".split("|")}
TRANSLATION_VARIABLE = re.compile(r"</?tvar\b[^<>]*+>|</>")
"""Translated pages wrap a link's target in these tags, which the wiki takes out first."""
DROPPED_WHEN_INCLUDED = re.compile(r"</?includeonly\s*>|<noinclude\s*/>", re.IGNORECASE)
NOINCLUDE = re.compile(r"<noinclude\s*>.*?(?:</noinclude\s*>|\Z)", re.DOTALL | re.IGNORECASE)

HTML_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)(?:[\s/][^<>]*+)?>")
# Their contents are still prose.
TRANSPARENT_TAGS = frozenset(
    {"wbr", "span", "small", "big", "font", "u", "em", "ins", "mark", "bdi", "center"}
    | {"noinclude", "onlyinclude", "section", "translate", "li", "tr", "td", "dd", "dt"}
)
OPAQUE_TAGS = frozenset(
    {"blockquote", "q", "cite", "code", "tt", "kbd", "samp", "var", "b", "strong", "i", "table", "ul", "ol", "dl"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "sub", "sup", "s", "del", "strike", "ruby", "abbr", "ref", "nowiki", "math"}
)
TEMPLATE_NAME = re.compile(r"\{\{([^{}|]{1,120}+)(?=[|}])")
SPELLING_MARKS = frozenset("<:#&%")
PARAMETERS = re.compile(r"\|((?:[^{}]|\{\{[^{}]{0,200}+\}\}){0,1000}+)\}\}")


def without_inert_parts(text: str, mark: str = "<nowiki/>") -> str:
    """Drops comments, and puts the mark for each tag in which markup means nothing. That still ends a link's trail."""
    if "<" not in text:
        return text
    text = TRANSLATION_VARIABLE.sub("", text) if "<tvar" in text else text
    parts: list[str] = []
    done = 0
    for start, end in extensions(text, INERT_START):
        if end:  # MediaWiki shows a tag that is never closed as text, and reads on.
            parts += text[done:start], "" if text[start + 1] == "!" else mark
            done = end
    return "".join([*parts, text[done:]])


def transcluded_part(text: str) -> str:
    """What another page gets of this one, without inert parts."""
    text = without_inert_parts(DROPPED_WHEN_INCLUDED.sub("", text))
    if "<onlyinclude>" in text:
        text = "".join(part.partition("</onlyinclude>")[0] for part in text.split("<onlyinclude>")[1:])
    return NOINCLUDE.sub("", text)


def extensions(text: str, opening: re.Pattern[str] = EXTENSION_START) -> Iterator[tuple[int, int | None]]:
    """Where each comment and extension tag starts and ends. A tag that is never closed has no end."""
    at, never_closed = 0, set()
    while (at := text.find("<", at)) >= 0 and (tag := opening.search(text, at)):
        at, name = tag.end(), (tag[1] or "").lower()
        end = None
        if not name:
            end = closed + 3 if (closed := text.find("-->", at)) >= 0 else len(text)
        elif tag[2] and text[at - 2] == "/":
            end = at
        elif tag[2] and name not in never_closed:
            if closing := ENDS[name].search(text, at):
                end = closing.end()
            else:
                never_closed.add(name)
        yield tag.start(), end
        at = end or at


def outermost(text: str, opener: str, closer: str) -> Iterator[Span]:
    """The spans of a bracket that nests. One left open takes the rest, a stray closer its paragraph so far."""
    if opener[1] not in text and closer[0] not in text:  # Far quicker than a search for two characters.
        return
    openings = (found.start() for found in re.finditer(re.escape(opener), text))
    size = len(text)
    opens = next(openings, size)
    depth = start = done = 0
    for closing in re.finditer(re.escape(closer), text):
        end = closing.end()
        while opens < end:
            if not depth:
                start = opens
            depth += 1
            opens = next(openings, size)
        if depth:
            depth -= 1
        else:
            start = _paragraph_start(text, done, end)
        if not depth:
            yield start, end
            done = end
    if depth or opens < size:
        yield start if depth else opens, size


def html_tags(text: str) -> Iterator[Span]:
    """Every tag, with its contents unless those are prose. An unknown tag that is never closed is just a tag."""
    tags = list(HTML_TAG.finditer(text))
    closed = {tag[2].lower() for tag in tags if tag[1]}
    inside, depth, start, done = "", 0, 0, 0
    for tag in tags:
        name = tag[2].lower()
        has_contents = not tag[0].endswith("/>") and name not in TRANSPARENT_TAGS
        if depth:
            if name == inside and has_contents:
                depth += -1 if tag[1] else 1
        elif has_contents and tag[1]:
            start = _paragraph_start(text, done, tag.start())
        else:
            start = tag.start()
            if has_contents and (name in OPAQUE_TAGS or name in closed):
                inside, depth = name, 1
        if not depth:
            done = tag.end()
            yield start, done
    if depth:
        yield start, len(text)


def _paragraph_start(text: str, earliest: int, position: int) -> int:
    gap = text.rfind("\n\n", earliest, position)
    return gap + 2 if gap >= 0 else earliest


class Templates:
    """The templates of a text, nested ones too. Names are in lower case."""

    def __init__(self, site: Site, text: str) -> None:
        self.text = without_inert_parts(text)
        self._spellings: dict[str, list[str]] = {}
        for written in dict.fromkeys(TEMPLATE_NAME.findall(self.text)):
            self._spellings.setdefault(template_name(site, written), []).append(written)

    @property
    def names(self) -> Collection[str]:
        return self._spellings.keys()

    def parameters(self, names: frozenset[str]) -> Iterator[list[str]]:
        """The unnamed parameters of each use of these templates."""
        for name in sorted(names.intersection(self._spellings)):
            for written in self._spellings[name][:20]:
                end = 0
                while (start := self.text.find("{{" + written + "|", end)) >= 0:
                    end = start + 2 + len(written)
                    if found := PARAMETERS.match(self.text, end):
                        yield _unnamed(found[1])


def template_name(site: Site, written: str) -> str:
    """In lower case, without comments and without the namespace."""
    if not SPELLING_MARKS.isdisjoint(written):
        written = site.title(without_inert_parts(written))
        written = written.partition(":")[2] if site.namespace(written) == TEMPLATE else written
    return " ".join(written.replace("_", " ").lower().split())


def _unnamed(parameters: str) -> list[str]:
    """`a|2=b|c=d` gives a and b. What follows `{{!}}` is a label, and is dropped."""
    values = []
    for parameter in parameters.split("|"):
        name, equals, value = parameter.partition("=")
        if not equals or name.strip().isdigit():
            values.append((value if equals else name).partition("{{!}}")[0].strip())
    return values
