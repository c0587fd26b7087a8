import random
from collections import Counter

import polars as pl
import pytest

from config.settings import LogSettings
from miner.files import spill
from miner.traces.logs.browsing import browse_games, browse_logs
from tests.miner.traces.logs.traffic import HOST, Log, search_url


def browsing_of(script, clients=10):
    log = Log()
    for reader in log.readers(clients):
        script(reader)
    return log.browsing()


def trails(table):
    return {row["source"] + row.get("middle", "") + row["target"] for row in table.iter_rows(named=True)}


def test_tabs_and_back_clicks_branch():
    found = browsing_of(lambda reader: reader.walk("A", "B", "C").view("D", "A").view("E", "B"))
    assert trails(found.clicks) == {"AB", "BC", "AD", "BE"}
    assert trails(found.triangles) == {"ABC", "ABE"}


@pytest.mark.parametrize("after", [0, 20])
def test_a_click_belongs_to_the_latest_view_of_its_page(after):
    found = browsing_of(lambda reader: reader.walk("A", "B", "C", after=after).walk("D", "B", "E", after=after))
    assert trails(found.triangles) == {"ABC", "DBE"}


def test_a_reload_keeps_the_trail():
    found = browsing_of(lambda reader: reader.walk("A", "B").view("B", "A", status=304).view("B", "B").view("C", "B"))
    assert trails(found.triangles) == {"ABC"}


@pytest.mark.parametrize(("pause", "clicks"), [(3500, {"AB", "BC"}), (3700, {"AB"}), (-10, {"AB"})])
def test_a_trail_ends_after_an_hour(pause, clicks):
    assert trails(browsing_of(lambda reader: reader.walk("A", "B").view("C", "B", after=pause)).clicks) == clicks


def test_two_browsers_at_one_address_are_two_clients():
    def script(reader):
        reader.walk("A", "B").agent = "Mozilla/5.0 (iPhone)"
        reader.view("C", "B")

    assert trails(browsing_of(script).clicks) == {"AB"}


def test_another_sites_article_is_no_referrer():
    def script(reader):
        reader.walk("A", "B", "C").get("/wiki/D", "https://elsewhere.example/wiki/A")
        for title in "EFG":
            reader.get(f"/wiki/{title}", "https://elsewhere.example/wiki/Z")

    assert trails(browsing_of(script).clicks) == {"AB", "BC"}


@pytest.mark.parametrize(("clients", "pause", "counted"), [(10, 20, 20), (9, 20, 10), (10, 4000, 10)])
def test_a_redirect_is_learned_from_the_next_referrer(clients, pause, counted):
    log = Log().walks(10, "A", "B", "C")
    for reader in log.readers(clients):
        # Going back loads the article itself.
        reader.walk("A", "Redirect to B").view("C", "B", after=pause).view("B", "A")
    assert log.browsing().triangles.select("source", "middle", "target", "clients").rows() == [("A", "B", "C", counted)]


