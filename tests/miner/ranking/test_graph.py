from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from miner import numbers
from miner.knowledge.similarity import keywords, nearest
from miner.numbers import milne_witten, row_products
from miner.ranking.graph import LinkGraph, with_neighbours
from tests.miner.ranking.wiki import corpus_of


def test_row_products_are_the_same_in_small_parts(monkeypatch):
    monkeypatch.setattr(numbers, "ENTRIES_AT_ONCE", 7)
    matrix = random_array((20, 30), density=0.3, rng=0).tocsr()
    left, right = np.random.default_rng(0).integers(20, size=(2, 50))
    assert row_products(matrix, left, matrix, right) == pytest.approx((matrix @ matrix.T).toarray()[left, right])


def test_relatedness_follows_milne_and_wittens_formula():
    found = milne_witten(np.array([5.0, 0, 1, 8]), np.array([20.0, 3, 900, 8]), np.array([10.0, 0, 800, 8]), 1000)
    assert found == pytest.approx([1 - np.log(20 / 5) / np.log(1000 / 10), 0, 0, 1])


def test_the_most_tied_neighbours_come_first():
    links = csr_array((np.ones(4, bool), ([0, 3, 0, 1], [3, 0, 4, 2])), shape=(5, 5))
    assert with_neighbours(links, np.array([0], np.int32), 3).tolist() == [0, 3, 4]
    assert with_neighbours(links, np.array([2, 1], np.int32), 1).tolist() == [2, 1]


def test_clicked_links_fill_out_a_part_of_a_wiki():
    texts = {"Otter": "See [[Holt]].", "Holt": "A den."}
    rows = {"River": 0, "Otter": 1}
    traffic = SimpleNamespace(
        clicks=csr_array([[0, 40], [0, 0]]), ids=lambda titles: np.array([rows.get(title, -1) for title in titles])
    )
    part = corpus_of(texts)
    filled = LinkGraph.of(part, traffic)
    assert filled.links.toarray().astype(int).tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert dict(zip(part.titles, filled.rows(np.arange(2)), strict=True)) == {"Otter": 1, "Holt": 2}
    assert LinkGraph.of(part, None).size == 2


def test_the_nearest_pages_leave_out_the_page_itself():
    vectors = keywords(csr_array([[9.0, 1, 0.1], [8, 0.1, 2], [0.1, 5, 4], [0, 0, 0]]), 2)
    assert np.diff(vectors.indptr).tolist() == [2, 2, 2, 0]
    found = nearest(vectors, vectors.T.tocsr(), np.arange(4, dtype=np.int32), 2)
    assert found.pages[:3].tolist() == [[1, 2], [0, 2], [1, 0]]
    assert found.similarity[0, 0] == pytest.approx(72 / np.hypot(9, 1) / np.hypot(8, 2))


def test_the_near_part_of_the_traffic_gives_a_corpus_the_same_neighbours():
    corpus = corpus_of({"A": "[[B]]", "B": "", "Unvisited": "[[A]]"})
    clicks = csr_array((np.random.default_rng(1).random((50, 50)) < 0.2).astype(np.int32))
    rows = {"A": 7, "B": 31, "Unvisited": -1}
    traffic = SimpleNamespace(clicks=clicks, ids=lambda titles: np.array([rows[title] for title in titles], np.int32))
    whole, near = (LinkGraph.of(corpus, traffic, far=far) for far in (True, False))
    assert near.links.nnz < whole.links.nnz / 5
    assert (near.links[near.nodes] != whole.links[whole.nodes]).nnz == 0
    assert (near.inlinks(near.nodes) != whole.inlinks(whole.nodes)).nnz == 0
