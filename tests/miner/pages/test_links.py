from collections import Counter

import mwparserfromhell
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.pages.groups import in_category
from miner.wikitext.bulk import normal_titles
from miner.wikitext.site import CANONICAL_NAMESPACES, CATEGORY, Site
from tests.miner.pages.exports import anchors_of, corpus_of, links_of

TARGETS = ["Otter", "Salt marsh", "AT&T", "Éire", "Star Trek: Voyager"]
CASES = {
    "[[Otter]]": ("Otter", "Otter"),
    "[[otter]]s.": ("Otter", "otters"),
    "[[Otter]]'s": ("Otter", "Otter"),
    "[[Otter]]Zoo": ("Otter", "Otter"),
    "[[Otter]]<nowiki/>s": ("Otter", "Otter"),
    "[[Otter]]<nowiki>x</nowiki>s": ("Otter", "Otter"),
    "[[Otter]]<!-- x -->s": ("Otter", "Otters"),
    "[[Ot<!-- x -->ter]]": ("Otter", "Otter"),
    "[[:Otter]]": ("Otter", "Otter"),
    "[[ salt__marsh#Plants | wet\nland ]]": ("Salt marsh", "wet land"),
    "[[Salt&nbsp;marsh]]": ("Salt marsh", "Salt marsh"),
    "[[Salt%20marsh|marsh]]es": ("Salt marsh", "marshes"),
    "[[Salt marsh\u200e|a|b]]": ("Salt marsh", "a|b"),
    "[[AT&amp;T]]": ("AT&T", "AT&T"),
    "[[e\u0301ire|''the'' '''isle''']]": ("Éire", "the isle"),
    "[[star Trek: Voyager]]": ("Star Trek: Voyager", "star Trek: Voyager"),
    "[[Otter|an [old] one]]": ("Otter", "an [old] one"),
    "[[Otter|{{lang|la|Lutra}}]]": ("Otter", None),
    "[[File:X.jpg|thumb|An [[otter]] at rest]]": ("Otter", "otter"),
    "{{Infobox|eats=[[Otter]]}}": ("Otter", "Otter"),
    "<ref>[[Otter]]</ref>": ("Otter", "Otter"),
    "<nowiki /> [[Otter]] <nowiki>x</nowiki>": ("Otter", "Otter"),
    "<nowiki><!--</nowiki> [[Otter]] -->": ("Otter", "Otter"),
    "<nowiki> never closed [[Otter]]": ("Otter", "Otter"),
    "<!-- [[Otter]] -->": None,
    "<!-- never closed [[Otter]]": None,
    "<NoWiki>[[Otter]]</NOWIKI>": None,
    '<pre class="x">\n[[Otter]]</pre>': None,
    "<pre></nowiki>[[Otter]]</pre>": None,
    "<nowiki> never closed <!-- [[Otter]] -->": None,
    "[[Talk:Otter]] [[wikt:Otter]] [[Category:Otter]]": None,
    "[[OTTER]] [[Otter|]] [[#Otter]] [[Otter] [[Ot\nter]]": None,
}


@pytest.fixture(scope="module")
def cases():
    sources = [Page(f"Case {number}", text) for number, text in enumerate(CASES)]
    return build_corpus(Site(), [*sources, *(Page(title, "") for title in TARGETS)])


@pytest.mark.parametrize(("number", "text"), list(enumerate(CASES)))
def test_links_are_read_as_mediawiki_reads_them(cases, number, text):
    found = [target for source, target in links_of(cases) if source == f"Case {number}"]
    assert found == ([CASES[text][0]] if CASES[text] else [])


def test_a_real_mediawiki_agrees_with_the_cases(mediawiki):
    # The templates in the cases don't exist there, so their arguments are never shown.
    for text, link in CASES.items():
        if "{{" not in text:
            found = [one["title"] for one in mediawiki.render(text, "Case")["links"] if one["title"] in TARGETS]
            assert found == ([link[0]] if link else []), text


