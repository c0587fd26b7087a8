import random

import polars as pl
import pytest
from miner.descent import Descent, Judged
from miner.ranking.selection import READERS_WORTH, by_gain

from miner.pages.corpus import Allowance, Sifted
from miner.records import Pair
from miner.traces.demand import demand_table

GOOD = pl.col("score") >= 0.9


class SiftedPages:
    def __init__(self, budget):
        self.fetched, self._budget = set(), budget

    def sift(self, pairs, ranking, most, *, fetch):
        step = pairs.head(most)
        new = set(step["source"]) - self.fetched
        assert fetch or not new
        self.fetched |= new
        return Sifted(len(step), step.drop_nulls("score"), len(new))

    def budget(self, more_articles=0):
        return Allowance("a budget", "max_megabytes" if len(self.fetched) >= self._budget else None)


def best_of(pairs):
    return by_gain(pairs.filter(GOOD).with_columns(worth=READERS_WORTH), sure_enough=0.9).head(100)


def descend(seed, sources_a_row=1000, budget=10**9, pairs_a_source=3):
    """The list, the list from all pairs, and how many sources were fetched."""
    chance, count = random.Random(seed), 100_000
    wanted = {
        "source": [f"Source {number // pairs_a_source}" for number in range(count)],
        "target": [f"Target {number}" for number in range(count)],
        "demand": [10 * chance.paretovariate(2) for _ in range(count)],
    }
    scores = [chance.uniform(0.8, 1) if chance.random() < 0.03 else None for _ in range(count)]
    pairs = demand_table(pl.DataFrame(wanted)).with_columns(score=pl.Series(scores), source_views=10_000.0)
    pages, judged = SiftedPages(budget), [pairs.clear()]

    def judge(part):
        judged.append(part)
        return Judged(part.filter(GOOD), part.clear())

    def bars():
        return best_of(pl.concat(judged))["gain"].to_list()

    Descent(pages, 100, judge, bars, None, remember=False).read(pairs, sources_a_row)
    assert not pl.concat(judged).select(Pair._fields).is_duplicated().any()
    return best_of(pl.concat(judged)), best_of(pairs), len(pages.fetched)


@pytest.mark.parametrize("seed", range(3))
def test_reading_stops_when_the_list_is_the_one_that_all_sources_would_give(seed):
    found, best, fetched = descend(seed)
    assert found.equals(best)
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
