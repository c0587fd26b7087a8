"""The order in which the reader meets its examples, such that half of the labels are read before they are learned."""

from collections.abc import Iterator, Sequence

import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.labelling.articles import part_of
from benchmarks.reader.examples import Example
from benchmarks.reader.training import Trainer
from miner.encoder.reading import READINGS

FIRST_HALF, SECOND_HALF = (9, 8, 7, 6), (5, 4, 3, 2)
"""Parts of the sources, in the order in which they are learned."""
HELD_OUT = SECOND_HALF[-1]
IS_RIGHT = pl.col("kind").is_in(["valuable", "minor", "ok"])
READ_AS_RIGHT = pl.col("read_valuable") + pl.col("read_minor")


def in_parts(examples: Sequence[Example], *parts: int) -> list[Example]:
    return [example for example in examples if part_of(example.source) in parts]


def readings_of(trainer: Trainer, examples: Sequence[Example]) -> pl.DataFrame:
    keys = pl.DataFrame([example[:-1] for example in examples], Example._fields[:-1], orient="row")
    return keys.hstack(pl.DataFrame(trainer.read(examples), READINGS, orient="row"))


def auc_of(rows: pl.DataFrame, score: pl.Expr = READ_AS_RIGHT) -> float:
    return float(roc_auc_score(*rows.select(IS_RIGHT, score)))


def own_links(trainer: Trainer, examples: list[Example]) -> None:
    trainer.learn(examples, 1.5e-3, 6e-4)
    trainer.freeze_lower_layers()


def first_half(trainer: Trainer, labelled: list[Example], lenient: list[Example]) -> Iterator[tuple[str, int]]:
    """Pauses after each lesson, with what it was and how many labels it added."""
    unread = {example.source for example in in_parts(labelled, *SECOND_HALF)}
    lenient = [example for example in lenient if example.source not in unread]
    trainer.learn(lenient, 1e-3, 1e-3)
    yield "lenient labels", len(lenient)
    for parts in (FIRST_HALF[:1], FIRST_HALF[1:2], FIRST_HALF[2:]):
        trainer.learn(examples := in_parts(labelled, *parts), 1e-3, 1e-3)
        yield "labels", len(examples)
    trainer.learn(in_parts(labelled, *FIRST_HALF), 8e-4, 6e-4)
    yield "second pass", 0


def labels(trainer: Trainer, labelled: list[Example], lenient: list[Example]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Gives what the reader made of each part of the second half before it learned it, and the learning curve."""
    held, readings, count = in_parts(labelled, HELD_OUT), [], 0
    curve = [("own links", count, auc_of(readings_of(trainer, held)))]
    for lesson, added in first_half(trainer, labelled, lenient):
        count += added
        curve.append((lesson, count, auc_of(readings_of(trainer, held))))
    for part in SECOND_HALF:
        readings.append(readings_of(trainer, examples := in_parts(labelled, part)))
        trainer.learn(examples, 6e-4, 6e-4)
    curve.append(("labels", count + sum(map(len, readings[:-1])), auc_of(readings[-1])))
    trainer.learn(in_parts(labelled, *SECOND_HALF), 6e-4, 1e-4)
    return pl.concat(readings), pl.DataFrame(curve, ["after", "labels", "auc"], orient="row")


def new_targets(trainer: Trainer, labelled: list[Example], lenient: list[Example]) -> pl.DataFrame:
    """Learns the labels of half of the targets, and reads the rest. On a large wiki nearly every target is new."""

    def is_taught(example: Example) -> bool:
        return part_of(example.target) % 2 == 0

    trainer.learn(list(filter(is_taught, lenient)), 1e-3, 1e-3)
    trainer.learn(taught := list(filter(is_taught, labelled)), 1e-3, 1e-3)
    trainer.learn(taught, 8e-4, 3e-4)
    return readings_of(trainer, [example for example in labelled if not is_taught(example)])
