"""Two views of letters: a rough one to search with, and an exact one to compare with."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from config.rules import Rules
from miner.wikitext.prose import PADDING

UNSEEN, SKIPPED, GAP = 0, 1, ord(" ")
INVISIBLE = PADDING + "\u00ad\u200c\u200d\u200e\u200f\u2060"
SAME_LETTERS = {"ё": "е", "Ё": "Е", "ي": "ی", "ك": "ک", "\u0301": ""}
SPELLING = str.maketrans(
    SAME_LETTERS | dict.fromkeys(INVISIBLE, "") | dict.fromkeys("‐‑‒–−", "-") | dict.fromkeys("’‘ʼʻ`", "'")
)
HYPHEN = re.compile(r"(?<=\S)-(?=\S)")


class Outline(NamedTuple):
    """One byte for each letter or digit, and one space for each gap between words and at either end."""

    data: bytes
    positions: memoryview
    """Where each byte is in the text, plus one."""


class Outliner:
    """Drops case, accents and punctuation. Different letters may share a byte, so a match is only a hint."""

    def __init__(self) -> None:
        self._bytes = np.zeros(0x110000, np.uint8)

    def text(self, text: str) -> Outline:
        points = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32)
        codes = self._bytes.take(points)
        if codes.min() == UNSEEN:
            for point in np.unique(points[codes == UNSEEN]).tolist():
                self._bytes[point] = _byte(chr(point))
            codes = self._bytes.take(points)
        kept = codes > GAP
        kept[1:] |= (codes[1:] == GAP) & (codes[:-1] != GAP)
        kept[0] = True
        positions = np.flatnonzero(kept)
        data = codes.take(positions)
        # A skipped character between two gaps leaves both.
        if len(doubled := np.flatnonzero((data[1:] == GAP) & (data[:-1] == GAP))):
            data, positions = np.delete(data, doubled + 1), np.delete(positions, doubled + 1)
        return Outline(data.tobytes(), positions.data)

    def phrase(self, phrase: str) -> bytes:
        """The same for a few words, without the spaces at the ends."""
        if phrase.isascii():
            return b" ".join(phrase.encode().translate(_ASCII).split())
        return self.text(phrase).data.strip()


def _byte(character: str) -> int:
    category = unicodedata.category(character)
    if character in INVISIBLE or category == "Mn":
        return SKIPPED
    if not is_letter(character):
        return GAP
    base = unicodedata.normalize("NFD", SAME_LETTERS.get(character, character).upper()[0].lower())
    point = ord(base[0]) if category != "Lo" else sum(map(ord, base))
    return point if point < 128 else 128 + point % 127


def is_letter(character: str) -> bool:
    """Digits and vowel signs count too."""
    return character not in "ʼʻ" and (character.isalnum() or unicodedata.category(character)[0] == "M")


def spelled(phrase: str) -> list[str]:
    """The words, with one spelling for each dash, apostrophe and space. A hyphen parts words as a space does."""
    if not phrase.isascii() or PADDING in phrase:
        phrase = unicodedata.normalize("NFC", phrase).translate(SPELLING)
    return (HYPHEN.sub(" ", phrase) if "-" in phrase else phrase).split()


def lower(rules: Rules, words: str) -> str:
    """Keeps the length."""
    return (words.replace("I", "ı") if rules.dotless_i else words).replace("İ", "i").lower()


def without_accents(word: str) -> str:
    """For Latin letters only: й is not и."""
    return "".join(unicodedata.normalize("NFD", letter)[0] if letter < "\u0250" else letter for letter in word)


_ASCII = bytes(_byte(chr(point)) for point in range(128)).ljust(256)
