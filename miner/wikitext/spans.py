"""Finds where markup begins and ends, in linear time. What is left open runs to the end of the page."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# MediaWiki cuts these out before it looks for templates, and they don't nest.
EXTENSION_TAGS = (
    "ref|references|nowiki|pre|math|chem|ce|syntaxhighlight|source|gallery|imagemap|timeline|score|graph|hiero|poem"
    "|mapframe|maplink|templatedata|includeonly|inputbox|categorytree|indicator|charinsert"
)
EXTENSION_START = re.compile(rf"<(?:!--|((?i:{EXTENSION_TAGS}))(?=[\s/>])[^<>]*+(>)?)")
EXTENSION_ENDS = {name: re.compile(rf"</(?i:{name})\s*>") for name in EXTENSION_TAGS.split("|")}

HTML_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)(?:[\s/][^<>]*+)?>")
# Their contents are still prose.
TRANSPARENT_TAGS = frozenset(
    {"wbr", "span", "small", "big", "font", "u", "em", "ins", "mark", "bdi", "center"}
    | {"noinclude", "onlyinclude", "section", "translate", "li", "tr", "td", "th", "dd", "dt"}
)
OPAQUE_TAGS = frozenset(
    {"blockquote", "q", "cite", "code", "tt", "kbd", "samp", "var", "b", "strong", "i", "table", "ul", "ol", "dl"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "sub", "sup", "s", "del", "strike", "ruby", "abbr", "ref", "nowiki", "math"}
)


def comments_and_extensions(text: str) -> Iterator[Span]:
    end = 0
    while (end := text.find("<", end)) >= 0 and (tag := EXTENSION_START.search(text, end)):
        end = tag.end()
        if not tag[1]:
            end = closed + 3 if (closed := text.find("-->", end)) >= 0 else len(text)
        elif not tag[2]:
            end = len(text)
        elif text[end - 2] != "/":
            closing = EXTENSION_ENDS.get(tag[1].lower(), EXTENSION_ENDS["ref"]).search(text, end)
            end = closing.end() if closing else len(text)
        yield tag.start(), end


def outermost(text: str, opener: str, closer: str) -> Iterator[Span]:
    """The spans of a bracket that nests. A stray closer takes its paragraph so far."""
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


def html(text: str) -> Iterator[Span]:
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
