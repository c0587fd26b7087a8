import gzip
import json

import pytest

from miner.wikitext.links import link_trail, without_links, written_link
from miner.wikitext.site import Site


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
    assert without_links(Site(), text) == (plain, {"otters", "marshes", "b"})
