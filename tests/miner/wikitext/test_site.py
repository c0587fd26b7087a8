import pytest

from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.site import CANONICAL_NAMESPACES, Site
from tests.miner.pages.exports import links_of

COMPANY = Site(
    namespaces=CANONICAL_NAMESPACES | {"handbook": 3000, "hb": 3000, "handbook talk": 3001},
    content_namespaces={0: "", 3000: "Handbook"},
)


@pytest.mark.parametrize(
    ("site", "written", "title"),
    [
        (Site(), " :salt__marsh#Plants", "Salt marsh"),
        (Site(), "ß", "ß"),
        (COMPANY, "hb_: expenses#Travel", "Handbook:Expenses"),
        (COMPANY, "star Trek: voyager", "Star Trek: voyager"),
        (Site(), "salt&nbsp;marsh&#39;s%20edge", "Salt marsh's edge"),
        (Site(), "100% cotton", "100% cotton"),
        (Site(language="ka"), "თბილისი", "თბილისი"),
        (Site(language="tr"), "izmir", "İzmir"),
        (Site(capitalises=False), "otter", "otter"),
    ],
)
def test_titles_are_spelled_as_mediawiki_does(site, written, title):
    assert site.title(written) == title


@pytest.mark.parametrize("language", ["gag", "crh", "kk", "ka"])
def test_first_letters_are_those_of_a_real_wiki(mediawiki, language):
    mediawiki.configure(f"$wgLanguageCode = '{language}';")
    written = ["izmir", "ırmak", "თბილისი", "ǆem"]
    links = mediawiki.render(" ".join(f"[[{title}]]" for title in written))["links"]
    assert {link["title"] for link in links} == set(map(Site(language=language).title, written))


def test_urls_escape_titles():
    assert Site(article_url="https://a.example/wiki/$1").url("Why? A&B") == "https://a.example/wiki/Why%3F_A%26B"
    assert Site().url("Otter") == ""


def test_every_content_namespace_holds_articles():
    titles = ["Otter", "Handbook:Expenses", "Star Trek: Voyager", "Handbook talk:Expenses", "User:Ada"]
    assert list(filter(COMPANY.is_article, titles)) == titles[:3]
    assert list(map(COMPANY.bare_title, titles[:3])) == ["Otter", "Expenses", "Star Trek: Voyager"]


def test_a_live_wiki_tells_its_content_namespaces(mediawiki):
    mediawiki.configure("$wgExtraNamespaces = [3000 => 'Handbook', 3002 => 'Draft'];")
    mediawiki.configure("$wgContentNamespaces = [0, 2, 3000];")
    assert mediawiki.connect(login=False).site.content_namespaces == {0: "", 3000: "Handbook"}


def test_the_index_has_the_links_into_content_namespaces():
    pages = [Page("Travel", "[[HB:expenses]] [[Handbook talk:Expenses]]"), Page("Handbook:Expenses", "[[travel]]")]
    found = links_of(build_corpus(COMPANY, pages))
    assert found == {("Travel", "Handbook:Expenses"), ("Handbook:Expenses", "Travel")}
