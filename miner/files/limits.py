"""How large each kind of input may be. A file is refused as soon as it passes its limit."""

from pathlib import Path
from typing import NamedTuple

from config.errors import InputError

MEGABYTE, GIGABYTE = 10**6, 10**9
# Real files shrink 5 to 50 times. Below this size it doesn't matter.
ANY_EXPANSION_BYTES = 100 * MEGABYTE
MOST_EXPANSION = 150


class Limit(NamedTuple):
    what: str
    size: int
    """In bytes, when unpacked."""
    lines: int

    def check(self, path: Path, size: int, lines: int = 0) -> None:
        if size > self.size or lines > self.lines:
            most = f"{self.size // MEGABYTE:,} MB" if size > self.size else f"{self.lines:,} lines"
            raise InputError(path, f"this is too large: the limit for {self.what} is {most}")


PATHS = Limit("a file of paths", 100 * MEGABYTE, 1_000_000)
LISTS = Limit("a file of titles or links", 300 * MEGABYTE, 10_000_000)
CLICKSTREAM = Limit("a month of clickstream", 4 * GIGABYTE, 80_000_000)
LANGUAGE_LINKS = Limit("a dump of language links", 10 * GIGABYTE, 500_000_000)
LOG = Limit("one log file", 500 * GIGABYTE, 2_000_000_000)
# Of a dump's page, or of a plain text. MediaWiki allows 2 MiB unless it is told otherwise.
PAGE_BYTES = 10 * MEGABYTE


def check_expansion(path: Path, packed: int, unpacked: int, most: int = MOST_EXPANSION) -> None:
    """A small file that unpacks to gigabytes holds the same bytes over and over, and is nobody's real data."""
    if unpacked > max(ANY_EXPANSION_BYTES, most * packed):
        raise InputError(path, f"this is too large: it unpacks to over {most:,} times its size, which is the limit")
