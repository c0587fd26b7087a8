"""An edit box highlights nothing, so a row tells editors what to search for."""

import re
from itertools import product

from bot.venues.wording import SPACED_LETTER

REACH = 40
GAP = re.compile(f"(?<!{SPACED_LETTER})|(?!{SPACED_LETTER})")
MARKUP = re.compile(r"[][{}<>&|]|''|  ")


def search_phrase(text: str, start: int, end: int) -> str:
    """The shortest stretch around these words that stands only here, in any letter case. Failing that, the longest.

    One without markup is preferred, since the visual editor shows it too.
    """
    first = max(start - REACH, text.rfind("\n", 0, start) + 1)
    last = end + len(text[end : end + REACH].partition("\n")[0])
    starts = [start, *(at for at in range(first, start) if GAP.match(text, at))]
    ends = [end, *(at for at in range(end + 1, last + 1) if GAP.match(text, at))]
    phrases = sorted({text[left:right].strip() for left, right in product(starts, ends)}, key=_awkwardness)
    # Only the lines with the words can have a phrase, and an article may be long.
    lines = "\n".join(line for line in text.lower().split("\n") if text[start:end].lower() in line)
    return next((phrase for phrase in phrases if lines.count(phrase.lower()) < 2), max(phrases, key=len))


def _awkwardness(phrase: str) -> tuple[bool, bool, int, str]:
    return bool(MARKUP.search(phrase)), not (phrase[:1] + phrase[-1:]).isalnum(), len(phrase), phrase
