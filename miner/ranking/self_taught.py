"""Learns from a wiki's own links which mentions its editors link."""

import logging
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.mentions.check import find_candidates
from miner.pages.corpus import IDS
from miner.ranking.graph import Values, cells
from miner.ranking.neighbourhood import Neighbourhood
from miner.ranking.signals import wiki_signals

log = logging.getLogger(__name__)

MOST_EXAMPLES = 5_000
FEWEST_OF_EACH_KIND = 50
# A missing link is by definition a case where the wiki's strongest habits failed, so a close fit to them ranks badly.
# A heavy penalty makes the model listen to all signals instead.
PENALTY = 10.0
# Where linked and plain mentions never overlap, as among generated pages, the log-odds would be infinite.
WIDEST_SPREAD = 3.0
# Editors have had their chance at a mention that is still plain. It is assumed that they miss one good link in four.
SHARE_MISSED = 0.25


class Lesson(NamedTuple):
    """A linear model: the log-odds that a plain mention with these signals should be a link."""

    weights: dict[str, float]
    intercept: float
    informed: bool = True
    """False for the rule of thumb."""

    def log_odds(self, signals: pl.DataFrame) -> Values:
        return np.asarray(signals[list(self.weights)].to_numpy() @ [*self.weights.values()] + self.intercept)


RULE_OF_THUMB = Lesson({"text_cosine": 4.0, "inlink_relatedness": 1.0, "reverse_link": 0.5}, -1.0, informed=False)


def learn_from_links(hood: Neighbourhood) -> Lesson:
    """Every mention that passes the rules, with its page's links hidden, is an example: linked or plain."""
    named = hood.named.tocoo()
    sample = np.sort(np.random.default_rng(0).choice(named.nnz, min(named.nnz, MOST_EXAMPLES), replace=False))
    ids = dict(zip(IDS, (hood.pages[named.row[sample]], hood.pages[named.col[sample]]), strict=True))
    sources, targets = hood.ends(find_candidates(hood.corpus, pl.DataFrame(ids), hide_links=True))
    linked = cells(hood.links, sources, targets) > 0
    if min(linked.sum(), (~linked).sum()) < FEWEST_OF_EACH_KIND:
        log.warning(
            "Too few links to learn from (%d linked and %d plain mentions): ranking by similarity and readers instead",
            linked.sum(),
            (~linked).sum(),
        )
        return RULE_OF_THUMB
    log.info("Learning from %s linked and %s plain mentions", f"{linked.sum():,}", f"{(~linked).sum():,}")
    return fit_lesson(wiki_signals(hood, sources, targets), linked)


def fit_lesson(signals: pl.DataFrame, linked: NDArray[np.bool_]) -> Lesson:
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
    return Lesson(dict(zip(signals.columns, (slope * direction).tolist(), strict=True)), float(intercept))
