"""Doubts the lines that markup lets pass for prose: entries of a bibliography, captions and bare list items."""

import re

from config.rules import Rules
from miner.mentions.rejections import Rejection
from miner.wikitext.markup import Span
from miner.wikitext.prose import BLOCK, HIDDEN, LINK, TEMPLATE, Prose, is_listed_sentence

LONGEST_ENTRY, LONGEST_CAPTION = 500, 200
BOOK_NUMBER = re.compile(r"ISBN[ :]*+\d")
AUTHOR_AND_YEAR = re.compile(r"[^\W\d][\w'’-]++, [^\W\d](?:\.|\w++[.,: ])[^()]{0,60}+\(\d{4}\w?\)[.,:]")
"""As in "Holm, A. (1999)."."""
IMPRINT = re.compile(r"""(?:''|["”»])[^\n]{0,120}?(?:[^\W\d][.,]|\x02,) \(?[12]\d{3}\)?[.,]?(?: p+\. ?[\d–-]+\.?)?$""")
"""A title, and at the end a publisher and a year."""
_NAME, _INITIALS = r"(?:(?:v[ao]n|de[nr]?) )*+[^\W\d_a-z][\w'’-]++", r"(?:[^\W\d_a-z]\.[ -]?){1,3}"
AUTHORS = re.compile(
    rf"(?:\[\w{{1,12}}\] |\d{{1,3}}\. )?(?:{_NAME},? {_INITIALS}|{_NAME} [A-Z]{{1,3}}\b|{_INITIALS}{_NAME}"
    rf"|{_NAME}(?:,? {_NAME})?(?=,? et al\.))(?:[,.;:]| ?(?:and|&|et al|\(?[12]\d{{3}}))"
)
"""As in "Holm, A. &", "Holm AB,", "A. Holm." and "Ann Holm et al."."""
YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b")
SOURCE = re.compile(
    r"(?i:\b(?:doi[: ]|arxiv:|pmid|pp?\. ?\d|vol\. ?\d|in:? proc))|\d(?:\(\d+\)[:,]?|[:,]) ?\d+ ?[-–]+ ?\d+"
)
"""An identifier, a volume or pages."""
ENDS_IN_YEAR = re.compile(r"[.”\"] .*[.,] \(?(?:[A-Z][a-z]+\.? )?[12]\d{3}\)?\.?$")
STOP = re.compile(r"[.!?:;…؟।。！？：]")
SET_APART = re.compile(r"(?i)<(center|small)>[^\n]*</\1>\s*")


def passage(prose: Prose, position: int) -> Span:
    """The list item that holds the position, with its marks, or else the paragraph."""
    first, last = prose.paragraph(position)
    line = prose.mask.rfind("\n", 0, position) + 1
    if not _is_item(prose, line):
        return max(first, line) if _is_item(prose, max(first - 1, 0)) else first, last
    return line, end if (end := prose.mask.find("\n", position, last)) >= 0 else last


def _is_item(prose: Prose, line: int) -> bool:
    return prose.mask[line] == BLOCK and prose.text[line] in "*#:"


def line_rejection(rules: Rules, prose: Prose, first: int, last: int) -> Rejection | None:
    """The rule, if any, that keeps links out of the whole `passage` from `first` to `last`."""
    if last - first > LONGEST_ENTRY:
        return None
    written, is_item = prose.mask[first:last], _is_item(prose, first)
    seen = written.strip(f"\n {BLOCK}{HIDDEN}{TEMPLATE}")
    if (authors := AUTHORS.match(seen)) and YEAR.search(seen):
        if SOURCE.search(seen) or (is_item and ENDS_IN_YEAR.search(seen, authors.end() - 1)):
            return Rejection.BIBLIOGRAPHY
    elif is_item and YEAR.search(seen) and SOURCE.search(seen):
        return Rejection.CITATION
    if BOOK_NUMBER.search(seen) or AUTHOR_AND_YEAR.match(seen) or (is_item and IMPRINT.search(seen)):
        return Rejection.CITATION
    if rules.lists_and_tables:
        return None
    if is_item:
        marks = len(written) - len(written.lstrip(BLOCK))
        return None if is_listed_sentence(prose.text[first : first + marks] + written[marks:]) else Rejection.LIST_ITEM
    return Rejection.CAPTION if _is_caption(prose, seen, first, last) else None


def _is_caption(prose: Prose, seen: str, first: int, last: int) -> bool:
    """Short, and centred or in small type, or without a stop on a page that has them."""
    if len(seen.replace(HIDDEN, "").replace(LINK, "")) > LONGEST_CAPTION or "'''" in seen:
        return False
    if SET_APART.fullmatch(prose.text, first, last):
        return True
    return not STOP.search(seen) and any(f"{stop}\n" in prose.mask for stop in ".。।")
