import pytest

from miner.wikitext.site import Site


@pytest.mark.parametrize(
    ("site", "written", "title"),
    [
        (Site(), " :salt__marsh#Plants", "Salt marsh"),
        (Site(), "ß", "ß"),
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
