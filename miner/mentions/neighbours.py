"""The words on either side of a mention, as a reader sees them."""

import re
from typing import NamedTuple

from miner.wikitext.prose import BLOCK, LINK

WINDOW = 90
PAST_REFERENCES = 2_000
"""How far to look instead, where markup fills the window."""
UNSEEN = re.compile(r"[\x00\x01\x04]+|''+|(?<=\x02)\x02+")
SENTENCE_END = re.compile(r"[.!?:…؟।。][\"”’'»)\]]*$")
OPENING_MARKS = "\"“„«'‘(["


class Neighbours(NamedTuple):
    """Words are split at spaces and keep their punctuation. A link is one LINK character."""

    before: list[str]
    """The nearest first."""
    prefix: str
    """What touches the mention from the left."""
    suffix: str
    after: list[str]

    def opens_sentence(self, place: int = -1) -> bool:
        """Whether that word before the mention does. The mention itself is -1."""
        return place + 1 >= len(self.before) or bool(SENTENCE_END.search(self.before[place + 1]))


def neighbours(mask: str, start: int, end: int) -> Neighbours:
    behind = PAST_REFERENCES if start >= WINDOW and mask[start - WINDOW] <= LINK else WINDOW
    ahead = PAST_REFERENCES if mask[end + WINDOW : end + WINDOW + 1] <= LINK else WINDOW
    left = _seen(mask[max(start - behind, 0) : start].rpartition("\n\n")[2].rpartition(BLOCK)[2])[-WINDOW:]
    right = _seen(mask[end : end + ahead].partition("\n\n")[0].partition(BLOCK)[0])[:WINDOW]
    # The mention is stood in for by a letter, so that what touches it stays attached.
    *before, prefix = (left + "x").split()
    suffix, *after = ("x" + right).split()
    return Neighbours(before[::-1], prefix[:-1], suffix[1:], after)


def _seen(stretch: str) -> str:
    return stretch if stretch.isprintable() and "''" not in stretch else UNSEEN.sub("", stretch)


def is_capitalised(word: str) -> bool:
    return word.lstrip(OPENING_MARKS)[:1].isupper()


def is_name(word: str) -> bool:
    """A link is taken for one."""
    return word.startswith(LINK) or is_capitalised(word)
