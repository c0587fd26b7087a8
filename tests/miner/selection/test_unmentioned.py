"""Links whose words are not there yet, on the made-up sample wiki."""

from collections import Counter
from dataclasses import replace
from functools import cache

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.settings import ScopeSettings
from miner.mentions.record import mention_at
from miner.pages.dump import read_pages, read_site
from miner.pages.scope import Scope, resolve_scope
from miner.records import Document, Pair
from miner.selection.order import in_turns
from miner.studies.explanation import explain_pair
from miner.traces.demand import NO_PAIRS, Demand
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import paragraphs
from miner.wikitext.site import Site
from tests.conftest import SAMPLE
from tests.miner.ranking.wiki import AtHand, corpus_of, demand_of, pairs_of, ranker_for, suggested

SCAN, UNMENTIONED = Demand(NO_PAIRS, scan=True), Scope(unmentioned=True)
STONE = "A '''{0}''' is a kind of [[basalt]], a dark rock of cooled [[lava]] from a [[volcano]]."
ISLAND = (
    "'''Fair Holm''' is an island. Its people came by boat, and their houses stand around the harbour.\n\n"
    "== Rock ==\nIt is made of dark [[basalt]], which is cooled [[lava]]. A [[volcano]] poured it out.<ref>A.</ref>\n"
    "[[File:Holm.jpg|thumb|The shore]]\n\n== Birds ==\nThe [[puffin]] nests in burrows, and flies to sea for fish.\n\n"
    "== See also ==\n* [[Skerrow]]\n"
)


@cache
def sample():
    dump = SAMPLE / "pages.xml"
    pages = read_pages(dump, read_site(dump), lambda _: None)
    return {page.title: page.text for page in pages if not page.redirect and ":" not in page.title}


def wiki(more=(), language="en"):
    return AtHand(corpus_of(sample() | dict(more), site=Site(language=language)))


def wanted(pairs, pages, **settings):
    return suggested(demand_of(pairs), pages=pages, scope=UNMENTIONED, **settings)


def test_a_row_has_a_place_a_reason_and_a_quote():
    stone = STONE.format("whinstone") + " Most of it is quarried on [[Fair Holm|the holm]].\n[[Category:Dark rock]]"
    pages = wiki({"Fair Holm": ISLAND + "[[Category:Dark rock]]", "Whinstone": stone})
    [row] = wanted([("Fair Holm", "Whinstone")], pages, limit=5)
    place = row.mention
    assert (place.anchor, place.replacement, place.section, place.heading) == ("", "", 1, "Rock")
    assert place.start == place.end == ISLAND.index("\n[[File:")
    assert place.around == ("A volcano poured it out.", "", "")
    assert row.quote == "Most of it is quarried on the holm."
    assert (row.kind, row.readers, row.tier) == ("clickstream", 20, "sure")
    assert "Whinstone links here. Both are in the category Dark rock. Both link " in row.why


@pytest.mark.parametrize(
    "naming", ["It has whinstone.", "It has [[whinstone|rock]].", "{{Box|rock=Whinstone}}", "{{See also|Whinstone}}"]
)
def test_a_source_that_names_the_target_anywhere_is_left_out(naming):
    more = {"Fair Holm": ISLAND, "Whinstone": STONE.format("whinstone")}
    assert wanted([("Fair Holm", "Whinstone")], wiki(more))
    assert not wanted([("Fair Holm", "Whinstone")], wiki(more | {"Fair Holm": f"{naming}\n\n{ISLAND}"}))


def test_the_default_list_has_only_words_that_are_there():
    found = suggested(SCAN, pages=wiki(), limit=100)
    others = suggested(SCAN, pages=wiki(), scope=UNMENTIONED, limit=100)
    assert found and all(one.mention.anchor for one in found)
    assert ("Basalt", "Mount Harrow") in pairs_of(others)
    assert not any(one.mention.anchor for one in others)
    assert max(Counter(one.source for one in others).values()) == 3


def test_the_days_news_is_left_out_however_many_want_it():
    demand = demand_of([("Puffin", "Fresnel lens"), ("Basalt", "Mount Harrow")], readers=5_000.0)
    assert pairs_of(suggested(demand, pages=wiki(), scope=UNMENTIONED, limit=9)) == {("Basalt", "Mount Harrow")}


def test_a_walk_through_a_list_is_left_out():
    pages = wiki({title: STONE.format(title) for title in ("Flow 1", "Flow 3", "Whinstone")})
    assert pairs_of(wanted([("Flow 1", "Flow 3"), ("Flow 1", "Whinstone")], pages)) == {("Flow 1", "Whinstone")}


@pytest.mark.parametrize("pair", [("Ann Quick", "Whinstone"), ("Whinstone", "Ann Quick")])
@pytest.mark.parametrize("tie", ["", " See {0}.", " See [[{0}|this]]."])
def test_a_living_person_is_paired_only_with_what_the_text_connects(pair, tie):
    texts = {"Ann Quick": "She cuts [[basalt]].\n[[Category:Living people]]", "Whinstone": STONE.format("whinstone")}
    texts[pair[1]] = tie.format(pair[0]).strip() + "\n" + texts[pair[1]]
    assert bool(wanted([pair], wiki(texts), for_posting=True, least_confidence=0)) is bool(tie)
    assert bool(wanted([pair], wiki(texts), limit=5, least_confidence=0)) is bool(tie)
    assert bool(wanted([pair], wiki(texts))[0].score) is bool(tie)


