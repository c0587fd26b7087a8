"""Scopes and scans on one made-up wiki, read as a dump, as a small live wiki and as a large one."""

import json
import time
from pathlib import Path

import polars as pl
import pytest

from bot.inputs import open_pages
from bot.mining import Miner
from bot.wiki.live import lists
from bot.wiki.live.cache import DAY, LiveCache
from config.errors import InputError, SettingsError
from config.settings import Settings
from miner.pages.scope import resolve_scope
from tests.miner.pages.exports import export, page, revision

PAGES = {
    "Template:Bird box": "A box",
    "Template:Birdbox": "#REDIRECT [[Template:Bird box]]",
    "Template:WikiProject Coasts": "A banner",
    "Category:Birds": "[[Category:Seabirds]]",
    "Category:Seabirds": "[[Category:Birds]]",
    "Category:Auks": "[[Category:Seabirds]]",
    "Wren": "The wren nests in a salt marsh near [[Organ Cliffs]]. {{Bird box}} [[Category:Birds]]",
    "Gull": "Gulls follow otters past Organ Cliffs and the [[Wren]]. {{Birdbox}} [[Category:Seabirds]]",
    "Puffin": "A bird that needs no expenses, and dives by the [[Tidal marsh]]. [[Category:Auks]]",
    "Organ Cliffs": "Cliffs above a salt marsh, where a [[Gull]] or a [[Puffin]] may sit.",
    "Talk:Organ Cliffs": "{{WikiProject Coasts}}",
    "Salt marsh": "Wet land, where the otter hunts.",
    "Tidal marsh": "#REDIRECT [[Salt marsh]] [[Category:Birds]]",
    "Otter": "An animal of [[Organ Cliffs]].",
    "User:Human": "I like the [[Otter]].",
    "Handbook:Expenses": "Claim for a trip to [[Organ Cliffs]] or to a salt marsh.",
    "Barre, Vermont": "A town with a [[Gull]].",
}
LARGE = {"whole_wiki_articles": 0}


@pytest.fixture(scope="module")
def wiki(module_mediawiki, tmp_path_factory):
    wiki = module_mediawiki
    wiki.configure("$wgExtraNamespaces += [100 => 'Handbook', 101 => 'Handbook_talk']; $wgContentNamespaces[] = 100;")
    wiki.offer_search()
    wiki.add_pages(PAGES)
    wiki.human.edit("Tern", "A new bird, like the [[Gull]].")
    wiki.dump = tmp_path_factory.mktemp("dump") / "pages.xml"
    wiki.dump.write_text(wiki.maintain("dumpBackup", "--full", "--quiet"))
    return wiki


def opened(wiki, **settings):
    settings = Settings(wiki=wiki.api_url, **{"cache_dir": Path("cache")} | settings)
    pages = open_pages(settings)
    wiki.requests.clear()
    return pages, resolve_scope(settings, pages)


@pytest.fixture(params=["dump", "small", "large"])
def scope(request, wiki):
    ways = {"dump": {"pages": [wiki.dump], "content_namespaces": ["Handbook"]}, "small": {}, "large": LARGE}
    return lambda **settings: opened(wiki, **ways[request.param], **settings)[1]


def test_ways_to_name_articles(scope):
    Path("titles.csv").write_bytes(b'\xef\xbb\xbf# Mine\r\notter,\r\n\r\n"Barre, Vermont"\r\n* [[tidal_marsh|it]]\r\n')
    cases = {
        "handbook: expenses": {"Handbook:Expenses"},
        "category:birds": {"Wren", "Gull", "Puffin"},
        "Template:birdbox": {"Wren", "Gull"},
        "Template:WikiProject Coasts": {"Organ Cliffs"},
        "WikiProject Coasts": {"Organ Cliffs"},
        "Project:WikiProject Coasts": {"Organ Cliffs"},
        "@titles.csv": {"Otter", "Barre, Vermont", "Salt marsh"},
    }
    assert {written: scope(source=[written]).sources for written in cases} == cases
    assert [len(scope(target=["Category:Birds"], category_depth=depth).targets) for depth in (0, 1)] == [1, 2]


