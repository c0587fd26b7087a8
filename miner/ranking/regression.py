"""The two models that are fitted to a wiki's own links. Importing scikit-learn takes longer than fitting both."""

from itertools import count
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from miner.ranking.graph import Values

Floats = NDArray[np.float32]

HIDDEN_UNITS = 64
EXAMPLES_SHOWN = 250_000
"""In all passes together."""
EXAMPLES_A_STEP, LEARNING_RATE = 200, 0.002
# A missing link is by definition a case where the wiki's strongest habits failed, so a close fit to them ranks badly.
# A heavy penalty makes the line listen to all signals instead.
PENALTY = 10.0
# Where linked and plain mentions never overlap, as among generated pages, the log-odds would be infinite.
WIDEST_SPREAD = 3.0
# Editors have had their chance at a mention that is still plain. It is assumed that they miss one good link in four.
SHARE_MISSED = 0.25


class Line(NamedTuple):
    """The log-odds that two articles belong together closely enough for a link."""

    weights: dict[str, float]
    intercept: float

    @classmethod
    def fit(cls, signals: pl.DataFrame, linked: NDArray[np.bool_]) -> Self:
        """Ridge regression gives the direction, and a normal curve for each kind of example turns it into log-odds."""
        table = signals.to_numpy().astype(np.float64)
        spread = np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)
        standard = (table - table.mean(axis=0)) / spread
        covariance = standard.T @ standard / len(table) + PENALTY * np.eye(len(spread))
        direction = np.linalg.solve(covariance, linked @ standard / len(table)) / spread
        scores = table @ direction
        yes, no, share = scores[linked], scores[~linked], linked.mean()
        slope = (yes.mean() - no.mean()) / (share * yes.var() + (1 - share) * no.var() + 1e-12)
        slope = min(slope, WIDEST_SPREAD / (scores.std() + 1e-12))
        intercept = np.log(SHARE_MISSED * share / (1 - share)) - slope * (yes.mean() + no.mean()) / 2
        return cls(dict(zip(signals.columns, (slope * direction).tolist(), strict=True)), float(intercept))

    def log_odds(self, signals: pl.DataFrame) -> Values:
        return np.asarray(signals[list(self.weights)].to_numpy() @ [*self.weights.values()] + self.intercept)


class Network(NamedTuple):
    """A classifier with one hidden layer."""

    signals: list[str]
    means: Values
    spreads: Values
    inner: Values
    outer: Values
    inner_bias: Values
    outer_bias: Values

    @classmethod
    def fit(cls, signals: pl.DataFrame, kinds: NDArray[np.integer], weights: Values, kind_count: int) -> Self:
        means, spreads = signals.mean().to_numpy()[0], signals.std().to_numpy()[0] + 0.05
        # One average example of each kind makes sure that all kinds are known.
        table = np.vstack([_standard(signals, means, spreads), np.zeros((kind_count, signals.width), np.float32)])
        kinds, weights = np.append(kinds, range(kind_count)), np.append(weights, [1] * kind_count)
        wanted, passes = np.eye(kind_count, dtype=np.float32)[kinds], int(np.clip(EXAMPLES_SHOWN // len(table), 6, 60))
        layers = descend(table, wanted, weights.astype(np.float32), max(0.05, 1_000 / len(table)), passes)
        return cls(signals.columns, means, spreads, *layers)

    def log_probabilities(self, signals: pl.DataFrame) -> Values:
        """A column for each kind."""
        hidden = (_standard(signals[self.signals], self.means, self.spreads) @ self.inner + self.inner_bias).clip(0)
        return np.asarray(log_softmax(hidden @ self.outer + self.outer_bias, axis=1))


def descend(table: Floats, wanted: Floats, weights: Floats, penalty: float, passes: int) -> list[np.ndarray]:
    """A network's four arrays, by Adam (Kingma and Ba, 2015) on the cross-entropy. `wanted` has a column a kind."""
    random = np.random.RandomState(0)
    inner, inner_bias = _random_layer(random, table.shape[1], HIDDEN_UNITS)
    outer, outer_bias = _random_layer(random, HIDDEN_UNITS, wanted.shape[1])
    arrays, order, steps = [inner, outer, inner_bias, outer_bias], np.arange(len(table)), count(1)
    moments = [np.zeros((2, *array.shape), np.float32) for array in arrays]
    for _ in range(passes):
        order = order[random.permutation(len(order))]
        for rows in np.split(order, range(EXAMPLES_A_STEP, len(order), EXAMPLES_A_STEP)):
            shown, total, step = table[rows], weights[rows].sum(), next(steps)
            hidden = np.maximum(shown @ inner + inner_bias, 0)
            error = (softmax(hidden @ outer + outer_bias, axis=1) - wanted[rows]) * weights[rows, None]
            blame = error @ outer.T * (hidden > 0)
            slopes = shown.T @ blame + penalty * inner, hidden.T @ error + penalty * outer, blame.sum(0), error.sum(0)
            rate = LEARNING_RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for array, slope, (mean, square) in zip(arrays, slopes, moments, strict=True):
                mean += 0.1 * (slope / total - mean)
                square += 0.001 * ((slope / total) ** 2 - square)
                array -= rate * mean / (np.sqrt(square) + 1e-8)
    return arrays


def _random_layer(random: np.random.RandomState, inputs: int, outputs: int) -> tuple[Floats, Floats]:
    bound = np.sqrt(6 / (inputs + outputs))
    drawn = random.uniform(-bound, bound, (inputs + 1, outputs)).astype(np.float32)
    return drawn[:-1], drawn[-1]


def _standard(signals: pl.DataFrame, means: Values, spreads: Values) -> Floats:
    return np.asarray((signals.to_numpy() - means) / spreads, np.float32).clip(-5, 5)
