from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from miner.ranking.learned import for_training, trained
from polars.testing import assert_frame_equal

from config.errors import InputError
from miner.ranking.model import Model, read_model, write_model
from miner.ranking.precedents import precedent_signals
from miner.studies import training
from miner.studies.labels import by_later_links, by_newer_dump, by_verdicts
from miner.studies.training import cross_validated, train_model
from miner.traces.demand import PAIR
from tests.miner.pages.exports import corpus_of, pages_of
from tests.miner.ranking.wiki import AtHand, demand_of, made_up, made_up_corpus, write_dump

WIKI = made_up()
DEMAND = demand_of(WIKI.wanted)


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setitem(training.BOOSTED, "n_estimators", 20)
    monkeypatch.setitem(training.BOOSTED, "learning_rate", 0.2)


def pages(texts=WIKI.texts, redirects=()):
    return pages_of(Path(write_dump("pages.xml", texts, redirects)))


def frame(pairs):
    return pl.DataFrame(pairs, PAIR, orient="row")


def accepted(labelled):
    return sorted(labelled.pairs.filter("accepted").select(PAIR).rows())


def described(later):
    labelled = by_later_links(frame(later), DEMAND, AtHand(made_up_corpus()))
    return labelled.described(None), labelled.precedents


def test_only_listed_sources_are_labelled_and_redirects_are_followed():
    source, target = min(WIKI.missed)
    later = frame([("Old name", target), (source, "Not in this wiki"), ("Nor is this", target)])
    labelled = by_later_links(later, DEMAND, pages(redirects=[("Old name", source)]))
    assert sorted(labelled.pairs.select(PAIR).rows()) == [pair for pair in WIKI.wanted if pair[0] == source]
    assert accepted(labelled) == [(source, target)]
    assert labelled.precedents == {source: [target]}


def test_a_newer_dump_labels_through_moves_and_leaves_out_deleted_pages():
    moved = min(WIKI.missed)[1]
    texts = WIKI.with_links(WIKI.later)
    texts["New name"] = texts.pop(moved)
    del texts["Table"]
    newer = corpus_of(Path(write_dump("newer.xml", texts, [(moved, "New name")])))
    labelled = by_newer_dump(newer, DEMAND, pages())
    assert accepted(labelled) == WIKI.later
    assert "Table" not in labelled.pairs["target"]
    assert sorted((source, target) for source, added in labelled.precedents.items() for target in added) == WIKI.later


def test_verdicts_train_although_the_accepted_are_links_by_now():
    later = set(WIKI.later)
    verdicts = frame(WIKI.wanted).with_columns(accepted=pl.Series([pair in later for pair in WIKI.wanted]))
    labelled = by_verdicts(verdicts, pages(WIKI.with_links(later)))
    assert accepted(labelled) == WIKI.later
    known = labelled.described(None)
    right = train_model(known, {}).log_odds(for_training(known, {})) > 0
    assert (right == known.mentions["accepted"].to_numpy()).mean() > 0.95


def test_labels_teach_what_the_links_could_not_on_unseen_sources():
    known, precedents = described(WIKI.later)
    confidence, truth = cross_validated(known, precedents), known.mentions["accepted"].to_numpy()
    assert ((confidence > 0.5) == truth).mean() > 0.97
    assert ((known.signals["self_taught"].to_numpy() > 0) == truth).mean() < 0.9


def test_random_labels_teach_nothing_and_get_their_base_rate():
    chosen = np.random.default_rng(0).random(len(WIKI.wanted)) < 0.4
    known, precedents = described(frame(WIKI.wanted).filter(chosen).rows())
    confidence, truth = cross_validated(known, precedents), known.mentions["accepted"].to_numpy()
    assert np.corrcoef(confidence, truth)[0, 1] < 0.15
    assert confidence.mean() == pytest.approx(truth.mean(), abs=0.05)


def test_a_part_of_a_wiki_is_judged_without_the_precedents_that_it_lacks(caplog):
    known, precedents = described(WIKI.later)
    write_model(train_model(known, precedents), file := Path("ranker.json"))
    model, corpus = read_model(file), copy(known.near.corpus)
    corpus.complete = False
    part = known._replace(near=replace(known.near, corpus=corpus))
    elsewhere = model.model_copy(update={"precedents": {"Not at hand": ["Table"]}})
    confidence, truth = trained(part, elsewhere, file), known.mentions["accepted"].to_numpy()
    assert confidence.mean() == pytest.approx(truth.mean(), abs=0.03)
    assert confidence.tolist() == trained(part, model, file).tolist() != trained(known, model, file).tolist()
    assert "train it again" not in caplog.text
    trained(part, model.model_copy(update={"for_a_part": None}), file)
    assert "train it again" in caplog.text


def test_a_source_never_sees_its_own_labels():
    known, precedents = described(WIKI.later)
    source = known.mentions["source"][0]
    mine = known.mentions.filter(source=source)
    changed = precedent_signals(mine, known.near, precedents | {source: ["Weather", "Table", "Window"]})
    assert_frame_equal(changed, precedent_signals(mine, known.near, precedents))


def test_the_plain_trees_give_scikit_learns_numbers():
    random = np.random.default_rng(0)
    table = random.normal(size=(400, 5)).astype(np.float32)
    fit = training._fit(table, table[:, 0] * table[:, 1] + table[:, 2] > 0, training.BOOSTED)
    trees = [training._plain_tree(tree.tree_, fit.boosted.learning_rate) for (tree,) in fit.boosted.estimators_]
    fields = {"signals": list("abcde"), "weights": fit.weights.tolist(), "intercept": fit.intercept, "trees": trees}
    model = Model(format="desirelines-ranker", version=1, wiki="", precedents={}, **fields)
    assert model.log_odds(pl.DataFrame(table, model.signals)) == pytest.approx(fit.log_odds(table))


def test_too_few_labels_are_refused():
    with pytest.raises(InputError, match=r"4 right and .* too few"):
        train_model(*described(WIKI.later[:4]))
