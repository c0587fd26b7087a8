"""Real wikis on this machine. In the tests of Wikimedia's default they stand in for its hosts."""

import gzip
import json
import re
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl
import pytest
import requests

from bot.mining import Miner
from config.settings_file import load_settings
from miner.traces.demand import PAIR
from tests.bot.borrowing.wikis import BY_CLICKS, dump, english, month, settings_file, small
from tests.mediawiki.install import BOT, BOT_LOGIN, BOT_PASSWORD
from tests.mediawiki.server import ALWAYS, running_wiki
from tests.miner.pages.exports import write

EVERY_PAIR = pl.DataFrame([(source, target) for source in small() for target in small()], PAIR, orient="row")


def join(wiki, prefix, other):
    row = f"'{prefix}', '{other.url}/index.php?title=$1', '', '', 0, 0"
    wiki.maintain(
        "sql",
        f"--query=INSERT INTO interwiki (iw_prefix, iw_url, iw_api, iw_wikiid, iw_local, iw_trans) VALUES ({row})",
    )


@pytest.fixture(scope="module")
def both(php_server):
    with running_wiki(php_server) as own, running_wiki(php_server) as other:
        other.configure("$wgSitename = 'Coast Wiki';")
        join(own, "en", other)
        own.add_pages(small())
        other.add_pages(english())
        yield own, other


@pytest.fixture
def wikis(both):
    for wiki in both:
        wiki.recover()
        wiki.requests.clear()
    return both


def miner(own, **settings):
    return Miner(load_settings({"wiki": own.api_url, "retry_seconds": 0} | settings))


def section(other, more=""):
    settings_file(
        f'borrow = "coast"\n[wikis.coast]\nwiki = "{other.api_url}"\nclickstream = "{month("m.tsv")}"\n{more}'
    )


def posted(wiki):
    return re.findall(r'data-source="(\w+)" data-target="(\w+)"', wiki.text(f"User:{BOT}/Worklist"))


def test_the_posted_list_is_in_the_order_of_the_borrowed_clicks(wikis, desirelines):
    own, other = wikis
    section(other)
    desirelines("run", env=own.env | {"DESIRELINES_HEADERS": "X-Key: own"})
    assert posted(own) == [*BY_CLICKS, ("Tarn", "Loutra")]
    assert (
        "On Coast Wiki, readers use this link 4,200 times a month."
        in own.render(own.text(f"User:{BOT}/Worklist"))["text"]
    )
    stored = [json.loads(line) for line in desirelines("export", "--format", "jsonl").stdout.splitlines()]
    assert {row["readers"] for row in stored} == {0}
    assert {request.action for request in other.requests} == {"query"}
    assert not any({"cookie", "authorization", "x-key"} & request.headers.keys() for request in other.requests)

    # The evidence is renewed for a new month, but not by a run that can't get it.
    before = own.text(f"User:{BOT}/Worklist")
    other.fail("503", action=None, times=ALWAYS)
    done = desirelines("run", "--clickstream", month("2031-01.tsv", [("A", "B", "other", 10)]), env=own.env)
    assert "Going on without" in done.stderr
    assert own.text(f"User:{BOT}/Worklist") == before


def test_a_dump_and_a_live_wiki_answer_alike(wikis):
    own, other = wikis
    dumps = {
        "pages": [dump("own.xml", small(), "own", "ia")],
        "borrow": [str(dump("en.xml", english(), "other", "en"))],
    }
    ways = [dumps, {"borrow": [other.api_url]}, {"borrow": [other.api_url], "whole_wiki_articles": 0}]
    lenders = [miner(own, **way).demand().lenders for way in ways]
    for one in lenders:
        assert one.related(["Skerra"], as_targets=False)["article"].to_list()[-1] == "Loutra"
        assert one.related(["Kelpa", "Puffa"], as_targets=True).rows() == [("Kelpa", "Tarn")]
        assert one.living(["Tarn", "Nothing"]) == {"Tarn": False}
    first, *others = (one.about(EVERY_PAIR).drop("lender").sort(PAIR) for one in lenders)
    assert first["linked"].sum() == 3 and first["plain"].any()
    assert all(first.equals(answers) for answers in others)


def test_only_the_lender_has_language_links_and_under_a_code_of_its_own(wikis, mediawiki):
    _, own = wikis
    join(mediawiki, "fr", own)
    mediawiki.add_pages({"Laco": "Un [[bestia]].\n[[fr:Lake]]", "Bestia": "Un cosa.\n[[fr:Otter]]"})
    [row] = miner(own, borrow=[mediawiki.api_url]).for_wiki()
    assert row.pair == ("Lake", "Otter") and row.why.endswith("has this link.")


@pytest.mark.parametrize("skip", [0, 3])
def test_a_wiki_that_is_down_or_goes_down_is_a_warning(wikis, caplog, skip):
    own, other = wikis
    other.fail("503", action=None, times=ALWAYS, skip=skip)
    assert len(miner(own, borrow=[other.api_url], retries=1).for_wiki()) == 5
    assert caplog.text.count("Going on without") == 1


