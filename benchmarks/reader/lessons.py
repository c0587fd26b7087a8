"""The order in which the reader meets its examples, such that some labels are read before they are learned."""

import random
from collections.abc import Sequence

import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.labelling.articles import part_of
from benchmarks.reader.examples import Example
from benchmarks.reader.training import Trainer
from miner.encoder.reading import READINGS

HELD_TARGETS, HELD_SOURCES = (0, 1), (2,)
"""Parts of each. On a large wiki most targets are new, but the most mentioned ones are not."""
CURVE_SHARES, CURVE_ROWS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1), 2_500
IS_RIGHT = pl.col("kind").is_in(["valuable", "minor", "ok"])


def is_held(example: Example) -> bool:
    return part_of(example.target) in HELD_TARGETS or part_of(example.source) in HELD_SOURCES


def readings_of(trainer: Trainer, examples: Sequence[Example]) -> pl.DataFrame:
    keys = pl.DataFrame([example[:-1] for example in examples], Example._fields[:-1], orient="row")
    return keys.hstack(pl.DataFrame(trainer.read(examples), READINGS, orient="row"))


def auc_of(readings: pl.DataFrame) -> float:
    return float(roc_auc_score(*readings.select(IS_RIGHT, pl.col("read_valuable") + pl.col("read_minor"))))


def teach(
    trainer: Trainer, own: list[Example], once: list[Example], taught: list[Example], held: list[Example]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Gives what the reader made of the held labels before it learned them, and the learning curve.

    The labels in `once` are less like those that it will meet, so they come only in the first pass.
    """
    chance = random.Random(0)
    first, watched = chance.sample(once + taught, len(once + taught)), chance.sample(held, CURVE_ROWS)
    trainer.learn(own, 1.5e-3, 1.5e-3)
    curve = [("own links", 0, auc_of(readings_of(trainer, watched)))]
    for share in CURVE_SHARES:
        trainer.learn(first[curve[-1][1] : (count := round(share * len(first)))], 1.4e-3, 1.4e-3)
        curve.append(("labels", count, auc_of(readings_of(trainer, watched))))
    trainer.learn(taught, 1.2e-3, 3e-4)
    curve.append(("second pass", len(first), auc_of(readings_of(trainer, watched))))
    readings = readings_of(trainer, held)
    trainer.learn(held + taught[::3], 8e-4, 8e-4)
    trainer.learn(held + taught[1::3], 6e-4, 1e-4)
    return readings, pl.DataFrame(curve, ["after", "labels", "auc"], orient="row")
