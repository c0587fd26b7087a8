from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit, logit

from bot.rankers import read_model, write_model
from config.errors import InputError
from miner.encoder.reading import READINGS
from miner.knowledge.whole import WholeWiki
from miner.mentions.check import Wanted
from miner.ranking.network import Network, Scale
from miner.ranking.precedents import AddedLinks
from miner.ranking.rank import Ranker
from miner.ranking.scorer import RIGHT, shipped
from miner.studies.labels import by_later_links, by_newer_dump, by_verdicts
from miner.studies.training import cross_validated, train_model
from miner.traces.demand import PAIR
from tests.miner.pages.exports import corpus_of, pages_of
from tests.miner.ranking.wiki import AtHand, demand_of, made_up, made_up_corpus, write_dump

WIKI = made_up()
DEMAND = demand_of(WIKI.wanted)


@pytest.fixture(scope="module")
def model():
    return train_model(described(sorted(WIKI.missed)))


def pages(texts=WIKI.texts, redirects=()):
    """And what is known of them."""
    found = pages_of(Path(write_dump("pages.xml", texts, redirects)))
    return found, WholeWiki(found.whole())


def frame(pairs):
    return pl.DataFrame(pairs, PAIR, orient="row")


def accepted(labelled):
    return sorted(labelled.rows.filter("accepted").select(PAIR).rows())


def described(later):
    return by_later_links(frame(later), DEMAND, AtHand(made_up_corpus()), WholeWiki(made_up_corpus()))


def test_only_listed_sources_are_labelled_and_redirects_are_followed():
    source, target = min(WIKI.missed)
    later = frame([("Old name", target), (source, "Not in this wiki"), ("Nor is this", target)])
    labelled = by_later_links(later, DEMAND, *pages(redirects=[("Old name", source)]))
    assert sorted(labelled.rows.select(PAIR).rows()) == [pair for pair in WIKI.wanted if pair[0] == source]
    assert accepted(labelled) == [(source, target)]
    assert labelled.precedents == {source: [target]}


def test_a_newer_dump_labels_through_moves_and_leaves_out_deleted_pages():
    moved = min(WIKI.missed)[1]
    texts = WIKI.with_links(WIKI.later)
    texts["New name"] = texts.pop(moved)
    del texts["Table"]
    newer = corpus_of(Path(write_dump("newer.xml", texts, [(moved, "New name")])))
    labelled = by_newer_dump(newer, DEMAND, *pages())
    assert accepted(labelled) == WIKI.later
    assert "Table" not in labelled.rows["target"]
    assert sorted((source, target) for source, added in labelled.precedents.items() for target in added) == WIKI.later


def test_verdicts_train_although_the_accepted_are_links_by_now():
    later = set(WIKI.later)
    verdicts = frame(WIKI.wanted).with_columns(accepted=pl.Series([pair in later for pair in WIKI.wanted]))
    labelled = by_verdicts(verdicts, *pages(WIKI.with_links(later)))
    assert accepted(labelled) == WIKI.later
    right = train_model(labelled).log_odds(labelled.ranker.training_signals(labelled.rows, {})) > 0
    assert (right == labelled.rows["accepted"].to_numpy()).mean() > 0.95


def test_labels_teach_what_the_links_could_not_on_unseen_sources():
    labelled = described(WIKI.later)
    confidence, truth = cross_validated(labelled), labelled.rows["accepted"].to_numpy()
    assert ((confidence > 0.5) == truth).mean() > 0.97
    assert ((labelled.rows["score"].to_numpy() > 0.5) == truth).mean() < 0.9


def test_random_labels_teach_nothing_and_get_their_base_rate():
    chosen = np.random.default_rng(0).random(len(WIKI.wanted)) < 0.4
    labelled = described(frame(WIKI.wanted).filter(chosen).rows())
    confidence, truth = cross_validated(labelled), labelled.rows["accepted"].to_numpy()
    assert np.corrcoef(confidence, truth)[0, 1] < 0.15
    assert confidence.mean() == pytest.approx(truth.mean(), abs=0.05)


