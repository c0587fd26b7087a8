"""Tells an effect from luck, when many are tested at once."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import gammaln

FALSE_DISCOVERY_RATE = 0.01

Numbers = NDArray[np.float64]


def beyond_chance(counts: pl.DataFrame, tests: int) -> pl.Series:
    """Which rows pass Fisher's exact test, corrected by Benjamini and Hochberg for `tests` that could have been made.

    The four columns are the hits and the size of a group, then those of everyone, the group included. The group's
    share of hits must be the greater.
    """
    chances = tail_chance(*(column.to_numpy().astype(np.float64) for column in counts))
    ordered = np.sort(chances)
    passing = ordered[ordered * max(tests, len(ordered)) <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1)]
    return pl.Series(chances <= passing.max(initial=-1))


def tail_chance(hits: Numbers, size: Numbers, all_hits: Numbers, everyone: Numbers) -> Numbers:
    """The chance of this many hits or more in a group drawn at random, or very slightly more than it.

    The hypergeometric tail falls faster than the geometric series of its first two terms, which is summed instead.
    """
    misses, all_misses = size - hits, everyone - all_hits
    first = np.exp(_log_choose(all_hits, hits) + _log_choose(all_misses, misses) - _log_choose(everyone, size))
    ratio = (all_hits - hits) * misses / ((hits + 1) * (all_misses - misses + 1))
    return np.asarray(first / (1 - ratio))


def _log_choose(total: Numbers, chosen: Numbers) -> Numbers:
    return np.asarray(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))
