import numpy as np
import pytest
from scipy.sparse import csr_array

from miner.studies.navigability.powerlaw import fit_power_law
from miner.studies.navigability.study import link_lengths, link_ranks
from miner.traces.simulation.graph import Graph
from tests.miner.studies.navigability.graphs import graph_of, ring


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("alpha", [2.2, 3.5, 4.5])
def test_a_power_law_is_found_behind_a_body_of_other_values(random, alpha):
    values = np.arange(6, 20_000)
    tail = random.choice(values, 3000, p=values**-alpha / np.sum(values**-alpha))
    law = fit_power_law(np.append(tail, random.integers(2, 6, 2000)), random)
    assert law.alpha == pytest.approx(alpha, abs=0.15)
    assert 6 <= law.x_min <= 8
    assert law.p > 0.05


def test_evenly_spread_values_are_no_power_law(random):
    assert fit_power_law(random.integers(2, 30, 5000), random).p < 0.05


@pytest.mark.parametrize("values", [[], [3] * 500, range(2, 30), [*range(300, 450)] * 5])
def test_too_few_or_too_similar_values_give_no_fit(random, values):
    assert fit_power_law(np.array(values, np.int64), random) is None


def test_a_links_length_is_its_targets_rank(random):
    graph = graph_of([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3), (2, 8)])
    ranks = np.array([link_ranks(graph, 0, random) for _ in range(200)])
    assert [set(column) for column in ranks.T.tolist()] == [{1}, {2}, {3, 4, 5, 6, 7, 8}]


def test_the_slope_is_near_minus_one_for_links_drawn_by_rank(random):
    graph = ring(1000)
    by_place = Graph(graph.links, graph.by_text, graph.by_text)
    assert link_lengths(by_place, random).slope == pytest.approx(-1, abs=0.15)


def test_the_slope_is_flat_for_links_drawn_evenly(random):
    graph = ring(1000)
    even = Graph(csr_array((random.random((1000, 1000)) < 0.03) & ~np.eye(1000, dtype=bool)), *[graph.by_text] * 2)
    assert link_lengths(even, random).slope == pytest.approx(0, abs=0.1)
