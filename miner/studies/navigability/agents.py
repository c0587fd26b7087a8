"""The five agents, and how `td` learns. Each sees only the goal, the page that it is on and that page's links."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from miner.progress import tracked
from miner.traces.simulation.graph import (
    Floats,
    Goal,
    Graph,
    Offers,
    Order,
    best_first,
    breadth_first,
    depth_first,
    shortest_time,
)

FEATURES = (
    "semantic_relatedness",
    "tf_idf_cosine",
    "outdegree",
    "phase",
    "immediate_success",
    "nearly_immediate_success",
    "constant_bias",
)
GOAL_REWARD, STEP_REWARD = 1.0, -0.001
TRAINING_GAMES = 1000
# The features' means and deviations come from this many transitions, or from this many games if they are short.
SAMPLED_TRANSITIONS, MOST_SAMPLED_GAMES = 1_000_000, 1000
# On a big wiki `ds` seldom comes near the goal, and the sample's tiny deviations would make learning diverge.
LEAST_DEVIATION = 0.02
OUTDEGREE_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
TUNING_GAMES, TUNING_LIMIT = 1000, 30

SHORTEST = "shortest"
BLIND = ("bfs", "dfs")
GUIDED = ("ds", "td", "best_first")


def features(goal: Goal, pages: ArrayLike, steps: ArrayLike) -> Floats:
    """One column for each page, if visited at that time step, and one row for each of FEATURES."""
    pages = np.asarray(pages)
    rows = np.empty((len(FEATURES), len(pages)))
    rows[0] = goal.relatedness[pages]
    rows[1] = goal.text_cosine[pages]
    rows[2] = goal.graph.outgoing.degrees[pages]
    rows[3] = rows[2] * np.log(steps)
    rows[4] = pages == goal.page
    rows[5] = goal.linked_from[pages]
    rows[6] = 1
    return rows


def by_relatedness(goal: Goal) -> Order:
    relatedness = goal.relatedness.data
    return lambda _page, links, _step: sorted(links, key=relatedness.__getitem__)


@dataclass(frozen=True)
class Value:
    """V(s) = w · f(s), with each feature at zero mean and unit variance."""

    weights: Floats
    means: Floats
    deviations: Floats

    def normalised(self, goal: Goal, pages: ArrayLike, steps: ArrayLike) -> Floats:
        return (features(goal, pages, steps).T - self.means) / self.deviations

    def order(self, goal: Goal) -> Order:
        return lambda _page, links, step: [
            link for _, link in sorted(zip(self._values(goal, links, step + 1).tolist(), links, strict=True))
        ]

    def offers(self, goal: Goal) -> Offers:
        links = goal.graph.outgoing
        return lambda page, step: zip((-self._values(goal, links[page], step)).tolist(), links[page], strict=True)

    def _values(self, goal: Goal, pages: ArrayLike, step: int) -> Floats:
        """Leaves out the means, which shift every page's value alike."""
        return (self.weights / self.deviations) @ features(goal, pages, step)

    def after_game(self, start: int, goal: Goal, rate: float, limit: int) -> Self:
        """Plays one game of Algorithm 1, and scales the weights that it leaves to length 1."""
        weights = self.weights.copy()

        def order_and_learn(page: int, links: list[int], step: int) -> list[int]:
            states = self.normalised(goal, [page, *links], [step] + [step + 1] * len(links))
            values = states @ weights
            ranked = values[1:].argsort(kind="stable")
            error = STEP_REWARD + values[1 + ranked[-1]] - values[0]
            # A higher rate would overshoot on a page with extreme features, such as a list of thousands of links.
            weights[:] += min(rate, 1 / (states[0] @ states[0])) * error * states[0]
            return [links[place] for place in ranked.tolist()]

        visited = depth_first(start, goal, order_and_learn, limit)
        if visited[-1] == goal.page:
            weights += rate * GOAL_REWARD * self.normalised(goal, [goal.page], len(visited))[0]
        return replace(self, weights=weights / np.linalg.norm(weights))


def train(graph: Graph, limit: int, random: np.random.Generator) -> list[Value]:
    """The value before training, which makes the choices of `ds`, and after each game."""
    games = _random_games(graph, random)
    values = [Value(np.eye(len(FEATURES))[0], *_spread(games, limit))]
    for number in tracked("Training the td agent", range(1, TRAINING_GAMES + 1)):
        values.append(values[-1].after_game(*next(games), 1 / (1000 + 100 * number), limit))
    return values


def tune_for_best_first(graph: Graph, value: Value, random: np.random.Generator) -> Value:
    """Drops the phase, so that pages seen at different times compare, and fits the outdegree's weight by play.

    A depth-first agent can hardly leave a bad region, so it learns to overrate hubs.
    """
    variants = []
    for share in OUTDEGREE_SHARES:
        scales = {"outdegree": share, "phase": 0.0}
        variants.append(replace(value, weights=value.weights * [scales.get(name, 1.0) for name in FEATURES]))
    costs, games = np.zeros(len(variants)), _random_games(graph, random)
    for _ in tracked("Tuning the best-first agent", range(TUNING_GAMES)):
        start, goal = next(games)
        if shortest_time(graph, start, goal.page):
            costs += np.log([len(best_first(start, goal.page, each.offers(goal), TUNING_LIMIT)) for each in variants])
    return variants[costs.argmin()]


def _random_games(graph: Graph, random: np.random.Generator) -> Iterator[tuple[int, Goal]]:
    while True:
        start, goal = random.choice(graph.size, 2, replace=False).tolist()
        yield start, Goal.of(graph, goal)


def _spread(games: Iterator[tuple[int, Goal]], limit: int) -> tuple[Floats, Floats]:
    """Each feature's mean and deviation over the transitions that `ds` weighs. The bias stays 1."""
    sample, count = [], 0
    for start, goal in islice(games, MOST_SAMPLED_GAMES):
        sample.append(_transitions(start, goal, limit))
        if (count := count + sample[-1].shape[1]) >= SAMPLED_TRANSITIONS:
            break
    states = np.hstack(sample)
    bias = np.array(FEATURES) == "constant_bias"
    return np.where(bias, 0, states.mean(axis=1)), np.where(bias, 1, states.std(axis=1).clip(LEAST_DEVIATION))


def _transitions(start: int, goal: Goal, limit: int) -> Floats:
    """The features of every page that `ds` puts on its stack in one game."""
    pages, steps, order = [start], [1], by_relatedness(goal)

    def order_and_record(page: int, links: list[int], step: int) -> list[int]:
        pages.extend(links)
        steps.extend([step + 1] * len(links))
        return order(page, links, step)

    depth_first(start, goal, order_and_record, limit)
    return features(goal, pages, steps)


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
            "best_first": lambda: best_first(start, goal.page, self.tuned.offers(goal), self.limit),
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
