import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from miner.ranking.network import scaled
from miner.studies.training import Effort, fit_network

TABLE = np.random.default_rng(0).normal(size=(450, 6)).astype(np.float32)
SIGNALS = pl.DataFrame(TABLE * np.arange(1, 7) + 3, list("abcdef"))
LABELS = pl.DataFrame({"one": TABLE[:, 0] * TABLE[:, 1] + TABLE[:, 2] > 0, "other": TABLE[:, 3] > 0.5})
LINE = Effort(members=0, linear_share=1, linear_c=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_plain_network_gives_scikit_learns_numbers():
    weights = 1 + 2 * (TABLE[:, 5] > 0).astype(np.float64)
    network = fit_network(SIGNALS, LABELS, Effort(units=8, members=1, passes=8, penalty=2), weights)
    table, peer = scaled(SIGNALS, network.signals), MLPClassifier([8], alpha=2, max_iter=8, random_state=0)
    peer.fit(table, LABELS.to_numpy(), weights / weights.mean())
    assert expit(network.log_odds(SIGNALS).to_numpy()) == pytest.approx(peer.predict_proba(table), abs=1e-5)


def test_without_members_it_is_a_logistic_regression():
    network = fit_network(SIGNALS, LABELS.select("one"), LINE)
    table = scaled(SIGNALS, network.signals)
    expected = LogisticRegression().fit(table, LABELS["one"]).decision_function(table)
    assert network.log_odds(SIGNALS)["one"].to_numpy() == pytest.approx(expected, abs=1e-4)


def test_a_line_is_calibrated_and_survives_constant_and_perfect_signals():
    random = np.random.default_rng(0)
    linked = pl.DataFrame({"linked": (yes := random.random(20_000) < 0.3)})
    line = fit_network(pl.DataFrame({"useful": random.normal(yes * 1.5), "constant": 0.1}), linked, LINE)
    at_0, at_1 = line.log_odds(pl.DataFrame({"useful": [0.0, 1.0], "constant": [0.1, 7.0]}))["linked"]
    assert (at_0, at_1 - at_0) == pytest.approx((np.log(3 / 7) - 1.5**2 / 2, 1.5), abs=0.05)
    odds = fit_network(perfect := pl.DataFrame({"perfect": yes * 1.0}), linked, LINE).log_odds(perfect)["linked"]
    assert odds.is_finite().all()
    assert ((odds > 0) == linked["linked"]).all()


def test_a_missing_signal_is_usual_and_an_extreme_one_is_the_most_that_was_seen():
    network, row = fit_network(SIGNALS, LABELS, Effort(members=1)), SIGNALS.head(1)

    def with_a(value):
        return network.log_odds(row.with_columns(a=pl.lit(value, pl.Float64))).row(0)

    assert network.log_odds(row.drop("a")).row(0) == with_a(None) == with_a(np.nan) == with_a(SIGNALS["a"].mean())
    assert with_a(1e9) == with_a(SIGNALS["a"].max()) != with_a(None)