def test_only_what_is_named_outright_is_always_scanned(scope):
    chosen = scope(source=["Tidal marsh", "Category:Auks"])
    assert (chosen.source_names, chosen.targets) == ({"Salt marsh", "Tidal marsh", "Puffin"}, None)
    assert chosen.always_scanned().sources == {"Salt marsh"}
    assert scope(source=["Category:Auks"]).always_scanned() is None
    assert scope(source=["Category:Auks"], orphans=True).always_scanned().sources == {"Puffin"}


def test_neglected_articles(scope):
    assert scope(orphans=True, target=["Otter", "Salt marsh", "Gull"]).targets == {"Otter"}
    assert scope(orphans=True).targets == {"Otter", "Tern", "Handbook:Expenses", "Barre, Vermont"}
    assert scope(dead_ends=True).sources - {"Main Page"} == {"Salt marsh"}
    assert scope(new_articles=7).sources - {"Main Page"} == {"Tern"}


def test_each_days_share_of_the_articles_goes_on_from_the_last(wiki, monkeypatch):
    monkeypatch.setattr(lists, "DAYS_SHARE", 5)
    start, client, cache = time.time(), wiki.connect(login=False), LiveCache(Path("cache"), wiki.api_url)

    def first(day):
        monkeypatch.setattr("bot.wiki.live.lists.time.time", lambda: start + day * DAY)
        return lists.days_share(client, cache)[0]

    assert [first(day) for day in (0, 0, 1, 2)] == ["Barre, Vermont", "Barre, Vermont", "Puffin", "Barre, Vermont"]


def test_articles_are_new_however_they_came(mediawiki):
    mediawiki.add_pages({"User:Human/Auk": "A draft.", "Old": "An article."})
    for title, text in {"Turn": "A bird.", "Terns": "#REDIRECT [[Old]]"}.items():
        mediawiki.human.edit(title, text)
    for title, to in {"User:Human/Auk": "Awk", "Awk": "Auk", "Old": "Older"}.items():
        mediawiki.admin.move(title, to)
    mediawiki.admin.move("Turn", "Tern", redirect=False)
    mediawiki.admin.upload_import(export(page("Skua", revision("A bird."))))
    assert opened(mediawiki, new_articles=7)[1].sources - {"Main Page"} == {"Tern", "Auk", "Skua"}

    mediawiki.maintain("sql", "--query", "DELETE FROM recentchanges")
    assert opened(mediawiki, new_articles=7)[1].sources - {"Main Page"} == {"Tern", "Auk", "Skua"}


def test_mine_leaves_out_what_is_linked(wiki, desirelines):
    Path("rows.tsv").write_text("Puffin\tSalt_marsh\tother\t30\nWren\tOtter\tother\t20\nOtter\tWren\tother\t10\n")
    for pages in ["--wiki", wiki.api_url], ["--pages", wiki.dump]:
        shown = desirelines("mine", "--clickstream", "rows.tsv", *pages, "--limit", 1, "--format", "jsonl").stdout
        assert json.loads(shown)["source"] == "Wren"


def test_what_is_gone_is_a_warning_and_never_means_everything(scope, caplog):
    assert scope(source=["Dodo", "Wren"]).sources == {"Wren"}
    assert "no article called 'Dodo'" in caplog.text
    pairs = pl.DataFrame({"source": ["Wren"], "target": ["Otter"]})
    for written in (
        "Dodo",
        "Category:Dodos",
        "Template:Dodo",
        "",
        "A|B",
        "Category:A|B",
        "Category:",
        "User:Human",
        "User:Nobody",
    ):
        nothing = scope(source=[written])
        assert nothing.is_empty
        assert nothing.keep(pairs).is_empty()
    assert "'Category:Dodos' leads to no article" in caplog.text


def test_a_faulty_file_of_titles(wiki):
    Path("pairs.tsv").write_text("Wren\tOtter\n")
    for file, cause in (("pairs.tsv", "line 1 has several columns"), ("missing.txt", "missing.txt")):
        with pytest.raises(InputError, match=cause):
            opened(wiki, source=[f"@{file}"])


