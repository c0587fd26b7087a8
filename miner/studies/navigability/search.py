"""Three ways to walk the graph. Each gives the pages visited, in order, and ends at the goal or at the limit.

Search time is the length of that list: the start, the goal and pages backed out of count, and going back is free.
"""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush

from miner.studies.navigability.graph import Goal

Order = Callable[[int, list[int], int], list[int]]
"""From the current page, its links to unseen pages and the time step, to those links with the best last."""
Score = Callable[[list[int], int], Iterable[float]]
"""From pages and the time step at which they could be visited, to their values."""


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


def best_first(start: int, goal: Goal, score: Score, limit: int) -> list[int]:
    """Goes on from the best page seen so far, wherever its link was."""
    links, heap, seen = goal.graph.outgoing, [(0.0, start)], {start}
    visited: list[int] = []
    while heap and len(visited) < limit:
        visited.append(page := heappop(heap)[1])
        if page == goal.page:
            break
        if unseen := [link for link in links[page] if link not in seen]:
            seen.update(unseen)
            for link, value in zip(unseen, score(unseen, len(visited) + 1), strict=True):
                heappush(heap, (-value, link))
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
