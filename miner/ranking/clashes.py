"""Two links never claim the same words."""

import polars as pl

from miner.traces.demand import PAIR


def without_clashes(ordered: pl.DataFrame, *, apart: bool = False) -> pl.DataFrame:
    """Each pair's first row whose words no earlier row has taken. With `apart`, nor words right beside them.

    Two links with only a space between them look like one. Those of a series have more between them.
    """
    taken: dict[str, tuple[set[str], set[int]]] = {}
    kept = []
    for source, target, start, end in ordered.select(*PAIR, "start", "end").iter_rows():
        targets, characters = taken.setdefault(source, (set(), set()))
        kept.append(target not in targets and characters.isdisjoint(range(start - 2 * apart, end + 2 * apart)))
        if kept[-1]:
            targets.add(target)
            characters.update(range(start, end))
    return ordered.filter(pl.Series(kept, dtype=pl.Boolean))
