"""Lays a sentence and its target out as the encoder's input, for training and for reading alike.

source title: …words [ the words ] words…   target title: its description
"""

from functools import lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer


class Sentence(NamedTuple):
    """All plain text."""

    source: str
    before: str
    words: str
    after: str
    target: str
    description: str


PARTS = len(Sentence._fields)
FIRST_OF_TARGET = Sentence._fields.index("target")
MARKS = PARTS * 4
"""A token's mark tells its part, whether its word has a capital, and whether the other side has the token too."""

Tokens = NDArray[np.int64]
"""Four rows, with a column for each token: its id, its side (1 for the target's), its part and its mark."""


class Piece(NamedTuple):
    id: int
    has_capital: bool


class Layout:
    def __init__(self, tokenizer: Path) -> None:
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._word = lru_cache(maxsize=50_000)(self._word_pieces)
        self._opening, self._closing = (Piece(token, False) for token in self._ids("", framed=True))

    def tokens(self, sentence: Sentence) -> Tokens:
        source, before, words, after, target, description = map(self._pieces, sentence)
        # Most descriptions open with the title.
        description = list(dropwhile(target.__contains__, description))
        own = [source[:6], before[-14:], words[:8], after[:8], target[:8], description[:16]]
        here, there = ({piece.id for part in side for piece in part} for side in (own[:-2], own[-2:]))
        shared = here & there
        parts = [
            [self._opening, *own[0], *self._word(":")],
            [*own[1], *self._word("[")],
            own[2] or [self._closing],
            [*self._word("]"), *own[3], self._closing],
            [*own[4], *self._word(":")],
            [*own[5], self._closing],
        ]
        columns = [
            (piece.id, part >= FIRST_OF_TARGET, part, part * 4 + piece.has_capital * 2 + (piece.id in shared))
            for part, pieces in enumerate(parts)
            for piece in pieces
        ]
        return np.array(columns, np.int64).T

    def _pieces(self, text: str) -> list[Piece]:
        return [piece for word in text.split() for piece in self._word(word)]

    def _word_pieces(self, word: str) -> list[Piece]:
        """The English model reads lower case, while capitals tell where a name ends."""
        return [Piece(token, word != word.lower()) for token in self._ids(word, framed=False)]

    def _ids(self, text: str, *, framed: bool) -> list[int]:
        return list(self._tokenizer.encode(text, padding=None, truncation=None, add_special_tokens=framed).ids)
