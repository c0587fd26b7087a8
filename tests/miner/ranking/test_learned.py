import numpy as np
import polars as pl
import pytest
from miner.ranking.regression import Line
from miner.ranking.usage import Treatment, link_of_each_word, treatments_of
from miner.ranking.wiki_model import WikiModel
from miner.suggest import suggest

from config.settings import Settings
from miner.mentions.check import Wanted, search
from miner.mentions.phrases import Lexicon, Targets, Wordings
from miner.pages.scope import Scope
from miner.ranking import wiki_model
from miner.ranking.graph import LinkGraph
from miner.traces.demand import NO_PAIRS, PAIR, Demand, demand_table
from storage.outcomes import VERDICT_SCHEMA
from tests.miner.ranking.wiki import AtHand, corpus_of, demand_of, made_up, made_up_corpus, pairs_of, suggested

WIKI = made_up()
DEMAND = demand_of(WIKI.wanted)
SCAN = Demand(NO_PAIRS, scan=True)


def scores(suggestions):
    return {suggestion.pair: suggestion.score for suggestion in suggestions}


def test_missed_links_come_before_everyday_words():
    chosen = suggested(DEMAND)
    assert pairs_of(chosen[: len(WIKI.missed)]) == WIKI.missed
    assert pairs_of(chosen) == set(WIKI.wanted)
    assert list(scores(chosen).values()) == sorted(scores(chosen).values(), reverse=True)
    assert 0 <= chosen[-1].score < chosen[0].score <= 1


@pytest.mark.parametrize("demand", [DEMAND, SCAN], ids=["wanted", "scanned"])
def test_the_default_list_drops_everyday_words_and_spreads_over_articles(demand):
    chosen = suggested(demand, limit=1_000)
    assert pairs_of(chosen) <= WIKI.missed
    assert len(chosen) > 0.9 * len(WIKI.missed)
    sources = pl.Series([found.source for found in suggested(demand, limit=1_000, least_confidence=0)])
    assert sources.value_counts()["count"].max() == 3


def test_no_number_of_readers_rescues_a_doubtful_link():
    pair = min(WIKI.everyday)
    assert suggested(demand_of([pair], 9_000.0), limit=10) == []
    assert scores(suggested(demand_of([pair], 9_000.0))) == scores(suggested(demand_of([pair], 1.0)))


def test_a_list_for_posting_has_nothing_doubtful_even_without_a_limit():
    chosen = suggest(DEMAND, AtHand(made_up_corpus()), Settings(limit=0, encoder="none"), for_posting=True)
    assert set() < pairs_of(chosen) <= WIKI.missed


def test_one_page_has_no_cap_and_the_same_scores():
    everything = scores(suggested(DEMAND))
    source = pl.Series([source for source, _ in everything]).mode().min()
    scope = Scope(sources=frozenset([source]), named_sources=frozenset([source]))
    alone = scores(suggested(SCAN, scope=scope, limit=10, least_confidence=0))
    assert len(alone) > 3
    assert alone == pytest.approx({pair: score for pair, score in everything.items() if pair.source == source})


def test_what_was_learned_and_kept_gives_the_list_that_learning_anew_does(monkeypatch):
    anew = suggested(DEMAND, corpus_of(WIKI.texts))
    suggested(DEMAND)
    monkeypatch.delattr(WikiModel, "_learn")
    assert scores(suggested(DEMAND)) == pytest.approx(scores(anew))


def test_declined_targets_sink():
    target = suggested(DEMAND)[0].target
    verdicts = pl.DataFrame([(source, target, False, "", None) for source in "ABCDEFGH"], VERDICT_SCHEMA, orient="row")
    before, after = (
        max(found.score for found in suggested(DEMAND, verdicts=given) if found.target == target)
        for given in (None, verdicts)
    )
    assert after < before - 0.05


def test_a_later_mention_wins_over_half_of_a_term_and_a_new_article_is_not_marked_down():
    source, target = min(WIKI.missed)
    other = max(WIKI.missed)[0]
    word, term = target.lower(), f"{target.lower()} press"
    texts = {title: text + f" It has a [[{term}]] too." * (len(text) % 3 == 0) for title, text in WIKI.texts.items()}
    texts[source] = f"A {term} is near. " + WIKI.texts[source]
    texts["New article"] = WIKI.texts[other].replace("[[", "").replace("]]", "")
    corpus = corpus_of(texts)
    [found] = suggested(demand_of([(source, target)]), corpus)
    assert found.mention.around[1:] == (word, " in a way.")
    assert sum(found.source == "New article" for found in suggested(SCAN, corpus, limit=1_000)) == 3


def test_a_year_is_never_a_candidate_however_often_the_wiki_links_years():
    texts = {title: f"{text} It dates from [[1939]]." for title, text in WIKI.texts.items()}
    corpus = corpus_of(texts | {"1939": "A year.", "New article": "It lasted from 1939 onwards."})
    assert suggested(demand_of([("New article", "1939")]), corpus) == []