def test_a_group_past_the_limit_is_refused(wiki, monkeypatch):
    monkeypatch.setattr("bot.wiki.live.lists.MOST_MEMBERS", 1)
    for group in ("Category:Birds", "Template:Bird box"):
        with pytest.raises(SettingsError, match="more than 1 pages"):
            opened(wiki, source=[group])


def test_a_small_wiki_is_indexed_once_for_as_long_as_it_stays_the_same(mediawiki):
    def index():
        corpus = opened(mediawiki)[0].whole()
        return corpus.text(corpus.ids(pl.Series(["Otter"]))[0]), len(list(Path("cache/live").glob("*/indexes/*/")))

    mediawiki.human.edit("Otter", "One")
    assert index() == index() == ("One", 1)
    assert len(mediawiki.requests) == 1
    mediawiki.human.edit("Otter", "Two")
    assert index() == ("Two", 1)


def mined(wiki, **settings):
    """The sample is drawn beforehand, so that the requests are the scan's."""
    miner = Miner(Settings(wiki=wiki.api_url, **{"ranker": "frequency", "limit": 0} | LARGE | settings))
    assert len(miner.ranker.knowledge.sample.titles)
    wiki.requests.clear()
    return miner


def scanned(wiki, **settings):
    """The sources that today's scan takes, and then reads."""
    miner = mined(wiki, **settings)
    sources = set(miner.ranker.knowledge.to_scan(miner.scope)["source"])
    miner.for_wiki()
    return sources


def test_a_large_wiki_is_asked_for_a_sources_phrases(wiki):
    assert {one.target for one in mined(wiki, source=["Gull"]).for_wiki()} == {"Otter", "Organ Cliffs"}
    assert {one.target for one in mined(wiki, source=["Puffin"]).for_wiki()} == {"Handbook:Expenses"}
    assert len(wiki.requests) <= 8


def test_a_large_wiki_is_searched_for_a_targets_mentions(wiki):
    assert scanned(wiki, target=["Salt marsh"]) == {"Wren", "Organ Cliffs", "Handbook:Expenses"}
    assert scanned(wiki, target=["Otter"]) == {"Gull", "Salt marsh"}
    assert scanned(wiki, target=["Otter"], source=["Category:Birds"], scan_articles=2) == {"Gull"}
    assert scanned(wiki, target=["Dodo"]) == set()


def test_a_scan_takes_no_red_link_or_redirect_for_an_article(mediawiki):
    links = "[[Red one]] [[Red two]] [[Lutra]] [[Main Page]]"
    pages = {"Lutra": "#REDIRECT [[Otter]]", "Otter": links, "Gull": f"{links} [[Wren]]"}
    mediawiki.add_pages(pages | {"Wren": f"{links} [[Gull]]", "Tern": f"{links} [[Wren]] [[Gull]]"})
    assert scanned(mediawiki, scan_articles=2) == {"Gull", "Wren"}


def test_each_days_scan_of_a_large_scope_goes_on_from_the_last(wiki, monkeypatch):
    start = time.time()

    def share(day):
        monkeypatch.setattr("bot.wiki.live.scan.time.time", lambda: start + day * DAY)
        return scanned(wiki, source=["Category:Birds"], scan_articles=1)

    assert [share(day) for day in (0, 0, 1, 2, 3)] == [{"Gull"}, {"Gull"}, {"Puffin"}, {"Wren"}, {"Gull"}]


def test_a_scan_that_the_budget_cuts_short_goes_on_the_next_day(wiki, monkeypatch):
    start = time.time()

    def searched(day):
        monkeypatch.setattr("bot.wiki.live.scan.time.time", lambda: start + day * DAY)
        monkeypatch.setattr("bot.wiki.live.scan.FOR_SEARCHING", 1.5 / 2000)
        mined(wiki, target=["Category:Birds"], max_requests=2000).for_wiki()
        return searches()

    def searches():
        return [request.params["gsrsearch"] for request in wiki.requests if "gsrsearch" in request.params]

    assert [searched(day) for day in range(4)] == [["Gull*"], ["Puffin*"], ["Wren*"], ["Gull*"]]


