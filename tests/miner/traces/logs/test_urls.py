from urllib.parse import quote

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.traces.logs.urls import Addresses, article_prefix
from miner.wikitext.site import CANONICAL_NAMESPACES, Site

GERMAN = Site(main_page="Hauptseite", namespaces=CANONICAL_NAMESPACES | {"kategorie": 14, "spezial": -1})


def parse(url, site=GERMAN, prefix="/wiki/"):
    return Addresses(site, prefix).parse(pl.Series([url])).row(0, named=True)


@pytest.mark.parametrize(
    ("url", "title"),
    [
        ("/wiki/C++", "C++"),
        ("/w/index.php?title=C%2B%2B+Builder&action=view", "C++ Builder"),
        ("/wiki/E%3Dmc%C2%B2", "E=mc²"),
        ("/wiki/100%25_=41", "100% =41"),
        ("/wiki/%C3%A4rger__im_Paradies#Handlung", "Ärger im Paradies"),
        ("/wiki/Re:Zero", "Re:Zero"),
        ("/?title=Otter", "Otter"),
        ("/wiki/Kategorie:Tier", None),
        ("/wiki/user_talk%3AAnn", None),
        ("/wiki/Hauptseite", None),
        ("/wiki/", None),
        ("/wiki/A%0AB", None),
        ("/wiki/%E9t%E9", None),
        ("/wiki/50%", None),
        ("/wiki/%3Cscript%3E", None),
        ("/w/api.php?title=Otter", None),
    ],
)
def test_titles(url, title):
    assert parse(url)["title"] == title


@pytest.mark.parametrize(
    "url",
    [
        "/w/index.php?search=otter",
        "/index.php?title=Spezial%3ASuche&search=otter&go=Seite",
        "/wiki/Toiminnot:Haku?search=otter",
        "/wiki/Special:Search/otter",
        "/wiki/" + quote("Служебная:Поиск"),
    ],
)
def test_searches(url):
    assert parse(url)["query"] is not None
    assert parse(url)["title"] is None


def test_a_wiki_with_lower_case_titles():
    assert parse("/wiki/otter", Site(capitalises=False))["title"] == "otter"


def test_the_wikis_own_path_beats_a_busier_one():
    served = pl.Series(["/en/A", "/en/B", "/en/C", "/de/A"])
    assert article_prefix(Site(), served) == "/en/"
    assert article_prefix(Site(article_url="https://example.org/de/$1"), served) == "/de/"


def test_the_wikis_own_path_counts_however_little_it_is_read():
    served = pl.Series([*(f"/wiki/A{number}" for number in range(30)), "/de/A"])
    assert article_prefix(Site(article_url="https://example.org/de/$1"), served) == "/de/"


def test_without_the_wiki_only_a_real_namespace_is_no_article():
    articles = ["Re:Zero", "Handbook:Leave", "Star Trek:Voyager", "Portal: Still Alive", "NieR:Automata"]
    others = ["Benutzerin:Ann", "Kategorie:Tier", "Wikipédia:Accueil", "Acme talk:About", "Обсуждение участника:Ann"]
    others += ["Portal:Birds", "User blog:Ann", "Message Wall:Ann", "Handbuch Diskussion:Urlaub", "利用者‐会話:Ann"]
    assert [title for title in articles + others if parse(f"/wiki/{quote(title)}", Site())["title"]] == articles


@given(
    st.lists(st.text(st.characters(categories=["L", "N"], include_characters=" %=+&?/\\\"'"), min_size=1), min_size=1)
)
def test_any_title_comes_back(written):
    titles = [GERMAN.title("x" + title) for title in written]
    for pattern in ["/wiki/{}", "https://example.org/w/index.php?title={}"]:
        urls = pl.Series([pattern.format(quote(title.replace(" ", "_"), safe="")) for title in titles])
        assert Addresses(GERMAN, "/wiki/").parse(urls)["title"].to_list() == titles


@given(st.lists(st.text("/?%&=#:\n2aZé").map("/wiki/{}".format), min_size=1))
def test_no_address_disturbs_another(urls):
    parsed = Addresses(GERMAN, "/wiki/").parse(pl.Series([*urls, "/wiki/%C3%84"]))
    assert parsed["title"][len(urls)] == "Ä"
