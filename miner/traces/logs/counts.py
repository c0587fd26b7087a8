"""Counts distinct clients in trees. This is the privacy floor: no smaller count leaves the module."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Self

import polars as pl

from miner.files.spill import Partitions
from miner.traces.logs.trees import SECOND

PAGE_COLUMNS = ("page", "source", "middle", "target", "start")
TRIANGLE = ["source", "middle", "target"]
CLIENTS = pl.col("clients")
# How many clicks from its start a reading list reaches.
DEEPEST_READING = 50


@dataclass(frozen=True)
class Browsing:
    """Each table has `clients`: how many different ones did that."""

    visits: pl.DataFrame
    """Saw `page`."""
    clicks: pl.DataFrame
    """Clicked from `source` to `target`."""
    click_starts: pl.DataFrame
    """Clicked from `source`, added up over all targets."""
    triangles: pl.DataFrame
    """Clicked from `source` to `middle`, and from that very view on to `target`."""
    triangle_starts: pl.DataFrame
    """Clicked from `source` to `middle` and on, added up over all targets and the way back."""
    searches: pl.DataFrame
    """Searched from `source` and ended on `target`."""
    search_starts: pl.DataFrame
    """Searched from `source`, added up over all targets."""
    search_ends: pl.DataFrame
    """Ended a search on `target`, added up over all sources."""
    readings: pl.DataFrame
    """Came to `page` in any number of steps from `start`. `places` adds up its place in each one's reading."""
    all_clients: int
    all_visits: int
    """The sum of `visits` with no floor."""
    all_searches: int
    """The same for `searches`."""
    hidden_searches: int
    """How many pairs of `searches` fell under the floor."""
    hidden_detours: int
    """The same for the sources and targets of `triangles`."""

    def with_titles(self, names: Iterable[pl.DataFrame]) -> Self:
        """In place of the pages' keys. `names` has the `title` of each `page`."""
        tables = {name: value for name, value in vars(self).items() if isinstance(value, pl.DataFrame)}
        pages = pl.selectors.by_name(PAGE_COLUMNS, require_all=False)
        wanted = pl.concat(column for table in tables.values() for column in table.select(pages)).unique().implode()
        known = pl.concat(part.filter(pl.col("page").is_in(wanted)).unique("page") for part in names)
        titles = pages.as_expr().replace_strict(known["page"], known["title"], return_dtype=pl.String)
        changed: dict[str, Any] = {name: table.with_columns(titles) for name, table in tables.items()}
        return replace(self, **changed)


def count_clients(forests: Iterable[pl.DataFrame], floor: int, starts: pl.Series) -> Browsing:
    """No client may be in two of the tables of trees, so that their counts add up. `starts` begin reading lists."""
    everyone: Counter[str] = Counter()
    with ExitStack() as files:
        totals: dict[str, Partitions] = {}
        for trees in forests:
            counts = _count(trees, starts)
            everyone["clients"] += trees["client"].n_unique()
            for name, table in counts.items():
                everyone[name] += int(table["clients"].sum())
                totals.setdefault(name, Partitions(table.columns[0], files)).add(table)
        tables, hidden = {}, Counter[str]()
        for name, parts in totals.items():
            shown = []
            for summed in map(_summed, parts):
                shown.append(summed.filter(floor <= CLIENTS))
                if name in ("searches", "triangles"):
                    hidden[name] += _pairs_in(summed) - _pairs_in(shown[-1])
            tables[name] = pl.concat(shown)
    return Browsing(
        all_clients=everyone["clients"],
        all_visits=everyone["visits"],
        all_searches=everyone["searches"],
        hidden_searches=hidden["searches"],
        hidden_detours=hidden["triangles"],
        **tables,
    )


def count_clicks(forests: Iterable[pl.DataFrame], links: pl.DataFrame, floor: int) -> pl.DataFrame:
    """`links` has `source` and `target`, and their keys in `before` and `page`."""
    month = pl.from_epoch(pl.col("stamp") // SECOND).dt.strftime("%Y-%m")
    before = pl.when(~pl.col("searched")).then(pl.col("page").gather(pl.col("parent")))
    counts = pl.concat(
        _clients(
            trees.with_columns(before=before).join(links, on=["before", "page"]).with_columns(month=month),
            "month",
            "source",
            "target",
        )
        for trees in forests
    )
    return _summed(counts).filter(floor <= CLIENTS).rename({"clients": "clicks"}).sort("month", "source", "target")


def _count(trees: pl.DataFrame, starts: pl.Series) -> dict[str, pl.DataFrame]:
    parent, source, target = pl.col("parent"), pl.col("source"), pl.col("target")
    steps = trees.select("client", "searched", "parent", target="page", source=pl.col("page").gather(parent))
    steps = steps.with_columns(earlier=pl.when(~pl.col("searched")).then(source).gather(parent)).filter(
        source != target
    )
    clicks = steps.filter(~pl.col("searched"))
    two_clicks = clicks.select("client", "target", source="earlier", middle=source).filter(source != pl.col("middle"))
    two_clicks = _clients(two_clicks, "source", "middle", "target")
    clicks = _clients(clicks, "source", "target")
    searches = _clients(steps.filter("searched"), "source", "target")
    return {
        "visits": _clients(trees, "page"),
        "clicks": clicks,
        "click_starts": clicks.group_by("source").agg(CLIENTS.sum()),
        "triangles": two_clicks.filter(source != target),
        "triangle_starts": two_clicks.group_by("source", "middle").agg(CLIENTS.sum()),
        "searches": searches,
        "search_starts": searches.group_by("source").agg(CLIENTS.sum()),
        "search_ends": searches.group_by("target").agg(CLIENTS.sum()),
        "readings": _readings(trees, starts),
    }


def _clients(rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
    distinct = rows.select("client", *keys).filter(pl.struct("client", *keys).hash().is_first_distinct())
    return distinct.group_by(keys).agg(clients=pl.len().cast(pl.Int64))


def _summed(counts: pl.DataFrame) -> pl.DataFrame:
    return counts.group_by(name for name in counts.columns if name not in ("clients", "places")).sum()


def _pairs_in(counts: pl.DataFrame) -> int:
    return counts.select("source", "target").hash_rows().n_unique()


def _readings(trees: pl.DataFrame, starts: pl.Series) -> pl.DataFrame:
    views = trees.with_row_index("node")
    level = views.filter(pl.col("page").is_in(starts.implode())).with_columns(start="page")
    views = views.filter(pl.col("client").is_in(level["client"].implode()))
    levels = [level]
    while len(level) and len(levels) <= DEEPEST_READING:
        children = views.join(level.select("start", parent="node"), on="parent")
        level = children.filter(pl.col("page") != pl.col("start"))
        levels.append(level)
    read = pl.concat(levels).sort("node").unique(["client", "start", "page"], keep="first", maintain_order=True)
    placed = read.with_columns(place=pl.int_range(pl.len()).over("client", "start"))
    return placed.group_by("page", "start").agg(clients=pl.len().cast(pl.Int64), places=pl.col("place").sum())
