"""The report's figures as plain data, for `--format json`."""

from typing import Any

import numpy as np

from miner.studies.navigability.agents import BLIND, FEATURES, GUIDED, SHORTEST, Value
from miner.studies.navigability.effect import Change, Comparison, Effect
from miner.studies.navigability.study import HUMANS, Study

GAMES_BETWEEN_WEIGHTS = 10


def summary(study: Study, comparison: Comparison | None) -> dict[str, Any]:
    training = study.agents.training
    return {
        "wiki": study.shape._asdict(),
        "missions": len(study.missions),
        "search_limit": study.agents.limit,
        "humans": _humans(study) if HUMANS in study.times else None,
        "shortest": study.performance(SHORTEST)._asdict(),
        "agents": {name: study.performance(name)._asdict() for name in BLIND + GUIDED},
        "power_laws": {name: law._asdict() for name, law in study.power_laws.items()},
        "link_lengths": study.lengths._asdict(),
        "weights": {"td": _weights(training[-1]), "best_first": _weights(study.agents.tuned)},
        "training": [
            {"games": games} | _weights(training[games]) for games in range(0, len(training), GAMES_BETWEEN_WEIGHTS)
        ],
        "before_and_after": comparison
        and {
            "already_there": comparison.already_there,
            "ours": _effect(comparison.ours),
            "random": _effect(comparison.random),
        },
    }


def _humans(study: Study) -> dict[str, float]:
    missions = study.performance(HUMANS)
    return {
        "median": missions.median,
        "mean": missions.mean,
        "games": len(study.game_times),
        "game_median": float(np.median(study.game_times)),
        "game_mean": float(study.game_times.mean()),
    }


def _weights(value: Value) -> dict[str, float]:
    return dict(zip(FEATURES, value.weights.round(4).tolist(), strict=True))


def _effect(effect: Effect) -> dict[str, Any]:
    return {
        "links": effect.links,
        "humans": effect.humans and _change(effect.humans),
        "missions": {name: _change(change) for name, change in effect.missions.items()},
        "towards_targets": {name: _change(change) for name, change in effect.towards_targets.items()},
    }


def _change(change: Change) -> dict[str, Any]:
    return change._asdict() | {"saved": change.saved}
