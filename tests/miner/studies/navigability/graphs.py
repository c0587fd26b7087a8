"""Made-up graphs and wikis."""

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csr_array

from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.studies.navigability.effect import link_matrix
from miner.traces.simulation.graph import Graph
from miner.wikitext.site import Site

SMALL = 9
pages = st.integers(0, SMALL - 1)
edge_lists = st.sets(st.tuples(pages, pages).filter(lambda edge: edge[0] != edge[1]), max_size=25).map(sorted)


def matrix(edges, size=SMALL):
    return link_matrix(*np.array(edges, np.int32).reshape(-1, 2).T, size)


def graph_of(edges, size=SMALL):
    """Its pages have no words."""
    return Graph.of(matrix(edges, size), csr_array((size, 1), dtype=np.float32))


def ring(size, seed=0):
    """Each page links to its neighbours and to others with a chance of 1 / distance, and shares their words."""
    random = np.random.default_rng(seed)
    sources = np.repeat(np.arange(size), 8)
    distances = ((size / 2) ** random.random((size, 8))).astype(int) * random.choice([-1, 1], (size, 8))
    distances[:, :2] = -1, 1
    links = link_matrix(sources, (sources + distances.ravel()) % size, size)
    gaps = np.abs(np.arange(size)[:, None] - np.arange(size))
    words = np.maximum(size / 4 - np.minimum(gaps, size - gaps), 0)
    return Graph.of(links, csr_array(words / np.linalg.norm(words, axis=1, keepdims=True)))


def wiki(texts):
    return build_corpus(Site(), [Page(title, text) for title, text in texts.items()])
