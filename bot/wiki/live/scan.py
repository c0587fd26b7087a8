"""Which articles of a large wiki today's scan takes. The next day's takes the next ones."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

import polars as pl

from bot.wiki.live import lists
from bot.wiki.live.cache import DAY
from bot.wiki.live.pages import LivePages
from miner.knowledge.questions import TO_SCAN
from miner.pages.scope import Scope
from miner.progress import tracked
from miner.records import Pair

log = logging.getLogger(__name__)

NAMES_SEARCHED = 3
HITS_A_TARGET = 5
FOR_SEARCHING = 0.4
"""Of the budget."""
TURNS_KEPT = 730 * DAY

Item = TypeVar("Item")


class Scanner:
    def __init__(self, pages: LivePages, size: int) -> None:
        """`size` is how many sources a scan reads, unless more are named."""
        self._wiki, self._catalogue, self._cache, self._size = pages.wiki, pages.catalogue, pages.cache, size

    def todays(self, scope: Scope) -> pl.DataFrame:
        sources, targets = scope.sources, scope.targets
        if targets is not None and (sources is None or len(sources) > max(self._size, len(targets))):
            share = self._share("searched", sorted(targets), scope.named_targets, max(1, self._size // HITS_A_TARGET))
            return pl.DataFrame([pair._asdict() for pair in self._by_search(scope, share)], TO_SCAN)
        pool = lists.prominent(self._wiki) if sources is None else sorted(sources)
        pool = [title for title in pool if title != self._wiki.site.main_page]
        return pl.DataFrame(
            [{"source": it} for it in self._share("scanned", pool, scope.named_sources, self._size)], TO_SCAN
        )

    def note_read(self, titles: Sequence[str], kind: str = "scanned") -> None:
        self._cache.put(kind, dict.fromkeys(titles, time.time() // DAY), TURNS_KEPT)

    def _share(self, kind: str, titles: list[str], named: frozenset[str], size: int) -> list[str]:
        """The named ones, and of the others those that had their turn today, or else never, or else longest ago."""
        others, today = [title for title in titles if title not in named], time.time() // DAY
        turns = self._cache.get(kind, others)
        if size < len(others):
            log.info(
                "The wiki is too large to fetch, so today's scan takes %s of %s articles", size, f"{len(others):,}"
            )
        in_turn = sorted(others, key=lambda it: -1 if turns.get(it) == today else turns.get(it, 0))
        return [*sorted(named), *islice(self._articles(kind, in_turn), size)]

    def _articles(self, kind: str, titles: list[str]) -> Iterator[str]:
        """The wiki's lists also hold red links and redirects. Those lose their turn."""
        for batch in self._wiki.batches(titles):
            articles = {entry.title for entry in self._catalogue.look_up(batch).values() if entry}
            self.note_read([title for title in batch if title not in articles], kind)
            yield from (title for title in batch if title in articles)

    def _by_search(self, scope: Scope, titles: list[str]) -> list[Pair]:
        """A target's title is searched for, and its first redirects too if there are few targets."""
        entries = self._catalogue.look_up(titles, redirects=True)
        names_searched = NAMES_SEARCHED if len(entries) * NAMES_SEARCHED * HITS_A_TARGET <= self._size else 1
        found: list[list[Pair]] = []
        with self._wiki.budget.at_most(FOR_SEARCHING), lists.optional("the wiki's search"):
            for title in tracked("Searching the wiki for mentions", titles):
                names = entry.names if (entry := entries[title]) and entry.title == title else []
                hits = in_turns(lists.mentioning(self._wiki, name, names) for name in names[:names_searched])
                found.append([Pair(hit, title) for hit in hits if scope.sources is None or hit in scope.sources])
        if len(found) < len(titles):
            log.warning("%s targets were not searched for. The next scan begins with them", len(titles) - len(found))
        self.note_read(titles[: len(found)], "searched")
        return in_turns(found)[: max(self._size, HITS_A_TARGET * len(titles))]


def in_turns(queues: Iterable[Sequence[Item]]) -> list[Item]:
    """The first of each, then the second of each, and so on, without repeats."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*queues)))))
