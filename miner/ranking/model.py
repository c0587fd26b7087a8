"""A trained ranker, and the JSON file that holds it. docs/ranking.md describes the format."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, Self

import numpy as np
import polars as pl
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from config.errors import InputError
from miner.files.opening import open_text
from miner.ranking.graph import Values

LEAF = -1
MOST_CHARACTERS = 200_000_000

Number = Annotated[float, Field(ge=-1e30, le=1e30)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Tree(Part):
    """One entry a node, the root first. A row goes left if its signal is at most the threshold."""

    signal: list[int] = Field(min_length=1)
    """A place in the model's `signals`, or LEAF."""
    threshold: list[Number]
    left: list[int]
    right: list[int]
    value: list[Number]

    @model_validator(mode="after")
    def _leads_downwards(self) -> Self:
        nodes = zip(self.signal, self.left, self.right, self.threshold, self.value, strict=True)
        for node, (signal, left, right, *_) in enumerate(nodes):
            if signal != LEAF and not node < min(left, right) <= max(left, right) < len(self.signal):
                raise ValueError("a node's children must come after it")
        return self

    def add_values(self, columns: np.ndarray, totals: Values) -> None:
        waiting = [(0, np.arange(len(totals)))]
        while waiting:
            node, rows = waiting.pop()
            if self.signal[node] == LEAF:
                totals[rows] += self.value[node]
            elif len(rows):
                goes_left = columns[self.signal[node]][rows] <= np.float64(self.threshold[node])
                waiting += [(self.left[node], rows[goes_left]), (self.right[node], rows[~goes_left])]


class Model(Part):
    """Log-odds = intercept + the weighted signals + the trees' values."""

    format: Literal["desirelines-ranker"]
    version: Literal[1, 2]
    wiki: str
    signals: list[str] = Field(min_length=1)
    weights: list[Number]
    intercept: Number
    trees: list[Tree]
    precedents: dict[str, list[str]]
    """The links that were added to each labelled source."""
    for_a_part: "Model | None" = None
    """One that needs no precedents, since hardly any of them are among the fetched pages of a large wiki."""

    @model_validator(mode="after")
    def _uses_its_signals(self) -> Self:
        if not len(self.weights) == len(self.signals) == len(set(self.signals)):
            raise ValueError("each signal must have one weight")
        if any(not LEAF <= signal < len(self.signals) for tree in self.trees for signal in tree.signal):
            raise ValueError("a tree uses a signal that is not listed")
        return self

    @classmethod
    def of(cls, signals: list[str], weights: Values, intercept: float, trees: list[Tree]) -> Self:
        fields = {"signals": signals, "weights": weights.tolist(), "intercept": intercept, "trees": trees}
        return cls(format="desirelines-ranker", version=1, wiki="", precedents={}, **fields)

    def log_odds(self, signals: pl.DataFrame) -> Values:
        columns = np.ascontiguousarray(signals[self.signals].to_numpy().T)
        totals: Values = np.array(self.weights) @ columns + self.intercept
        for tree in self.trees:
            tree.add_values(columns, totals)
        return totals


def read_model(path: Path) -> Model:
    with open_text(path) as stream:
        text = stream.read(MOST_CHARACTERS + 1)
    if len(text) > MOST_CHARACTERS:
        raise InputError(path, "this is too large to be a ranker")
    try:
        return Model.model_validate_json(text)
    except ValidationError as error:
        raise InputError(path, _what_is_wrong(error)) from None


def _what_is_wrong(error: ValidationError) -> str:
    faults = {str(fault["loc"][0]) if fault["loc"] else fault["type"]: fault for fault in error.errors()}
    if faults.keys() & {"json_invalid", "model_type", "format"}:
        return "this is not a ranker that `desirelines train` wrote, or it is cut off"
    if "version" in faults:
        return "this ranker is from another release of desirelines: upgrade, or train it again"
    place, fault = next(iter(faults.items()))
    return f"this ranker is damaged ({place}: {fault['msg']})"


def check_destination(path: Path) -> None:
    """Fails before the training does its work, and so that a mistyped name destroys nothing."""
    if not path.parent.is_dir():
        raise InputError(path, "its folder does not exist")
    if path.is_dir() or (path.exists() and path.stat().st_size):
        try:
            read_model(path)
        except InputError:
            raise InputError(path, "this exists and is not a ranker, so it is left alone: use another name") from None


def write_model(model: Model, path: Path) -> None:
    """A reader sees the old file or the new one, whole."""
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_text(model.model_dump_json(exclude_none=True), encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from None
