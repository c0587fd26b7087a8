"""The whole study of one wiki: who finds the goal how fast, and why."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from config.errors import InputError
from config.settings import SimulationSettings
from miner.pages.corpus import Corpus
from miner.progress import progress
from miner.studies.navigability.agents import BLIND, GUIDED, Agents
from miner.studies.navigability.graph import Floats, Goal, Graph
from miner.studies.navigability.lengths import LinkLengths, link_lengths
from miner.studies.navigability.missions import Mission, most_played, random_missions
from miner.studies.navigability.powerlaw import Counts, PowerLaw, fit_power_law

HUMANS = "humans"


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
    played = []
    with progress("Playing the missions", len(missions)) as advance:
        for mission in missions:
            played.append(agents.times(BLIND + GUIDED, mission.start, Goal.of(graph, mission.goal)))
            advance(1)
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
