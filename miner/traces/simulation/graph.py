"""The link graph, the two measures of relatedness that a search steers by, and the ways to search.

A search gives the pages visited, in order, and ends at the goal or at the limit. Search time is the length of that
list: the start, the goal and pages backed out of count, and going back is free.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Cosines = NDArray[np.float32]
Floats = NDArray[np.float64]

JUST_UNDER_ONE = np.nextafter(np.float32(1), np.float32(0))

Order = Callable[[int, list[int], int], list[int]]
"""From the current page, its links to unseen pages and the time step, to those links with the best last."""
Offers = Callable[[int, int], Iterable[tuple[float, int]]]
"""From the current page and the next time step, to its links, each after its cost. The cheapest is the best."""


class Similarity:
    """Cosines between pages, for one page at a time, so that no table of all pairs is ever held."""

    def __init__(self, unit_rows: csr_array) -> None:
        self._rows = unit_rows.astype(np.float32, copy=False)
        self._columns = self._rows.T.tocsr()

    @classmethod
    def of_links(cls, links: csr_array) -> Self:
        """Milne and Witten's link vectors: a link weighs log(pages / pages that have that link)."""
        pages = links.shape[0]
        rarity = np.log(pages / np.bincount(links.indices, minlength=pages).clip(1)).astype(np.float32)
        weights = rarity[links.indices]
        lengths = np.sqrt(links @ rarity**2)
        weights /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(links.indptr))
        return cls(csr_array((weights, links.indices, links.indptr), shape=links.shape))

    def to(self, page: int, strongest: int | None = None) -> Cosines:
        """Every page's cosine with this one, or with only so many of its `strongest` columns.

        Only the page itself has 1, even if it is empty or has a twin.
        """
        row = slice(*self._rows.indptr[page : page + 2])
        columns, weights = self._rows.indices[row], self._rows.data[row]
        if strongest and len(weights) > strongest:
            kept = np.argpartition(weights, -strongest)[-strongest:]
            columns, weights = columns[kept], weights[kept] / np.linalg.norm(weights[kept])
        cosines: Cosines = np.minimum(self._columns[columns].T @ weights, JUST_UNDER_ONE)
        cosines[page] = 1
        return cosines


class Adjacency:
    """Each page's neighbours in one direction, quick to read from Python one page at a time."""

    def __init__(self, matrix: csr_array) -> None:
        self.degrees = np.diff(matrix.indptr).astype(np.int32)
        self._starts, self._pages = memoryview(matrix.indptr), memoryview(matrix.indices)

    def __getitem__(self, page: int) -> memoryview:
        return self._pages[self._starts[page] : self._starts[page + 1]]


@dataclass(frozen=True)
class Graph:
    links: csr_array
    by_links: Similarity
    by_text: Similarity

    @classmethod
    def of(cls, links: csr_array, terms: csr_array) -> Self:
        return cls(links, Similarity.of_links(links), Similarity(terms))

    @property
    def size(self) -> int:
        return int(self.links.shape[0])

    @cached_property
    def outgoing(self) -> Adjacency:
        return Adjacency(self.links)

    @cached_property
    def incoming(self) -> Adjacency:
        return Adjacency(self.links.T.tocsr())


@dataclass(frozen=True)
class Goal:
    """What each page has in common with the goal. An agent looks up only the pages that it has seen a link to."""

    graph: Graph
    page: int
    relatedness: Cosines
    text_cosine: Cosines

    @classmethod
    def of(cls, graph: Graph, page: int, words: int | None = None) -> Self:
        """With `words`, only so many of the goal's strongest are looked for."""
        return cls(graph, page, graph.by_links.to(page), graph.by_text.to(page, words))

    @cached_property
    def linked_from(self) -> NDArray[np.bool_]:
        linking = np.zeros(self.graph.size, bool)
        linking[np.asarray(self.graph.incoming[self.page])] = True
        return linking


def depth_first(start: int, goal: Goal, order: Order, limit: int) -> list[int]:
    """The report's Algorithm 1, in which a page is put on the stack only once."""
    links, stack, seen = goal.graph.outgoing, [start], {start}
    visited: list[int] = []
    while stack and len(visited) < limit:
        visited.append(page := stack.pop())
        if page == goal.page:
            break
        if unseen := [link for link in links[page] if link not in seen]:
            seen.update(unseen)
            stack += order(page, unseen, len(visited))
    return visited


def best_first(start: int, goal: int, offers: Offers, limit: int) -> list[int]:
    """Goes on from the best page seen so far, wherever its link was."""
    heap, seen = [(0.0, start)], {start}
    visited: list[int] = []
    while heap:
        visited.append(page := heappop(heap)[1])
        if page == goal or len(visited) == limit:
            break
        for offer in offers(page, len(visited) + 1):
            if offer[1] not in seen:
                seen.add(offer[1])
                heappush(heap, offer)
    return visited


def breadth_first(start: int, goal: Goal, order: Order, limit: int) -> list[int]:
    """A queue is visited in the order in which it was filled, so the work stops once the goal is in it."""
    links, queue, seen = goal.graph.outgoing, [start], {start}
    for step, page in enumerate(queue, 1):
        if goal.page in seen or len(queue) >= limit:
            break
        if unseen := [link for link in links[page] if link not in seen]:
            seen.update(unseen)
            queue += order(page, unseen, step)
    return queue[: min(queue.index(goal.page) + 1, limit) if goal.page in seen else limit]


def shortest_time(graph: Graph, start: int, goal: int) -> int | None:
    """The pages on a shortest path, both ends included. Searching from both ends touches few pages of a big wiki."""
    directions = graph.outgoing, graph.incoming
    seen, edges = [{start}, {goal}], [{start}, {goal}]
    pages = 1
    while edges[0].isdisjoint(edges[1]):
        end = len(edges[1]) < len(edges[0])
        edges[end] = set().union(*(directions[end][page] for page in edges[end])) - seen[end]
        if not edges[end]:
            return None
        seen[end] |= edges[end]
        pages += 1
    return pages
