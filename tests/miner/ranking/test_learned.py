from itertools import pairwise
from statistics import median

import polars as pl
import pytest

from miner.knowledge import whole
from miner.knowledge.sample import Sample
from miner.knowledge.usage import Treatment
from miner.knowledge.whole import WholeWiki
from miner.pages.scope import Scope
from miner.ranking.network import scaled
from miner.traces.demand import NO_PAIRS, PAIR, Demand, demand_table
from storage.outcomes import VERDICT_SCHEMA
from tests.miner.ranking.wiki import corpus_of, demand_of, made_up, pairs_of, suggested

WIKI = made_up()
DEMAND = demand_of(WIKI.wanted)
SCAN = Demand(NO_PAIRS, scan=True)


def scores(suggestions):
    return {suggestion.pair: suggestion.score for suggestion in suggestions}


def only_first_link(text):
    first, _, rest = text.partition("]]")
    return f"{first}]]{rest.replace('[[', '').replace(']]', '')}" if rest else text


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
    chosen = suggested(DEMAND, for_posting=True)
    assert set() < pairs_of(chosen) <= WIKI.missed


def test_one_page_has_no_cap_and_the_same_scores(monkeypatch):
    # In single precision, a product of matrices is rounded differently for each size of batch.
    monkeypatch.setattr("miner.ranking.network.scaled", lambda *given: scaled(*given).astype(float))
    everything = scores(suggested(DEMAND))
    source = pl.Series([source for source, _ in everything]).mode().min()
    scope = Scope(sources=frozenset([source]), named_sources=frozenset([source]))
    alone = scores(suggested(SCAN, scope=scope, limit=10, least_confidence=0))
    assert len(alone) > 3
    assert alone == pytest.approx({pair: score for pair, score in everything.items() if pair.source == source})


def test_what_was_learned_and_kept_gives_the_list_that_learning_anew_does(monkeypatch):
    anew = suggested(DEMAND, corpus_of(WIKI.texts))
    suggested(DEMAND)
    monkeypatch.delattr(Sample, "of")
    assert scores(suggested(DEMAND)) == pytest.approx(scores(anew))


def test_declined_targets_sink():
    target = suggested(DEMAND)[0].target
    verdicts = pl.DataFrame([(source, target, False, "", None) for source in "ABCDEFGH"], VERDICT_SCHEMA, orient="row")
    before, after = (
        max(found.score for found in suggested(DEMAND, verdicts=given) if found.target == target)
        for given in (None, verdicts)
    )
    assert after < before - 0.05


def test_a_later_mention_wins_over_half_of_a_term():
    source, target = min(WIKI.missed)
    word, term = target.lower(), f"{target.lower()} press"
    texts = {title: text + f" It has a [[{term}]] too." * (len(text) % 3 == 0) for title, text in WIKI.texts.items()}
    texts[source] = f"A {term} is near. " + WIKI.texts[source]
    corpus = corpus_of(texts)
    [found] = suggested(demand_of([(source, target)]), corpus)
    assert (found.mention.anchor, found.mention.start) == (word, texts[source].rindex(word))


def test_a_new_article_is_not_marked_down():
    text = WIKI.texts[max(WIKI.missed)[0]].replace("[[", "").replace("]]", "")
    corpus = corpus_of(WIKI.texts | {"New article": text})
    assert sum(found.source == "New article" for found in suggested(SCAN, corpus, limit=1_000)) == 3


def test_a_year_is_never_a_candidate_however_often_the_wiki_links_years():
    texts = {title: f"{text} It dates from [[1939]]." for title, text in WIKI.texts.items()}
    corpus = corpus_of(texts | {"1939": "A year.", "New article": "It lasted from 1939 onwards."})
    assert suggested(demand_of([("New article", "1939")]), corpus) == []


def test_a_tiny_wiki_says_so_and_keeps_every_rule(caplog):
    caplog.set_level("INFO")
    texts = {"Cliff": "A steep face of basalt and a window in New York.", "Basalt": "A steep rock face."}
    chosen = suggested(SCAN, corpus_of(texts | {"Window": "Glass.", "York": ""}), limit=5)
    assert [found.target for found in chosen] == ["Basalt", "Window"]
    assert "few links to learn from" in caplog.text


def on_a_sparse_wiki(limit):
    """The scores of its missed links."""
    texts = {title: only_first_link(text) for title, text in list(WIKI.texts.items())[:79]}
    missed = {pair for pair in WIKI.missed if texts.keys() >= set(pair)}
    return list(scores(suggested(demand_of(sorted(missed)), corpus_of(texts), limit=limit)).values())


