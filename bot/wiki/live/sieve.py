"""Finds out which pairs of a large wiki have a mention at all, without indexing a page or fetching a target.

Only a few wanted pairs in a hundred do. The others are remembered, so that later runs needn't read them again.
"""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from bot.wiki.live.budget import Budget
from bot.wiki.live.cache import DAY, SIFTED, SIFTED_SECONDS, LiveCache
from bot.wiki.live.catalogue import BACKGROUND_SECONDS, Catalogue, Entries, Entry, as_pages, by_every_name
from config.rules import rules_for
from miner.files.cache import digest
from miner.mentions.check import Wanted, longer_titles, search
from miner.mentions.holders import pairs_that_may_name
from miner.mentions.phrases import Lexicon, Targets
from miner.mentions.search import WordReader
from miner.pages.build import build_corpus
from miner.pages.corpus import IDS, Corpus, between_articles
from miner.ranking.rank import MENTIONS_A_PAIR
from miner.records import Pair
from miner.wikitext.links import linked_titles
from miner.wikitext.site import Site

SOURCES_AT_ONCE = 250
# Of how many targets the redirects are asked for: so many for each source, and at least so many in all.
TARGETS_A_SOURCE, LEAST_TARGETS = 3, 250
# What was learned about the first sources of a command holds only while they are unchanged. Asking is cheap for a few.
SOURCES_RECHECKED = 200
# A long article costs more than it adds to the chance of a mention. So once this share of the bytes is spent, those
# that are so many times as long as the average wait for the next run.
THRIFTY_FROM, LONG = 0.6, 1.5
MENTIONED, UNMENTIONED = "mentioned", "unmentioned"


