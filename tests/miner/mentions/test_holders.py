import pytest

from miner.knowledge.whole import WholeWiki
from miner.mentions.holders import possible_names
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
    named = possible_names(WholeWiki(corpus).every_name, [text])
    assert ("Basalt" in corpus.titles.gather(named["target"])) == may_name
