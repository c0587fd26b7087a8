"""What the index knows from a dump's other namespaces, and from its dates."""

import polars as pl
import pytest

from config.errors import SettingsError
from miner.pages.groups import created_within, in_category, with_template
from tests.miner.pages.exports import corpus_of, export, links_of, page, pages_of, revision, write

NAMESPACES = {1: "Talk", 2: "User", 10: "Template", 12: "Help", 14: "Category", 100: "Portal", 104: "Anexo"}
NAMESPACES |= {118: "Draft", 828: "Modul", 3000: "Handbook", 3001: "Handbook talk"}
TEXTS = {
    "Otter": "{{infobox_animal |size={{Convert|1|m}}}} [[Category:Mustelids]] [[handbook:feeding]] [[Draft:Seal]]",
    "Stoat": "<!-- {{Infobox animal}} --> {{#if:x|y}} [[category:small mustelids|S]]",
    "Seal": "{{Template:Beast box}} [[Category:Mammals]] [[:Category:Mustelids]]",
    "Handbook:Feeding": "Give the [[otter]] fish.",
    "Draft:Seal": "[[Otter]] {{Infobox animal}}",
    "Talk:Stoat": "{{WPZ|class=stub}}",
    "Talk:Gone": "{{WikiProject Zoos}}",
    "Handbook talk:Feeding": "{{WikiProject Zoos}}",
    "Template:WPZ": "#REDIRECT [[Template:WikiProject Zoos]]",
    "Template:Beast box": "#REDIRECT [[Template:Infobox animal]]",
    "Template:Dab box": "<includeonly>__DISAMBIG__</includeonly>",
    "Template:Rivers": "{{Dab box}}",
    "Category:Mustelids": "[[Category:Mammals]]",
    "Category:Small mustelids": "[[Category:Mustelids]]",
    "Category:Mammals": "[[Category:Small mustelids]]",
}


def dump(base="https://wiki.example.org/wiki/Main_Page"):
    numbers = {name: number for number, name in NAMESPACES.items()}
    names = "".join(f'<namespace key="{number}">{name}</namespace>' for number, name in NAMESPACES.items())
    pages = [page(title, revision(text), ns=numbers.get(title.partition(":")[0], 0)) for title, text in TEXTS.items()]
    return write("pages.xml", export(*pages, siteinfo=f"<base>{base}</base><namespaces>{names}</namespaces>"))


def titles(corpus, ids):
    return sorted(corpus.titles.gather(ids))


def test_a_wiki_s_own_namespaces_hold_articles_but_not_its_portals_and_drafts():
    corpus = corpus_of(dump())
    assert sorted(corpus.titles) == ["Handbook:Feeding", "Otter", "Seal", "Stoat"]
    assert links_of(corpus) == {("Otter", "Handbook:Feeding"), ("Handbook:Feeding", "Otter")}
    assert pages_of(dump("https://es.wikipedia.org/wiki/Portada")).site.content_namespaces == {0: "", 104: "Anexo"}


def test_a_setting_chooses_the_namespaces_and_rebuilds_the_index():
    path = dump()
    assert "Handbook:Feeding" in corpus_of(path).titles
    assert sorted(corpus_of(path, content_namespaces=["draft:"]).titles) == ["Draft:Seal", "Otter", "Seal", "Stoat"]
    assert len(corpus_of(path, content_namespaces=[]).titles) == 3
    with pytest.raises(SettingsError, match="no 'user' that can hold articles, only Help, Portal"):
        pages_of(path, content_namespaces=["User"])


def test_a_category_reaches_to_a_depth_and_a_loop_ends():
    corpus = corpus_of(dump())
    found = [titles(corpus, in_category(corpus, "category:mammals", depth)) for depth in (0, 1, 2, 10**9)]
    assert found == [["Seal"], ["Otter", "Seal"], ["Otter", "Seal", "Stoat"], ["Otter", "Seal", "Stoat"]]
    assert not len(in_category(corpus, "Category:Birds", 3))


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Template:Infobox animal", ["Otter", "Seal"]),
        ("Template:Beast box", ["Otter", "Seal"]),
        ("Template:Convert", ["Otter"]),
        ("Template:WikiProject Zoos", ["Handbook:Feeding", "Stoat"]),
        ("Template:Unused", []),
    ],
)
def test_a_template_counts_on_the_article_or_its_talk_page_under_any_name(template, expected):
    corpus = corpus_of(dump())
    assert titles(corpus, with_template(corpus, template)) == expected


def test_a_dump_without_talk_pages_says_why_a_banner_is_not_found(caplog):
    with_template(corpus_of(write("pages.xml", export(page("Otter", revision("Text"))))), "Template:WikiProject Zoos")
    assert "no talk pages" in caplog.text


def test_the_dump_s_own_disambiguation_templates_are_known():
    assert corpus_of(dump()).site.disambiguation_templates == {"dab box", "rivers"}


def test_new_articles_are_told_from_old_ones_that_were_just_edited():
    old, recent = (revision("Text", f"2026-{month}-01T00:00:00Z") for month in ("01", "06"))
    histories = {"Edited": [recent], "Old": [old], "With history": [old, recent]}
    histories |= {f"New {number:02}": [recent] for number in range(15)} | {"Imported": [old], "Newest": [recent]}
    pages = [page(title, *history, number=number) for number, (title, history) in enumerate(histories.items(), 1)]
    corpus = corpus_of(write("pages.xml", export(*reversed(pages))))
    assert titles(corpus, created_within(corpus, 30)) == [title for title in histories if title.startswith("New")]
    assert len(created_within(corpus, 365)) == len(histories)
    assert created_within(corpus_of(dump()), 30) is None


def test_red_links_count_as_phrases():
    texts = {
        "Otter": "[[Gun|machine gun]] [[Salt marsh|marsh]] [[seal]]s [[fr:Loutre]]",
        "Seal": "[[Machine gun]] [[Gun|Machine Gun]] [[otter]] [[salt marsh]]",
        "Gun": "[[otter]] [[Sea otter|otter]]",
    }
    corpus = corpus_of(write("pages.xml", export(*(page(title, revision(text)) for title, text in texts.items()))))
    assert corpus.inlinks.tolist() == [2, 1, 2]
    phrases = pl.Series(["MACHINE GUN", "salt marsh", "sea otter", "Otter", "gun", "loutre"])
    assert corpus.linked_phrases(phrases).rows() == [(2, 2), (2, -1), (1, -1), (2, 0), (0, -1), (0, -1)]
