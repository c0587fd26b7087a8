"""The five agents. None sees more than the goal, the page that it is on and the pages linked from there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from miner.studies.navigability.graph import Goal, Graph
from miner.studies.navigability.learning import Value, by_relatedness, train, tune_for_best_first
from miner.studies.navigability.search import Order, best_first, breadth_first, depth_first
from miner.studies.navigability.shortest import shortest_time

SHORTEST = "shortest"
BLIND = ("bfs", "dfs")
GUIDED = ("ds", "td", "best_first")


@dataclass(frozen=True)
class Agents:
    training: list[Value]
    """The value that `td` had before its first game and after each."""
    tuned: Value
    """The value that `best_first` uses."""
    limit: int

    @classmethod
    def trained(cls, graph: Graph, limit: int, random: np.random.Generator) -> Self:
        training = train(graph, limit, random)
        return cls(training, tune_for_best_first(graph, training[-1], random), limit)

    def visit(self, name: str, start: int, goal: Goal) -> list[int]:
        searches: Mapping[str, Callable[[], list[int]]] = {
            "bfs": lambda: breadth_first(start, goal, _at_random(start, goal), self.limit),
            "dfs": lambda: depth_first(start, goal, _at_random(start, goal), self.limit),
            "ds": lambda: depth_first(start, goal, by_relatedness(goal), self.limit),
            "td": lambda: depth_first(start, goal, self.training[-1].order(goal), self.limit),
            "best_first": lambda: best_first(start, goal, self.tuned.score(goal), self.limit),
        }
        return searches[name]()

    def times(self, names: tuple[str, ...], start: int, goal: Goal) -> dict[str, float]:
        """The shortest search time and these agents'. A search that fails takes for ever."""
        shortest = shortest_time(goal.graph, start, goal.page)
        if shortest is None:
            return dict.fromkeys([SHORTEST, *names], np.inf)
        visits = {name: self.visit(name, start, goal) for name in names}
        times = {name: len(pages) if pages[-1] == goal.page else np.inf for name, pages in visits.items()}
        return {SHORTEST: shortest} | times


def _at_random(start: int, goal: Goal) -> Order:
    random = np.random.default_rng([start, goal.page])

    def shuffled(_page: int, links: list[int], _step: int) -> list[int]:
        random.shuffle(links)
        return links

    return shuffled
