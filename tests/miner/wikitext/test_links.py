import gzip
import json
import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.wikitext.bulk import normal_titles, written_links
from miner.wikitext.links import link_trail, linked_titles, without_links, written_link
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.prose import read_prose
from miner.wikitext.site import Site

TITLES = ["Otter", "salt&nbsp;marsh", "AT&amp;T", "Salt%20pan#Uses", " :e\u0301ire_\u200e", "თბილისი", "Ǆem", "Ot\tter"]
LABELS = ["", "|a", "|the [sea] otter", "|[a][b]", "|a ] b", "|a [ b", "|a\nb", "|a|b", "|<nowiki>]]</nowiki>"]
LINKS = [f"[[{title}{label}]]" for title in TITLES for label in LABELS]
MARKUP = ["<pre>", "</pre>", "<nowiki>", "</NoWiki >", "<nowiki/>", "<!--", "-->", "[[a ", "]]", " ] ", "s", "\n"]


@pytest.mark.parametrize(
    ("site", "target", "anchor", "link"),
    [
        (Site(), "Otter", "otters", "[[otter]]s"),
        (Site(), "Otter", "OTTER", "[[Otter|OTTER]]"),
        (Site(), "Caf", "cafés", "[[Caf|cafés]]"),
        (Site(language="fr"), "Caf", "cafés", "[[caf]]és"),
        (Site(language="zh-hk"), "CD", "CDs", "[[CD|CDs]]"),
        (Site(link_trail="/^()(.*)$/sD"), "Otter", "otters", "[[Otter|otters]]"),
        (Site(link_trail=r"/^([\x{0061}-\x{007A}]+)(.*)$/sDu"), "Otter", "otters", "[[otter]]s"),
        (Site(language="hr", link_trail=r"/^(\p{L}+)(.*)$/sDu"), "Grad", "gradić", "[[grad]]ić"),
        (Site(capitalises=False), "Otter", "otter", "[[Otter|otter]]"),
        (Site(language="ka"), "თბილისი", "თბილისი", "[[თბილისი]]"),
        (Site(language="tr"), "İnci", "inci", "[[inci]]"),
        (Site(language="tr"), "Inci", "inci", "[[Inci|inci]]"),
    ],
)
def test_the_shortest_link(site, target, anchor, link):
    assert written_link(site, target, anchor) == link


def test_the_rules_know_the_link_trails_that_real_wikis_report(real_data):
    letters = [chr(point) for point in range(0x2100)]
    files = sorted((real_data / "wikimedia/siteinfo").glob("*.json.gz"))
    assert files
    for file in files:
        general = json.loads(gzip.decompress(file.read_bytes()))["query"]["general"]
        live = link_trail(Site(language=general["lang"], link_trail=general["linktrail"]))
        offline = link_trail(Site(language=general["lang"]))
        assert list(filter(live.match, letters)) == list(filter(offline.match, letters)), file.name


def test_links_become_their_words_and_pictures_stay():
    text = "[[Otter]]s and [[Salt marsh|''marshes'']] [[File:A.jpg|a [[b]]]][[Category:C]]"
    plain = "Otters and ''marshes'' [[File:A.jpg|a b]][[Category:C]]"
    assert without_links(Site(), text) == (plain, [0, 5, 11, 22, 38, 39], ["Otter", "Salt marsh", "b"])


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINKS) | st.sampled_from(MARKUP), max_size=10).map("".join))
def test_the_bulk_index_and_a_single_page_have_the_same_links(text):
    site = Site()
    in_bulk = written_links(site, pl.Series([without_inert_parts(text)]))["written"]
    assert set(normal_titles(site, in_bulk)) == linked_titles(site, text)


@given(st.lists(st.sampled_from([*LINKS, " and ", "<pre>[[Seal]]</pre>", "<!-- [[Seal]] -->"])).map("".join))
def test_prose_has_the_same_links_too(text):
    site = Site()
    assert {site.title(written) for written, _ in read_prose(site, text).links} == linked_titles(site, text)


def test_links_are_those_that_mediawiki_finds(mediawiki):
    chance = random.Random(0)
    for _ in range(40):
        text = "".join(chance.choice(chance.choice([LINKS, MARKUP])) for _ in range(12))
        assert linked_titles(Site(), text) == {link["title"] for link in mediawiki.render(text)["links"]}, text
