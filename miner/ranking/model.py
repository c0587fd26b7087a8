"""A ranker that `train` wrote, which revises the scorer's verdict. docs/reference/commands.md has its fields."""

from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

import polars as pl

from miner.numbers import Values
from miner.ranking.benefit import SOURCE_READERS
from miner.ranking.network import Checked, Network

Precedents = Mapping[str, Sequence[str]]
"""For each labelled source, all the targets that were added to it."""


class Trained(Protocol):
    """Rankers from earlier releases are of this kind too."""

    @property
    def wiki(self) -> str:
        """Where it was trained."""

    @property
    def precedents(self) -> Precedents: ...

    @property
    def predicts_later_links(self) -> bool:
        """Whether it tells if editors would add a link unasked, which they far more seldom do than accept one."""

    def log_odds(self, signals: pl.DataFrame) -> Values: ...


class Model(Checked):
    format: Literal["desirelines-ranker"] = "desirelines-ranker"
    version: Literal[3] = 3
    wiki: str
    network: Network
    precedents: dict[str, list[str]]

    @property
    def predicts_later_links(self) -> bool:
        return bool(self.precedents)

    def log_odds(self, signals: pl.DataFrame) -> Values:
        return self.network.log_odds(signals).to_series().cast(pl.Float64).to_numpy()


def reader_signals(pairs: pl.DataFrame) -> pl.DataFrame:
    """What the traces say, in terms that every kind of trace has. A link changes these, so links can't teach them."""
    sought = pl.sum_horizontal("paths", "abandoned", "back_clicks", "unlinked", "searches", "simulated")
    passing = pl.sum_horizontal("later", "two_click", "indirect", "triangle")
    return pairs.select(
        readers=pl.col("demand").log1p(),
        readers_who_sought=sought.log1p(),
        readers_who_passed=passing.log1p(),
        source_readers=SOURCE_READERS.log1p(),
        share_of_readers=((pl.col("demand") + 0.01) / (pl.max_horizontal(SOURCE_READERS, "demand") + 10)).log(),
    ).cast(pl.Float32)
