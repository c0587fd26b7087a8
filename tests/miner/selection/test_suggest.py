import polars as pl
import pytest

from config.settings import Settings
from miner.knowledge.whole import WholeWiki
from miner.mentions import holders
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.pages.offline import open_offline
from miner.pages.scope import EVERYTHING, Scope
from miner.ranking.rank import Ranker
from miner.records import Document
from miner.selection import reading
from miner.selection.shortlist import Terms
from miner.traces.demand import NO_PAIRS, Demand, demand_table
from miner.wikitext.site import Site
from tests.miner.ranking.wiki import AtHand, corpus_of, suggested, write_dump

WIKI = [
    *(Page(f"Cliff {number}", "The rock is basalt, and an otter lives below.") for number in range(40)),
    Page("Basalt", "A rock."),
    Page("Otter", "A mammal."),
    Page("Main Page", "Read about basalt today."),
    Page("Basaltic rock", "", redirect="Basalt"),
    Page("First cliff", "", redirect="Cliff 0"),
]


CORPUS = build_corpus(Site(), WIKI)


def suggest(rows, pages=None, allowed=None, scope=EVERYTHING, scan=False, **settings):
    found = pl.DataFrame(rows, {"source": str, "target": str, "unlinked": float}, orient="row")
    demand = Demand(demand_table(found.with_columns(demand="unlinked")), scan=scan)
    settings = {"ranker": "frequency"} | settings
    return suggested(demand, pages=pages or AtHand(CORPUS), scope=scope, allowed=allowed, **settings)


def test_a_title_and_its_redirects_are_one_pair():
    [only] = suggest([("Cliff 0", "Basalt", 10), ("First cliff", "Basaltic rock", 5)])
    assert (only.pair, only.readers, only.mention.replacement) == (("Cliff 0", "Basalt"), 15, "[[basalt]]")


def test_missing_pages_and_the_main_page_give_nothing():
    assert suggest([("Cliff 0", "Rock", 10), ("Nowhere", "Basalt", 10), ("Main Page", "Basalt", 10)]) == []


def test_template_links_and_barred_pairs_are_left_out():
    rows = [(f"Cliff {number}", "Basalt", 10) for number in range(3)]
    pages = AtHand(CORPUS, {("Cliff 0", "Basalt")})
    found = suggest(rows, pages, lambda candidates: candidates.filter(pl.col("source") != "Cliff 1"))
    assert [suggestion.source for suggestion in found] == ["Cliff 2"]


def test_source_and_target_follow_redirects():
    rows = [("Cliff 0", "Basaltic rock", 10), ("Cliff 0", "Otter", 10), ("Cliff 1", "Basalt", 10)]
    [only] = suggest(
        rows, scope=Scope(frozenset(["Cliff 0"]), frozenset(["Basalt"]), target_redirects=frozenset(["Basaltic rock"]))
    )
    assert only.pair == ("Cliff 0", "Basalt")
    assert suggest(rows, scope=Scope(sources=frozenset())) == []


@pytest.mark.parametrize(("ranker", "read"), [("frequency", 20), ("learned", 5)])
def test_reading_stops_once_the_list_stands(monkeypatch, caplog, ranker, read):
    monkeypatch.setattr(reading, "FIRST_ROUND", 5)
    monkeypatch.setattr(reading, "CLASSIC_ROUND", 5)
    caplog.set_level("INFO")
    rows = [(f"Cliff {number}", "Basalt", 1e30 / 1e3**number if number < 5 else 0.1) for number in range(40)]
    found = suggest(rows, limit=2, ranker=ranker)
    assert [suggestion.source for suggestion in found] == ["Cliff 0", "Cliff 1"]
    assert f"in {read} articles" in caplog.text


@pytest.mark.parametrize("ranker", ["frequency", "learned"])
def test_a_scan_fills_the_list_below_what_readers_wanted_and_claims_no_readers(ranker):
    wanted, *scanned = suggest([("Cliff 9", "Otter", 10)], scan=True, limit=1_000, ranker=ranker)
    assert (wanted.pair, wanted.kind) == (("Cliff 9", "Otter"), "clickstream")
    assert len({suggestion.pair for suggestion in scanned} - {wanted.pair}) == len(scanned) == 79
    assert {(suggestion.kind, suggestion.readers, "reader" in suggestion.why) for suggestion in scanned} == {
        ("scan", 0, False)
    }


