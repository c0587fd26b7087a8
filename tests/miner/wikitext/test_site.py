import pytest

from miner.wikitext.site import Site


@pytest.mark.parametrize(
    ("site", "written", "title"),
    [
        (Site(), " :salt__marsh#Plants", "Salt marsh"),
        (Site(), "ß", "ß"),
        (Site(language="tr"), "izmir", "İzmir"),
        (Site(capitalises=False), "otter", "otter"),
    ],
)
def test_titles_are_spelled_as_mediawiki_does(site, written, title):
    assert site.title(written) == title


def test_urls_escape_titles():
    assert Site(article_url="https://a.example/wiki/$1").url("Why? A&B") == "https://a.example/wiki/Why%3F_A%26B"
    assert Site().url("Otter") == ""
