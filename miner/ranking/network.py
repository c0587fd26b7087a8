"""The one kind of model: a small network, as plain numbers. `miner.studies.training` fits it."""

from functools import cached_property
from typing import Annotated, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

Number = Annotated[float, Field(ge=-1e30, le=1e30)]
Floats = NDArray[np.float32]


class Checked(BaseModel):
    """Part of a file that may come from anywhere."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Scale(Checked):
    """Makes a signal comparable to the others. A missing one becomes 0."""

    low: Number
    high: Number
    """Nothing beyond these was seen in training, so nothing beyond them is believed."""
    mean: Number
    spread: Annotated[Number, Field(gt=0)]


class Network(Checked):
    """Log-odds = [x, 1] @ direct + max([x, 1] @ inner, 0) @ outer, for the scaled signals x."""

    signals: dict[str, Scale] = Field(min_length=1)
    outputs: list[str] = Field(min_length=1)
    direct: list[list[Number]]
    inner: list[list[Number]]
    outer: list[list[Number]]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        inputs, units, outputs = len(self.signals) + 1, len(self.outer), len(self.outputs)
        for matrix, rows, columns in (
            (self.direct, inputs, outputs),
            (self.inner, inputs, units),
            (self.outer, units, outputs),
        ):
            if len(matrix) != rows or any(len(row) != columns for row in matrix):
                raise ValueError("the weights don't fit the signals")
        return self

    def log_odds(self, signals: pl.DataFrame) -> pl.DataFrame:
        """A column for each output. A signal that is absent, null or NaN is missing."""
        (direct, inner, outer), table = self._matrices, scaled(signals, self.signals)
        found = table @ direct[:-1] + direct[-1] + (table @ inner[:-1] + inner[-1]).clip(0) @ outer
        return pl.DataFrame(found, self.outputs, orient="row")

    @cached_property
    def _matrices(self) -> tuple[Floats, Floats, Floats]:
        outer = np.array(self.outer, np.float32).reshape(-1, len(self.outputs))
        return np.array(self.direct, np.float32), np.array(self.inner, np.float32), outer


def scaled(signals: pl.DataFrame, scales: dict[str, Scale]) -> Floats:
    low, high, mean, spread = np.array([(it.low, it.high, it.mean, it.spread) for it in scales.values()], np.float32).T
    present = set(signals.columns)
    table = np.full((len(signals), len(scales)), np.nan, np.float32, order="F")
    table[:, [name in present for name in scales]] = signals[[name for name in scales if name in present]].to_numpy()
    table.clip(low, high, out=table)
    table -= mean
    table /= spread
    table[np.isnan(table)] = 0
    return table
