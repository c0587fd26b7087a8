"""Shortest paths, which take knowledge of the whole graph."""

from miner.studies.navigability.graph import Graph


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
