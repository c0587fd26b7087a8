"""Discrete power laws, fitted and tested after Clauset, Shalizi and Newman (2009)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import zeta

Counts = NDArray[np.int64]

EXPONENTS = np.arange(101, 1001) / 100
SHORTEST_TAIL, FEWEST_DIFFERENT_VALUES = 50, 4
# Over a narrower range, such as the last pages of a small wiki, any falling curve passes for a steep law.
NARROWEST_SPAN = 2
MOST_STARTS = 60
SYNTHETIC_SETS = 100
LEAST_P = 0.1
LARGEST_DRAW = 100_000


class PowerLaw(NamedTuple):
    """Pr(x) is proportional to x ** -alpha from x_min on."""

    alpha: float
    x_min: int
    tail: int
    """How many of the values are x_min or more."""
    distance: float
    """Kolmogorov and Smirnov's, between the tail and the law."""
    p: float | None = None
    """How often data drawn from the law fit as badly. Under LEAST_P, the tail is not a power law."""

    def expected(self, values: Counts) -> NDArray[np.float64]:
        """How many times each value should occur."""
        return np.asarray(self.tail * values**-self.alpha / zeta(self.alpha, self.x_min))


def fit_power_law(values: Counts, random: np.random.Generator) -> PowerLaw | None:
    """None if there are too few values to tell."""
    starts = np.unique(values)
    if len(starts) > MOST_STARTS:
        starts = np.unique(starts[np.geomspace(1, len(starts), MOST_STARTS).round().astype(int) - 1])
    log_sums = np.log(zeta(EXPONENTS, starts[:, None]))
    law = _fit(values, starts, log_sums)
    if law is None:
        return None
    body = values[values < law.x_min]
    below = np.cumsum(law.expected(np.arange(law.x_min, law.x_min + LARGEST_DRAW))) / law.tail
    distances = []
    for in_tail in random.binomial(len(values), law.tail / len(values), SYNTHETIC_SETS):
        tail = law.x_min + np.searchsorted(below, random.random(in_tail))
        if refit := _fit(np.append(tail, random.choice(body, len(values) - in_tail)), starts, log_sums):
            distances.append(refit.distance)
    return law._replace(p=float(np.mean(np.array(distances) >= law.distance)) if distances else None)


def _fit(values: Counts, starts: Counts, log_sums: NDArray[np.float64]) -> PowerLaw | None:
    """The likeliest exponent for each possible x_min, and of those the law that lies closest to its tail."""
    different, counts = np.unique(values, return_counts=True)
    laws = []
    for x_min, log_sum in zip(starts, log_sums, strict=True):
        xs, weights = different[different >= x_min], counts[different >= x_min]
        tail = int(weights.sum())
        if tail < SHORTEST_TAIL or len(xs) < FEWEST_DIFFERENT_VALUES or xs[-1] < NARROWEST_SPAN * x_min:
            break
        alpha = EXPONENTS[np.argmin(tail * log_sum + EXPONENTS * (weights @ np.log(xs)))]
        if alpha == EXPONENTS[-1]:
            continue
        # The widest gap between two step functions is at one of the data's steps or just before it.
        up_to = np.cumsum(weights) / tail
        observed = np.concatenate([up_to, up_to - weights / tail])
        fitted = 1 - zeta(alpha, np.concatenate([xs + 1, xs])) / zeta(alpha, x_min)
        laws.append(PowerLaw(float(alpha), int(x_min), tail, float(np.abs(observed - fitted).max())))
    return min(laws, key=lambda law: law.distance, default=None)
