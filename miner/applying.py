"""Makes the edits that suggestions propose."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from config.errors import InputError
from miner.records import Suggestion

LINK_OPENING = re.compile(r"\[\[(?:[^\[\]|:\n]*\|)?\Z")
"""What stands before a link's words. With a colon it may be a file, whose caption can take links."""


class _Edit(NamedTuple):
    start: int
    end: int
    anchor: str
    replacement: str


def apply(wikitext: str, suggestions: Iterable[Suggestion | Mapping[str, Any]]) -> str:
    """The text with those links in it. They may also be rows that `suggest` or `export` printed, as JSON or CSV.

    Those with no anchor are left out, since their words are yet to be written.

    Raises a `DesirelinesError` if a suggestion's words are not at their place, as when the text has changed since, or
    if two claim the same words.
    """
    pieces, done = list[str](), 0
    for start, end, anchor, replacement in sorted(set(filter(None, map(_edit, suggestions)))):
        if not 0 <= start <= end <= len(wikitext) or wikitext[start:end] != anchor:
            raise InputError(replacement, "its words are not at their place, so the text has changed: suggest again")
        if LINK_OPENING.search(wikitext, max(0, start - 300), start) and wikitext.startswith(("]]", "|"), end):
            raise InputError(replacement, "its words are in a link by now")
        if start < done:
            raise InputError(replacement, "another suggestion claims the same words")
        pieces += wikitext[done:start], replacement
        done = end
    return "".join([*pieces, wikitext[done:]])


def _edit(one: Suggestion | Mapping[str, Any]) -> _Edit | None:
    if isinstance(one, Suggestion):
        words = one.mention
        return _Edit(words.start, words.end, words.anchor, words.replacement) if words.anchor else None
    try:
        if one["anchor"] == "" and not one["replacement"]:
            return None
        start, end, anchor, replacement = int(one["start"]), int(one["end"]), one["anchor"], one["replacement"]
        is_whole = isinstance(anchor, str) and isinstance(replacement, str) and bool(replacement)
    except (KeyError, TypeError, ValueError):
        is_whole = False
    if not is_whole:
        raise InputError("a row", "it needs an anchor, a start, an end and a replacement")
    # In CSV, words such as +44 have an apostrophe in front, so that a spreadsheet doesn't run them.
    return _Edit(start, end, anchor.removeprefix("'") if len(anchor) > end - start else anchor, replacement)