FROM_A, FIRST, SECOND = HOST + "/wiki/A", search_url("first"), search_url("second")
TYPED = "/w/api.php?action=query&format=json&generator=prefixsearch&gpssearch=t"
SEARCHES = {
    "exact title": lambda r: r.jump("A", "T"),
    "redirect that names the search": lambda r: r.get(FIRST, FROM_A, status=302).get("/wiki/T", HOST + FIRST),
    "two redirects": lambda r: r.get("/wiki/Special:Search?search=t", FROM_A, status=302).jump("A", "T"),
    "pick from the mobile search box": lambda r: r.get(TYPED, FROM_A).get(TYPED + "e", FROM_A, after=1).view("T", "A"),
    "pick from OpenSearch": lambda r: r.get("/api.php?action=opensearch&search=t", FROM_A).view("T", "A"),
    "pick that redirects": lambda r: r.get("/w/rest.php/v1/search/title?q=t&limit=10", FROM_A).jump("A", "T"),
    "typing, then results": lambda r: r.get(TYPED, FROM_A).get(FIRST, FROM_A).get("/wiki/T", HOST + FIRST),
    "results": lambda r: r.get(FIRST, FROM_A).get("/wiki/T", HOST + FIRST),
    "redirect to results": lambda r: r.get(SECOND, FROM_A, status=302).get(FIRST, FROM_A).get("/wiki/T", HOST + FIRST),
    "refined": lambda r: r.get(FIRST, FROM_A).get(SECOND, HOST + FIRST).get("/wiki/T", HOST + SECOND),
    "empty form": lambda r: (
        r.get("/wiki/Special:Search", FROM_A)
        .get(FIRST, HOST + "/wiki/Special:Search", status=302)
        .get("/wiki/T", HOST + "/wiki/Special:Search")
    ),
    "wrong result first": lambda r: r.get(FIRST, FROM_A).get("/wiki/X", HOST + FIRST).get("/wiki/T", HOST + FIRST),
    "another in a second tab": lambda r: (
        r.get(FIRST, FROM_A).view("B").get(SECOND, HOST + "/wiki/B").get("/wiki/T", HOST + FIRST)
    ),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_leads_from_where_it_began_to_where_it_ended(name):
    found = browsing_of(lambda reader: SEARCHES[name](reader.walk("Z", "A")).view("C", "A").view("U", "T"))
    assert trails(found.searches) == {"AT"}
    assert trails(found.clicks) == {"ZA", "AC", "TU"}
    assert trails(found.triangles) == {"ZAC"}


@pytest.mark.parametrize(
    "search",
    [lambda r: r.get(FIRST, FROM_A), lambda r: r.jump("A", "A"), lambda r: r.get(TYPED, FROM_A).get("/x.css")],
    ids=["given up", "same page", "typed and left"],
)
def test_the_click_after_a_fruitless_search_is_a_click(search):
    found = browsing_of(lambda reader: search(reader.view("A")).view("B", "A"))
    assert (trails(found.searches), trails(found.clicks)) == (set(), {"AB"})


def test_much_typing_makes_nobody_a_crawler():
    def script(reader):
        for number in range(1001):
            reader.get(f"{TYPED}{number}", after=0)
        reader.walk("A", "B")

    assert trails(browsing_of(script).clicks) == {"AB"}


def test_the_bare_address_shows_which_page_is_the_main_page():
    log = Log().walks(10, "Willkommen", "A", "B")
    assert trails(log.browsing().clicks) == {"WillkommenA", "AB"}
    for reader in log.readers(2):
        reader.get("/", status=301).view("Willkommen", after=0)
    found = log.browsing()
    assert (trails(found.clicks), set(found.visits["page"])) == ({"AB"}, {"A", "B"})


@pytest.mark.parametrize(
    ("ours", "theirs", "article_path"),
    [
        (("/en/{}", "/w-en/"), ("/de/{}", "/w-de/"), None),
        (("/en/index.php?title={}", "/en/"), ("/de/index.php?title={}", "/de/"), None),
        (("/{}", "/w/"), ("/de/{}", "/de/"), "/$1"),
        (("/small/index.php/{}", "/small/"), ("/wiki/{}", "/w/"), "/small/index.php/$1"),
    ],
)
def test_wikis_on_one_host_stay_apart(ours, theirs, article_path):
    log = Log()
    for (log.pattern, folder), titles, readers in (ours, "ABCD", 20), (theirs, "WX", 30 if article_path else 10):
        for reader in log.readers(readers):
            source = HOST + log.url(titles[0])
            reader.walk(*titles).get(f"{folder}load.php?modules=site", source)
            reader.get(f"{folder}index.php?title={titles[0]}2", source)
    assert trails(log.browsing(article_path=article_path).clicks) == {"AB", "BC", "CD", "AA2"}
    assert set(log.browsing(article_path=article_path).visits["page"]) == {*"ABCD", "A2"}


def test_one_wiki_may_have_two_scripts():
    def script(reader):
        reader.view("A").get("/w/index.php?title=B", FROM_A).get("/index.php?title=C", FROM_A)

    assert trails(browsing_of(script).clicks) == {"AB", "AC"}


def test_paths_branch_at_back_clicks():
    games = pl.DataFrame({"steps": [list("<ABC<D<<E")] * 10})
    found = browse_games(games, LogSettings())
    assert trails(found.clicks) == {"AB", "BC", "BD", "AE"}
    assert trails(found.triangles) == {"ABC", "ABD"}


@pytest.mark.parametrize("part_rows", [spill.PART_ROWS, 300])
def test_counts_match_a_plain_count_also_from_disk(part_rows, monkeypatch):
    monkeypatch.setattr(spill, "PART_ROWS", part_rows)
    monkeypatch.setattr(spill, "BUCKETS", 8)
    chance, log, expected = random.Random(3), Log(), Counter()
    for reader in log.readers(600):
        came_from, closed = {"A": None}, set()
        reader.view("A")
        for _ in range(6):
            before = chance.choice(sorted(came_from))
            page = chance.choice([page for page in "ABCDEF" if page != before])
            reader.view(page, before)
            if came_from[before] not in (None, page):
                closed.add((came_from[before], before, page))
            came_from[page] = before
        expected.update(closed)
    chance.shuffle(log.requests)
    found = browse_logs([log.write()], LogSettings(), None).triangles.select("source", "middle", "target", "clients")
    assert {row[:3]: row[3] for row in found.rows()} == {
        trail: count for trail, count in expected.items() if count >= 10
    }
    assert 20 < len(found) < len(expected)