def test_a_part_of_a_wiki_is_judged_without_the_precedents_that_it_lacks():
    def confidences(knowledge):
        return expit(model.log_odds(Ranker(knowledge, model).training_signals(rows, model.precedents)))

    ranker, rows, _ = labelled = described(WIKI.later)
    write_model(train_model(labelled), file := Path("ranker.json"))
    model = read_model(file)
    of_a_part = confidences(SimpleNamespace(site=ranker.knowledge.site, is_whole=False))
    assert of_a_part.mean() == pytest.approx(rows["accepted"].mean(), abs=0.07)
    is_missed = np.array([pair in WIKI.missed for pair in rows.select(PAIR).rows()])
    assert of_a_part[is_missed].min() > of_a_part[~rows["accepted"].to_numpy()].max()
    assert of_a_part.tolist() != confidences(ranker.knowledge).tolist()


def test_a_source_never_sees_its_own_labels():
    ranker, rows, precedents = described(WIKI.later)
    mine = rows.filter(source=(source := rows["source"][0]))
    changed = AddedLinks(ranker.knowledge, precedents | {source: ["Weather", "Table", "Window"]})
    assert_frame_equal(changed.signals(mine), AddedLinks(ranker.knowledge, precedents).signals(mine))


def candidate(model, text, encoder=None):
    """For a missed link, whose source has this text. WORD is the target, OWN the usual text, REST that without it."""
    (source, target), at_hand = min(WIKI.missed), AtHand(made_up_corpus())
    usual = WIKI.texts[source]
    text = text.replace("OWN", usual).replace("REST", usual.replace(target.lower(), "thing"))
    document = at_hand.documents([source])[source]._replace(text=text.replace("WORD", target.lower()))
    ranker = Ranker(WholeWiki(made_up_corpus()), model, lambda: encoder)
    rows = ranker.candidates([document], Wanted(demand_of([(source, target)]).pairs))
    return ranker.closer(rows, lambda titles: at_hand.documents(titles) | {source: document}).row(0, named=True)


@pytest.fixture
def judge(monkeypatch):
    """Sets the default scorer's chances, whatever the shipped weights make of a made-up wiki."""

    def set_chances(hyphenated, plain):
        scales = {"doubt_hyphenated": Scale(low=0, high=1, mean=0, spread=1)}
        direct = [[logit(hyphenated) - logit(plain)], [logit(plain)]]
        last = Network(signals=scales, outputs=[RIGHT], direct=direct, inner=[[], []], outer=[])
        monkeypatch.setattr("miner.ranking.scorer.shipped", lambda: (*shipped(), last))

    return set_chances


def test_a_trained_ranker_weighs_a_doubt(model, judge):
    judge(hyphenated=0.1, plain=0.9)
    doubted, plain = (candidate(model, f"REST\n\nIt is like the {words}.") for words in ("anti-WORD", "WORD"))
    assert (doubted["rejections"], plain["rejections"]) == ("HYPHENATED", "")
    assert 0 < doubted["score"] < plain["score"]


def test_a_trained_ranker_takes_a_later_mention_that_is_clearly_better(model, judge):
    judge(hyphenated=0.8, plain=0.9)
    assert candidate(model, "An anti-WORD thing. OWN")["start"] == len("An anti-")
    judge(hyphenated=0.6, plain=0.9)
    found = candidate(model, "An anti-WORD thing. OWN")
    assert found["start"] > len("An anti-WORD thing.")
    assert found["rejections"] == ""


def test_a_trained_ranker_listens_to_the_encoder(model):
    def saying(reading):
        chances = {name: 0.96 if name == reading else 0.01 for name in READINGS}
        return SimpleNamespace(read=lambda sentences: pl.DataFrame([chances] * len(sentences)))

    right, wrong = (candidate(model, "OWN", saying(reading))["score"] for reading in ("read_valuable", "read_sense"))
    assert logit(right) > logit(wrong) + 0.05


def test_labels_for_another_wiki_give_no_candidates():
    pairs, here = frame([("Otter", "Holt")]), pages()
    newer = corpus_of(Path(write_dump("newer.xml", {"Otter": "A [[holt]].", "Holt": "A den."})))
    assert by_later_links(pairs, DEMAND, *here).rows.is_empty()
    assert by_newer_dump(newer, DEMAND, *here).rows.is_empty()
    with pytest.raises(InputError, match="0 right and 0 wrong"):
        train_model(by_verdicts(pairs.with_columns(accepted=True), *here))


def test_too_few_labels_are_refused():
    with pytest.raises(InputError, match=r"4 right and .* too few"):
        train_model(described(WIKI.later[:4]))
