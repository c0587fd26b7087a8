from dataclasses import dataclass, field

import polars as pl

from config.settings import RankingSettings
from miner import suggest as pipeline
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.pages.scope import EVERYTHING, Scope
from miner.traces.demand import Demand, demand_table
from miner.wikitext.site import Site

WIKI = [
    *(Page(f"Cliff {number}", "The rock is basalt, and an otter lives below.") for number in range(40)),
    Page("Basalt", "A rock."),
    Page("Otter", "A mammal."),
    Page("Main Page", "Read about basalt today."),
    Page("Basaltic rock", "", redirect="Basalt"),
    Page("First cliff", "", redirect="Cliff 0"),
]


@dataclass
class NotingPages:
    """Gives all its pages at once, and notes what was asked."""

    template_links: set = field(default_factory=set)
    sources_read: int = 0
    site = Site()

    def corpus(self, pairs):
        self.sources_read = max(self.sources_read, pairs["source"].n_unique())
        return build_corpus(self.site, WIKI, complete=True)

    def article_titles(self, titles):
        return build_corpus(self.site, WIKI, complete=True).article_titles(titles)

    def linked(self, pairs):
        return self.template_links & set(pairs)


def suggest(rows, pages=None, allowed=None, scope=EVERYTHING, **settings):
    found = pl.DataFrame(rows, ["source", "target", "unlinked"], orient="row").with_columns(demand="unlinked")
    settings = RankingSettings(**{"ranker": "frequency", "limit": 0} | settings)
    return pipeline.suggest(Demand(demand_table(found)), pages or NotingPages(), settings, scope=scope, allowed=allowed)


def test_a_title_and_its_redirects_are_one_pair():
    [only] = suggest([("Cliff 0", "Basalt", 10), ("First cliff", "Basaltic rock", 5)])
    assert (only.pair, only.readers, only.mention.replacement) == (("Cliff 0", "Basalt"), 15, "[[basalt]]")


def test_missing_pages_and_the_main_page_give_nothing():
    assert suggest([("Cliff 0", "Rock", 10), ("Nowhere", "Basalt", 10), ("Main Page", "Basalt", 10)]) == []


def test_template_links_and_barred_pairs_are_left_out():
    rows = [(f"Cliff {number}", "Basalt", 10) for number in range(3)]
    pages = NotingPages({("Cliff 0", "Basalt")})
    found = suggest(rows, pages, lambda candidates: candidates.filter(pl.col("source") != "Cliff 1"))
    assert [suggestion.source for suggestion in found] == ["Cliff 2"]


def test_source_and_target_follow_redirects():
    rows = [("Cliff 0", "Basaltic rock", 10), ("Cliff 0", "Otter", 10), ("Cliff 1", "Basalt", 10)]
    [only] = suggest(
        rows, scope=Scope(frozenset(["Cliff 0"]), frozenset(["Basalt"]), target_redirects=frozenset(["Basaltic rock"]))
    )
    assert only.pair == ("Cliff 0", "Basalt")
    assert suggest(rows, scope=Scope(sources=frozenset())) == []


def test_reading_stops_once_the_list_is_full(monkeypatch):
    monkeypatch.setattr(pipeline, "FIRST_ROUND", 5)
    pages = NotingPages()
    found = suggest([(f"Cliff {number}", "Basalt", 100 - number) for number in range(40)], pages, limit=2)
    assert [suggestion.source for suggestion in found] == ["Cliff 0", "Cliff 1"]
    assert pages.sources_read == 20


def test_a_small_extract_is_searched_however_little_its_pages_are_wanted(monkeypatch, caplog):
    monkeypatch.setattr(pipeline, "FIRST_ROUND", 1)
    elsewhere = [(f"Elsewhere {number}", "Basalt", 100) for number in range(100)]
    [only] = suggest([*elsewhere, ("Cliff 7", "Basalt", 10)], NotingPages(), limit=1)
    assert only.source == "Cliff 7"
    assert "same wiki" not in caplog.text
    assert suggest(elsewhere, NotingPages()) == []
    assert "same wiki" in caplog.text
