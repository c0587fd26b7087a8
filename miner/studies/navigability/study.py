"""The whole study of one wiki: its missions, each a start and a goal, and who finds the goal how fast."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from config.errors import InputError
from config.settings import SimulationSettings
from miner.numbers import Ids
from miner.pages.corpus import Corpus
from miner.progress import tracked
from miner.studies.navigability.agents import BLIND, GUIDED, Agents
from miner.studies.navigability.powerlaw import Counts, PowerLaw, fit_power_law
from miner.traces.games import visits_of
from miner.traces.simulation.graph import Floats, Goal, Graph, shortest_time

DRAWS_A_MISSION = 50

# Ranking takes one pass over all pages for each source, so a big wiki's sources are sampled.
PAGES_COMPARED, FEWEST_SOURCES = 250_000_000, 200
BINS = 40

HUMANS = "humans"


class Mission(NamedTuple):
    start: int
    goal: int
    human_times: tuple[int, ...] = ()


def opened_pages(games: pl.DataFrame, corpus: Corpus) -> list[list[int]]:
    """The pages that each finished game opened, -1 for an unknown one. Its start and goal are known, and differ."""
    steps = visits_of(games.filter("finished"))
    steps = steps.with_columns(page=corpus.ids(steps["page"]))
    opened: list[list[int]] = steps.group_by("game", maintain_order=True).agg("page")["page"].to_list()
    return [pages for pages in opened if min(pages[0], pages[-1]) >= 0 and pages[0] != pages[-1]]


def most_played(opened: list[list[int]], graph: Graph, count: int) -> list[Mission]:
    times: dict[tuple[int, int], list[int]] = {}
    for pages in opened:
        times.setdefault((pages[0], pages[-1]), []).append(len(pages))
    ranked = sorted(times, key=lambda ends: (-len(times[ends]), ends))
    return list(islice(_solvable((Mission(*ends, tuple(times[ends])) for ends in ranked), graph), count))


def random_missions(graph: Graph, count: int, random: np.random.Generator) -> list[Mission]:
    """Fewer than `count` on a wiki where hardly any two pages are connected."""
    goals = np.flatnonzero(graph.incoming.degrees).astype(np.int32)
    return list(islice(_solvable(missions_towards(goals, graph, count * DRAWS_A_MISSION, random), graph), count))


def missions_towards(goals: Ids, graph: Graph, count: int, random: np.random.Generator) -> list[Mission]:
    """From random pages that have a link, whether or not there is a path."""
    starts = np.flatnonzero(graph.outgoing.degrees)
    if not len(starts) or not len(goals):
        return []
    drawn = zip(random.choice(starts, count).tolist(), random.choice(goals, count).tolist(), strict=True)
    return [Mission(start, goal) for start, goal in dict.fromkeys(drawn) if start != goal]


def _solvable(missions: Iterable[Mission], graph: Graph) -> Iterator[Mission]:
    return (mission for mission in missions if shortest_time(graph, mission.start, mission.goal))


class LinkLengths(NamedTuple):
    """By rank (Liben-Nowell and others, 2005): a link to the r-th most related page has length r."""

    sources: int
    ranks: list[float]
    """The middles of bins that widen geometrically."""
    shares: list[float]
    """The chance that a page links to the page at that rank."""
    slope: float | None
    """Of the shares against the ranks, both on log scales. Greedy search is efficient at -1."""


class Shape(NamedTuple):
    pages: int
    links: int
    orphans: int
    """Pages that no page links to."""
    dead_ends: int
    """Pages with no link."""
    core: int
    """The largest set of pages that can all be reached from each other."""


class Performance(NamedTuple):
    """A failed search counts as one that reached the limit, and as slower than the humans."""

    median: float
    mean: float
    failures: int
    no_slower_than_humans: float | None
    faster_than_humans: float | None


@dataclass(frozen=True)
class Study:
    graph: Graph
    shape: Shape
    agents: Agents
    missions: list[Mission]
    times: dict[str, Floats]
    """For each mission: the shortest time, each agent's, and the median human's if there are games."""
    game_times: Counts
    """Of each game that people played on the missions."""
    power_laws: dict[str, PowerLaw]
    lengths: LinkLengths

    def performance(self, name: str) -> Performance:
        times, humans = self.times[name], self.times.get(HUMANS)
        failed = np.isinf(times)
        counted = np.where(failed, self.agents.limit, times)
        return Performance(
            median=float(np.median(counted)),
            mean=float(counted.mean()),
            failures=int(failed.sum()),
            no_slower_than_humans=None if humans is None else float(np.mean(times <= humans)),
            faster_than_humans=None if humans is None else float(np.mean(times < humans)),
        )


def study_wiki(corpus: Corpus, opened: list[list[int]] | None, settings: SimulationSettings) -> Study:
    """Plays the missions that people played most, given the pages that their games opened, or else random ones."""
    graph = Graph.of(corpus.links, corpus.terms)
    for_missions, for_training, for_statistics = np.random.default_rng(0).spawn(3)
    if opened is None:
        missions = random_missions(graph, settings.missions, for_missions)
    else:
        missions = most_played(opened, graph, settings.missions)
    if not missions and opened is None:
        raise InputError("--pages", "hardly any two articles have a path between them")
    if not missions:
        raise InputError("--paths", "no finished game joins two of the articles. Leave it out for random missions")
    return _play(graph, Agents.trained(graph, settings.search_limit, for_training), missions, for_statistics)


def _play(graph: Graph, agents: Agents, missions: list[Mission], random: np.random.Generator) -> Study:
    playing = tracked("Playing the missions", missions)
    played = [agents.times(BLIND + GUIDED, start, Goal.of(graph, goal)) for start, goal, _ in playing]
    times = {name: np.array([row[name] for row in played], float) for name in played[0]}
    game_times = np.array([time for mission in missions for time in mission.human_times], np.int64)
    # As in the report, an agent's law is fitted to searches no longer than the longest game.
    longest = game_times.max() if len(game_times) else agents.limit
    samples = {HUMANS: game_times} | {name: times[name][times[name] <= longest].astype(np.int64) for name in GUIDED}
    laws = {name: law for name, sample in samples.items() if (law := fit_power_law(sample, random))}
    if len(game_times):
        times = {HUMANS: np.array([np.median(mission.human_times) for mission in missions])} | times
    return Study(graph, _shape(graph), agents, missions, times, game_times, laws, link_lengths(graph, random))


def _shape(graph: Graph) -> Shape:
    _, components = connected_components(graph.links, connection="strong")
    return Shape(
        pages=graph.size,
        links=int(graph.links.nnz),
        orphans=int(np.sum(graph.incoming.degrees == 0)),
        dead_ends=int(np.sum(graph.outgoing.degrees == 0)),
        core=int(np.bincount(components).max()),
    )


def link_lengths(graph: Graph, random: np.random.Generator) -> LinkLengths:
    sources = random.permutation(np.flatnonzero(graph.outgoing.degrees))
    sources = sources[: max(PAGES_COMPARED // graph.size, FEWEST_SOURCES)]
    found = [link_ranks(graph, source, random) for source in tracked("Measuring link lengths", sources.tolist())]
    edges = np.unique(np.geomspace(1, graph.size, BINS + 1).round())
    counts = np.histogram(np.concatenate(found), edges)[0]
    ranks = np.sqrt(edges[:-1] * (edges[1:] - 1))[counts > 0]
    shares = (counts / np.diff(edges) / len(sources))[counts > 0]
    slope = float(np.polyfit(np.log(ranks), np.log(shares), 1)[0]) if len(ranks) > 1 else None
    return LinkLengths(len(sources), ranks.tolist(), shares.tolist(), slope)


def link_ranks(graph: Graph, source: int, random: np.random.Generator) -> NDArray[np.int64]:
    """The source itself has rank 0. Equally related pages come in random order."""
    cosines = graph.by_links.to(source)
    linked = cosines[np.asarray(graph.outgoing[source])]
    related = np.sort(cosines[cosines > 0])
    closer = len(related) - np.searchsorted(related, linked, "right")
    as_close = np.where(linked > 0, len(related) - np.searchsorted(related, linked, "left"), graph.size)
    return random.integers(closer, as_close)
