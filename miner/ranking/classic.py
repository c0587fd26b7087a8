"""The three rankers of West, Paranjape and Leskovec, "Mining Missing Hyperlinks from Human Navigation Traces"."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from miner.knowledge.questions import Knowledge
from miner.mentions.check import Wanted
from miner.numbers import Ids, Values, milne_witten, row_products
from miner.pages.corpus import IDS, Pages, with_ids
from miner.proposing import first_mentions
from miner.ranking.graph import LinkGraph, with_neighbours
from miner.ranking.rank import with_evidence
from miner.records import Document
from miner.traces.demand import Traffic

NAMES = ("frequency", "relatedness", "svd")
LEAST_POSITION = 0.5
MOST_FACTORISED_PAGES = 20_000
# The paper keeps 256 dimensions for 4,604 articles. A smaller wiki gets fewer, or they would only repeat its links.
MOST_DIMENSIONS, PAGES_PER_DIMENSION = 256, 17

BEYOND_PATHS = pl.any_horizontal(pl.col("unlinked", "indirect", "searches", "triangle", "simulated").is_not_null())


class ClassicRanker:
    def __init__(self, name: str, knowledge: Knowledge, pages: Pages) -> None:
        self.name, self.knowledge, self._pages = name, knowledge, pages

    def candidates(self, documents: Sequence[Document], wanted: Wanted, traffic: Traffic | None) -> pl.DataFrame:
        """Each pair's first mention that breaks no rule, with its evidence and `score`."""
        wanted = self.knowledge.sift(documents, wanted)
        return self.scored(with_evidence(first_mentions(self.knowledge, documents, wanted), wanted.pairs), traffic)

    def scored(self, candidates: pl.DataFrame, traffic: Traffic | None) -> pl.DataFrame:
        """Adds `score`. Where paths are the only evidence, a source must lie in their second half."""
        pool = candidates.filter(BEYOND_PATHS | pl.col("scanned") | (pl.col("position") > LEAST_POSITION))
        if self.name == "frequency":
            return pool.with_columns(score=frequency(pool))
        corpus = self._pages.corpus(pl.concat([pool["source"], pool["target"]]))
        pool, scores = with_ids(pool, corpus), np.zeros(len(pool))
        # A draft has no place in the link graph.
        if (known := pool.select(pl.min_horizontal(IDS) >= 0).to_series().to_numpy()).any():
            graph = LinkGraph.of(corpus, None if self.knowledge.is_whole else traffic, far=self.name == "svd")
            scores[known] = (svd if self.name == "svd" else relatedness)(pool.filter(known), graph)
        return pool.with_columns(score=scores)


def frequency(candidates: pl.DataFrame) -> Values:
    """The share of the paths to the target that pass through the source. With other traces, the readers."""
    shares = candidates["paths"] / candidates["target_paths"]
    return (candidates["demand"] if shares.has_nulls() else shares).to_numpy()


def relatedness(candidates: pl.DataFrame, graph: LinkGraph) -> Values:
    pages, sources, targets = _ends(candidates, graph)
    inlinks = graph.inlinks(pages)
    counts = np.diff(inlinks.indptr).astype(np.float64)
    return milne_witten(row_products(inlinks, sources, inlinks, targets), counts[sources], counts[targets], graph.size)


def svd(candidates: pl.DataFrame, graph: LinkGraph) -> Values:
    """The pair's entry in a low-rank copy of the adjacency matrix, less its entry in the matrix itself."""
    from sklearn.utils.extmath import randomized_svd

    ends, sources, targets = _ends(candidates, graph)
    pages = with_neighbours(graph.links, ends, MOST_FACTORISED_PAGES)
    adjacency = graph.links[pages][:, pages].astype(np.float32)
    dimensions = int(np.clip(len(pages) // PAGES_PER_DIMENSION, 1, MOST_DIMENSIONS))
    # A link graph's singular values fall so slowly that the default effort gets a seventh of the best pairs wrong.
    left, strengths, right = randomized_svd(adjacency, dimensions, n_oversamples=128, n_iter=20, random_state=0)
    copy: Values = np.einsum("ij,ji->i", left[sources] * strengths, right[:, targets], dtype=np.float64)
    return np.asarray(copy - adjacency[sources, targets])


def _ends(candidates: pl.DataFrame, graph: LinkGraph) -> tuple[Ids, Ids, Ids]:
    """The graph's rows of the pages in these pairs, and the places of each source and target among them."""
    rows = graph.rows(np.concatenate([candidates["source_id"], candidates["target_id"]]))
    pages, places = np.unique(rows, return_inverse=True)
    sources, targets = np.split(places.astype(np.int32), 2)
    return pages, sources, targets
