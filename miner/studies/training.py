"""Fits a model to labelled candidates with scikit-learn, and copies it into plain numbers."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from config.errors import InputError
from miner.ranking.graph import Values
from miner.ranking.learned import SELF_TAUGHT, Survey
from miner.ranking.model import LEAF, Model, Tree
from miner.ranking.neighbourhood import evenly
from miner.ranking.precedents import Precedents, group_of

FEWEST_OF_EACH_KIND = 10
FEWEST_SOURCES = 5
MOST_EXAMPLES = 50_000
CALIBRATION_FOLDS = 3
VALIDATION_FOLDS = 5
LINEAR = {"C": 0.003, "max_iter": 1_000}
BOOSTED = {
    "n_estimators": 250,
    "learning_rate": 0.02,
    "max_depth": 8,
    "max_features": 0.08,
    "subsample": 0.5,
    "min_samples_leaf": 10,
    "random_state": 0,
}

Table = NDArray[np.float32]


class Fit(NamedTuple):
    """A linear model and boosted trees, which err differently. Their log-odds are added."""

    weights: Values
    intercept: float
    boosted: Any

    def log_odds(self, table: Table) -> Values:
        return np.asarray(table @ self.weights + self.intercept + self.boosted.decision_function(table))


def train_model(surveyed: Survey, precedents: Precedents) -> Model:
    """The survey's pairs have `accepted`."""
    rows = evenly(len(surveyed.pairs), MOST_EXAMPLES)
    signals, pairs = surveyed.with_precedents(precedents)[rows], surveyed.pairs[rows]
    _check_enough(pairs)
    table, accepted = signals.to_numpy(), pairs["accepted"].to_numpy()
    self_taught = signals.columns.index(SELF_TAUGHT)
    # The matrices are small, and idle threads spin where cores are shared.
    with threadpool_limits(1):
        # Sources that a fit has not seen show how far to trust it. With few labels, the wiki's own links weigh more.
        unseen = np.zeros(len(table))
        for known, held in StratifiedGroupKFold(CALIBRATION_FOLDS).split(table, accepted, pairs["source_id"]):
            unseen[held] = _fit(table[known], accepted[known]).log_odds(table[held])
        trust = LogisticRegression().fit(np.column_stack([unseen, table[:, self_taught]]), accepted)
        fit = _fit(table, accepted)
    scale, for_self_taught = trust.coef_[0]
    weights = scale * fit.weights
    weights[self_taught] += for_self_taught
    return Model(
        format="desirelines-ranker",
        version=1,
        wiki=surveyed.hood.corpus.site.name,
        signals=signals.columns,
        weights=weights.tolist(),
        intercept=trust.intercept_[0] + scale * fit.intercept,
        trees=[_plain_tree(tree.tree_, scale * fit.boosted.learning_rate) for (tree,) in fit.boosted.estimators_],
        precedents={source: list(targets) for source, targets in precedents.items()},
    )


def cross_validated(surveyed: Survey, precedents: Precedents) -> Values:
    """Each pair's log-odds by a model that was given no label of its source."""
    sources = surveyed.pairs["source"]
    # Reversed, the titles fall into other groups than those inside a model.
    folds = {source: group_of(source[::-1], VALIDATION_FOLDS) for source in {*precedents, *sources}}
    log_odds = np.zeros(len(sources))
    for fold in {folds[source] for source in sources}:
        held = sources.replace_strict(folds) == fold
        known = {source: targets for source, targets in precedents.items() if folds[source] != fold}
        model = train_model(surveyed.only(~held), known)
        log_odds[held.to_numpy()] = model.log_odds(surveyed.only(held).with_precedents(known))
    return log_odds


def _check_enough(pairs: pl.DataFrame) -> None:
    right, wrong = pairs.filter("accepted"), pairs.filter(~pl.col("accepted"))
    if any(len(kind) < FEWEST_OF_EACH_KIND or kind["source"].n_unique() < FEWEST_SOURCES for kind in (right, wrong)):
        raise InputError(
            "the labels",
            f"{len(right):,} right and {len(wrong):,} wrong candidates are too few to train on. It takes "
            f"{FEWEST_OF_EACH_KIND} of each, from {FEWEST_SOURCES} articles. The default ranker needs no training",
        )


def _fit(table: Table, accepted: NDArray[np.bool_]) -> Fit:
    scaler = StandardScaler()
    linear = LogisticRegression(**LINEAR).fit(scaler.fit_transform(table.astype(np.float64)), accepted)
    weights = linear.coef_[0] / scaler.scale_
    boosted = GradientBoostingClassifier(init="zero", **BOOSTED).fit(table, accepted)
    return Fit(weights, linear.intercept_[0] - weights @ scaler.mean_, boosted)


def _plain_tree(tree: Any, scale: float) -> Tree:
    is_leaf = tree.children_left == tree.children_right
    return Tree(
        signal=np.where(is_leaf, LEAF, tree.feature).tolist(),
        threshold=np.where(is_leaf, 0, tree.threshold).tolist(),
        left=tree.children_left.tolist(),
        right=tree.children_right.tolist(),
        value=np.where(is_leaf, scale * tree.value.ravel(), 0).tolist(),
    )
