import polars as pl
import pytest

from miner.mentions.holders import pairs_that_may_name
from miner.mentions.phrases import Lexicon, Targets
from miner.pages.corpus import with_ids
from tests.miner.ranking.wiki import corpus_of


@pytest.mark.parametrize(
    ("text", "may_name"),
    [
        ("A cliff.<ref>Basalt, page 3</ref>", False),
        ("A cliff<ref name=a /> of basalt.<ref>A book</ref>", True),
        ("A cliff <nowiki><ref></nowiki> of basalt.<ref>A book</ref>", True),
        ("A cliff of<!-- or not -->basalt.", True),
    ],
)
def test_references_are_passed_over_and_no_prose_with_them(text, may_name):
    corpus = corpus_of({"Cliff": text, "Basalt": "A rock."})
    pairs = with_ids(pl.DataFrame({"source": ["Cliff"], "target": ["Basalt"]}), corpus)
    assert len(pairs_that_may_name(Lexicon.of(Targets(corpus)), pairs)) == may_name