def test_a_wiki_that_links_sparsely_keeps_its_list_past_its_fiftieth_link():
    assert len(on_a_sparse_wiki(1_000)) > 0.8 * len(on_a_sparse_wiki(0))


def with_links_on(pages):
    texts = {title: text.replace("[[", "").replace("]]", "") for title, text in WIKI.texts.items()}
    return corpus_of(texts | {title: only_first_link(WIKI.texts[title]) for title in list(texts)[:pages]})


def test_no_link_that_editors_add_costs_a_sparse_wiki_much_of_its_list():
    lists = [pairs_of(suggested(SCAN, with_links_on(pages), for_posting=True)) for pages in (0, 50, 55, 60, 70, 80)]
    assert all(len(after) > 0.8 * len(before) for before, after in pairwise(lists))
    assert len(lists[-1] & WIKI.missed) > 0.8 * len(WIKI.missed)


@pytest.mark.parametrize("linking", [0, 79], ids=["no links", "few links"])
def test_an_explicit_least_confidence_holds_however_few_links_there_are(linking):
    corpus = with_links_on(linking)
    every = scores(suggested(SCAN, corpus))
    least = median(every.values())
    sure = {pair for pair, score in every.items() if score >= least}
    assert sure < every.keys()
    assert pairs_of(suggested(SCAN, corpus, least_confidence=least, for_posting=True)) == sure
    assert pairs_of(suggested(SCAN, corpus, least_confidence=least, limit=1_000)) <= sure


FILLING = " It has many steps, which follow one another." * 10


@pytest.mark.parametrize(
    ("words", "title", "text", "is_listed"),
    [
        ("Ask the harbour master first.", "Harbour master", FILLING, True),
        ("The data goes to Tidewatch each hour.", "Tidewatch", FILLING, True),
        ("Call tide_table with a date.", "Tide table", FILLING, True),
        ("The seams need caulking.", "Caulking", "Caulking seals seams." + FILLING, True),
        ("Hills come from the mapgen.", "Engine/Mapgen", "Each world has its mapgen. " * 20, True),
        ("The fence has a simple structure.", "Structure", FILLING, False),
        ("These notes may help.", "Help", "'''Help''' is here.", False),
        ("Shout for help.", "Help", "'''Help''' is here.", False),
        ("You can anchor here.", "Anchor", "An '''anchor''' holds a boat.", False),
        ("Use it to anchor the boat.", "Anchor", "An '''anchor''' holds a boat.", False),
        ("Drop the anchor you bought.", "Anchor", "An '''anchor''' holds a boat.", True),
    ],
)
def test_a_wiki_without_links_lists_only_words_that_clearly_name_a_page(words, title, text, is_listed):
    assert bool(suggested(SCAN, corpus_of({"Quay": words, title: text}), limit=5)) == is_listed


@pytest.mark.parametrize("evidence", ["paths", "abandoned", "searches", "simulated"])
def test_every_kind_of_trace_is_ranked(evidence):
    found = pl.DataFrame(WIKI.wanted, PAIR, orient="row").with_columns(pl.lit(2).alias(evidence), demand=2)
    chosen = suggested(Demand(demand_table(found)), limit=20)
    assert len(pairs_of(chosen) & WIKI.missed) == 20
    assert {found.expected_clicks for found in chosen} == {None}


def test_what_editors_did_with_each_phrase():
    texts = ["An [[otter]].", "An [[Otter (ship)|otter]].", "A [[sea otter]].", "An otter, and an [[otter]]."]
    texts += ["An otter eats kelp.", "No otter eats kelp.", "The sea [[otter]].", "The [[sea]] otter."]
    wiki = WholeWiki(corpus_of({f"Page {number}": text for number, text in enumerate(texts)}))
    phrases = ["otter", "sea otter", "eats kelp", "no otter"]
    counts = wiki.sample.usage.of_texts(wiki.every_name.reader, phrases)
    assert [{Treatment(kind).name: count for kind, count in enumerate(row) if count} for row in counts] == [
        {"PLAIN": 3, "LINKED": 4, "INSIDE": 1},
        {"LINKED": 1, "OPENS": 1, "CLOSES": 1},
        {"PLAIN": 2},
        {},
    ]


def test_a_large_wiki_is_learned_from_a_sample_and_ranks_the_rest(monkeypatch):
    monkeypatch.setattr(whole, "MOST_PAGES", 60)
    corpus = corpus_of(WIKI.texts)
    assert len(WholeWiki(corpus).sample.titles) == 60
    assert len(pairs_of(suggested(DEMAND, corpus)[: len(WIKI.missed)]) & WIKI.missed) > 0.95 * len(WIKI.missed)
