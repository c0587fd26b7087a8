"""Simulated readers, whose searches stand in for traces on a wiki that has none.

A reader wants one page and lands on another with similar words, as from a search engine. From there it follows the most
promising link seen so far. Like a person, and unlike `td`, it can't tell what the page behind a link links to.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from miner.numbers import Ids
from miner.pages.corpus import Corpus
from miner.progress import tracked
from miner.traces.demand import PAGES_IN_VIA, Demand, demand_table, with_titles
from miner.traces.simulation.graph import Cosines, Goal, Graph, best_first

# Raise it when the same pages would give other searches.
VERSION = 1
KEPT = "pairs.arrow"

READERS_A_GOAL = 25
READERS_A_NAMED_GOAL = 1000
MOST_DEFAULT_SEARCHES = 200_000
# Of the goal's words. The weaker ones are common, so they would take most of the time and tell little.
WORDS_IN_MIND = 100
LANDING_PAGES = 1000
HARMONIC = np.cumsum(1 / np.arange(1, LANDING_PAGES + 1))
PATIENCE = 8
HUB_APPEAL = 0.01


class Misses(NamedTuple):
    """The pages at which readers looked in vain for a link to their goal, as columns."""

    source: list[int]
    target: list[int]
    simulated: list[int]
    demand: list[float]
    via: list[int]
    """PAGES_IN_VIA for each, filled up with -1."""


def simulated_demand(corpus: Corpus, searches: int | Literal["auto"], targets: Collection[str] = ()) -> Demand:
    """With `targets`, readers want only those pages. Without, the same pages always give the same, so it is kept."""

    def save(folder: Path) -> None:
        _simulate(corpus, searches, ()).write_ipc(folder / KEPT)

    folder = None if targets else corpus.derived("simulated", (VERSION, searches), save)
    found = pl.scan_ipc(folder / KEPT, glob=False).collect() if folder else _simulate(corpus, searches, targets)
    return Demand(demand_table(with_titles(found, corpus.titles.gather)))


def _simulate(corpus: Corpus, searches: int | Literal["auto"], targets: Collection[str]) -> pl.DataFrame:
    graph, random = Graph.of(corpus.links, corpus.terms), np.random.default_rng(0)
    if searches == "auto":
        wanted = READERS_A_NAMED_GOAL * len(targets) or READERS_A_GOAL * graph.size
        searches = min(wanted, MOST_DEFAULT_SEARCHES)
    if targets:
        named = corpus.ids(pl.Series(list(targets)))
        goals = np.unique(named[named >= 0])
    else:
        goals = choose_goals(graph, -(-searches // READERS_A_GOAL), random)
    appeal = (HUB_APPEAL * np.log1p(graph.outgoing.degrees)).astype(np.float32)
    misses = Misses([], [], [], [], [])
    shares = list(zip(goals.tolist(), _share_out(searches, goals, graph, random), strict=True))
    for page, readers in tracked(f"Simulating {searches:,} searches", shares):
        goal = Goal.of(graph, page, WORDS_IN_MIND)
        _add_misses(misses, goal, _landings(goal, readers, random), appeal)
    via = pl.Series(misses.via, dtype=pl.Int32).replace(-1, None).reshape((-1, PAGES_IN_VIA)).arr.to_list()
    kinds = pl.Int32(), pl.Int32(), pl.Int64(), pl.Float64(), pl.List(pl.Int32)
    found = pl.DataFrame(
        misses._asdict() | {"via": via.list.drop_nulls()}, dict(zip(Misses._fields, kinds, strict=True))
    )
    return found.with_columns(pl.when(pl.col("via").list.len() > 0).then("via"))


def choose_goals(graph: Graph, count: int, random: np.random.Generator) -> Ids:
    """Half are drawn in proportion to their inlinks, as pages that many want, and half inversely, as hard to reach."""
    if count >= graph.size:
        return np.arange(graph.size, dtype=np.int32)
    inlinks = graph.incoming.degrees + 1.0
    chances = inlinks / inlinks.sum() + 1 / inlinks / np.sum(1 / inlinks)
    return random.choice(graph.size, count, replace=False, p=chances / 2).astype(np.int32)


def _share_out(searches: int, goals: Ids, graph: Graph, random: np.random.Generator) -> list[int]:
    """Each goal's number of readers. Half are spread evenly and half by inlinks."""
    inlinks = graph.incoming.degrees[goals] + 1.0
    return random.multinomial(searches, (1 / len(goals) + inlinks / inlinks.sum()) / 2).tolist() if len(goals) else []


def _landings(goal: Goal, readers: int, random: np.random.Generator) -> Counter[int]:
    """Of the pages without a link to the goal, the r-th most similar gets readers in proportion to 1 / r."""
    pages = np.flatnonzero((goal.text_cosine > 0) & ~goal.linked_from)
    pages = pages[pages != goal.page]
    if not len(pages):
        return Counter()
    cosines = goal.text_cosine[pages]
    cut = min(LANDING_PAGES, len(pages))
    nearest = np.flatnonzero(cosines >= np.partition(cosines, -cut)[-cut])
    ranked = pages[nearest[np.argsort(-cosines[nearest], kind="stable")[:cut]]]
    return Counter(ranked[np.searchsorted(HARMONIC, random.random(readers) * HARMONIC[cut - 1])].tolist())


def _add_misses(misses: Misses, goal: Goal, landings: Counter[int], appeal: Cosines) -> None:
    closeness = (goal.relatedness + goal.text_cosine) / 2
    promise = closeness + appeal
    promise[goal.page] = np.inf
    look_up, links, linked = promise.data.__getitem__, goal.graph.outgoing, goal.linked_from.data

    @cache
    def best_links(page: int) -> list[tuple[float, int]]:
        """A reader never gets further down a page's links than this."""
        return [(-look_up(link), link) for link in sorted(links[page], key=look_up, reverse=True)[:PATIENCE]]

    readers, ways = defaultdict[int, int](int), defaultdict[int, dict[int, int]](dict)
    for start, count in landings.items():
        visited = best_first(start, goal.page, lambda page, _step: best_links(page), PATIENCE)
        last = visited[-2] if visited[-1] == goal.page else None
        for page in visited:
            if page != goal.page and not linked[page]:
                readers[page] += count
                if last is not None:
                    ways[page][last] = ways[page].get(last, 0) + count
    misses.source.extend(readers)
    misses.target.extend([goal.page] * len(readers))
    misses.simulated.extend(readers.values())
    # The closer a page is to the goal, the more a reader expects the link there.
    misses.demand.extend(count * closeness.item(page) for page, count in readers.items())
    for used in map(ways.__getitem__, readers):
        misses.via.extend([*sorted(used, key=used.__getitem__, reverse=True), *[-1] * PAGES_IN_VIA][:PAGES_IN_VIA])