def test_where_biographies_cannot_be_told_traffic_alone_pairs_nothing():
    pairs = [("Basalt", "Mount Harrow"), ("Puffin", "Fresnel lens")]
    assert pairs_of(wanted(pairs, wiki(language="xx"), limit=5, least_confidence=0)) == {pairs[0]}


def test_each_orphan_gets_three_sources_or_is_named():
    stone = STONE.format("whinstone") + " It is cut at [[Harrow Quarry]], on [[Mount Harrow]], like [[obsidian]]."
    pages = wiki({"Whinstone": stone, "Zither": "One plucks strings."})
    scope = resolve_scope(ScopeSettings(orphans=True), pages)
    found = suggested(SCAN, pages=pages, scope=scope, limit=100)
    assert [one.target for one in found] == ["Whinstone"] * 3
    assert found[0].why.endswith("No article links Whinstone yet.")
    assert found.unhelped == {"Zither"}
    assert suggested(SCAN, pages=pages, scope=scope, limit=100, allowed=pl.DataFrame.clear).unhelped == scope.targets


def test_an_orphan_that_only_finds_no_room_is_not_called_unhelped():
    pages = wiki({title: STONE.format(title) for title in ("Whinstone", "Trap")})
    found = suggested(SCAN, pages=pages, scope=resolve_scope(ScopeSettings(orphans=True), pages), limit=1)
    assert len(found) == 1 and not found.unhelped


def test_an_orphan_with_no_sure_source_gets_one_to_check(monkeypatch):
    monkeypatch.setattr("miner.ranking.rank.Ranker.cut_without_words", lambda *_, **__: 1)
    pages = wiki({"Whinstone": STONE.format("whinstone")})
    found = suggested(SCAN, pages=pages, scope=resolve_scope(ScopeSettings(orphans=True), pages), limit=100)
    assert [one.tier for one in found] == ["check"] and not found.unhelped


def test_every_orphan_has_a_turn_before_any_has_another():
    rows = pl.DataFrame(["AX", "BX", "CX", "DX", "AY", "EY"], ["pair"])["pair"].str
    ordered = pl.DataFrame({"source": rows.head(1), "target": rows.tail(1)})
    assert ["".join(row) for row in in_turns(ordered, 1, pl.lit(True)).rows()] == ["AX", "EY", "BX", "CX"]


def test_an_orphan_whose_best_source_is_full_gets_one_other_to_check():
    ordered = pl.DataFrame({"source": list("AABCD"), "target": list("XYYYX")})
    assert in_turns(ordered, 1, pl.col("source") == "A").rows() == [("A", "X"), ("B", "Y")]


@pytest.mark.parametrize("opener", ["[[", "[[File:A.jpg|", "{{", "<ref>", "<!--"])
def test_a_paragraph_stops_at_markup_that_is_left_open(opener):
    text = f"It is dark.{opener}It is hard.\n\nIt is old.\n\n== See also ==\n* [[Lava]]\n[[Category:Rock]]\n"
    assert list(paragraphs(read_prose(Site(), text))) == [(0, len("It is dark."))]


def test_a_draft_gets_them_too():
    scope = replace(UNMENTIONED, sources=frozenset(), drafts=(Document("Fair Holm", ISLAND),))
    stone = STONE.format("whinstone") + " It is quarried on [[Fair Holm]]."
    found = {one.target: one for one in suggested(SCAN, pages=wiki({"Whinstone": stone}), scope=scope, limit=9)}
    assert found["Whinstone"].quote == "It is quarried on Fair Holm."


@pytest.mark.parametrize(
    ("pair", "scope", "words"),
    [
        (("Basalt", "Mount Harrow"), UNMENTIONED, "Suggested"),
        (("Basalt", "Mount Harrow"), Scope(), "never mentions"),
        (("Puffin", "Fresnel lens"), UNMENTIONED, "under least_confidence"),
        (("Organ Cliffs", "Basalt"), UNMENTIONED, "names the target"),
    ],
)
def test_explain_agrees(pair, scope, words):
    pages = wiki()
    assert words in explain_pair(Pair(*pair), SCAN, pages, ranker_for(pages), scope, has_limit=True).outcome


@given(
    st.lists(st.sampled_from(["Word.", " ", "\n", "\n\n", "\r\n", "== A ==", "{{b\n}}", "[[c]]", "* ", "''", "<ref>"]))
)
def test_any_text_has_orderly_paragraphs_and_places(parts):
    prose, done = read_prose(Site(), text := "".join(parts)), 0
    for start, end in paragraphs(prose):
        assert done <= start < end <= len(text)
        assert not text[end:].partition("\n")[0].strip()
        done = end
    for end in (done, len(text.rstrip())):
        place = mention_at(Site(), prose, end, end, "T")
        assert place.around == (place.context, "", "")
