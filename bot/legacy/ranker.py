"""Rankers of versions 1 and 2, which are a linear model and boosted trees over the signals of their releases."""

import json
from functools import cache
from importlib.resources import files
from typing import Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, model_validator

from config.errors import InputError
from miner.numbers import Values
from miner.ranking.network import Checked, Number

LEAF = -1
MOST_WEIGHT = 10
"""A signal that hardly varied in training got more, which would magnify the error of an estimate of it."""


class Tree(Checked):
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


class TreeRanker(Checked):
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
    for_a_part: "TreeRanker | None" = None
    """One that needs no precedents, since hardly any of them are among the fetched pages of a large wiki."""

    @model_validator(mode="after")
    def _uses_its_signals(self) -> Self:
        if not len(self.weights) == len(self.signals) == len(set(self.signals)):
            raise ValueError("each signal must have one weight")
        if any(not LEAF <= signal < len(self.signals) for tree in self.trees for signal in tree.signal):
            raise ValueError("a tree uses a signal that is not listed")
        return self

    @property
    def predicts_later_links(self) -> bool:
        return bool(self.precedents) or "untrained" not in self.signals

    def log_odds(self, signals: pl.DataFrame) -> Values:
        if self.for_a_part and "has_precedents" not in signals:
            return self.for_a_part.log_odds(signals)
        columns = np.array([_values(name, signals) for name in self.signals])
        # The trees were fitted apart from the linear model, so they can judge without it.
        heavy = [name for name, weight in zip(self.signals, self.weights, strict=True) if abs(weight) > MOST_WEIGHT]
        magnifies = self.trees and any(_estimates()[name][2] != {name: 1} for name in heavy)
        totals: Values = np.zeros(len(signals)) if magnifies else np.array(self.weights) @ columns + self.intercept
        for tree in self.trees:
            tree.add_values(columns, totals)
        return totals


def _values(name: str, signals: pl.DataFrame) -> Values:
    """A retired or changed signal is estimated from today's. One that is missing here is taken as usual."""
    if name not in (estimates := _estimates()):
        raise InputError("the ranker", f"it needs a signal that this release lacks ({name!r}): upgrade")
    usual, intercept, weights = estimates[name]
    if not all(term in signals for term in weights):
        return np.full(len(signals), usual)
    found = signals[list(weights)].to_numpy() @ np.array([*weights.values()]) + intercept if weights else usual
    return np.asarray(np.nan_to_num(np.broadcast_to(found, len(signals)), nan=usual), np.float64)


@cache
def _estimates() -> dict[str, tuple[float, float, dict[str, float]]]:
    """For each signal of those releases: its usual value, and an intercept and weights that were fitted to it."""
    return dict(json.loads((files("bot.legacy") / "signals.json").read_text("utf-8")))
