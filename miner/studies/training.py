"""The one trainer: fits a network to labelled signals with scikit-learn, and copies it into plain numbers."""

import math
import warnings
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from config.errors import InputError
from miner.numbers import Values, evenly
from miner.ranking.model import Model, Precedents
from miner.ranking.network import Network, Scale, scaled
from miner.ranking.precedents import group_of
from miner.ranking.scorer import RIGHT
from miner.studies.labels import Labelled

FEWEST_OF_EACH_KIND = 10
FEWEST_SOURCES = 5
MOST_EXAMPLES = 50_000
CALIBRATION_FOLDS, VALIDATION_FOLDS = 3, 5
LEAST_SPREAD = 0.05
"""Keeps a signal that hardly varied in training from being magnified."""
WITHOUT_PRECEDENTS = 3
"""One example in so many is shown without the added links' signals, as a draft and a large live wiki give it."""


class Effort(NamedTuple):
    units: int = 32
    members: int = 3
    """So many networks are averaged. With none, it is a logistic regression."""
    passes: int = 12
    penalty: float = 1.0
    linear_share: float = 0.0
    """How much a logistic regression counts beside them. It errs differently, and needs fewer examples."""
    linear_c: float = 0.01


FOR_FEW_LABELS = Effort(linear_share=0.5, linear_c=0.003)
FEWEST_STEPS, EXAMPLES_A_STEP = 200, 200
"""A few passes over a few examples would leave a network as random as it began."""


def fit_network(signals: pl.DataFrame, labels: pl.DataFrame, effort: Effort, weights: Values | None = None) -> Network:
    """`labels` has a column of yes and no for each output."""
    scales = {column.name: _scale(column) for column in signals if column.fill_nan(None).count()}
    table, answers = scaled(signals, scales), labels.to_numpy().astype(np.int8)
    weights = None if weights is None else weights / weights.mean()
    direct, inner, outer = np.zeros((len(scales) + 1, labels.width)), [np.zeros((len(scales) + 1, 0))], []
    # The matrices are small, and idle threads spin where cores are shared. The number of passes is the regulariser.
    with threadpool_limits(1), warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        for output, yes in enumerate(answers.T if effort.linear_share else ()):
            line = LogisticRegression(C=effort.linear_c, max_iter=300).fit(table, yes, weights)
            direct[:, output] = effort.linear_share * np.append(line.coef_[0], line.intercept_)
        for seed in range(effort.members):
            member = MLPClassifier([effort.units], alpha=effort.penalty, max_iter=effort.passes, random_state=seed)
            member.fit(table, answers if labels.width > 1 else answers[:, 0], weights)
            share = (1 - effort.linear_share) / effort.members
            inner.append(np.vstack([member.coefs_[0], member.intercepts_[0]]))
            outer += (share * member.coefs_[1]).tolist()
            direct[-1] += share * member.intercepts_[1]
    return Network(
        signals=scales, outputs=labels.columns, direct=direct.tolist(), inner=np.hstack(inner).tolist(), outer=outer
    )


def train_model(labelled: Labelled) -> Model:
    """Sources that a fit has not seen show how far to trust it. With few labels, the default's verdict weighs more."""
    ranker, rows, precedents = labelled
    rows = rows[evenly(len(rows), MOST_EXAMPLES)]
    _check_enough(rows)
    signals, labels = _inputs(labelled._replace(rows=rows)), rows.select(accepted="accepted")
    blank = pl.int_range(pl.len()) % WITHOUT_PRECEDENTS == 0
    added = [name for name in signals.columns if name not in _inputs(Labelled(ranker, rows.head(1), {})).columns]
    signals = signals.with_columns(pl.when(~blank).then(pl.col(added)))
    # Each fold gets its share of the right ones.
    by_right = rows.group_by("source").agg(pl.col("accepted").sum()).sort("accepted", "source")["source"]
    folds = rows["source"].replace_strict(by_right, np.arange(len(by_right)) % CALIBRATION_FOLDS).to_numpy()
    passes = FEWEST_STEPS // math.ceil(len(rows) / EXAMPLES_A_STEP)
    unseen, effort = np.zeros(len(rows)), FOR_FEW_LABELS._replace(passes=max(FOR_FEW_LABELS.passes, passes))
    for held in (folds == fold for fold in range(CALIBRATION_FOLDS)):
        fitted = fit_network(signals.filter(~held), labels.filter(~held), effort)
        unseen[held] = fitted.log_odds(signals.filter(held)).to_series()
    network = fit_network(signals, labels, effort)
    default = scaled(signals, {RIGHT: network.signals[RIGHT]})
    trust = LogisticRegression().fit(np.column_stack([unseen, default]), rows["accepted"])
    direct = trust.coef_[0, 0] * np.array(network.direct)
    direct[[list(network.signals).index(RIGHT), -1], 0] += trust.coef_[0, 1], trust.intercept_[0]
    weights = {"direct": direct.tolist(), "outer": (trust.coef_[0, 0] * np.array(network.outer)).tolist()}
    network = Network.model_validate(network.model_dump() | weights)
    return Model(
        wiki=ranker.knowledge.site.name,
        network=network,
        precedents={it: list(added) for it, added in precedents.items()},
    )


def cross_validated(labelled: Labelled) -> Values:
    """Each pair's confidence by a model that was given no label of its source."""
    ranker, rows, precedents = labelled
    # Reversed, the titles fall into other groups than those inside a model.
    folds = {source: group_of(source[::-1], VALIDATION_FOLDS) for source in {*precedents, *rows["source"]}}
    log_odds = np.zeros(len(rows))
    for fold in {folds[source] for source in rows["source"]}:
        held = rows["source"].replace_strict(folds) == fold
        known: Precedents = {source: targets for source, targets in precedents.items() if folds[source] != fold}
        model = train_model(Labelled(ranker, rows.filter(~held), known))
        log_odds[held.to_numpy()] = model.log_odds(ranker.training_signals(rows.filter(held), known))
    return np.asarray(expit(log_odds))


def _inputs(labelled: Labelled) -> pl.DataFrame:
    """A large live wiki's survey comes late, so it counts only through the default's verdict, as the encoder does."""
    return labelled.ranker.training_signals(labelled.rows, labelled.precedents).drop(pl.selectors.starts_with("wiki_"))


def _scale(column: pl.Series) -> Scale:
    values = column.drop_nulls().drop_nans().to_numpy().astype(np.float64)
    low, high = float(values.min()), float(values.max())
    # A signal that is either missing or the same tells only that it is there.
    mean = low - 1 if low == high and len(values) < len(column) else float(values.mean())
    return Scale(low=low, high=high, mean=mean, spread=float(np.sqrt(np.mean((values - mean) ** 2))) + LEAST_SPREAD)


def _check_enough(pairs: pl.DataFrame) -> None:
    right, wrong = pairs.filter("accepted"), pairs.filter(~pl.col("accepted"))
    if any(len(kind) < FEWEST_OF_EACH_KIND or kind["source"].n_unique() < FEWEST_SOURCES for kind in (right, wrong)):
        raise InputError(
            "the labels",
            f"{len(right):,} right and {len(wrong):,} wrong candidates are too few to train on. It takes "
            f"{FEWEST_OF_EACH_KIND} of each, from {FEWEST_SOURCES} articles. The default ranker needs no training",
        )
