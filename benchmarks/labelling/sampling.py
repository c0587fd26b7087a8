"""Draws candidates with known chances, so that each drawn row's weight says how many it stands for."""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.labelling.candidates import MENTION, PAIR

BAND_EDGES = (0.05, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 0.95)
# Few rounds heed the bands: one that can't be filled would squeeze the others' chances towards nothing.
ROUNDS_FOR_BANDS, ROUNDS = 3, 200


class Design(NamedTuple):
    shares: tuple[int, ...]
    """Of the rows, in percent, for each band of scores."""
    per_source: int
    per_target: int


FOR_MEASURING = Design((10, 8, 12, 14, 14, 14, 14, 6, 8), per_source=6, per_target=60)
DESIGNS = {
    "test": FOR_MEASURING,
    "backtest": FOR_MEASURING,
    "training": Design((5, 7, 16, 15, 15, 15, 16, 6, 5), per_source=10, per_target=15),
}


def drawn(pool: pl.DataFrame, rows: int, design: Design, random: np.random.Generator) -> pl.DataFrame:
    """A systematic sample along the sources, which holds each source to its share, give or take a row."""
    if len(pool) <= rows:
        return pool.with_columns(weight=pl.lit(1.0))
    pool = pool.sort(pl.col("source").hash(int(random.integers(2**32))), "score", *MENTION)
    chances = _chances(pool, rows, design)
    is_drawn = np.diff(np.floor(np.cumsum([random.random(), *chances]))) > 0
    return pool.with_columns(weight=1 / chances).filter(is_drawn)


def _chances(pool: pl.DataFrame, rows: int, design: Design) -> np.ndarray:
    """They add up to `rows`, or to less where the limits for a source and a target leave too few."""
    bands = np.digitize(pool["score"].to_numpy(), BAND_EDGES)
    sources, targets = (pool[column].rank("dense").to_numpy() for column in PAIR)
    # A claim may pass 1, so that a crowded source gives up the rows of plentiful bands first.
    claims, quotas = np.ones(len(pool)), np.array(design.shares) * rows / 100
    for done in range(ROUNDS):
        if done < ROUNDS_FOR_BANDS:
            claims *= quotas[bands] / np.bincount(bands, claims)[bands]
        for groups, most in ((sources, design.per_source), (targets, design.per_target)):
            claims *= np.minimum(1, most / np.bincount(groups, np.minimum(1, claims))[groups])
        claims *= rows / np.minimum(1, claims).sum()
    return np.minimum(1, claims)


def beyond(pool: pl.DataFrame, earlier: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The candidates that no draw from the earlier pools stands for: new pairs, and known pairs on other words."""
    unseen = pool.join(earlier, MENTION, "anti")
    return {"new": unseen.join(earlier, PAIR, "anti"), "moved": unseen.join(earlier, PAIR, "semi")}