def test_a_login_goes_only_where_a_section_gives_one(wikis, caplog, php_server):
    own, _ = wikis
    Path("user-config.py").write_text(f"usernames['*']['*'] = {BOT!r}\npassword_file = 'passwords'")
    Path("passwords").write_text(f"({BOT!r}, BotPassword({BOT_LOGIN.partition('@')[2]!r}, {BOT_PASSWORD!r}))")
    with running_wiki(php_server) as private:
        private.add_pages(english())
        private.configure("$wgGroupPermissions['*']['read'] = false;")
        miner(own, borrow=[private.api_url], username=BOT_LOGIN, password=BOT_PASSWORD).for_wiki()
        assert "cannot be read without a login" in caplog.text
        assert "login" not in [request.action for request in private.requests]
        section(private, f'username = "{BOT_LOGIN}"\npassword = "{BOT_PASSWORD}"')
        assert [row.pair for row in miner(own).for_wiki()[:4]] == BY_CLICKS


@pytest.mark.parametrize("is_public", [True, False])
def test_a_private_wiki_lends_nothing_to_a_public_list(mediawiki, php_server, desirelines, is_public):
    closed = "$wgGroupPermissions['*']['read'] = false;"
    with running_wiki(php_server) as private:
        join(mediawiki, "en", private)
        mediawiki.add_pages(small())
        private.add_pages(english())
        private.configure(f"$wgSitename = 'Coast Wiki'; {closed}")
        mediawiki.configure("" if is_public else closed)
        section(private, f'username = "{BOT_LOGIN}"\npassword = "{BOT_PASSWORD}"')
        done = desirelines("run", env=mediawiki.env)
    stored = desirelines("export", "--format", "jsonl").stdout
    assert stored and ("needs a login to read" in done.stderr) is is_public
    assert ("4,200" in stored) is not is_public
    if is_public:
        assert posted(mediawiki) and not re.search("Coast Wiki|4,200", mediawiki.text(f"User:{BOT}/Worklist"))


def test_the_budget_is_shared_and_the_own_wiki_keeps_a_part(wikis):
    own, other = wikis
    assert len(miner(own, borrow=[other.api_url], max_requests=12).for_wiki()) == 5
    assert other.requests and len(own.requests) + len(other.requests) <= 12


class StandIns(requests.adapters.HTTPAdapter):
    """Hands each of Wikimedia's hosts to a local wiki. No request leaves this machine."""

    def __init__(self, hosts):
        super().__init__()
        self.hosts, self.asked = hosts, set()

    def send(self, request, **options):
        url = urlsplit(request.url)
        self.asked.add(url.hostname)
        path = "api.php" if url.path == "/w/api.php" else "nothing/here.gz"
        request.url = f"{self.hosts[url.hostname].url}/{path}?{url.query}"
        return super().send(request, **options | {"proxies": {}})


@pytest.fixture
def wikimedia(wikis, mediawiki, monkeypatch):
    """Aragonese falls back to Spanish. The download server lists no month, so only the mount has any."""
    _, other = wikis
    mediawiki.configure("$wgLanguageCode = 'an';")
    for code in ("en", "es"):
        join(mediawiki, code, other)
    mediawiki.add_pages(
        {title: text + text[text.index("[[") :].replace("en:", "es:") for title, text in small().items()}
    )
    hosts = {"an.wikipedia.org": mediawiki} | dict.fromkeys(
        ["en.wikipedia.org", "es.wikipedia.org", "dumps.wikimedia.org"], other
    )
    stand_ins = StandIns(hosts)
    monkeypatch.setattr(requests.Session, "get_adapter", lambda *_, **__: stand_ins)
    monkeypatch.setattr("bot.wiki.session.Pace.wait", lambda _: None)
    return stand_ins


def publish(wiki, *rows):
    Path("mount/2026-09").mkdir(parents=True, exist_ok=True)
    write(f"mount/2026-09/clickstream-{wiki}-2026-09.tsv.gz", gzip.compress(month("rows", *rows).read_bytes()))


def test_wikimedias_default(wikimedia, wikis, caplog):
    def listed(**settings):
        wikimedia.asked.clear()
        given = {"wiki": "anwiki", "contact": "a@example.org", "clickstream_mount": "mount", "retries": 0}
        rows = Miner(load_settings(given | settings)).for_wiki()
        return rows, sorted(host.partition(".")[0] for host in wikimedia.asked - {"dumps.wikimedia.org"})

    publish("enwiki")
    rows, hosts = listed()
    assert ([row.pair for row in rows[:4]], hosts) == (BY_CLICKS, ["an", "en"])
    assert listed(borrow=["none"])[1] == listed(borrow=[])[1] == ["an"]

    publish("eswiki", [("Lake", "Otter", "link", 9000)])
    rows, hosts = listed()
    assert ([row.pair for row in rows], hosts) == ([("Tarn", "Loutra"), *BY_CLICKS], ["an", "en", "es"])

    wikis[1].fail("503", action="query", times=ALWAYS)
    assert [row.pair for row in listed()[0]] == [row.pair for row in rows]
    assert "Going on without" in caplog.text

    publish("anwiki", [("Tarn", "Puffa", "other", 10)])
    rows, hosts = listed()
    assert ([row.kind for row in rows], hosts) == (["clickstream"], ["an"])
