"""Which differences between letters count."""

import re
import unicodedata

from config.rules import Rules
from miner.wikitext.prose import PADDING

INVISIBLE = PADDING + "\u00ad\u200c\u200d\u200e\u200f\u2060"
SAME_LETTERS = {"ё": "е", "Ё": "Е", "ي": "ی", "ك": "ک", "\u0301": ""}
SPELLING = str.maketrans(
    SAME_LETTERS | dict.fromkeys(INVISIBLE, "") | dict.fromkeys("‐‑‒–−", "-") | dict.fromkeys("’‘ʼʻ`", "'")
)
HYPHEN = re.compile(r"(?<=\S)-(?=\S)")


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
