"""Rank-based link lengths (Liben-Nowell and others, 2005): a link to the r-th most related page has length r."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from miner.progress import progress
from miner.studies.navigability.graph import Graph

# Ranking takes one pass over all pages for each source, so a big wiki's sources are sampled.
PAGES_COMPARED, FEWEST_SOURCES = 250_000_000, 200
BINS = 40


class LinkLengths(NamedTuple):
    sources: int
    ranks: list[float]
    """The middles of bins that widen geometrically."""
    shares: list[float]
    """The chance that a page links to the page at that rank."""
    slope: float | None
    """Of the shares against the ranks, both on log scales. Greedy search is efficient at -1."""


def link_lengths(graph: Graph, random: np.random.Generator) -> LinkLengths:
    sources = random.permutation(np.flatnonzero(graph.outgoing.degrees))
    sources = sources[: max(PAGES_COMPARED // graph.size, FEWEST_SOURCES)]
    found = []
    with progress("Measuring link lengths", len(sources)) as advance:
        for source in sources:
            found.append(link_ranks(graph, source, random))
            advance(1)
    edges = np.unique(np.geomspace(1, graph.size, BINS + 1).round())
    counts = np.histogram(np.concatenate(found), edges)[0]
    ranks = np.sqrt(edges[:-1] * (edges[1:] - 1))[counts > 0]
    shares = (counts / np.diff(edges) / len(sources))[counts > 0]
    slope = float(np.polyfit(np.log(ranks), np.log(shares), 1)[0]) if len(ranks) > 1 else None
    return LinkLengths(len(sources), ranks.tolist(), shares.tolist(), slope)


def link_ranks(graph: Graph, source: int, random: np.random.Generator) -> NDArray[np.int64]:
    """The source itself has rank 0. Equally related pages come in random order."""
    cosines = graph.by_links.to(source)
    linked = cosines[np.asarray(graph.outgoing[source])]
    related = np.sort(cosines[cosines > 0])
    closer = len(related) - np.searchsorted(related, linked, "right")
    as_close = np.where(linked > 0, len(related) - np.searchsorted(related, linked, "left"), graph.size)
    return random.integers(closer, as_close)
