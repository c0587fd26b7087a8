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

    def sift(self, pairs, enough, ranking):
        read = min(len(pairs), (pairs["score"].is_not_null().cum_sum() < enough).sum() + 1)
        self.read += read
        return pairs.head(read).drop_nulls("score"), read

    def budget(self):
        return Allowance("no limit")


def best_of(pairs):
    good = pairs.filter(GOOD).with_columns(worth=READERS_WORTH)
    return by_gain(good).head(100)


@pytest.mark.parametrize("seed", range(5))
def test_a_small_part_of_the_demand_gives_nearly_the_list_that_all_of_it_would(seed):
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

    Descent(pairs, pages, None, remember=False).read(100, judge, lambda: best_of(pl.concat(judged)))

    assert len(best_of(pl.concat(judged)).join(best_of(pairs), Pair._fields)) >= 90
    assert pages.read < 2 * 100 / (0.03 * 0.5)  # twice what any 100 rows take
