"""Runs every ranker on the same labelled candidates."""

from collections.abc import Collection
from typing import NamedTuple

from scipy.special import expit

from config.errors import InputError, SettingsError
from miner.numbers import Values
from miner.pages.corpus import Pages
from miner.ranking.classic import NAMES, ClassicRanker
from miner.ranking.model import Trained
from miner.studies.evaluation import Result, depths_for, judge
from miner.studies.labels import Labelled
from miner.traces.demand import Demand


class Comparison(NamedTuple):
    wiki: str
    sources: int
    candidates: int
    right: int
    results: list[Result]


def compare_rankers(
    labelled: Labelled,
    demand: Demand,
    pages: Pages,
    *,
    trained: Trained | None = None,
    cross_validate: bool = False,
    targets: Collection[str] | None = None,
) -> Comparison:
    """Only mentions that break no rule and have one of `targets` are judged, and none that `trained` has seen."""
    ranker, rows, _ = labelled
    judged = (rows["rejections"] == "") & (targets is None or rows["target"].is_in(list(targets)))
    if not judged.any():
        raise SettingsError("none of the candidates has a target that --judged-targets lists")
    confidences: dict[str, Values] = {"learned": rows["score"].to_numpy()}
    if trained:
        if not (judged := judged & ~rows["source"].is_in(list(trained.precedents))).any():
            raise InputError("the ranker", "it was trained on all of these sources: use others, or --cross-validate")
        confidences["trained"] = expit(trained.log_odds(ranker.training_signals(rows, trained.precedents)))
    if cross_validate:
        from miner.studies.training import cross_validated

        confidences["cross-validated"] = cross_validated(labelled)
    rows = rows.drop("signals")
    pool, depths = rows.filter(judged), depths_for(int(judged.sum()))
    classics = (ClassicRanker(name, ranker.knowledge, pages) for name in NAMES)
    results = [judge(it.name, it.scored(pool, demand.traffic), depths, is_confidence=False) for it in classics]
    for name, values in confidences.items():
        results.append(judge(name, rows.with_columns(score=values).filter(judged), depths, is_confidence=True))
    return Comparison(pages.site.name, pool["source"].n_unique(), len(pool), int(pool["accepted"].sum()), results)
