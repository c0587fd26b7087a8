import numpy as np
import polars as pl
import pytest

from miner.studies.evaluation import depths_for, judge


def judged(right, depths, sources=None, targets="T"):
    count = len(right)
    rows = pl.DataFrame(
        {
            "source": [f"S{number}" for number in (range(count) if sources is None else sources)],
            "target": [targets[number % len(targets)] for number in range(count)],
            "score": np.linspace(1, 0, count),
            "demand": np.ones(count),
            "accepted": np.array(right, bool),
        }
    )
    return judge("test", rows.reverse(), depths, is_confidence=True)


def test_missing_places_count_as_wrong():
    result = judged([1, 0, 1, 1], [1, 2, 4, 10])
    assert [point.precision for point in result.overall] == [1, 0.5, 0.75, 0.3]
    assert (result.judged, result.right, [point.k for point in result.curve]) == (4, 3, [1, 2, 3, 4])


def test_a_target_counts_at_the_depths_that_it_reaches():
    result = judged([1, 0, 1, 1, 0], [5], targets="TU")
    assert [point.precision for point in result.per_target] == pytest.approx([0.5, 0.75, 2 / 3], abs=1e-4)


def test_the_interval_is_binomial_for_lone_pairs_and_wider_where_sources_agree():
    (lone,) = judged(np.arange(2_000) // 10 % 2, [400]).overall
    (grouped,) = judged(np.arange(2_000) // 10 % 2, [400], sources=np.arange(2_000) // 10).overall
    assert (lone.low, lone.high) == pytest.approx((0.45, 0.55), abs=0.015)
    assert grouped.high - grouped.low > 2 * (lone.high - lone.low)


@pytest.mark.parametrize("targets", ["T", "TU"])
def test_two_of_two_has_one_interval(targets):
    result = judged([1, 1], [2], targets=targets)
    assert result.overall[0][1:] == result.per_target[-1][1:] == pytest.approx((1, 0.3424, 1), abs=1e-4)


def test_confidences_fall_into_five_bands():
    bands = judged([1] * 30 + [0] * 70, [10]).calibration
    assert [(band.least, band.candidates, band.precision) for band in bands] == [
        (0, 20, 0),
        (0.2, 20, 0),
        (0.4, 20, 0),
        (0.6, 20, 0.5),
        (0.8, 20, 1),
    ]


def test_a_small_wiki_gets_small_depths():
    assert [depths_for(count) for count in (3, 60, 10_000)] == [[1], [5, 10, 25, 50], [100, 250, 500, 1_000]]
