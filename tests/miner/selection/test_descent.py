"""How far down the wanted pairs a large wiki is read. The pages and their scores are stand-ins."""

import random
from types import SimpleNamespace

import polars as pl
import pytest

from config.errors import BudgetSpentError
from miner.ranking.rank import Ranker
from miner.records import Document
from miner.selection.order import CAUTION, READERS_WORTH, by_gain
from miner.selection.reading import suggest
from miner.selection.shortlist import Terms
from miner.traces.demand import PAIR, Demand, demand_table
from miner.wikitext.site import Site

SURE = 0.9


class CostlyPages:
    site = Site()

    def __init__(self, budget):
        self.fetched, self._budget = set(), budget

    def whole(self):
        return None

    def documents(self, titles):
        sources = [title for title in titles if title.startswith("Source")]
        if len(self.fetched) >= self._budget and not self.fetched.issuperset(sources):
            raise BudgetSpentError("the budget is spent")
        self.fetched.update(sources)
        return {title: Document(title, "word, and word, and word.") for title in sources}

    def article_titles(self, titles):
        return titles

    def linked(self, pairs):
        return set()


class KnownScores(Ranker):
    can_look_closer = False

    def __init__(self, mentions):
        super().__init__(SimpleNamespace(site=Site(), is_whole=False), least_confidence=SURE)
        self.mentions, self.asked = mentions, []

    def candidates(self, documents, wanted, least=0, lenders=None):
        self.asked += wanted.pairs.select(PAIR).rows()
        return self.mentions.join(wanted.pairs, PAIR, "semi")


def descend(seed, sources_a_row=1000, budget=10**9, pairs_a_source=3, all_as_sure=False):
    """The list, the list from all pairs, and how many sources were fetched."""
    chance, count = random.Random(seed), 100_000
    wanted = {
        "source": [f"Source {number // pairs_a_source}" for number in range(count)],
        "target": [f"Target {number}" for number in range(count)],
        "demand": [10 * chance.paretovariate(2) for _ in range(count)],
    }
    scores = [chance.uniform(0.8, 1) if chance.random() < 0.03 else None for _ in range(count)]
    scores = [score and float(score >= SURE) for score in scores] if all_as_sure else scores
    pairs = demand_table(pl.DataFrame(wanted)).with_columns(source_views=10_000.0)
    start = 10 * pl.int_range(pl.len()).over("source")
    mentions = pairs.with_columns(score=pl.Series(scores), start=start, end=start + 4, scanned=False, worthwhile=1.0)
    pages, ranker = CostlyPages(budget), KnownScores(mentions.drop_nulls("score").with_columns(link="target"))
    found = suggest(Demand(pairs), pages, ranker, Terms(100), sources_a_row=sources_a_row)
    assert len(set(ranker.asked)) == len(ranker.asked)
    best = by_gain(mentions.filter(pl.col("score") >= SURE).with_columns(worth=READERS_WORTH)).head(100)
    return [suggestion.pair for suggestion in found], best.select(PAIR).rows(), len(pages.fetched)


@pytest.mark.parametrize("seed", range(3))
def test_reading_stops_when_the_list_is_the_one_that_all_sources_would_give(seed):
    found, best, fetched = descend(seed)
    assert found == best
    assert fetched < 1.5 * 100 / (0.03 * 0.5) / SURE**CAUTION


def test_it_stops_sooner_where_no_unread_link_can_be_surer():
    found, best, fetched = descend(0, all_as_sure=True)
    assert found == best
    assert fetched < 1.5 * 100 / (0.03 * 0.5)


@pytest.mark.parametrize("effort", [{"sources_a_row": 30}, {"budget": 3000}])
def test_with_less_effort_the_sources_at_hand_fill_the_list(effort):
    found, _, fetched = descend(0, **effort)
    assert len(found) == 100
    assert 3000 <= fetched <= 3250


def test_reading_goes_on_while_the_list_is_short():
    found, _, fetched = descend(0, sources_a_row=1, pairs_a_source=1)
    assert len(found) == 100
    assert fetched > 5000
