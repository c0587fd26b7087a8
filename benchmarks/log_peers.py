"""The plain Python ways to read a log. Usage: log_peers.py pairs|triangles FILE"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

LINE = re.compile(r'(\S+) \S+ \S+ \[([^\]]+)\] "GET (\S+) [^"]*" (\d+) \S+ "([^"]*)" "([^"]*)"')
CRAWLER = re.compile(r"bot|crawl|spider")


def views(path: str) -> Iterator[tuple[int, str, str]]:
    """Client, referring article and article. It reads no times, and so has no searches and no limit on a pause."""
    with open(path, encoding="utf-8", errors="replace") as lines:  # noqa: PTH123
        for line in lines:
            if found := LINE.match(line):
                address, _, url, status, referrer, agent = found.groups()
                if status in ("200", "304") and url.startswith("/wiki/") and not CRAWLER.search(agent.lower()):
                    yield hash((address, agent)), unquote(referrer.partition("/wiki/")[2]), unquote(url[6:])


def pairs(path: str) -> int:
    return len(Counter((source, target) for _, source, target in views(path)))


def triangles(path: str) -> int:
    """Trusts the order of the lines, keeps everything in memory, and tests nothing."""
    came_from: dict[tuple[int, str], str] = {}
    clients: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    for client, middle, target in views(path):
        clients[(target,)].add(client)
        if (source := came_from.get((client, middle))) is not None:
            clients[middle, target].add(client)
            if source:
                clients[source, middle, target].add(client)
        came_from[client, target] = middle
    return sum(len(trail) == 3 and len(seen) >= 10 for trail, seen in clients.items())


if __name__ == "__main__":
    print({"pairs": pairs, "triangles": triangles}[sys.argv[1]](sys.argv[2]))
