"""Names a mention's place, so that the user script can find it again or tell that its sentence has changed.

source/wikitext.ts computes the same value. Posted rows hold it, so the recipe must not change.
"""

import re
import zlib

REACH = 1000
SENTENCE_END = re.compile(r"[.!?。！？\n]")
LINK_MARKUP = re.compile(r"\[\[(?:[^\[\]|]*\|)?|\]\]|<nowiki ?/>")


def fingerprint(text: str, start: int, end: int) -> str:
    """A checksum of the sentence, then which of the places with that checksum is meant and how many there are."""
    anchor, checksum = text[start:end], _checksum(text, start, end)
    alike = places_like(text, anchor, f"{checksum:x}")
    return f"{checksum:x}-{alike.index(start) + 1}-{len(alike)}"


def places_like(text: str, anchor: str, place: str) -> list[int]:
    """Where the words begin in each sentence that has this fingerprint's checksum."""
    starts = (found.start() for found in re.finditer(f"(?={re.escape(anchor)})", text))
    return [start for start in starts if f"{_checksum(text, start, start + len(anchor)):x}" == place.partition("-")[0]]


def line_fingerprint(text: str, position: int) -> str:
    """The same for the line at a position. It goes by the line's opening, so a sentence can be added to its end."""
    sums, number = [_line_checksum(line) for line in text.split("\n")], text.count("\n", 0, position)
    return f"{sums[number]:x}-{sums[: number + 1].count(sums[number])}-{sums.count(sums[number])}"


def _line_checksum(line: str) -> int:
    return zlib.crc32(SENTENCE_END.split(LINK_MARKUP.sub("", line), maxsplit=1)[0].encode())


def _checksum(text: str, start: int, end: int) -> int:
    """Blind to link markup, so that adding one of a sentence's links doesn't spoil the others."""
    before = LINK_MARKUP.sub("", text[max(0, start - REACH) : start].rpartition("\n")[2])
    after = LINK_MARKUP.sub("", text[end : end + REACH].partition("\n")[0])
    sentence = SENTENCE_END.split(before)[-1], text[start:end], SENTENCE_END.split(after, maxsplit=1)[0]
    return zlib.crc32("\n".join(sentence).encode())