def test_a_large_wikis_new_articles_are_in_scope_without_waiting_for_the_cache(mediawiki):
    mediawiki.add_pages({"Eel": "[[Category:Eels]]", "Hagfish": "#REDIRECT [[Eel]] [[Category:Eels]]"})
    assert (scanned(mediawiki, source=["Category:Eels"]), scanned(mediawiki, source=["Moray"])) == ({"Eel"}, set())
    mediawiki.human.edit("Moray", "A fish.")
    assert scanned(mediawiki, source=["Moray"]) == {"Moray"}
    mediawiki.human.edit("Hagfish", "A fish. [[Category:Eels]]")
    assert scanned(mediawiki, source=["Category:Eels"]) == {"Eel", "Hagfish"}


def test_page_views(wiki, mediawiki):
    titles = [*(f"Page {number}" for number in range(7)), "Missing"]
    assert opened(wiki)[0].views(titles) == {}
    assert scanned(wiki, scan_articles=2) == {"Organ Cliffs", "Gull"}  # the most linked

    mediawiki.add_pages({f"Page {number}": "It is like a gull." for number in range(7)} | {"Gull": "A bird"})
    mediawiki.offer_page_views({"Special:Search": 99, "Page 0": 0, "Page 1": 1, "Page 6": 2})
    for requests in (2, 1):
        assert opened(mediawiki)[0].views(titles) == {"Page 0": 0, "Page 1": 30, "Page 6": 60}
        assert len(mediawiki.requests) == requests
    assert scanned(mediawiki, scan_articles=1, cache_dir=Path("other")) == {"Page 6"}


def test_views_that_were_not_told_are_asked_for_again_and_never_taken_as_0(mediawiki, monkeypatch):
    titles = [f"Page {letter}" for letter in "GFEDCBA"]
    mediawiki.add_pages(dict.fromkeys(titles, "Text."), links=False)
    mediawiki.offer_page_views(dict.fromkeys(titles, 1))
    monkeypatch.setattr("bot.wiki.live.pages.VIEW_REQUESTS", 1)
    assert opened(mediawiki)[0].views(titles) == dict.fromkeys(titles[2:], 30)
    assert opened(mediawiki)[0].views(titles) == dict.fromkeys(titles, 30)


def test_a_small_wiki_in_miser_mode_is_listed_whole(mediawiki):
    """It drops the redirects after it has counted a reply's rows, so the first reply here is empty."""
    mediawiki.add_pages({"Otter": "An animal.", "Wren": "A bird."})
    redirects = """INSERT INTO page (page_namespace, page_title, page_is_redirect, page_random, page_touched,
        page_latest, page_len) WITH RECURSIVE alias(n) AS (SELECT 1 UNION SELECT n + 1 FROM alias WHERE n < 600)
        SELECT 0, 'Alias_' || n, 1, 0, '20200101000000', 1, 1 FROM alias"""
    mediawiki.maintain("sql", f"--query={redirects}")
    mediawiki.configure("$wgMiserMode = true;")
    pages = opened(mediawiki)[0]
    assert pages.catalogue.every_title == ["Main Page", "Otter", "Wren"]
    assert len(mediawiki.requests) == 2


def test_agents_need_no_dump_of_a_small_wiki(wiki, desirelines):
    report = json.loads(desirelines("navigability", "--wiki", wiki.api_url, "--missions", 5, "--format", "json").stdout)
    assert report["agents"]
    desirelines("suggest", "--wiki", wiki.api_url, "--simulate", 200)
    for command in (["navigability"], ["suggest", "--simulate"]):
        done = desirelines(*command, "--wiki", wiki.api_url, env={"DESIRELINES_WHOLE_WIKI_ARTICLES": "3"}, code=2)
        assert "more than 3 articles" in done.stderr


def test_doctor_tells_what_is_gone(wiki, desirelines):
    output = desirelines("doctor", "--source", "Dodo", "--source", "Category:Birds", env=wiki.env).stdout
    [line] = [line for line in output.splitlines() if " scope " in line]
    assert line.startswith("note")
    assert "links from 3 articles to any. There is no article called 'Dodo'" in line
