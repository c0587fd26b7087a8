import numpy as np
import polars as pl
import pytest

from config.settings import Settings
from miner.pages.offline import open_offline
from miner.traces.demand import SCHEMA
from miner.traces.simulation import readers
from miner.traces.simulation.readers import choose_goals, simulated_demand
from tests.conftest import SAMPLE
from tests.miner.studies.navigability.graphs import graph_of, wiki


@pytest.fixture(scope="module")
def coast():
    return wiki(
        {
            "Otter": "A swimming mammal with thick fur that hunts eels. See [[Weasel]].",
            "Estuary": "A swimming mammal with thick fur hunts eels here. See [[Weasel]] and [[Granite]].",
            "Weasel": "A small mammal, like the [[Otter]].",
            "Granite": "Hard stone with quartz crystals, near an [[Estuary]].",
            "Basalt": "Hard stone with small crystals.",
        }
    )


def test_readers_miss_a_link_on_the_most_similar_page_and_go_round(coast):
    pairs = simulated_demand(coast, 500, ["Otter"]).pairs
    assert pairs.schema == SCHEMA
    assert pairs["target"].unique().to_list() == ["Otter"]
    assert pairs.select("source", "via").row(0) == ("Estuary", ["Weasel"])
    assert 0 < pairs["demand"][0] < pairs["simulated"][0] <= 500
    assert "Weasel" not in pairs["source"], "it has the link"


def test_a_page_that_nothing_links_to_is_wanted_too(coast):
    pairs = simulated_demand(coast, "auto").pairs.filter(pl.col("target") == "Basalt")
    assert pairs.select("source", "via").row(0) == ("Granite", None)


def test_the_same_wiki_gives_the_same_demand(coast):
    assert simulated_demand(coast, 60).pairs.equals(simulated_demand(coast, 60).pairs)


def test_searches_are_played_once_for_an_index(monkeypatch, tmp_path):
    corpus = open_offline(Settings(pages=[SAMPLE / "pages.xml"], cache_dir=tmp_path)).whole()
    first, longer = (simulated_demand(corpus, searches).pairs for searches in (60, 600))
    monkeypatch.delattr(readers, "_simulate")
    assert simulated_demand(corpus, 60).pairs.equals(first)
    assert 0 < len(first) < len(longer)


@pytest.mark.parametrize("texts", [{}, {"Otter": ""}, {"Otter": "Fur.", "Granite": "Stone."}])
def test_a_wiki_with_nothing_to_find_has_no_demand(texts):
    assert simulated_demand(wiki(texts), 10).pairs.is_empty()


def test_goals_favour_both_hubs_and_orphans():
    hubs, orphans = range(10), range(900, 1000)
    edges = [(page, hub) for page in range(10, 1000) for hub in hubs]
    edges += [(page, (page + step) % 900) for page in range(900) for step in range(11, 20)]
    goals = set(choose_goals(graph_of(edges, 1000), 200, np.random.default_rng(0)).tolist())
    assert len(goals) == 200 and len(goals & set(hubs)) >= 9 and len(goals & set(orphans)) > 35
