"""The two models that are fitted to a wiki's own links. They are kept as arrays: scikit-learn is slow to import."""

import warnings
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import log_softmax

from miner.ranking.graph import Values

HIDDEN_UNITS = 64
EXAMPLES_SHOWN = 250_000
"""In all passes together."""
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
        from sklearn.linear_model import Ridge

        table = signals.to_numpy().astype(np.float64)
        spread = np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)
        direction = Ridge(PENALTY * len(table)).fit(table / spread, linked).coef_ / spread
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
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        means, spreads = signals.mean().to_numpy()[0], signals.std().to_numpy()[0] + 0.05
        # One average example of each kind makes sure that all kinds are known.
        table = np.vstack([_standard(signals, means, spreads), np.zeros((kind_count, signals.width), np.float32)])
        kinds, weights = np.append(kinds, range(kind_count)), np.append(weights, [1] * kind_count)
        classifier = MLPClassifier(
            HIDDEN_UNITS,
            alpha=max(0.05, 1_000 / len(table)),
            learning_rate_init=0.002,
            max_iter=int(np.clip(EXAMPLES_SHOWN // len(table), 6, 60)),
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # It is stopped early on purpose.
            classifier.fit(table, kinds, sample_weight=weights)
        return cls(signals.columns, means, spreads, *classifier.coefs_, *classifier.intercepts_)

    def log_probabilities(self, signals: pl.DataFrame) -> Values:
        """A column for each kind."""
        hidden = (_standard(signals[self.signals], self.means, self.spreads) @ self.inner + self.inner_bias).clip(0)
        return np.asarray(log_softmax(hidden @ self.outer + self.outer_bias, axis=1))


def _standard(signals: pl.DataFrame, means: Values, spreads: Values) -> NDArray[np.float32]:
    return np.asarray((signals.to_numpy() - means) / spreads, np.float32).clip(-5, 5)
