"""Counts how often each of many pages holds the title of each other, linked or not, with no style rules."""

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, MatchKind
from scipy.sparse import csr_array

from config.rules import rules_for
from miner.mentions.letters import Outliner
from miner.pages.corpus import Corpus
from miner.progress import progress
from miner.ranking.graph import Ids
from miner.wikitext.kinds import split_qualifier


def rough_mentions(corpus: Corpus, pages: Ids) -> csr_array:
    """Rows and columns are places in `pages`. A title counts without its qualifier, and not inside a longer one."""
    outliner = Outliner()
    # Every word gets a space of its own on either side, so that one match doesn't use up the start of the next.
    gap = b"  " if rules_for(corpus.site.language).spaced else b" "
    titles = [outliner.phrase(split_qualifier(title)[0]) for title in corpus.titles.gather(pages)]
    numbers: dict[bytes, int] = {}
    names = np.array([numbers.setdefault(title, len(numbers)) for title in titles])
    # A title of punctuation alone becomes a byte that no outline has.
    patterns = [gap[1:] + (name or b"\0").replace(b" ", gap) + gap[1:] for name in numbers]
    automaton = BytesAhoCorasick(patterns, MatchKind.LeftmostLongest)

    found = []
    with progress("Seeing what the wiki links", len(pages)) as advance:
        for page in pages.tolist():
            matches = automaton.find_matches_as_indexes(outliner.text(corpus.text(page)).data.replace(b" ", gap))
            found.append(np.unique(np.array([match[0] for match in matches], np.int32), return_counts=True))
            advance(1)
    columns, counts = (np.concatenate(part) for part in zip(*found, strict=True))
    starts = np.cumsum([0, *(len(row) for row, _ in found)])
    by_name = csr_array((counts.astype(np.float32), columns, starts), shape=(len(pages), len(patterns)))
    mentions = by_name[:, names].tocoo()
    mentions.data[mentions.row == mentions.col] = 0
    mentions.eliminate_zeros()
    return mentions.tocsr()
