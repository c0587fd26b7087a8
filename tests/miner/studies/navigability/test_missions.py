import numpy as np
import polars as pl

from miner.studies.navigability.study import Mission, most_played, opened_pages, random_missions
from miner.traces.games import SCHEMA
from tests.miner.studies.navigability.graphs import graph_of, wiki


def test_a_games_time_counts_pages_backed_out_of_but_not_back_clicks():
    games = [
        (["Otter", "Eel", "<", "Gone", "River"], "River", True),
        (["Otter", "Eel"], "River", False),
        (["Gone", "River"], "River", True),
        (["Otter", "Eel", "Otter"], "Otter", True),
    ]
    corpus = wiki({"Otter": "", "Eel": "", "River": ""})
    assert opened_pages(pl.DataFrame(games, SCHEMA, orient="row"), corpus) == [[0, 1, -1, 2]]


def test_the_most_played_missions_that_have_a_path():
    opened = [[0, 1], [0, 1, 2], [0, 1, 0, 1, 2], [1, 2], *[[2, 0]] * 3]
    assert most_played(opened, graph_of([(0, 1), (1, 2)]), 2) == [Mission(0, 2, (3, 5)), Mission(0, 1, (2,))]


def test_random_missions_differ_and_have_a_path():
    missions = random_missions(graph_of([(0, 1), (1, 2), (5, 6)]), 100, np.random.default_rng(0))
    assert sorted(missions) == [Mission(0, 1), Mission(0, 2), Mission(1, 2), Mission(5, 6)]
