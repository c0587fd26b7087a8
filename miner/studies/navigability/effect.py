"""Before and after: what a set of links does for people's paths and agents' searches."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from miner.progress import progress
from miner.studies.navigability.agents import GUIDED, SHORTEST, Agents
from miner.studies.navigability.graph import Goal, Graph, Ids
from miner.studies.navigability.missions import Mission, missions_towards


class Change(NamedTuple):
    searches: int
    before: float | None
    """The mean search time, over the searches that succeed both before and after."""
    after: float | None
    faster: int
    slower: int
    rescued: int
    """Of the faster searches, those that failed before."""

    @classmethod
    def between(cls, times_before: ArrayLike, times_after: ArrayLike) -> Self:
        before, after = np.asarray(times_before, float), np.asarray(times_after, float)
        both = np.isfinite(before + after)
        return cls(
            searches=len(before),
            before=float(before[both].mean()) if both.any() else None,
            after=float(after[both].mean()) if both.any() else None,
            faster=int(np.sum(after < before)),
            slower=int(np.sum(after > before)),
            rescued=int(np.sum(np.isinf(before) & np.isfinite(after))),
        )

    @property
    def saved(self) -> float | None:
        return None if self.before is None or self.after is None else self.before - self.after


class Effect(NamedTuple):
    links: int
    humans: Change | None
    """Over all finished games."""
    missions: dict[str, Change]
    towards_targets: dict[str, Change]
    """Searches from random pages for the pages that the links lead to."""


def link_matrix(sources: Ids, targets: Ids, pages: int) -> csr_array:
    return csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(pages, pages))


def without(graph: Graph, links: csr_array) -> Graph:
    """Relatedness stays as it was, so that searches differ only in the links that they can follow."""
    return replace(graph, links=graph.links > links)


def effect(
    before: Graph,
    links: csr_array,
    agents: Agents,
    missions: list[Mission],
    opened: list[list[int]],
    random: np.random.Generator,
) -> Effect:
    after = replace(before, links=before.links + links)
    towards = missions_towards(links.indices, after, len(missions), random)
    return Effect(
        links=int(links.nnz),
        humans=_replay(opened, links) if opened else None,
        missions=_play(before, after, agents, missions),
        towards_targets=_play(before, after, agents, towards),
    )


def shortened_time(pages: list[int], shortcuts: dict[int, set[int]]) -> int:
    """A game's search time if the player takes the new links that skip ahead to pages opened later."""
    time, soonest = 0, dict[int, int]()
    for page in pages:
        time = min(time + 1, soonest.get(page, time + 1))
        for target in shortcuts.get(page, ()):
            soonest[target] = min(time + 1, soonest.get(target, time + 1))
    return time


def _replay(opened: list[list[int]], links: csr_array) -> Change:
    shortcuts: dict[int, set[int]] = {}
    for source, target in np.column_stack(links.nonzero()).tolist():
        shortcuts.setdefault(source, set()).add(target)
    return Change.between(list(map(len, opened)), [shortened_time(pages, shortcuts) for pages in opened])


def _play(before: Graph, after: Graph, agents: Agents, missions: list[Mission]) -> dict[str, Change]:
    old, new = [], []
    with progress("Searching without and with the links", len(missions)) as advance:
        for mission in missions:
            goal = Goal.of(before, mission.goal)
            old.append(agents.times(GUIDED, mission.start, goal))
            new.append(agents.times(GUIDED, mission.start, replace(goal, graph=after)))
            advance(1)
    return {
        name: Change.between([row[name] for row in old], [row[name] for row in new]) for name in (SHORTEST, *GUIDED)
    }