def test_anchors_are_what_the_reader_sees(cases):
    expected = Counter(link for link in CASES.values() if link and link[1])
    assert {link: count for link, (count, _) in anchors_of(cases).items()} == expected


@pytest.mark.parametrize(
    ("site", "text", "anchor"),
    [
        (Site(language="de"), "[[Fu]]ßes, x", "Fußes"),
        (Site(language="ru"), "[[Fu|выдр]]ами x", "выдрами"),
        (Site(language="ja"), "[[Fu|川獺]]は動物", "川獺"),
        (Site(link_trail="/^([a-zé]+)(.*)$/sDu"), "[[Fu]]ée", "Fuée"),
        (Site(link_trail="/^()(.*)$/sD"), "[[Fu]]s", "Fu"),
    ],
)
def test_the_link_trail_is_the_wikis_own(site, text, anchor):
    corpus = build_corpus(site, [Page("A", text), Page("Fu", "")])
    assert list(anchors_of(corpus)) == [("Fu", anchor)]


def test_a_link_in_the_other_script_leads_to_the_article_unless_it_has_its_own():
    pages = [Page("A", "[[燈塔]] [[铁路]] [[電視]]"), *(Page(title, "") for title in ["灯塔", "鐵路", "电视", "電視"])]
    found = links_of(build_corpus(Site(language="zh"), pages))
    assert found == {("A", "灯塔"), ("A", "鐵路"), ("A", "電視")}


def test_a_case_sensitive_wiki_keeps_first_letters():
    pages = [Page("A", "[[polish]]"), Page("Polish", ""), Page("polish", "")]
    assert links_of(build_corpus(Site(capitalises=False), pages)) == {("A", "polish")}


def test_link_counts_include_missing_articles_but_nothing_else():
    text = "[[B]] [[Bee]] [[Red]] [[red|again]] [[A]] [[File:X.png]] [[de:A]] [[:wikt:a]] [[Category:C]]"
    corpus = build_corpus(Site(), [Page("A", text), Page("B", ""), Page("Bee", "", "B")])
    assert corpus.link_counts.tolist() == [2, 0]


def test_categories_are_known_by_any_name_of_their_namespace():
    site = Site(namespaces=CANONICAL_NAMESPACES | {"kategorie": CATEGORY})
    texts = ["[[Kategorie:Wilde Tiere|Key]]", "[[category : wilde_Tiere]] [[Category:Other]]", "[[:Category:Other]]"]
    corpus = build_corpus(site, [Page(str(n), text) for n, text in enumerate(texts)])
    assert [in_category(corpus, f"Category:{name}", 0).tolist() for name in ("Wilde Tiere", "Other")] == [[0, 1], [1]]


@given(st.lists(st.text("aZ9 _#:&;%2éǄთßяЯǆ川\t\x1f\u00a0\u3000"), max_size=20), st.booleans())
def test_titles_in_bulk_agree_with_single_titles(written, capitalises):
    site = Site(capitalises=capitalises)
    assert normal_titles(site, pl.Series(written, dtype=pl.String)).to_list() == [site.title(one) for one in written]


@pytest.mark.parametrize("piece", ["[[", "{{", "{{ {{a}}", "<nowiki><!---->", "<ref <b>", "[[a|[", '="&', "<pre "])
def test_a_huge_page_of_broken_markup_is_indexed(piece):
    text = "[[B]] " + piece * (2**21 // len(piece))
    assert links_of(build_corpus(Site(), [Page("A", text), Page("B", "")])) == {("A", "B")}


def test_real_links_agree_with_mwparserfromhell(real_data):
    corpus = corpus_of(real_data / "wikimedia/dumps/enwiki-2018-10-us-house.xml.bz2")
    for page in range(0, len(corpus.titles), 10):
        titles = [link.title.strip_code() for link in mwparserfromhell.parse(corpus.text(page)).filter_wikilinks()]
        assert set(corpus.links[[page]].indices) == set(corpus.ids(pl.Series(titles))) - {-1, page}
