import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from config.settings import RankingSettings
from miner.mentions import phrases
from miner.pages.corpus import with_ids
from miner.pages.scope import EVERYTHING, Scope
from miner.ranking import neighbourhood
from miner.ranking.graph import LinkGraph
from miner.ranking.neighbourhood import Neighbourhood
from miner.ranking.rank import rank
from miner.ranking.self_taught import fit_lesson
from miner.ranking.signals import wiki_signals
from miner.traces.demand import PAIR, Demand, demand_table
from tests.miner.ranking.wiki import candidates_of, corpus_of, demand_of, made_up

WIKI = made_up()
CORPUS = corpus_of(WIKI.texts)
DEMAND = demand_of(WIKI.wanted)


def ranked(demand=DEMAND, corpus=CORPUS, verdicts=None, scope=EVERYTHING, **settings):
    settings = RankingSettings(**{"limit": 0} | settings)
    return rank(candidates_of(demand, corpus), corpus, demand, settings, verdicts, scope)


def pairs(chosen):
    return set(chosen.select(PAIR).rows())


@pytest.mark.parametrize("complete", [True, False])
def test_missed_links_come_before_everyday_words(complete):
    chosen = ranked(corpus=corpus_of(WIKI.texts, complete=complete))
    assert pairs(chosen.head(len(WIKI.missed))) == WIKI.missed
    assert pairs(chosen) == set(WIKI.wanted)
    assert chosen["score"].is_sorted(descending=True)
    assert chosen["score"].is_between(0, 1).all()


def test_the_default_list_drops_everyday_words_and_spreads_over_articles():
    chosen = ranked(limit=1_000)
    assert pairs(chosen) <= WIKI.missed
    assert len(chosen) > 0.9 * len(WIKI.missed)
    assert ranked(limit=1_000, least_confidence=0)["source"].value_counts()["count"].max() == 3


def test_one_page_has_no_cap_and_the_same_scores():
    everything = ranked()
    source = everything["source"].mode().min()
    mine = everything.filter(source=source).sort("target")
    named = Scope(sources=frozenset([source]), named_sources=frozenset([source]))
    alone = ranked(demand_of(mine.select(PAIR).rows()), limit=10, least_confidence=0, scope=named)
    assert len(alone) > 3
    assert alone.sort("target")["score"].to_list() == pytest.approx(mine["score"].to_list())


def test_the_same_input_gives_the_same_list():
    assert_frame_equal(ranked(), ranked(corpus=corpus_of(WIKI.texts)), check_exact=True)


def test_more_readers_raise_the_confidence():
    pair = min(WIKI.missed)
    few, many = (ranked(demand_of([pair], readers))["score"].item() for readers in (15.0, 1023.0))
    assert many / (1 - many) == pytest.approx(8 * few / (1 - few), rel=1e-4)


def test_declined_targets_sink():
    target = ranked()["target"][0]
    verdicts = pl.DataFrame({"source": list("ABCDEFGH"), "target": target, "accepted": False})
    before, after = (ranked(verdicts=given).filter(target=target)["score"].max() for given in (None, verdicts))
    assert after < before - 0.05


def test_words_that_never_meant_the_target_are_doubtful():
    source, target = min(WIKI.missed)
    candidates = candidates_of(demand_of([(source, target)]), CORPUS)
    variants = pl.concat(candidates.with_columns(is_anchor=1.0, anchor_share=share) for share in (0.1, 1.0))
    sure, unsure = rank(variants, CORPUS, DEMAND, RankingSettings(limit=0)).select("anchor_share", "score").rows()
    assert sure[0] == 1
    assert sure[1] / (1 - sure[1]) == pytest.approx(10 * unsure[1] / (1 - unsure[1]), rel=1e-4)


def test_a_tiny_wiki_says_so_and_rules_nothing_out(caplog):
    texts = {"Cliff": "A steep face of basalt and a window.", "Basalt": "A steep rock face.", "Window": "Glass."}
    chosen = ranked(
        demand_of([("Cliff", "Basalt"), ("Cliff", "Window")]), corpus_of(texts), limit=5, least_confidence=1
    )
    assert chosen["target"].to_list() == ["Basalt", "Window"]
    assert "Too few links to learn from" in caplog.text


@pytest.mark.parametrize("evidence", ["paths", "abandoned", "triangle", "searches", "simulated"])
def test_every_kind_of_trace_is_ranked(evidence):
    found = pl.DataFrame(WIKI.wanted, PAIR, orient="row").with_columns(pl.lit(2).alias(evidence), demand=2)
    chosen = ranked(Demand(demand_table(found)), limit=20)
    assert len(pairs(chosen) & WIKI.missed) == 20
    assert chosen["expected_clicks"].is_null().all()


def signals_of(texts, pair):
    corpus = corpus_of(texts)
    row = with_ids(pl.DataFrame([pair], PAIR, orient="row"), corpus)
    hood = Neighbourhood.around(row["source_id"].to_numpy(), corpus, LinkGraph(corpus.links))
    return wiki_signals(hood, *hood.ends(row))


@pytest.mark.parametrize("pair", [*sorted(WIKI.missed)[:4], min(WIKI.everyday)])
def test_no_signal_gives_a_link_away(pair):
    # The spaces make up for the brackets, which would lengthen the page. The wiki's overall rate moves a little.
    plain = WIKI.texts | {pair[0]: WIKI.texts[pair[0]] + "    "}
    assert_frame_equal(signals_of(WIKI.with_links([pair]), pair), signals_of(plain, pair), abs_tol=0.01)


def test_a_large_wiki_is_read_only_around_the_candidates(monkeypatch):
    monkeypatch.setattr(neighbourhood, "FEWEST_PAGES", 10)
    monkeypatch.setattr(neighbourhood, "MOST_PAGES_COMPARED", 5)
    monkeypatch.setattr(phrases, "SAMPLE_SIZES", (1, 1))
    corpus, read = corpus_of(WIKI.texts), set()
    demand = demand_of([min(WIKI.missed)])
    candidates, text = candidates_of(demand, corpus), corpus.text
    monkeypatch.setattr(corpus, "text", lambda page: read.add(page) or text(page))
    assert len(rank(candidates, corpus, demand, RankingSettings())) == 1
    assert len(read - {0}) == 10  # The first page is the sample of how common the phrases are.


def test_a_lesson_is_calibrated_and_survives_constant_and_perfect_signals():
    random = np.random.default_rng(0)
    linked = random.random(20_000) < 0.3
    signals = pl.DataFrame({"useful": random.normal(linked * 1.5), "constant": np.full(len(linked), 0.1)})
    lesson = fit_lesson(signals, linked)
    assert lesson.weights == pytest.approx({"useful": 1.5, "constant": 0}, abs=0.05)
    assert lesson.intercept == pytest.approx(np.log(0.25 * 3 / 7) - 1.5**2 / 2, abs=0.05)
    perfect = pl.DataFrame({"perfect": linked * 1.0})
    assert fit_lesson(perfect, linked).log_odds(perfect).std() == pytest.approx(3)
