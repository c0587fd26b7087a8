from hypothesis import given
from hypothesis import strategies as st

from miner.mentions.likely_titles import likely_titles
from miner.wikitext.site import NOT_IN_TITLES, Site


def test_names_come_before_terms_and_linked_titles_not_at_all():
    text = "Near the Bank of England, Mary Robinson's otters swim in a salt marsh, [[Dublin]] and Dublin. {{Box|Cork}}"
    titles = likely_titles(Site(), text)
    places = [titles.index(title) for title in ("Mary Robinson", "Bank of England", "Otter", "Salt marsh")]
    assert places == sorted(places)
    assert not {"Dublin", "Cork", "The", "Otters swim in"} & set(titles)


def test_other_languages():
    assert likely_titles(Site(language="fr"), "Il monte sur l'Etna.")[0] == "Etna"
    assert "Helsinki" in likely_titles(Site(language="fi"), "Laiva saapui Helsingistä aamulla.")
    assert "灯台" in likely_titles(Site(language="ja"), "岬には古い灯台がある。")


@given(st.text("aAB é'’.,[]{}|&;#\n", max_size=60), st.sampled_from(["en", "fr", "ja", "xx"]))
def test_any_text_gives_only_possible_titles(text, language):
    assert all(title and not NOT_IN_TITLES.search(title) for title in likely_titles(Site(language=language), text))
