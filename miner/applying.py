"""Makes the edits that suggestions propose."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from config.errors import InputError
from miner.records import Suggestion


class _Edit(NamedTuple):
    start: int
    end: int
    anchor: str
    replacement: str


def apply(wikitext: str, suggestions: Iterable[Suggestion | Mapping[str, Any]]) -> str:
    """The text with those links in it. They may also be rows that `suggest` or `export` printed, as JSON or CSV.

    Raises a `DesirelinesError` if a suggestion's words are not at their place, as when the text has changed since, or
    if two claim the same words.
    """
    pieces, done = [], 0
    for start, end, anchor, replacement in sorted(set(map(_edit, suggestions))):
        if not 0 <= start <= end <= len(wikitext) or wikitext[start:end] != anchor:
            raise InputError(replacement, "its words are not at their place, so the text has changed: suggest again")
        if wikitext.endswith(("[[", "|"), 0, start) and wikitext.startswith(("]]", "|"), end):
            raise InputError(replacement, "its words are in a link by now")
        if start < done:
            raise InputError(replacement, "another suggestion claims the same words")
        pieces += wikitext[done:start], replacement
        done = end
    return "".join([*pieces, wikitext[done:]])


def _edit(one: Suggestion | Mapping[str, Any]) -> _Edit:
    start, end, anchor, replacement = (
        getattr(one.mention, name) if isinstance(one, Suggestion) else one[name] for name in _Edit._fields
    )
    return _Edit(int(start), int(end), anchor, replacement)
