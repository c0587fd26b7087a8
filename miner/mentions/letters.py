"""One way to write each letter, dash and apostrophe, so that words can be compared."""

import re
import unicodedata

from config.rules import Rules
from miner.wikitext.prose import PADDING

APOSTROPHES = "'’ʼʻ׳"
HALF_SPACE = "\u200c"
INVISIBLE = PADDING + "\u00ad\u200c\u200d\u200e\u200f\u2060"
SAME_LETTERS = {"ё": "е", "Ё": "Е", "ي": "ی", "ك": "ک", "ۀ": "ه", "\u0301": "", "״": '"'}
VOWEL_SIGNS = "".join(map(chr, [*range(0x5B0, 0x5BE), 0x5C1, 0x5C2, *range(0x64B, 0x653), 0x654]))
"""Hebrew, Arabic and Persian mostly leave them out."""
SPELLING = str.maketrans(
    SAME_LETTERS
    | dict.fromkeys(INVISIBLE + VOWEL_SIGNS, "")
    | dict.fromkeys("‐‑‒–−־", "-")
    | dict.fromkeys("’‘ʼʻ`׳", "'")
)
HYPHEN = re.compile(r"(?<=\S)[-_](?=\S)")


def is_letter(character: str) -> bool:
    """Digits and vowel signs count too."""
    return character not in "ʼʻ" and (character.isalnum() or unicodedata.category(character)[0] == "M")


def spelled(phrase: str) -> list[str]:
    """The words, with one spelling for each dash, apostrophe and space. A hyphen or underscore is a space."""
    if not phrase.isascii() or PADDING in phrase:
        phrase = unicodedata.normalize("NFC", phrase).translate(SPELLING)
    return (HYPHEN.sub(" ", phrase) if "-" in phrase or "_" in phrase else phrase).split()


def lower(rules: Rules, words: str) -> str:
    """Keeps the length."""
    return (words.replace("I", "ı") if rules.dotless_i else words).replace("İ", "i").lower()
