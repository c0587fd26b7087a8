from dataclasses import replace

import numpy as np
import pytest

from miner.studies.navigability.agents import BLIND, FEATURES, GUIDED, Agents, Value, features, train
from miner.studies.navigability.study import random_missions
from miner.traces.simulation.graph import Goal
from tests.miner.studies.navigability.graphs import graph_of, matrix, ring

RING = ring(300)


@pytest.fixture(scope="module")
def agents():
    return Agents.trained(RING, 5000, np.random.default_rng(0))


@pytest.fixture(scope="module")
def missions():
    return [(start, Goal.of(RING, goal)) for start, goal, _ in random_missions(RING, 150, np.random.default_rng(1))]


def test_the_seven_features():
    goal = Goal.of(graph_of([(0, 1), (0, 2), (1, 2)]), 2)
    assert features(goal, [0, 2], 3).T.tolist() == [[0, 0, 2, 2 * np.log(3), 0, 1, 1], [1, 1, 0, 0, 1, 0, 1]]


def test_one_game_makes_the_updates_of_algorithm_1():
    start, end = np.array([0, 0, 1, 0, 0, 1, 1]), np.array([1, 1, 0, 0, 1, 0, 1])
    weights = np.eye(7)[0]
    expected = weights + 0.1 * (-0.001 + weights @ end - weights @ start) * start + 0.1 * end
    learned = Value(weights, np.zeros(7), np.ones(7)).after_game(0, Goal.of(graph_of([(0, 1)]), 1), 0.1, 99)
    assert learned.weights == pytest.approx(expected / np.linalg.norm(expected))


def test_a_page_with_extreme_features_does_not_turn_the_weights_round():
    hub_then_dead_ends = graph_of([(0, page) for page in range(1, 8)])
    value = Value(np.eye(7)[2] + np.eye(7)[0], np.zeros(7), np.array([1, 1, 0.01, 1, 1, 1, 1]))
    learned = value.after_game(0, Goal.of(hub_then_dead_ends, 8), 0.001, 99)
    assert learned.weights == pytest.approx(np.eye(7)[0], abs=0.01)


def test_features_that_the_sample_hardly_saw_are_not_blown_up():
    untrained = train(graph_of([(0, 1)], size=20_000), 99, np.random.default_rng(0))[0]
    assert untrained.deviations.tolist() == [0.02] * 6 + [1]


def test_training_starts_as_ds_and_settles(agents, missions):
    untrained = replace(agents, training=agents.training[:1])
    assert all(untrained.visit("td", *mission) == agents.visit("ds", *mission) for mission in missions)
    history = np.array([value.weights for value in agents.training])
    assert history.shape == (1001, 7)
    assert np.linalg.norm(history, axis=1) == pytest.approx(1)
    assert np.abs(history[-1] - history[-100]).max() < 0.05 < np.abs(history[100] - history[0]).max()
    assert history[-1, FEATURES.index("nearly_immediate_success")] > 0.2


def test_meaning_beats_blind_search_and_learning_beats_meaning(agents, missions):
    rows = [agents.times(BLIND + GUIDED, *mission) for mission in missions]
    mean = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    assert mean["shortest"] < mean["best_first"] <= 1.05 * mean["td"]
    assert 1.5 * mean["td"] < mean["ds"] < min(mean["bfs"], mean["dfs"]) / 2


@pytest.mark.parametrize("name", BLIND + GUIDED)
def test_an_agent_knows_nothing_of_pages_that_it_saw_no_link_to(agents, missions, name):
    for start, goal in missions[:20]:
        visited = agents.visit(name, start, goal)
        unseen = np.setdiff1d(np.arange(RING.size), [start, *RING.links[visited].indices])
        shortcuts = matrix([(page, goal.page) for page in unseen], RING.size)
        relatedness, text_cosine = goal.relatedness.copy(), goal.text_cosine.copy()
        relatedness[unseen] = text_cosine[unseen] = 0.99
        changed = Goal(replace(RING, links=RING.links + shortcuts), goal.page, relatedness, text_cosine)
        assert agents.visit(name, start, changed) == visited


def test_a_search_past_the_limit_or_with_no_path_fails(agents):
    chain = graph_of([(0, 1), (1, 2), (2, 3)])
    assert replace(agents, limit=4).times(("ds",), 0, Goal.of(chain, 3)) == {"shortest": 4, "ds": 4}
    assert replace(agents, limit=3).times(("ds",), 0, Goal.of(chain, 3)) == {"shortest": 4, "ds": np.inf}
    assert agents.times(("ds",), 3, Goal.of(chain, 0)) == {"shortest": np.inf, "ds": np.inf}