class Sieve:
    """Titles are normalised."""

    def __init__(self, site: Site, catalogue: Catalogue, cache: LiveCache, budget: Budget) -> None:
        self._site = site
        self._catalogue = catalogue
        self._cache = cache
        self._budget = budget
        self._mentioned: set[Pair] = set()
        self._reader = WordReader(rules_for(site.language))  # it remembers the words that it has met
        self._rechecked: set[str] = set()

    def unknown(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Those that only reading their source can tell about."""
        hopeful = self.unmarked(pairs, UNMENTIONED)
        unknown = self.unmarked([pair for pair in hopeful if pair not in self._mentioned], MENTIONED)
        self._mentioned |= set(hopeful) - set(unknown)
        return unknown

    def mentioned(self, pairs: Sequence[Pair], *, fetch: bool = True) -> set[Pair]:
        """Those whose source names the target in its prose without linking it. The budget may leave some unread."""
        unknown = self.unknown(pairs)
        wanted: dict[str, list[Pair]] = {}
        for pair in unknown:
            wanted.setdefault(pair.source, []).append(pair)
        titles = list(dict.fromkeys(pair.target for pair in unknown))
        first = set(titles[: max(LEAST_TARGETS, TARGETS_A_SOURCE * len(wanted))])
        for part in self._budget.parts(list(wanted), SOURCES_AT_ONCE) if fetch else [list(wanted)]:
            readable = part if fetch else self._catalogue.cached(part)
            self._read([pair for source in readable for pair in wanted[source]], first, fetch=fetch)
        return self._mentioned.intersection(pairs)

    def read_today(self, pairs: Sequence[Pair]) -> int:
        """How many of their sources. Counting those of an earlier command too gives a repeated one the same list."""
        keys = {key: pair for mark in (MENTIONED, UNMENTIONED) for pair, key in self._keys(pairs, mark).items()}
        return len({keys[key].source for key in self._cache.get(SIFTED, keys, DAY / 2)})

    def longer_titles(self, pairs: Sequence[Pair]) -> list[str]:
        """Those that would take these pairs' mentions away if they existed, as "Salt marsh" takes "marsh"."""
        sources, targets = (self._catalogue.at_hand([pair[side] for pair in pairs]) for side in (0, 1))
        outline, frame = self._outline(pairs, sources, targets)
        return longer_titles(outline, frame, MENTIONS_A_PAIR) if len(frame) else []

    def mark(self, pairs: Collection[Pair], sources: Entries, mark: object) -> None:
        """Remembers a finding for a month. `mark` is any value that tells one finding from another."""
        keys = self._keys(pairs, mark)
        self._cache.put(SIFTED, {keys[pair]: (sources.get(pair.source) or Entry("")).sha1 for pair in pairs})

    def unmarked(self, pairs: Sequence[Pair], mark: object) -> list[Pair]:
        keys = self._keys(pairs, mark)
        texts: dict[str, str] = self._cache.get(SIFTED, keys.values(), SIFTED_SECONDS)
        for pair in pairs:
            if len(self._rechecked) < SOURCES_RECHECKED:
                self._rechecked.add(pair.source)
        doubted = {pair.source for pair in pairs if keys[pair] in texts} & self._rechecked
        now = self._catalogue.sources(sorted(doubted), text=False)
        changed = {pair for pair in pairs if (entry := now.get(pair.source)) and entry.sha1 != texts.get(keys[pair])}
        return [pair for pair in pairs if keys[pair] not in texts or pair in changed]

    def _keys(self, pairs: Collection[Pair], mark: object) -> dict[Pair, str]:
        version = digest([mark, rules_for(self._site.language).version])
        return {pair: f"{version}|{pair.source}|{pair.target}" for pair in pairs}

    def _fetched(self, titles: list[str]) -> Entries:
        if self._budget.used()["max_megabytes"] >= THRIFTY_FROM:
            cached = self._catalogue.cached(titles)
            new = self._catalogue.existing([title for title in titles if title not in cached])
            lengths = {title: entry.length for title, entry in new.items() if entry}
            longest = LONG * sum(lengths.values()) / max(len(lengths), 1)
            titles = [title for title in titles if lengths.get(title, 0) <= longest]
        sources = self._catalogue.sources([title for title in titles if title in self._rechecked])
        return sources | self._catalogue.background([title for title in titles if title not in sources])

    def _read(self, pairs: list[Pair], with_redirects: set[str], *, fetch: bool) -> None:
        asked = [title for title in dict.fromkeys(pair.target for pair in pairs) if title in with_redirects]
        targets = self._catalogue.targets(asked, text=False, max_age=BACKGROUND_SECONDS)
        missing = {pair for pair in pairs if not targets.get(pair.target, True)}
        titles = list(dict.fromkeys(pair.source for pair in pairs if pair not in missing))
        sources = self._fetched(titles) if fetch else self._catalogue.cached(titles)
        pairs = [pair for pair in pairs if pair.source in sources and pair not in missing]
        found = self._search(pairs, sources, targets)
        self._mentioned |= found
        self.mark(found, sources, MENTIONED)
        self.mark(missing.union(pairs) - found, sources, UNMENTIONED)

    def _search(self, pairs: Sequence[Pair], sources: Entries, targets: Entries) -> set[Pair]:
        outline, frame = self._outline(pairs, sources, targets)
        if frame.is_empty():
            return set()
        names = Targets(outline)
        names.reader = self._reader
        lexicon = Lexicon.of(names, frame["target_id"].to_numpy())
        found = set()
        for batch in search(lexicon, Wanted.of(pairs_that_may_name(lexicon, frame))):
            for text, named in batch.hits.group_by("text").agg(pl.col("target").unique()).iter_rows():
                linked = pl.Series(list(linked_titles(self._site, batch.prose[text].text)), dtype=pl.String)
                found |= {(batch.sources[text], target) for target in set(named) - set(outline.ids(linked))}
        return {pairs[row] for row, *ids in frame.select("row", *IDS).iter_rows() if tuple(ids) in found}

    def _outline(self, pairs: Sequence[Pair], sources: Entries, targets: Entries) -> tuple[Corpus, pl.DataFrame]:
        """The pairs' titles as a corpus in which only the sources have texts, and the pairs with their ids in it."""
        guessed: Entries = {pair.target: Entry(pair.target) for pair in pairs}
        titles = build_corpus(self._site, as_pages(by_every_name([sources, targets, guessed]), None), complete=False)
        read = {entry.title: entry for entry in sources.values() if entry}
        entries = [read.get(title) for title in titles.titles]
        outline = titles.with_texts(
            lambda page: self._catalogue.text(entry) if (entry := entries[page]) else "",
            np.array([entry.length if entry else 0 for entry in entries], np.int32),
        )
        frame = pl.DataFrame(pairs, dict.fromkeys(Pair._fields, pl.String), orient="row").with_row_index("row")
        return outline, between_articles(frame, outline)
