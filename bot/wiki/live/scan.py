"""Finds the pairs to scan on a wiki that is too large to fetch, within a bounded number of requests."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, product, zip_longest
from typing import NamedTuple, TypeVar

from bot.wiki.client import Wiki
from bot.wiki.live import lists
from bot.wiki.live.budget import Budget
from bot.wiki.live.cache import DAY, KEPT_SECONDS, LiveCache
from bot.wiki.live.catalogue import Catalogue, Entry
from bot.wiki.live.sieve import SOURCES_AT_ONCE
from miner.mentions.likely_titles import likely_titles
from miner.pages.scope import Scope
from miner.progress import progress
from miner.records import Pair

log = logging.getLogger(__name__)

# How many phrases are asked for as titles, and after how many articles found the asking stops: so many for each
# source, and at least so many in all.
PHRASES_A_SOURCE, LEAST_PHRASES = 50, 2000
TARGETS_A_SOURCE, LEAST_TARGETS = 5, 200
PHRASES_AT_ONCE = 500
NAMES_SEARCHED = 3
HITS_A_TARGET = 5

Item = TypeVar("Item")


class Share(NamedTuple):
    """The articles of today's scan."""

    titles: list[str]
    note_done: Callable[[int], None]
    """Takes how many of them need not come again tomorrow."""


class Scanner:
    def __init__(self, wiki: Wiki, catalogue: Catalogue, cache: LiveCache, budget: Budget, size: int) -> None:
        """`size` is how many sources a scan reads, unless more are named."""
        self._wiki = wiki
        self._catalogue = catalogue
        self._cache = cache
        self._budget = budget
        self._size = size

    def pairs(self, scope: Scope) -> list[Pair]:
        """Those in which the source may mention the target, the likeliest first."""
        if scope.is_empty:
            return []
        log.info("Scanning within a budget of %s", self._budget)
        sources, targets = scope.sources, scope.targets
        if targets is not None and (sources is None or len(sources) > max(self._size, len(targets))):
            return self._by_search(scope, self._todays(sorted(targets), scope.named_targets, HITS_A_TARGET))
        pool = lists.prominent(self._wiki) if sources is None else sorted(sources)
        share = self._todays(pool, scope.named_sources)
        if targets is not None and len(targets) <= LEAST_TARGETS:
            pairs = [Pair(*pair) for pair in product(share.titles, sorted(targets))]
        else:
            pairs = self._by_phrases(scope, share.titles)
        # What was fetched is cached, so a share that the budget cut short gets further tomorrow.
        share.note_done(0 if self._budget.exhausted() else len(share.titles))
        return pairs

    def _todays(self, titles: list[str], named: frozenset[str], cost: int = 1) -> Share:
        """The named ones, and a share of the others. The next day's share begins where this one ends."""
        if not (others := [title for title in titles if title not in named]):
            return Share(sorted(named), lambda _: None)
        size = min(max(1, self._size // cost), len(others))
        # The first title tells one scope from another, and outlasts most changes of a category's members.
        key, today = f"{size}|{others[0]}", time.time() // DAY
        day, start, following = self._cache.get("scanned", [key], KEPT_SECONDS).get(key, (today, 0, 0))
        start = (start if day == today else following) % len(others)
        if size < len(others):
            log.info(
                "The wiki is too large to fetch, so today's scan takes %s of %s articles", size, f"{len(others):,}"
            )

        def note_done(count: int) -> None:
            self._cache.put("scanned", {key: (today, start, start + max(count - len(named), 0))})

        return Share(sorted(named) + (others + others)[start : start + size], note_done)

    def _by_search(self, scope: Scope, share: Share) -> list[Pair]:
        """A target's title is searched for, and its first redirects too if there are few targets."""
        entries = list(filter(None, self._catalogue.targets(share.titles, text=False).values()))
        names_searched = NAMES_SEARCHED if len(entries) * NAMES_SEARCHED * HITS_A_TARGET <= self._size else 1
        found = []
        with progress("Searching the wiki for mentions", len(entries)) as advance:
            for [entry] in self._budget.parts(entries, 1):
                hits = in_turns(
                    lists.mentioning(self._wiki, name, entry.names) for name in entry.names[:names_searched]
                )
                in_scope = [hit for hit in hits if scope.sources is None or hit in scope.sources]
                found.append([Pair(source, entry.title) for source in in_scope if source != entry.title])
                advance(1)
        share.note_done(len(share.titles) - len(entries) + len(found))
        return in_turns(found)[: max(self._size, HITS_A_TARGET * len(entries))]

    def _by_phrases(self, scope: Scope, titles: list[str]) -> list[Pair]:
        parts = self._budget.parts(titles, SOURCES_AT_ONCE)
        sources = [entry for part in parts for entry in self._catalogue.sources(part).values() if entry]
        if scope.targets is not None:
            names = scope.target_names
            return in_turns([pair for pair in self._guesses(source) if pair.target in names] for source in sources)
        most = max(LEAST_PHRASES, PHRASES_A_SOURCE * len(sources))
        guesses = in_turns(list(islice(self._guesses(source), most // len(sources))) for source in sources)
        enough = max(LEAST_TARGETS, TARGETS_A_SOURCE * len(sources))
        found: list[Pair] = []
        for asked in self._budget.parts(guesses, PHRASES_AT_ONCE):
            existing = self._catalogue.existing([pair.target for pair in asked])
            found += [pair for pair in asked if existing[pair.target]]
            if len(found) >= enough:
                break
        return found[:enough]

    def _guesses(self, source: Entry) -> Iterator[Pair]:
        site = self._wiki.site
        for title in likely_titles(site, self._catalogue.text(source)):
            for namespace in site.content_namespaces.values():
                yield Pair(source.title, f"{namespace}:{title}" if namespace else title)


def in_turns(queues: Iterable[Sequence[Item]]) -> list[Item]:
    """The first of each, then the second of each, and so on, without repeats."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*queues)))))
