import random

import polars as pl
import pytest

from miner.descent import Descent, Judged
from miner.pages.corpus import Allowance
from miner.ranking.selection import CAUTION, READERS_WORTH, by_gain
from miner.records import Pair
from miner.traces.demand import demand_table

GOOD = pl.col("score") ** CAUTION > 0.5


class SiftedPages:
    def __init__(self):
        self.read = 0

    def sift(self, pairs, ranking):
        self.read += pairs["source"].n_unique()
        return pairs.drop_nulls("score"), pairs["source"].n_unique()

    def budget(self):
        return Allowance("no limit")


def best_of(pairs):
    good = pairs.filter(GOOD).with_columns(worth=READERS_WORTH)
    return by_gain(good).head(100)


def descend(seed, sources_a_row):
    """The list, the list from all pairs, and how many sources were read."""
    chance, count = random.Random(seed), 100_000
    wanted = {
        "source": [f"Source {number // 3}" for number in range(count)],
        "target": [f"Target {number}" for number in range(count)],
        "demand": [10 * chance.paretovariate(2) for _ in range(count)],
    }
    scores = [chance.random() ** (1 / CAUTION) if chance.random() < 0.03 else None for _ in range(count)]
    pairs = demand_table(pl.DataFrame(wanted)).with_columns(score=pl.Series(scores), source_views=10_000.0)
    pages = SiftedPages()

    judged = []

    def judge(part):
        judged.append(part)
        return Judged(part.filter(GOOD), part.clear())

    Descent(pairs, pages, None, remember=False).read(100, sources_a_row, judge, lambda: best_of(pl.concat(judged)))
    return best_of(pl.concat(judged)), best_of(pairs), pages.read


@pytest.mark.parametrize("seed", range(5))
def test_reading_stops_when_the_list_is_nearly_the_one_that_all_sources_would_give(seed):
    found, best, read = descend(seed, sources_a_row=1000)
    assert len(found.join(best, Pair._fields)) >= 90
    assert read < 2 * 100 / (0.03 * 0.5)  # twice what any 100 rows would take, at one pair a source


@pytest.mark.parametrize(("sources_a_row", "most_read"), [(1, 3500), (40, 4050)])
def test_with_less_effort_the_list_is_still_filled(sources_a_row, most_read):
    found, _, read = descend(0, sources_a_row)
    assert len(found) == 100
    assert 100 * sources_a_row <= read <= most_read
