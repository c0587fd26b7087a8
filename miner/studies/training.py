"""Fits a model to labelled candidates with scikit-learn, and copies it into plain numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from config.errors import InputError
from miner.ranking.graph import Values, evenly
from miner.ranking.learned import UNTRAINED, for_training
from miner.ranking.model import LEAF, Model, Tree
from miner.ranking.precedents import Precedents, group_of
from miner.ranking.wiki_model import Described
from miner.workers import in_order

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


class Ensemble(NamedTuple):
    """A linear model and boosted trees, which err differently. Their log-odds are added."""

    weights: Values
    intercept: float
    boosted: Any

    def log_odds(self, table: Table) -> Values:
        return np.asarray(table @ self.weights + self.intercept + self.boosted.decision_function(table))


def train_model(described: Described, precedents: Precedents) -> Model:
    """The mentions have `accepted`."""
    for_a_part = _trained(described, {}) if precedents else None
    return _trained(described, precedents).model_copy(update={"version": 2, "for_a_part": for_a_part})


def _trained(described: Described, precedents: Precedents) -> Model:
    rows = evenly(len(described.mentions), MOST_EXAMPLES)
    signals, pairs = for_training(described, precedents)[rows], described.mentions[rows]
    _check_enough(pairs)
    model = fit_model(signals, pairs["accepted"].to_numpy(), pairs["source_id"].to_numpy(), [UNTRAINED, "self_taught"])
    added = {source: list(targets) for source, targets in precedents.items()}
    return model.model_copy(update={"wiki": described.near.corpus.site.name, "precedents": added})


def fit_model(
    signals: pl.DataFrame,
    accepted: NDArray[np.bool_],
    groups: np.ndarray,
    priors: Sequence[str] = (),
    boosted: Mapping[str, Any] = BOOSTED,
) -> Model:
    """Groups that a fit has not seen show how far to trust it. With few labels, the `priors` signals weigh more."""
    table, places = signals.to_numpy(), [signals.get_column_index(name) for name in priors]
    # The matrices are small, and idle threads spin where cores are shared.
    with threadpool_limits(1):
        known, held = zip(*StratifiedGroupKFold(CALIBRATION_FOLDS).split(table, accepted, groups), strict=True)
        fit, *of_folds = in_order(lambda rows: _fit(table[rows], accepted[rows], boosted), [slice(None), *known])
        unseen = np.zeros(len(table))
        for rows, of_fold in zip(held, of_folds, strict=True):
            unseen[rows] = of_fold.log_odds(table[rows])
        trust = LogisticRegression().fit(np.column_stack([unseen, table[:, places]]), accepted)
    scale = trust.coef_[0, 0]
    weights = scale * fit.weights
    weights[places] += trust.coef_[0, 1:]
    trees = [_plain_tree(tree.tree_, scale * fit.boosted.learning_rate) for (tree,) in fit.boosted.estimators_]
    return Model.of(signals.columns, weights, trust.intercept_[0] + scale * fit.intercept, trees)


def cross_validated(described: Described, precedents: Precedents) -> Values:
    """Each pair's confidence by a model that was given no label of its source."""
    sources = described.mentions["source"]
    # Reversed, the titles fall into other groups than those inside a model.
    folds = {source: group_of(source[::-1], VALIDATION_FOLDS) for source in {*precedents, *sources}}
    log_odds = np.zeros(len(sources))
    for fold in {folds[source] for source in sources}:
        held = sources.replace_strict(folds) == fold
        known = {source: targets for source, targets in precedents.items() if folds[source] != fold}
        model = _trained(described.only(~held), known)
        log_odds[held.to_numpy()] = model.log_odds(for_training(described.only(held), known))
    return np.asarray(expit(log_odds))


def _check_enough(pairs: pl.DataFrame) -> None:
    right, wrong = pairs.filter("accepted"), pairs.filter(~pl.col("accepted"))
    if any(len(kind) < FEWEST_OF_EACH_KIND or kind["source"].n_unique() < FEWEST_SOURCES for kind in (right, wrong)):
        raise InputError(
            "the labels",
            f"{len(right):,} right and {len(wrong):,} wrong candidates are too few to train on. It takes "
            f"{FEWEST_OF_EACH_KIND} of each, from {FEWEST_SOURCES} articles. The default ranker needs no training",
        )


def _fit(table: Table, accepted: NDArray[np.bool_], settings: Mapping[str, Any]) -> Ensemble:
    scaler = StandardScaler()
    linear = LogisticRegression(**LINEAR).fit(scaler.fit_transform(table.astype(np.float64)), accepted)
    weights = linear.coef_[0] / scaler.scale_
    boosted = GradientBoostingClassifier(init="zero", **settings).fit(table, accepted)
    return Ensemble(weights, linear.intercept_[0] - weights @ scaler.mean_, boosted)


def _plain_tree(tree: Any, scale: float) -> Tree:
    is_leaf = tree.children_left == tree.children_right
    return Tree(
        signal=np.where(is_leaf, LEAF, tree.feature).tolist(),
        threshold=np.where(is_leaf, 0, tree.threshold).tolist(),
        left=tree.children_left.tolist(),
        right=tree.children_right.tolist(),
        value=np.where(is_leaf, scale * tree.value.ravel(), 0).tolist(),
    )
