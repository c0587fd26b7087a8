"""Missions, each a start and a goal: the ones that people played most, or random ones."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from miner.pages.corpus import Corpus
from miner.traces.games import BACK
from miner.traces.simulation.graph import Graph, Ids, shortest_time

DRAWS_A_MISSION = 50


class Mission(NamedTuple):
    start: int
    goal: int
    human_times: tuple[int, ...] = ()


def opened_pages(games: pl.DataFrame, corpus: Corpus) -> list[list[int]]:
    """The pages that each finished game opened, -1 for an unknown one. Its start and goal are known, and differ."""
    steps = games.filter("finished").select("steps").with_row_index("game").explode("steps")
    steps = steps.filter(pl.col("steps") != BACK)
    steps = steps.with_columns(page=pl.Series(corpus.ids(steps["steps"])))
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
