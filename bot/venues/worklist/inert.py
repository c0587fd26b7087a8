"""Makes any text safe to put on a wiki page: it shows as it is, and does nothing."""

import re
import unicodedata

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Escaped only where they could act, so that the page's source stays easy to read and to search.
ACTIVE = re.compile(
    r"""
    [&<>\[\]{}|]                                # entities, tags, links, templates, table cells
    | ^[ *\#:;=!+'~_＿-] | [!'~_＿-]$           # what opens a line, or could join the markup next to the text
    | (?<=[!'~_＿])[!'~_＿] | ['~_＿](?=['~_＿])  # italics, signatures, behaviour switches, header cells
    | :(?![ ])                                  # URLs of any scheme
    | (?:(?<=ISBN)|(?<=PMID)|(?<=RFC))\s        # magic links
    """,
    re.VERBOSE,
)


def inert(text: str) -> str:
    """On one line, and in the normal form in which MediaWiki saves it."""
    line = UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text))
    return ACTIVE.sub(lambda found: f"&#{ord(found[0])};", line)


def attribute(text: str) -> str:
    """For a value in double quotes."""
    return inert(text).replace('"', "&#34;")


def link(title: str) -> str:
    """The colon keeps a title from being taken for a category, a file or a subpage."""
    return f"[[{':' if ':' in title or title.startswith(('/', '.')) else ''}{inert(title)}]]"
