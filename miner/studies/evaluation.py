"""Scores rankings against labels. Intervals are 95%, by resampling whole sources or whole targets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from miner.numbers import Values
from miner.selection.order import READERS_WORTH, by_score

DEPTHS = (100, 250, 500, 1_000)
SHORT_DEPTHS = (1, 5, 10, 25, 50)
DEPTHS_FOR_A_TARGET = (1, 2, 3, 4, 5)
POINTS_ON_A_CURVE = 100
RESAMPLES = 400
CONFIDENCE_STEP = 0.2


class Precision(NamedTuple):
    k: int
    precision: float
    low: float
    high: float


class Band(NamedTuple):
    """The candidates within a range of confidence."""

    least: float
    most: float
    candidates: int
    confidence: float
    precision: float


@dataclass(frozen=True)
class Result:
    ranker: str
    judged: int
    right: int
    overall: list[Precision]
    """Of the first k. A list that is shorter counts its missing places as wrong."""
    per_target: list[Precision]
    """Of the first k sources of a target, averaged over the targets that have as many."""
    curve: list[Precision]
    calibration: list[Band]
    """Empty where the score is no confidence."""


def depths_for(judged: int) -> list[int]:
    """The usual depths, or smaller ones for a small wiki."""
    return [k for k in (*SHORT_DEPTHS, *DEPTHS) if k <= judged][-len(DEPTHS) :]


def judge(ranker: str, scored: pl.DataFrame, depths: list[int], *, is_confidence: bool) -> Result:
    """`scored` has `score`, `demand` and `accepted`."""
    ordered = by_score(scored.with_columns(worth=READERS_WORTH))
    longest = min(DEPTHS[-1], len(ordered))
    along = np.unique(np.linspace(0, longest, POINTS_ON_A_CURVE + 1, dtype=int))[1:].tolist()
    points = _overall(ordered, [*depths, *along])
    return Result(
        ranker=ranker,
        judged=len(ordered),
        right=int(ordered["accepted"].sum()),
        overall=points[: len(depths)],
        per_target=_per_target(ordered),
        curve=points[len(depths) :],
        calibration=_calibration(ordered) if is_confidence else [],
    )


def _overall(ordered: pl.DataFrame, depths: list[int]) -> list[Precision]:
    """One source's links stand or fall together, so a resample repeats or drops all of them."""
    top = ordered.head(4 * max(depths))
    right = top["accepted"].to_numpy()
    sources, groups = np.unique(top["source"].rank("dense").to_numpy(), return_inverse=True)

    def precisions(times: np.ndarray) -> Values:
        hits = np.concatenate([[0], np.cumsum(np.repeat(right, times[groups]))])
        return np.asarray(hits[np.minimum(depths, len(hits) - 1)] / depths)

    resampled = [precisions(times) for times in np.random.default_rng(0).poisson(1, (RESAMPLES, len(sources)))]
    whole = precisions(np.ones(len(sources), int))
    return [_with_interval(*point) for point in zip(depths, whole, np.transpose(resampled), strict=True)]


def _per_target(ordered: pl.DataFrame) -> list[Precision]:
    random, points = np.random.default_rng(0), []
    for k in DEPTHS_FOR_A_TARGET:
        by_target = ordered.group_by("target", maintain_order=True).agg(pl.col("accepted").head(k).mean(), pl.len())
        shares = by_target.filter(pl.col("len") >= k)["accepted"].to_numpy()
        if len(shares):
            resampled = np.array([random.choice(shares, len(shares)).mean() for _ in range(RESAMPLES)])
            points.append(_with_interval(k, shares.mean(), resampled))
    return points


def _with_interval(k: int, precision: float, resampled: Values) -> Precision:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Precision(k, *(round(float(value), 4) for value in (precision, low, high)))


def _calibration(ordered: pl.DataFrame) -> list[Band]:
    least = (pl.col("score").clip(upper_bound=0.999) // CONFIDENCE_STEP * CONFIDENCE_STEP).alias("least")
    bands = ordered.group_by(least).agg(pl.len(), pl.col("score", "accepted").mean()).sort("least")
    bands = bands.select("least", (pl.col("least") + CONFIDENCE_STEP).alias("most"), "len", "score", "accepted")
    return [Band(*row) for row in bands.with_columns(pl.exclude("len").round(4)).rows()]
