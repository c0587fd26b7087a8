"""Scores rankings against labels. Intervals are 95%."""

from typing import NamedTuple

import numpy as np
import polars as pl

from miner.selection.order import by_score

DEPTHS = (100, 250, 500, 1_000)
SHORT_DEPTHS = (1, 5, 10, 25, 50)
DEPTHS_FOR_A_TARGET = (1, 2, 3, 4, 5)
POINTS_ON_A_CURVE = 100
Z = 1.96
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


class Result(NamedTuple):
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
    ordered = by_score(scored.with_columns(worth="demand"))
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
    return [_precision(k, ordered.head(k), "source", places=k) for k in depths]


def _per_target(ordered: pl.DataFrame) -> list[Precision]:
    firsts = {k: ordered.filter(pl.len().over("target") >= k).group_by("target").head(k) for k in DEPTHS_FOR_A_TARGET}
    return [_precision(k, rows, "target", places=len(rows)) for k, rows in firsts.items() if len(rows)]


def _precision(k: int, rows: pl.DataFrame, group: str, places: int) -> Precision:
    """Wilson's interval. The rows of one group may stand or fall together, and then count as fewer."""
    share = int(rows["accepted"].sum()) / places
    surplus = rows.group_by(group).agg(surplus=(pl.col("accepted") - share).sum())["surplus"].to_numpy()
    variance = (np.square(surplus).sum() + (places - len(rows)) * share**2) / places**2
    size = min(places, share * (1 - share) / variance) if variance else places
    spread = Z * np.sqrt(size * share * (1 - share) + Z**2 / 4)
    low, high = (np.clip((size * share + Z**2 / 2 + side * spread) / (size + Z**2), 0, 1) for side in (-1, 1))
    return Precision(k, *(round(float(value), 4) for value in (share, low, high)))


def _calibration(ordered: pl.DataFrame) -> list[Band]:
    least = (pl.col("score").clip(upper_bound=0.999) // CONFIDENCE_STEP * CONFIDENCE_STEP).alias("least")
    bands = ordered.group_by(least).agg(pl.len(), pl.col("score", "accepted").mean()).sort("least")
    bands = bands.select("least", (pl.col("least") + CONFIDENCE_STEP).alias("most"), "len", "score", "accepted")
    return [Band(*row) for row in bands.with_columns(pl.exclude("len").round(4)).rows()]
