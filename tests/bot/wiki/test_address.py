import itertools
from types import SimpleNamespace

import pytest
import requests

from bot.wiki import adapter
from bot.wiki.address import Address, locate
from bot.wiki.client import connect
from config.errors import SettingsError
from config.settings import ConnectionSettings
from config.wikimedia import WIKIMEDIA_PROJECTS, user_agent


@pytest.mark.parametrize(
    ("written", "host", "name"),
    [
        ("enwiki", "en.wikipedia.org", "enwiki"),
        (" EnWiki ", "en.wikipedia.org", "enwiki"),
        ("zh_min_nanwiki", "zh-min-nan.wikipedia.org", "zh_min_nanwiki"),
        ("be_x_oldwiki", "be-tarask.wikipedia.org", "be_x_oldwiki"),
        ("frwiktionary", "fr.wiktionary.org", "frwiktionary"),
        ("commonswiki", "commons.wikimedia.org", "commonswiki"),
        ("testwikidatawiki", "test.wikidata.org", "testwikidatawiki"),
        ("testcommonswiki", "test-commons.wikimedia.org", "testcommonswiki"),
        ("wikifunctionswiki", "www.wikifunctions.org", "wikifunctionswiki"),
        ("outreachwiki", "outreach.wikimedia.org", "outreachwiki"),
        ("foundationwiki", "foundation.wikimedia.org", "foundationwiki"),
        ("wikimania2014wiki", "wikimania2014.wikimedia.org", "wikimania2014wiki"),
        ("nlwikimedia", "nl.wikimedia.org", "nlwikimedia"),
        ("test2wiki", "test2.wikipedia.org", "test2wiki"),
        ("de.wikipedia.org", "de.wikipedia.org", "dewiki"),
        ("http://de.m.wikipedia.org/wiki/Otter", "de.wikipedia.org", "dewiki"),
        ("https://en.wikivoyage.org/w/api.php", "en.wikivoyage.org", "enwikivoyage"),
    ],
)
def test_wikimedia_wikis(written, host, name):
    assert locate(written) == Address(f"https://{host}/w/api.php", name)


@pytest.mark.parametrize("project", WIKIMEDIA_PROJECTS)
def test_names_agree_with_pywikibots_tables(project):
    family = adapter.pywikibot().family.Family.load(project)
    codes = {*family.codes, *family.closed_wikis} - {"mul", "beta"}
    assert codes
    for code in codes:
        assert locate(code.replace("-", "_") + project.removesuffix("pedia")).host == family.langs[code]


def test_any_other_wiki_is_known_by_its_api():
    assert locate("http://Wiki.example:8080/w/api.php?action=help") == ("http://wiki.example:8080/w/api.php", None)
    assert locate("https://notwikipedia.org/api.php").name is None
    assert [locate(f"http://{host}/api.php").is_local for host in ("localhost", "[::1]:80", "example.org")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        (None, "--wiki"),
        ("en", "Did you mean enwiki"),
        ("wikipedia", "database name"),
        ("companywiki", "database name"),
        ("https://wiki.example/wiki/Main_Page", "Special:Version"),
        ("ftp://wiki.example/api.php", "URL"),
        ("http://wiki.example:port/api.php", "URL"),
        ("https://me:hunter2@wiki.example/api.php", "holds a login"),
    ],
)
def test_mistakes_get_advice(written, advice):
    with pytest.raises(SettingsError, match=advice) as error:
        locate(written)
    assert "hunter2" not in str(error.value)


def test_a_contact_cannot_break_the_header():
    agent = user_agent("Benutzer:Jörg {x}\r\nX-Other: 1", "https://wiki.example/api.php")
    assert agent.endswith("(Benutzer:J%C3%B6rg %7Bx%7D X-Other: 1)")


@pytest.mark.parametrize(
    ("contact", "sent"),
    [
        ("Jo, jo@example.org", "Jo, jo@example.org"),
        ("https://example.org/bot", "https://example.org/bot"),
        ("(wikipedia:de; User:Jo)", "wikipedia:de; User:Jo"),
        ("User:Jo Bloggs", "https://de.wikipedia.org/wiki/User:Jo_Bloggs"),
        ("[[:de:Benutzer:Jörg]]", "https://de.wikipedia.org/wiki/User:J%C3%B6rg"),
    ],
)
def test_wikimedia_gets_the_contact_in_a_form_that_its_policy_accepts(contact, sent):
    assert user_agent(contact, locate("dewiki").api_url) == f"desirelines-bot ({sent})"


@pytest.mark.parametrize("contact", ["Jo", "@jo", "jo at example.org", "example.org/bot", " "])
def test_a_contact_that_would_be_throttled_is_refused(contact):
    with pytest.raises(SettingsError, match="User:Name"):
        user_agent(contact, locate("dewiki").api_url)
    assert user_agent(contact, "https://wiki.example/api.php").startswith("desirelines-bot")


class Diverted(requests.adapters.HTTPAdapter):
    """Hands every request to the local wiki, whatever host it names."""

    def __init__(self, api_url):
        super().__init__()
        self.api_url, self.asked, self.headers = api_url, [], set()

    def send(self, request, **options):
        url, _, query = request.url.partition("?")
        self.asked.append((request.method, url, request.headers["user-agent"]))
        self.headers.update(request.headers)
        request.url = f"{self.api_url}?{query}"
        return super().send(request, **options | {"proxies": {}})


@pytest.fixture
def diverted(mediawiki, monkeypatch):
    diversion = Diverted(mediawiki.api_url)
    monkeypatch.setattr(requests.Session, "get_adapter", lambda *_, **__: diversion)
    return diversion


def test_wikimedia_is_not_called_without_a_contact(diverted):
    with pytest.raises(SettingsError, match="--contact"):
        connect(ConnectionSettings(wiki="enwiki"), login=False)
    assert not diverted.asked


def test_wikimedia_is_called_by_name_politely(diverted, monkeypatch):
    naps = []
    monkeypatch.setattr("bot.wiki.session.time.sleep", naps.append)
    monkeypatch.setattr("bot.wiki.session.time.monotonic", lambda: 0)
    wiki = connect(ConnectionSettings(wiki="enwiki", contact="me@example.org", headers=["X-Gate: 1"]), login=False)

    assert list(wiki.read(["Main Page", "wikt:otter"])) == ["Main Page"]
    assert {(method, url) for method, url, _ in diverted.asked} == {("GET", "https://en.wikipedia.org/w/api.php")}
    assert all("(me@example.org)" in agent for _, _, agent in diverted.asked)
    assert len(naps) == 1
    assert naps[0] >= 60 / 200
    assert "x-gate" not in diverted.headers
    assert wiki.edit_seconds == 60


@pytest.mark.parametrize(("toolforge", "pauses"), [(False, [3]), (True, [])])
def test_a_slow_request_to_wikimedia_is_followed_by_a_pause(diverted, monkeypatch, toolforge, pauses):
    naps, clock = [], itertools.count(step=2)
    monkeypatch.setattr("bot.wiki.session.time", SimpleNamespace(sleep=naps.append, monotonic=lambda: next(clock)))
    if toolforge:
        monkeypatch.setenv("TOOL_DATA_DIR", ".")
    connect(ConnectionSettings(wiki="enwiki", contact="me@example.org"), login=False).read(["Main Page"])
    assert naps == pauses  # 5 s, less the 2 s that each look at this clock takes
