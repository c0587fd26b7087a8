"""From scripted readers, through Caddy, Apache, nginx and MediaWiki, to the worklist."""

import sqlite3
from contextlib import ExitStack, closing
from urllib.parse import urljoin

import requests
from lxml import html

from tests.mediawiki.install import BOT
from tests.miner.traces.logs.servers import server_before
from tests.miner.traces.logs.traffic import BROWSER, wanted

SERVERS = ["nginx", "apache2", "caddy"]
TEXTS = {
    "Sea otter": "A [[mammal]] of the [[Pacific coast]]. It sleeps in a kelp forest, and it eats abalone or mussels.",
    "Pacific coast": "A [[shore]] with a [[kelp forest]], where the [[sea otter]] lives on [[mussel]]s.",
    "Kelp forest": "A '''kelp forest''' grows off the [[Pacific coast]], and shelters the [[sea otter]].",
    "Abalone": "An '''abalone''' is a snail of the [[Pacific coast]], eaten by the [[sea otter]].",
    "Mussel": "A '''mussel''' is a shell of the [[Pacific coast]], eaten by the [[sea otter]].",
}


class Reader:
    """Follows the links and the search form of the pages that it is served."""

    def __init__(self, start, agent):
        self.agent, self.page = agent, None
        self.open(start)

    def open(self, url, **query):
        headers = {"User-Agent": self.agent, "Referer": self.page and self.page.url}
        self.page = requests.get(url, query, headers=headers, timeout=60)
        self.page.raise_for_status()
        return self

    def find(self, path):
        return urljoin(self.page.url, html.fromstring(self.page.text).xpath(path)[0])

    def click(self, title):
        return self.open(self.find(f"//a[@title='{title}']/@href"))

    def search(self, words, **more):
        return self.open(self.find("//form[@id='searchform']/@action"), search=words, title="Special:Search", **more)


def test_scripted_readers_give_the_planted_suggestions(desirelines, mediawiki, tmp_path):
    mediawiki.configure("$wgParserCacheType = CACHE_NONE;")  # It would keep the red links of the import.
    mediawiki.add_pages(TEXTS)
    mediawiki.configure("$wgArticlePath = '/wiki/$1';")
    with ExitStack() as running:
        url = mediawiki.url
        for name in SERVERS:  # One before the other, so that all log the same visits.
            url = running.enter_context(server_before(url, name, tmp_path / name))
        agents = (f"{BROWSER}.{number}" for number in range(1000))
        for number in range(12):
            Reader(f"{url}/wiki/Sea_otter", next(agents)).click("Pacific coast").click("Kelp forest")
            searcher = Reader(f"{url}/wiki/Sea_otter", next(agents))
            searcher.search("abalone") if number % 2 else searcher.search("Abalone", fulltext=1).click("Abalone")
            Reader(f"{url}/wiki/Sea_otter", f"Examplebot/{number}").search("mussel")
        for _ in range(9):
            Reader(f"{url}/wiki/Sea_otter", next(agents)).search("mussel")
        for _ in range(30):
            Reader(f"{url}/wiki/Pacific_coast", next(agents))

    planted = {("Sea otter", "Abalone"): 12, ("Sea otter", "Kelp forest"): (12, 12, 12, 42)}
    assert [wanted([tmp_path / name / "access.log"]) for name in SERVERS] == [planted] * 3
    desirelines("run", "--logs", "caddy/access.log", "--db", "store.sqlite", env=mediawiki.env)
    with closing(sqlite3.connect("store.sqlite")) as store:
        posted = store.execute("SELECT source, target FROM suggestions WHERE status = 'posted' ORDER BY 2").fetchall()
    assert posted == [("Sea otter", "Abalone"), ("Sea otter", "Kelp forest")]
    worklist = mediawiki.text(f"User:{BOT}/Worklist")
    assert "100% (12 of 12)" in worklist
    assert "29% (12 of 42)" in worklist
    kept = [tmp_path / "store.sqlite", *(tmp_path / "cache").rglob("*")]
    assert not [file for file in kept if file.is_file() and b"Firefox" in file.read_bytes()]
