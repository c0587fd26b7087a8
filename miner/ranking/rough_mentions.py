"""Counts how often each of many pages holds the title of each other, linked or not, with no style rules."""

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, MatchKind
from scipy.sparse import csr_array

from config.rules import rules_for
from miner.mentions.letters import Outliner
from miner.pages.corpus import Corpus
from miner.ranking.graph import Ids
from miner.wikitext.site import split_qualifier


class TitleCounter:
    """A title counts without its qualifier, in any case, and not inside a longer one."""

    def __init__(self, corpus: Corpus, pages: Ids) -> None:
        self._outliner = Outliner()
        # Every word gets a space of its own on either side, so that one match doesn't use up the start of the next.
        self._gap = gap = b"  " if rules_for(corpus.site.language).spaced else b" "
        titles = [self._outliner.phrase(split_qualifier(title)[0]) for title in corpus.titles.gather(pages)]
        numbers: dict[bytes, int] = {}
        self._names = np.array([numbers.setdefault(title, len(numbers)) for title in titles])
        # A title of punctuation alone becomes a byte that no outline has.
        patterns = [gap[1:] + (name or b"\0").replace(b" ", gap) + gap[1:] for name in numbers]
        self._automaton = BytesAhoCorasick(patterns, MatchKind.LeftmostLongest)
        self._rows: list[tuple[np.ndarray, np.ndarray]] = []

    def read(self, text: str) -> None:
        """Call it for each of the pages, in their order."""
        matches = self._automaton.find_matches_as_indexes(self._outliner.text(text).data.replace(b" ", self._gap))
        self._rows.append(np.unique(np.array([match[0] for match in matches], np.int32), return_counts=True))

    def counts(self) -> csr_array:
        """How often the row's page names the column's."""
        columns, counts = (np.concatenate(part) for part in zip(*self._rows, strict=True))
        starts = np.cumsum([0, *(len(row) for row, _ in self._rows)])
        shape = len(self._names), self._names.max() + 1
        mentions = csr_array((counts.astype(np.float32), columns, starts), shape=shape)[:, self._names].tocoo()
        mentions.data[mentions.row == mentions.col] = 0
        mentions.eliminate_zeros()
        return mentions.tocsr()


def rough_mentions(corpus: Corpus, pages: Ids) -> csr_array:
    """In the pages' whole texts. Rows and columns are places in `pages`."""
    counter = TitleCounter(corpus, pages)
    for page in pages.tolist():
        counter.read(corpus.text(page))
    return counter.counts()
