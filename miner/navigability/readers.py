"""Simulated readers, whose searches stand in for traces on a wiki that has none."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Literal

import numpy as np
import polars as pl

from miner.navigability.graph import Goal, Graph, Ids
from miner.navigability.search import best_first
from miner.pages.corpus import Corpus
from miner.progress import progress
from miner.traces.demand import Demand, demand_table
from miner.traces.paths import PAGES_IN_VIA

READERS_A_GOAL = 10
MOST_DEFAULT_SEARCHES = 100_000
MOST_READERS_A_GOAL = 200
PATIENCE = 20
HUB_APPEAL = 0.01

FOUND = pl.Schema(
    {"source": pl.Int32, "target": pl.Int32, "simulated": pl.Int64, "demand": pl.Float64, "via": pl.List(pl.Int32)}
)


def default_searches(corpus: Corpus) -> int:
    return min(READERS_A_GOAL * len(corpus.titles), MOST_DEFAULT_SEARCHES)


def simulated_demand(corpus: Corpus, searches: int | Literal["auto"], targets: Collection[str] = ()) -> Demand:
    """The pages at which readers looked in vain for a link to their goal. With `targets`, only those are goals."""
    graph, random = Graph.of(corpus.links, corpus.terms), np.random.default_rng(0)
    count = default_searches(corpus) if searches == "auto" else searches
    if targets:
        named = corpus.ids(pl.Series(list(targets)))
        goals = np.unique(named[named >= 0])
    else:
        goals = choose_goals(graph, -(-count // READERS_A_GOAL), random)
    if searches == "auto":
        count = min(count, MOST_READERS_A_GOAL * len(goals))
    entrances = np.flatnonzero(graph.outgoing.degrees)
    rows: list[tuple[int, int, int, float, list[int]]] = []
    if len(entrances) and len(goals):
        with progress(f"Simulating {count:,} searches", len(goals)) as advance:
            for goal, starts in zip(
                goals.tolist(), np.array_split(random.choice(entrances, count), len(goals)), strict=True
            ):
                rows += _missed_links(Goal.of(graph, goal), starts.tolist())
                advance(1)
    return Demand(demand_table(_with_titles(pl.DataFrame(rows, FOUND, orient="row"), corpus.titles)))


def choose_goals(graph: Graph, count: int, random: np.random.Generator) -> Ids:
    """Half are drawn in proportion to their inlinks, as pages that many want, and half inversely, as hard to reach."""
    if count >= graph.size:
        return np.arange(graph.size, dtype=np.int32)
    inlinks = graph.incoming.degrees + 1.0
    chances = inlinks / inlinks.sum() + 1 / inlinks / np.sum(1 / inlinks)
    return random.choice(graph.size, count, replace=False, p=chances / 2).astype(np.int32)


def _missed_links(goal: Goal, starts: list[int]) -> Iterator[tuple[int, int, int, float, list[int]]]:
    """A reader follows the most promising link seen so far and, like a person, can't tell what that page links to."""
    closeness = (goal.relatedness + goal.text_cosine) / 2
    degrees = goal.graph.outgoing.degrees

    def promise(pages: list[int], _step: int) -> list[float]:
        ids = np.array(pages)
        values: list[float] = (closeness[ids] + HUB_APPEAL * np.log1p(degrees[ids]) + (ids == goal.page)).tolist()
        return values

    readers, ways = Counter[int](), dict[int, Counter[int]]()
    for start in starts:
        visited = best_first(start, goal, promise, PATIENCE)
        found = visited[-1] == goal.page
        # The start is drawn at random, and the last page before the goal has the link.
        for page in visited[1 : -2 if found else None]:
            readers[page] += 1
            if found:
                ways.setdefault(page, Counter())[visited[-2]] += 1
    for page, count in readers.items():
        via = [way for way, _ in ways[page].most_common(PAGES_IN_VIA)] if page in ways else []
        yield page, goal.page, count, count * float(closeness[page]), via


def _with_titles(found: pl.DataFrame, titles: pl.Series) -> pl.DataFrame:
    via = found.select("via").with_row_index().explode("via").drop_nulls()
    via = via.with_columns(via=titles.gather(via["via"])).group_by("index").agg("via")
    named = found.with_columns(source=titles.gather(found["source"]), target=titles.gather(found["target"]))
    return named.drop("via").with_row_index().join(via, on="index", how="left")
