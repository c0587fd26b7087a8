"""Two links never claim the same words."""

import re
from collections import defaultdict
from collections.abc import Mapping

import polars as pl

from miner.records import Document
from miner.traces.demand import PAIR

HAS_WORDS = pl.col("start") < pl.col("end")
SPACE = re.compile(r"(?:[^\S\n]|&nbsp;|\n(?!\n))*")
"""What a reader sees as one space, or nothing."""


def with_reach(rows: pl.DataFrame, documents: Mapping[str, Document]) -> pl.DataFrame:
    """Adds `reach`: where the text goes on after each row's words and the space behind them."""
    spaces = (SPACE.match(documents[source].text, end) for source, end in rows.select("source", "end").iter_rows())
    return rows.with_columns(reach=pl.Series([space and space.end() for space in spaces], dtype=pl.Int32))


def without_clashes(ordered: pl.DataFrame, *, apart: bool = False) -> pl.DataFrame:
    """Each pair's first row whose words no earlier row has taken. With `apart`, nor words within its `reach`.

    Two links with only a space between them look like one. Those of a series have a mark between them.
    """
    taken = defaultdict[str, tuple[set[str], set[int]]](lambda: (set(), set()))
    kept = []
    ends = pl.when(HAS_WORDS).then(pl.col("reach") + 1 if apart else "end").otherwise("end")
    for source, target, start, end in ordered.select(*PAIR, "start", ends).rows():
        targets, characters = taken[source]
        kept.append(target not in targets and characters.isdisjoint(range(start, end)))
        if kept[-1]:
            targets.add(target)
            characters.update(range(start, end))
    return ordered.filter(pl.Series(kept, dtype=pl.Boolean))
