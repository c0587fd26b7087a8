"""Which neighbouring links a list may offer together. All is made up."""

import polars as pl
import pytest

from miner.ranking.clashes import with_reach, without_clashes
from miner.records import Document
from miner.wikitext.site import Site
from tests.miner.ranking.wiki import corpus_of, demand_of, suggested

TOUCHING, APART = ["", " ", "\u00a0", "\u3000", "&nbsp;", "  ", "\n"], ["、", "/", ",", ", ", " / ", " and ", "\n\n"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("between", TOUCHING + APART)
def test_only_a_space_or_nothing_makes_two_links_touch(between, order):
    text = f"Of basalt{between}chalk"
    rows = [("Cliff", "Basalt", 3, 9), ("Cliff", "Chalk", len(text) - 5, len(text))][::order]
    ordered = pl.DataFrame(rows, ["source", "target", "start", "end"], orient="row")
    kept = without_clashes(with_reach(ordered, {"Cliff": Document("Cliff", text)}), apart=True)
    assert kept.drop("reach").rows() == (rows if between in APART else rows[:1])


@pytest.mark.parametrize("ranker", ["frequency", "learned"])
def test_a_list_offers_a_whole_series(ranker):
    texts = {"海岸": "この崖には玄武岩、石灰岩、花崗岩がある。"} | dict.fromkeys(
        ["玄武岩", "石灰岩", "花崗岩"], "岩である。"
    )
    wanted = demand_of([("海岸", rock) for rock in list(texts)[1:]])
    found = suggested(wanted, corpus_of(texts, site=Site(language="ja")), limit=10, ranker=ranker, least_confidence=0)
    assert {one.target for one in found} == {"玄武岩", "石灰岩", "花崗岩"}
