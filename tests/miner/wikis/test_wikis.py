"""Wikis that are not Wikipedia. The dumps in this folder are made up."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.pages.dump import added_for_articles
from miner.traces.demand import NO_PAIRS, Demand
from miner.wikitext.links import linked_titles
from miner.wikitext.site import Site
from tests.miner.mentions.finding import edits_of, mentions_of
from tests.miner.pages.exports import pages_of
from tests.miner.ranking.wiki import corpus_of, suggested

SCAN = Demand(NO_PAIRS, scan=True)
OTHER, WIKIPEDIA = (Site(article_url=f"https://{host}/wiki/$1") for host in ("wiki.example.org", "en.wikipedia.org"))
ROWS = {
    "translated-subpages": {("Tide mill", "[[sluice gate]]")},
    "hand-translated-subpages": {("Buoylog", "[[Tidewatch]]"), ("Tidewatch/ru", "[[Buoylog/ru|Buoylog]]")},
    "relative-links": {("Boatyard/Varnish", "[[Boatyard/Caulking|caulking]]")},
    "section-redirects": {
        ("Kestrel", "[[gaff sail]]"),
        ("Petrel", "[[lug sail]]"),
        ("Net loft", "[[Orla Finch]]"),
        ("Fulmar", "[[Sailing rig|sail plan]]"),
    },
    "semantic-links": {("White Head", "[[chalk]]")},
    "fandom-blogs-ru": set(),
    "fandom-blogs-zh": set(),
    "control-fandom-blogs-en": set(),
}


def rows(suggestions):
    return {(found.source, found.mention.replacement) for found in suggestions}


def scanned(texts, site=OTHER):
    return rows(suggested(SCAN, corpus_of(texts, site=site), limit=100))


@pytest.mark.parametrize("name", ROWS)
def test_the_default_list_of_a_dump(name):
    pages = pages_of(Path(__file__).with_name(f"{name}.xml"))
    assert rows(suggested(SCAN, pages=pages, limit=100)) == ROWS[name]


@pytest.mark.parametrize("whole", [1_000, 0], ids=["small", "large"])
@pytest.mark.parametrize("name", list(ROWS)[:5])
def test_a_live_wiki_gives_the_dumps_list(name, whole, mediawiki, desirelines):
    mediawiki.configure("$wgNamespacesWithSubpages[NS_MAIN] = true; $wgExtraNamespaces[1198] = 'Translations';")
    mediawiki.import_dump((dump := Path(__file__).with_name(f"{name}.xml")).read_bytes())
    Path("sources").write_text("\n".join(pages_of(dump).whole().titles), "utf-8")
    env = mediawiki.env | {"DESIRELINES_WHOLE_WIKI_ARTICLES": str(whole)}
    found = desirelines("suggest", "--source", "@sources", "--format", "jsonl", env=env).stdout.splitlines()
    assert {(row["source"], row["replacement"]) for row in map(json.loads, found)} == ROWS[name]


@pytest.mark.parametrize("suffix", ["/ru", "/pt-br", "/zh-hans", "/Ru", "/DE", "/ast", "/Deutsch", " (Español)"])
def test_a_translation_is_known_by_its_title(suffix):
    assert OTHER.translated(f"Boat/Hull{suffix}") == ("Boat/Hull", suffix)
    assert WIKIPEDIA.translated(f"Boat{suffix}") == (f"Boat{suffix}", "")


@pytest.mark.parametrize("title", ["Yes/No", "TCP/IP", "Engine/api", "Boat/Hull", "Boat (film)", "OS/2", "/ru"])
def test_other_titles_are_no_translations(title):
    assert OTHER.translated(title) == (title, "")


def test_a_translation_falls_back_on_the_original_and_never_on_another_language():
    texts = {"Quay/fr": "On y lance Buoylog le soir.", "Buoylog": "A tool.", "Buoylog/ru": "Программа."}
    assert scanned(texts) == {("Quay/fr", "[[Buoylog]]")}


@pytest.mark.parametrize("link", ["Buoylog", "Special:MyLanguage/Buoylog", "Buoylog/ru"])
def test_a_translation_that_links_a_page_in_any_language_has_its_link(link):
    texts = {"Quay/fr": f"Voir [[{link}|cela]]. On y lance Buoylog le soir."}
    assert scanned(texts | dict.fromkeys(["Buoylog", "Buoylog/fr", "Buoylog/ru"], "Outil.")) == set()


def test_a_page_that_translate_writes_is_known_without_a_language_bar():
    texts = {"Quay/fr": "On y lance Buoylog le soir.", "Buoylog": "A tool."}
    assert scanned(texts | {"Quay": "<translate>A quay.</translate>"}) == set()
    assert scanned(texts | {"Quay": "<nowiki><translate></nowiki> is a tag."}) == {("Quay/fr", "[[Buoylog]]")}


def mentions(texts, site):
    corpus = corpus_of(texts, site=site)
    return [edit.replacement for edit in edits_of(corpus, mentions_of(corpus, [("Quay", None)]))]


def test_an_anchor_keeps_the_section_that_the_wiki_links_it_to():
    texts = {f"Boat {number}": "It has a [[Rigs#Four corners|gaff]]." for number in range(2)}
    texts |= {"Quay": "A spare gaff lies here.", "Rigs": "One has a gaff."}
    assert mentions(texts, WIKIPEDIA) == mentions(texts, OTHER) == ["[[Rigs#Four corners|gaff]]"]


def test_words_that_only_point_name_no_page():
    texts = {f"Boat {number}": "See [[Rigs|that guide]]." for number in range(2)}
    assert mentions(texts | {"Quay": "We wrote that guide.", "Rigs": "Sails. " * 200}, OTHER) == []


def test_a_title_may_end_in_a_slash():
    assert scanned({"Quay": "It lists tide/ tables.", "Tide/": "See https://example.org"}) == set()


def test_wikipedia_has_no_subpages():
    texts = {"Quay": "They spoke of Nixon all day.", "Frost/Nixon": "A play."}
    assert (mentions(texts, WIKIPEDIA), mentions(texts, OTHER)) == ([], ["[[Frost/Nixon|Nixon]]"])


def test_relative_links_lead_where_mediawiki_leads_them(mediawiki):
    mediawiki.configure("$wgNamespacesWithSubpages[NS_MAIN] = true;")
    for link in ["/D", "/D/", "/D#E|e", "../", "../D", "../D/", "../../D|d", "../../", "../../../D", "../#E"]:
        rendered = {one["title"] for one in mediawiki.render(f"[[{link}]]", "A/B/C")["links"]}
        assert {title for title in linked_titles(OTHER, f"[[{link}]]", "A/B/C") if title[0] not in "./"} == rendered


@given(st.lists(st.sampled_from(["[[", "]]", "../", "/", "::", ":=", "|", "{{#ask:", "}}", "A", " ", "#"])))
def test_reading_indirect_links_loses_no_plain_one(pieces):
    assert linked_titles(OTHER, "".join(pieces), "A/B") >= linked_titles(WIKIPEDIA, "".join(pieces), "A/B")


def test_a_namespace_is_an_extensions_only_beside_its_telltale():
    names = {102: "Свойство", 500: "Справочник"}
    assert added_for_articles(names, "https://wiki.example.org/") == names
    assert added_for_articles(names | {112: "smw/schema"}, "https://a.fandom.com/ru/") == {}