def test_a_tiny_wiki_says_so_keeps_every_rule_and_rules_nothing_out(caplog):
    texts = {"Cliff": "A steep face of basalt and a window in New York.", "Basalt": "A steep rock face."}
    chosen = suggested(SCAN, corpus_of(texts | {"Window": "Glass.", "York": ""}), limit=5, least_confidence=1)
    assert [found.target for found in chosen] == ["Basalt", "Window"]
    assert "Too few links to learn from" in caplog.text


def test_a_wiki_that_links_sparsely_keeps_its_list_past_its_fiftieth_link():
    def only_first_link(text):
        first, _, rest = text.partition("]]")
        return f"{first}]]{rest.replace('[[', '').replace(']]', '')}" if rest else text

    texts = {title: only_first_link(text) for title, text in list(WIKI.texts.items())[:79]}
    missed = {pair for pair in WIKI.missed if texts.keys() >= set(pair)}
    chosen = suggested(demand_of(sorted(missed)), corpus_of(texts), limit=1_000)
    assert len(chosen) > 0.8 * len(missed)
    every = suggested(demand_of(sorted(missed)), corpus_of(texts), limit=0)
    assert min(found.score for found in every) < 0.5 <= min(found.score for found in chosen) < 0.8


@pytest.mark.parametrize("evidence", ["paths", "abandoned", "searches", "simulated"])
def test_every_kind_of_trace_is_ranked(evidence):
    found = pl.DataFrame(WIKI.wanted, PAIR, orient="row").with_columns(pl.lit(2).alias(evidence), demand=2)
    chosen = suggested(Demand(demand_table(found)), limit=20)
    assert len(pairs_of(chosen) & WIKI.missed) == 20
    assert {found.expected_clicks for found in chosen} == {None}


def test_what_editors_did_with_each_mention():
    text = "An [[otter]], [[Otter (ship)|otter]], [[sea otter]], [[otter shrew]], ''[[otter]]s'', otter, "
    text += "[[Otter|the otter]] and kelp."
    corpus = corpus_of({"River": text, "Otter": "", "Kelp": ""})
    [batch] = search(Lexicon.of(Targets(corpus)), Wanted(np.array([0])), hide_links=True)
    assert [Treatment(treatment).name for treatment in treatments_of(corpus, batch, link_of_each_word(batch))] == [
        *["LINKED", "ELSEWHERE", "ENDS_LINK", "IN_LINK", "LINKED", "UNCLEAR", "UNCLEAR"],
        "PLAIN",
    ]


def test_no_signal_of_a_training_example_gives_its_link_away():
    source, target = min(WIKI.missed)

    def signals(texts):
        corpus = corpus_of(texts)
        model, fold = WikiModel.of(corpus, LinkGraph(corpus.links)), corpus.ids(pl.Series([source]))
        own, _ = wiki_model.count_usage(model.lexicon, fold)
        found = model._examples(Wordings(model.lexicon.targets), fold, model.learned.usage.without(own), enough=1)
        row = found.only(found.mentions["target_id"] == corpus.ids(pl.Series([target]))[0])
        return row.mentions["treatment"].item(), row.signals.row(0, named=True)

    (linked, with_link), (plain, without) = signals(WIKI.with_links([(source, target)])), signals(WIKI.texts)
    assert (linked, plain) == (Treatment.LINKED, Treatment.PLAIN)
    # These count the source's links, and so are the same for all of its mentions, or nearly.
    of_the_source = {"source_link_density", "outlink_relatedness", "outlink_cosine", "two_links_away"}
    assert {name for name in without if abs(with_link[name] - without[name]) > 0.02} <= of_the_source


def test_a_large_wiki_is_learned_from_a_sample_and_ranks_the_rest(monkeypatch):
    monkeypatch.setattr(wiki_model, "MOST_PAGES", 60)
    corpus = corpus_of(WIKI.texts)
    assert len(WikiModel.of(corpus, LinkGraph(corpus.links)).learned.sample.pages) == 60
    assert len(pairs_of(suggested(DEMAND, corpus)[: len(WIKI.missed)]) & WIKI.missed) > 0.95 * len(WIKI.missed)


def test_a_line_is_calibrated_and_survives_constant_and_perfect_signals():
    random = np.random.default_rng(0)
    linked = random.random(20_000) < 0.3
    signals = pl.DataFrame({"useful": random.normal(linked * 1.5), "constant": np.full(len(linked), 0.1)})
    line = Line.fit(signals, linked)
    assert line.weights == pytest.approx({"useful": 1.5, "constant": 0}, abs=0.05)
    assert line.intercept == pytest.approx(np.log(0.25 * 3 / 7) - 1.5**2 / 2, abs=0.05)
    perfect = pl.DataFrame({"perfect": linked * 1.0})
    assert Line.fit(perfect, linked).log_odds(perfect).std() == pytest.approx(3)
