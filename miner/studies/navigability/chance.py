"""Random mentioned links: what an editor with no evidence might add."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from miner.mentions.check import find_candidates
from miner.pages.corpus import Corpus
from miner.ranking.rough_mentions import rough_mentions
from miner.studies.navigability.effect import link_matrix
from miner.studies.navigability.graph import Ids

SAMPLED_PAGES = (5_000, 20_000, 80_000)
TRIES_A_LINK = 4


def random_mentioned_links(corpus: Corpus, count: int, random: np.random.Generator) -> csr_array:
    """Drawn evenly from the mentions that pass the hard rules, within a sample of pages. Fewer if they are rare."""
    pages = random.permutation(len(corpus.titles)).astype(np.int32)
    for size in SAMPLED_PAGES:
        found = _draw(corpus, np.sort(pages[:size]), count, random)
        if len(found) == count or size >= len(pages):
            break
    return link_matrix(found["source_id"].to_numpy(), found["target_id"].to_numpy(), len(pages))


def _draw(corpus: Corpus, pages: Ids, count: int, random: np.random.Generator) -> pl.DataFrame:
    sources, targets = rough_mentions(corpus, pages).nonzero()
    pairs = pl.DataFrame({"source_id": pages[sources], "target_id": pages[targets]})[random.permutation(len(sources))]
    found = find_candidates(corpus, pairs.clear())
    for part in pairs.iter_slices(TRIES_A_LINK * count):
        if len(found := pl.concat([found, find_candidates(corpus, part)])) >= count:
            break
    return found.head(count)
