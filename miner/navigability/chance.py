"""Random mentioned links: what an editor with no evidence might add."""

import numpy as np
import polars as pl
from ahocorasick_rs import AhoCorasick
from scipy.sparse import csr_array

from miner.mentions.check import find_candidates
from miner.navigability.effect import link_matrix
from miner.navigability.graph import Ids
from miner.pages.corpus import Corpus

FEWEST_SOURCES, GROWTH = 200, 4
MOST_SOURCES_A_LINK = 50
MOST_TARGETS = 500_000


def random_mentioned_links(corpus: Corpus, count: int, random: np.random.Generator) -> csr_array:
    """Drawn evenly from the mentions of titles that pass the hard rules, on sampled pages. Fewer if they are rare."""
    sources = random.permutation(len(corpus.titles)).astype(np.int32)
    targets = random.permutation(sources)[:MOST_TARGETS]
    titles = AhoCorasick(corpus.titles.gather(targets).str.to_lowercase().to_list())
    sample = max(count, FEWEST_SOURCES)
    while True:
        found = find_candidates(corpus, _named(corpus, sources[:sample], titles, targets))
        if len(found) >= count or sample >= min(len(sources), count * MOST_SOURCES_A_LINK):
            break
        sample *= GROWTH
    chosen = found[random.permutation(len(found))[:count]]
    return link_matrix(chosen["source_id"].to_numpy(), chosen["target_id"].to_numpy(), len(sources))


def _named(corpus: Corpus, sources: Ids, titles: AhoCorasick, targets: Ids) -> pl.DataFrame:
    """The pairs whose source holds the target's title anywhere, which is a quick first sieve."""
    named = []
    for source in sources.tolist():
        matches = titles.find_matches_as_indexes(corpus.text(source).lower(), overlapping=True)
        named.append(targets[sorted({title for title, _, _ in matches})])
    pairs = pl.DataFrame({"source_id": np.repeat(sources, list(map(len, named))), "target_id": np.concatenate(named)})
    return pairs.filter(pl.col("source_id") != pl.col("target_id"))
