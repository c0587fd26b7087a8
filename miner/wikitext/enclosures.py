"""Finds the quotations, italics and bold type of a paragraph, and the apostrophes that are not markup."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal

from miner.wikitext.markup import Span

Kind = Literal["bold", "quotation", "italic"]

CLOSERS = {
    '"': '"”', "“": '”"', "„": '“”"', "”": "”", "«": "»", "»": "«»", "‹": "›", "›": "‹", "‚": "‘’",
    "「": "」", "『": "』", "《": "》", "〈": "〉", "＂": "＂",
}  # fmt: skip
ALSO_CLOSERS = '"”»›'
QUOTATION_MARK = re.compile("[" + "".join({*CLOSERS, *"".join(CLOSERS.values())} - set("‘’‚")) + "]")
# These marks are apostrophes too, so only a closed pair counts.
SINGLE_QUOTATION = re.compile(r"['‘‚](?<![\w'].)(?=[^\W\d]|\x02)((?:[^'‘’]|(?<=\w)['’](?=\w)|''+){1,600}+)['’‘](?!\w)")
DROPPED_BEFORE = re.compile(r"(?i).(?:[b-hj-nq-t]|s[ae]n?|tis|twas|til|em)[ -]")
DROPPED_AFTER = re.compile(r" (?:[a-z]|[bdt]h|po|de).$")
SHORT_WORD, LONGEST_WITHOUT_EVIDENCE = re.compile(r".[^\W\d]{1,3} "), 80
"""Between two short words, a pair is a quotation only if it is short itself."""
ANY_MARK = re.compile(QUOTATION_MARK.pattern.replace("[", "['‘‚"))
EMPHASIS = re.compile(r"''+|\n")
RUN = re.compile(r"''+")
APOSTROPHE = "’"
"""Stands in a mask for an apostrophe that touches italics or bold type and is shown as text."""


class Enclosures:
    """Spans leave out the marks. What is never closed runs to the end of the paragraph, or of the line."""

    def __init__(self, mask: str, start: int, end: int) -> None:
        self._kinds: list[tuple[Kind, list[Span]]] = []
        if not ANY_MARK.search(mask, start, end):
            return
        italic, bold = _emphasis(mask, start, end)
        single = [pair.span(1) for pair in SINGLE_QUOTATION.finditer(mask, start, end) if _is_quotation(pair[0])]
        double = list(_quotations(mask, start, end))
        kinds: list[tuple[Kind, list[Span]]] = [
            ("bold", bold), ("quotation", double), ("quotation", single), ("italic", italic),
        ]  # fmt: skip
        self._kinds = [(kind, spans) for kind, spans in kinds if spans]

    def around(self, start: int, end: int) -> Iterator[tuple[Kind, Span]]:
        """What holds the first or the last of these characters."""
        for kind, spans in self._kinds:
            for position in (start, end - 1):
                index = bisect_right(spans, (position + 1, 0)) - 1
                if index >= 0 and position < spans[index][1]:
                    yield kind, spans[index]
                    break


def shown_apostrophes(mask: str) -> Iterator[Span]:
    """Those that MediaWiki shows, though they stand in a run. The rest of each run is 2, 3 or 5 long, and is markup."""
    end = 0
    while (at := mask.find("'''", end)) >= 0:
        start, end = mask.rfind("\n", 0, at) + 1, mask.find("\n", at) % (len(mask) + 1)
        runs = [run.span() for run in RUN.finditer(mask, start, end)]
        marks = [3 if last - first == 4 else min(last - first, 5) for first, last in runs]
        # With italics and bold both left open, one bold mark is an apostrophe and the mark for italics.
        if 3 in marks and (len(marks) - marks.count(2)) % 2 and (len(marks) - marks.count(3)) % 2:
            starts = [start, *(last for _, last in runs)]
            before = [mask[max(done, last - 5) : last - 3] for done, (_, last) in zip(starts, runs, strict=False)]
            bold = (place for place, mark in enumerate(marks) if mark == 3)
            marks[min(bold, key=lambda place: _likelihood_of_bold(before[place]))] = 2
        for (first, last), mark in zip(runs, marks, strict=True):
            if first < last - mark:
                yield first, last - mark


def _likelihood_of_bold(before: str) -> int:
    """Least after a word of one letter, as in "l'", and most after a space. MediaWiki counts bytes, not letters."""
    return 2 if before.endswith(" ") else 0 if before.encode(errors="replace")[-2:-1] == b" " else 1


def _is_quotation(pair: str) -> bool:
    """Not if the marks may stand for dropped letters, as in the Gaelic "'S e a' chuid" and the Dutch "'t Veld"."""
    if DROPPED_BEFORE.match(pair) or DROPPED_AFTER.search(pair[-4:]):
        return False
    return not (SHORT_WORD.match(pair) and SHORT_WORD.match(pair[::-1]) and len(pair) > LONGEST_WITHOUT_EVIDENCE)


def _quotations(mask: str, start: int, end: int) -> Iterator[Span]:
    """The outermost ones. A stray closing mark ends one that began before the paragraph."""
    expected: list[str] = []
    opened = done = start
    for found in QUOTATION_MARK.finditer(mask, start, end):
        mark, at = found[0], found.start()
        before, after = mask[at - 1 : at], mask[at + 1 : at + 2]
        opens_word = (before.isspace() or before in "([") and not after.isspace()
        if mark == '"' and "א" <= before <= "ת" and after.isalpha():
            continue  # A Hebrew abbreviation.
        if expected and mark in expected[-1] and not (opens_word and mark == '"' and after.isalnum()):
            expected.pop()
            if not expected:
                yield opened, at
                done = at
        elif mark == '"' and before.isdigit():
            continue  # Inches.
        elif mark in CLOSERS and (mark not in ALSO_CLOSERS or before.isspace() or _starts_words(after)):
            if not expected:
                opened = at + 1
            expected.append(CLOSERS[mark])
        elif not expected:
            yield done, at
            done = at
    if expected:
        yield opened, end


def _starts_words(character: str) -> bool:
    return character.isalnum() or character in ("\x02", "'", "[")


def _emphasis(mask: str, start: int, end: int) -> tuple[list[Span], list[Span]]:
    """Italic and bold spans."""
    italic: list[Span] = []
    bold: list[Span] = []
    if mask.find("''", start, end) < 0:
        return italic, bold
    italic_from = bold_from = -1
    for found in EMPHASIS.finditer(mask, start, end):
        length = len(found[0])
        if length in (2, 5) or (length == 1 and italic_from >= 0):
            italic_from = _toggle(italic, italic_from, found)
        if length >= 3 or (length == 1 and bold_from >= 0):
            bold_from = _toggle(bold, bold_from, found)
    for spans, opened in ((italic, italic_from), (bold, bold_from)):
        if opened >= 0:
            spans.append((opened, end))
    return italic, bold


def _toggle(spans: list[Span], opened: int, mark: re.Match[str]) -> int:
    if opened < 0:
        return mark.end()
    spans.append((opened, mark.start()))
    return -1
