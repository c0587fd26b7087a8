"""Simulated readers, whose searches stand in for traces on a wiki that has none.

A reader wants one page and lands on another with similar words, as from a search engine. From there it follows the most
promising link seen so far. Like a person, and unlike `td`, it can't tell what the page behind a link links to.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from miner.pages.corpus import Corpus
from miner.progress import progress
from miner.traces.demand import PAGES_IN_VIA, Demand, demand_table, with_titles
from miner.traces.simulation.graph import Cosines, Goal, Graph, Ids, best_first

READERS_A_GOAL = 25
READERS_A_NAMED_GOAL = 1000
MOST_DEFAULT_SEARCHES = 200_000
LANDING_PAGES = 1000
PATIENCE = 8
HUB_APPEAL = 0.01


class Miss(NamedTuple):
    """A page at which readers looked in vain for a link to their goal."""

    source: int
    target: int
    simulated: int
    demand: float
    via: list[int] | None


def simulated_demand(corpus: Corpus, searches: int | Literal["auto"], targets: Collection[str] = ()) -> Demand:
    """With `targets`, readers want only those pages."""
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
    misses: list[Miss] = []
    with progress(f"Simulating {searches:,} searches", len(goals)) as advance:
        for page, readers in _share_out(searches, goals, graph, random):
            goal = Goal.of(graph, page)
            misses += _misses(goal, _landings(goal, readers, random), appeal)
            advance(1)
    kinds = pl.Int32(), pl.Int32(), pl.Int64(), pl.Float64(), pl.List(pl.Int32)
    found = pl.DataFrame(misses, dict(zip(Miss._fields, kinds, strict=True)), orient="row")
    return Demand(demand_table(with_titles(found, corpus.titles.gather)))


def choose_goals(graph: Graph, count: int, random: np.random.Generator) -> Ids:
    """Half are drawn in proportion to their inlinks, as pages that many want, and half inversely, as hard to reach."""
    if count >= graph.size:
        return np.arange(graph.size, dtype=np.int32)
    inlinks = graph.incoming.degrees + 1.0
    chances = inlinks / inlinks.sum() + 1 / inlinks / np.sum(1 / inlinks)
    return random.choice(graph.size, count, replace=False, p=chances / 2).astype(np.int32)


def _share_out(searches: int, goals: Ids, graph: Graph, random: np.random.Generator) -> Iterator[tuple[int, int]]:
    """Each goal with its number of readers. Half are spread evenly and half by inlinks."""
    if len(goals):
        inlinks = graph.incoming.degrees[goals] + 1.0
        readers = random.multinomial(searches, (1 / len(goals) + inlinks / inlinks.sum()) / 2)
        yield from zip(goals.tolist(), readers.tolist(), strict=True)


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
    chances = 1 / np.arange(1, cut + 1)
    return Counter(random.choice(ranked, readers, p=chances / chances.sum()).tolist())


def _misses(goal: Goal, landings: Counter[int], appeal: Cosines) -> Iterator[Miss]:
    closeness = (goal.relatedness + goal.text_cosine) / 2
    promise = closeness + appeal
    promise[goal.page] = np.inf
    look_up = promise.data.__getitem__
    readers, ways = Counter[int](), defaultdict[int, Counter[int]](Counter)
    for start, count in landings.items():
        visited = best_first(start, goal, lambda pages, _step: map(look_up, pages), PATIENCE)
        for page in visited:
            readers[page] += count
            if visited[-1] == goal.page:
                ways[page][visited[-2]] += count
    for page, count in readers.items():
        if page != goal.page and not goal.linked_from[page]:
            via = [way for way, _ in ways[page].most_common(PAGES_IN_VIA)]
            # The closer a page is to the goal, the more a reader expects the link there.
            yield Miss(page, goal.page, count, count * float(closeness[page]), via or None)
