import numpy as np
import polars as pl
import pytest

from miner.pages.corpus import with_ids
from miner.traces.demand import PAIR, Demand, demand_table
from tests.miner.ranking.wiki import demand_of, made_up, made_up_corpus, suggested

CORPUS = made_up_corpus()
TARGET = "Window"
A, B, C, D = sorted(source for source, target in made_up().everyday if target == TARGET)[:4]


def ranked(demand, ranker, limit=0):
    rows = [(*found.pair, found.score) for found in suggested(demand, ranker=ranker, limit=limit)]
    return with_ids(pl.DataFrame(rows, {"source": str, "target": str, "score": float}, orient="row"), CORPUS)


def from_paths(*rows):
    found = pl.DataFrame(rows, ["source", "paths", "position", "unlinked"], orient="row")
    demand = pl.sum_horizontal("paths", "unlinked")
    return Demand(demand_table(found.with_columns(target=pl.lit(TARGET), target_paths=20, demand=demand)))


def test_frequency_is_the_share_of_paths_for_sources_in_their_second_half():
    demand = from_paths((A, 2, 0.6, None), (B, 9, 0.5, None), (C, 5, 0.8, None), (D, None, None, None))
    assert ranked(demand, "frequency").select("source", "score").rows() == [(C, 0.25), (A, 0.1)]


def test_other_evidence_needs_no_position_and_counts_readers():
    demand = from_paths((A, 2, 0.6, None), (B, 9, 0.2, 10), (C, None, None, 12))
    assert ranked(demand, "frequency").select("source", "score").rows() == [(B, 19), (C, 12), (A, 2)]


@pytest.mark.parametrize("ranker", ["frequency", "relatedness", "svd"])
@pytest.mark.parametrize("limit", [0, 5])
def test_an_empty_pool_gives_an_empty_list(ranker, limit):
    chosen = ranked(from_paths((A, 2, 0.1, None)), ranker, limit)
    assert chosen.is_empty()


def test_relatedness_is_measured_on_inlinks():
    links = CORPUS.links.toarray()
    best = ranked(demand_of(made_up().wanted), "relatedness").row(0, named=True)
    source, target = links[:, best["source_id"]], links[:, best["target_id"]]
    smaller, larger = sorted([source.sum(), target.sum()])
    assert best["score"] == pytest.approx(1 - np.log(larger / (source & target).sum()) / np.log(len(links) / smaller))


def test_svd_gives_the_entry_of_the_low_rank_matrix():
    left, strengths, right = np.linalg.svd(CORPUS.links.toarray().astype(float))
    kept = len(strengths) // 17
    exact = left[:, :kept] * strengths[:kept] @ right[:kept]
    chosen = ranked(demand_of(made_up().wanted), "svd")
    assert chosen["score"].to_numpy() == pytest.approx(exact[chosen["source_id"], chosen["target_id"]], abs=0.02)
    assert set(chosen.head(50).select(PAIR).rows()) <= made_up().missed
