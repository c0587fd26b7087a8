"""Runs every ranker on the same labelled candidates."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from config.errors import InputError, SettingsError
from miner.ranking import classic, learned
from miner.ranking.graph import LinkGraph, Values
from miner.ranking.model import read_model
from miner.studies.evaluation import Result, depths_for, judge
from miner.studies.labels import Labelled
from miner.traces.demand import Demand


@dataclass(frozen=True)
class Comparison:
    wiki: str
    sources: int
    candidates: int
    right: int
    results: list[Result]


def compare_rankers(
    labelled: Labelled,
    demand: Demand,
    *,
    model_file: Path | None = None,
    cross_validate: bool = False,
    targets: Collection[str] | None = None,
) -> Comparison:
    """Only pairs with one of `targets` are judged, and none from a source that the model was trained on."""
    corpus, _, precedents = labelled
    model = read_model(model_file) if model_file else None
    described = labelled.described(demand.traffic, model.precedents if model else ())
    pairs = described.mentions
    judged = pairs["target"].is_in(list(targets)) if targets is not None else pairs["target"].is_not_null()
    if not judged.any():
        raise SettingsError("none of the candidates has a target that --judged-targets lists")
    if model and model_file:
        judged &= ~pairs["source"].is_in(list(model.precedents))
        if not judged.any():
            raise InputError(model_file, "it was trained on all of these sources: use others, or --cross-validate")

    untrained = learned.answers(described.signals, learned.shipped().models)
    confidences: dict[str, Values] = {"learned": learned.confidence(untrained)}
    if model and model_file:
        confidences["trained"] = learned.trained(described, model, model_file)
    if cross_validate:
        from miner.studies.training import cross_validated

        confidences["cross-validated"] = cross_validated(described, precedents)
    pool, graph = pairs.filter(judged), LinkGraph.of(corpus, demand.traffic)
    depths = depths_for(len(pool))
    results = [judge(name, classic.scored(name, pool, graph), depths, is_confidence=False) for name in classic.RANKERS]
    for name, values in confidences.items():
        scored = pairs.with_columns(score=pl.Series(values)).filter(judged)
        results.append(judge(name, scored, depths, is_confidence=True))
    return Comparison(corpus.site.name, pool["source"].n_unique(), len(pool), int(pool["accepted"].sum()), results)
