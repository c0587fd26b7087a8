import numpy as np
import polars as pl
import pytest
from miner.ranking.regression import Line, descend
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier

from miner.ranking import regression

TABLE = np.random.default_rng(0).normal(size=(450, 6)).astype(np.float32)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_network_is_the_one_that_scikit_learn_fits():
    kinds, weights = TABLE[:, :4].argmax(axis=1), 1 + 2 * (TABLE[:, 5] > 0).astype(np.float32)
    peer = MLPClassifier(
        regression.HIDDEN_UNITS, alpha=2, learning_rate_init=regression.LEARNING_RATE, max_iter=8, random_state=0
    ).fit(TABLE, kinds, sample_weight=weights)
    ours = descend(TABLE, np.eye(4, dtype=np.float32)[kinds], weights, 2, 8)
    for array, expected in zip(ours, [*peer.coefs_, *peer.intercepts_], strict=True):
        assert array == pytest.approx(expected, abs=1e-5)


def test_the_line_runs_as_a_ridge_regression_does():
    table, linked = TABLE * np.arange(1, 7) + 3, TABLE[:, 0] + TABLE[:, 1] > 0.5
    spread = table.std(axis=0)
    expected = Ridge(regression.PENALTY * len(table)).fit(table / spread, linked).coef_ / spread
    *ours, constant = Line.fit(pl.DataFrame(table).with_columns(constant=1.0), linked).weights.values()
    assert np.divide(ours, ours[0]) == pytest.approx(expected / expected[0])
    assert constant == 0
