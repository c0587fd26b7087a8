"""Which candidates get a closer look. The scores are stand-ins: all seem sure, and the look tells which are."""

import polars as pl
import pytest

from miner.knowledge.whole import WholeWiki
from miner.ranking.rank import Ranker
from miner.selection.reading import suggest
from miner.selection.shortlist import Terms
from tests.miner.ranking.wiki import AtHand, corpus_of, demand_of

BIRDS = ["Auk", "Cormorant", "Dunlin", "Eider", "Fulmar", "Gannet", "Heron", "Kittiwake", "Puffin", "Skua"]
CLIFFS = [f"Cliff {number:02}" for number in range(30)]
TEXT = " ".join(f"Here the {bird.lower()} nests." for bird in BIRDS)


class SecondThoughts(Ranker):
    can_look_closer = True

    def __init__(self, knowledge, is_right):
        super().__init__(knowledge, least_confidence=0.8)
        self.is_right, self.looks = is_right, 0

    def candidates(self, *arguments):
        return super().candidates(*arguments).with_columns(score=0.9)

    def closer(self, rows, read):
        self.looks += len(rows)
        return rows.with_columns(score=pl.when(self.is_right).then(0.9).otherwise(0.1))


def listed(pairs, is_right, terms):
    """The list, and how many looks it took."""
    pages = AtHand(corpus_of(dict.fromkeys(CLIFFS, TEXT) | dict.fromkeys(BIRDS, "A bird.")))
    ranker = SecondThoughts(WholeWiki(pages.whole()), is_right)
    return [found.pair for found in suggest(demand_of(pairs), pages, ranker, terms)], ranker.looks


@pytest.mark.parametrize("terms", [Terms(2), Terms(1, spares=10, for_posting=True)])
def test_links_that_fail_their_look_do_not_hide_the_good_ones_below(terms):
    found, _ = listed([(cliff, "Auk") for cliff in CLIFFS], pl.col("source") >= "Cliff 28", terms)
    assert found == [("Cliff 28", "Auk"), ("Cliff 29", "Auk")]


def test_nor_do_they_hide_the_same_articles_other_links():
    found, _ = listed([("Cliff 00", bird) for bird in BIRDS], pl.col("target") == "Skua", Terms(100))
    assert found == [("Cliff 00", "Skua")]


def test_looking_ends_once_the_list_or_the_article_is_full():
    found, looks = listed([(cliff, "Auk") for cliff in CLIFFS], pl.lit(value=True), Terms(2))
    assert (len(found), looks) == (2, 4)
    found, looks = listed([("Cliff 00", bird) for bird in BIRDS], pl.lit(value=True), Terms(100))
    assert (len(found), looks) == (3, 6)