def test_a_named_article_is_scanned_although_there_are_traces():
    named = frozenset(["Cliff 3"])
    found = suggest([("Cliff 0", "Basalt", 10)], scope=Scope(sources=named, named_sources=named))
    assert {suggestion.pair for suggestion in found} == {("Cliff 3", "Basalt"), ("Cliff 3", "Otter")}
    assert suggest([("Cliff 0", "Basalt", 10)], scope=Scope(sources=named)) == []


def test_a_scan_puts_important_articles_and_those_with_few_links_first():
    texts = {"Linked": "[[Kelp]], [[Sand]], [[Hub]] and basalt.", "Bare": "Some kelps, sands, hubs and basalt rock."}
    texts |= {"Hub": texts["Linked"], "Basalt": ""} | {
        f"Page {number}": "[[Hub]] or [[Kelp]], it is said." for number in range(30)
    }
    pages = AtHand(build_corpus(Site(), [Page(*item) for item in texts.items()]))
    found = suggest([], pages, scope=Scope(targets=frozenset(["Basalt"])), scan=True, limit=9)
    assert [suggestion.source for suggestion in found] == ["Hub", "Bare", "Linked"]


def test_one_target_does_not_fill_a_scans_list():
    class EquallySure(Ranker):
        def candidates(self, *arguments):
            return super().candidates(*arguments).with_columns(score=1.0, worthwhile=1.0, density=1.0)

    others = ["Otter", "Kelp", "Puffin", "Heron", "Limpet", "Gannet", "Samphire", "Cormorant"]
    texts = {f"Cliff {number}": "The rock is basalt." for number in range(20)}
    texts |= {"Cliffs": " and ".join(f"[[{title}]]" for title in texts), "Basalt": ""} | dict.fromkeys(others, "")
    texts |= {f"Bay {number}": f"It is known for its {name.lower()}." for number, name in enumerate(others)}
    pages = AtHand(corpus_of(texts))
    found = reading.suggest(Demand(NO_PAIRS, scan=True), pages, EquallySure(WholeWiki(pages.whole())), Terms(10))
    assert found[0].target == "Basalt"
    assert {suggestion.target for suggestion in found} == {"Basalt", *others}


def test_a_drafts_links_to_check_do_not_keep_an_articles_sure_ones_unread():
    class SureOfArticles(Ranker):
        cut = 0.8

        def candidates(self, *arguments):
            return super().candidates(*arguments).with_columns(score=0.6 + 0.3 * (pl.col("source") == "Cliff 3"))

    named, draft = frozenset(["Cliff 3"]), Document("Draft:Cove", WIKI[0].text)
    scope, ranker = Scope(sources=named, named_sources=named, drafts=(draft,)), SureOfArticles(WholeWiki(CORPUS))
    found = reading.suggest(Demand(NO_PAIRS, scan=True), AtHand(CORPUS), ranker, Terms(2), scope)
    assert [(suggestion.source, suggestion.tier) for suggestion in found] == [("Cliff 3", "sure")] * 2


def test_a_scan_for_one_target_reads_only_the_pages_that_may_name_it(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(holders, "SMALL", 0)
    caplog.set_level("INFO")
    texts = {"Plural": "Two salt&nbsp;marshes.", "Linked": "A [[salt marsh]].", "Silent": "Salt.", "Salt marsh": ""}
    pages = open_offline(Settings(pages=[write_dump("pages.xml", texts)], cache_dir=tmp_path))
    [only] = suggest([], pages, scope=Scope(targets=frozenset(["Salt marsh"])), scan=True)
    assert only.source == "Plural"
    assert "in 1 article" in caplog.text


def test_a_wiki_with_no_articles_gives_an_empty_list():
    assert suggest([], AtHand(build_corpus(Site(), [])), scan=True, ranker="learned") == []


def test_an_empty_list_says_what_to_try(caplog):
    caplog.set_level("INFO")
    assert suggest([("Basalt", "Otter", 10)]) == []
    assert "--scan" in caplog.text
    assert "desirelines explain" in caplog.text


def test_a_small_extract_is_searched_however_little_its_pages_are_wanted(monkeypatch, caplog):
    monkeypatch.setattr(reading, "CLASSIC_ROUND", 1)
    elsewhere = [(f"Elsewhere {number}", "Basalt", 100) for number in range(100)]
    [only] = suggest([*elsewhere, ("Cliff 7", "Basalt", 10)], limit=1)
    assert only.source == "Cliff 7"
    assert "same wiki" not in caplog.text
    assert suggest(elsewhere) == []
    assert "same wiki" in caplog.text
