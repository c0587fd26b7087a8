import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from miner.traces.simulation.graph import Goal, Similarity, best_first, breadth_first, depth_first, shortest_time
from tests.miner.studies.navigability.graphs import edge_lists, graph_of, pages

FORK = [(0, 1), (0, 2), (2, 3), (2, 1), (1, 4), (3, 5)]


def highest_last(_page, links, _step):
    return sorted(links)


def page_numbers(links, _step):
    return links


def best_first_by(start, goal, values, limit):
    links = goal.graph.outgoing
    return best_first(
        start, goal.page, lambda page, step: zip(values(links[page], step), links[page], strict=True), limit
    )


SEARCHES = [(depth_first, highest_last), (breadth_first, highest_last), (best_first_by, page_numbers)]


def test_depth_first_counts_dead_ends_and_stacks_a_page_once():
    assert depth_first(0, Goal.of(graph_of(FORK), 4), highest_last, 99) == [0, 2, 3, 5, 1, 4]


def test_breadth_first_visits_level_by_level_until_the_goals_turn():
    assert breadth_first(0, Goal.of(graph_of(FORK), 3), highest_last, 99) == [0, 1, 2, 4, 3]


def test_best_first_returns_to_a_better_link_seen_earlier():
    worth = {1: 5, 2: 6, 3: 1, 4: 9}
    links = graph_of(FORK).outgoing
    assert best_first(0, 4, lambda page, _: [(-worth[link], link) for link in links[page]], 99) == [0, 2, 1, 4]


@pytest.mark.parametrize(("search", "choose"), SEARCHES)
@given(edge_lists, pages, pages, pages)
def test_a_search_follows_links_and_finds_what_can_be_found(search, choose, edges, start, goal, limit):
    graph = graph_of(edges)
    visited = search(start, Goal.of(graph, goal), choose, 99)
    assert visited[0] == start and len(set(visited)) == len(visited)
    assert all(any((old, page) in edges for old in visited[:at]) for at, page in enumerate(visited) if at)
    assert (visited[-1] == goal) == bool(shortest_time(graph, start, goal))
    assert search(start, Goal.of(graph, goal), choose, limit + 1) == visited[: limit + 1]


@given(edge_lists, pages, pages)
def test_shortest_times_agree_with_scipy(edges, start, goal):
    graph = graph_of(edges)
    clicks = shortest_path(graph.links, unweighted=True)[start, goal]
    assert shortest_time(graph, start, goal) == (clicks + 1 if np.isfinite(clicks) else None)


def test_relatedness_is_the_cosine_of_link_vectors_weighted_by_rarity():
    common, rare = np.log(9 / 3), np.log(9 / 1)
    cosines = graph_of([(0, 5), (0, 6), (1, 5), (2, 5), (3, 7)]).by_links.to(1)
    assert cosines[:4] == pytest.approx([common / np.hypot(common, rare), 1, 1, 0], abs=1e-6)
    assert cosines[1] > cosines[2], "the goal beats its twin"


def test_a_goal_with_no_links_is_still_recognised():
    assert graph_of(FORK).by_links.to(4).tolist() == [0, 0, 0, 0, 1, 0, 0, 0, 0]


def test_a_cosine_with_only_the_strongest_words():
    similarity = Similarity(csr_array([[0.48, 0.64, 0.6], [1, 0, 0], [0, 1, 0], [0, 0.6, 0.8]]))
    assert np.allclose(similarity.to(0), [1, 0.48, 0.64, 0.864])
    assert np.allclose(similarity.to(0, strongest=1), [1, 0, 1, 0.6])
