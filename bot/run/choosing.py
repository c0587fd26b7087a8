"""New proposals: the miner's best suggestions that were never proposed and still hold on the live wiki."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl

from bot.inputs import read_demand
from bot.run.checking import Checker
from bot.run.ledger import Ledger
from bot.venues.never import NeverList
from bot.wiki import articles
from config.settings import Settings
from miner.pages.corpus import Pages
from miner.pages.scope import Scope, resolve_scope
from miner.ranking.selection import MOST_FOR_AN_ARTICLE
from miner.records import Pair, Suggestion
from miner.suggest import suggest
from miner.traces.demand import PAIR, Demand
from storage.outcomes import verdicts
from storage.records import Key, Proposal

# The miner is asked for spares, since some suggestions fail the live check, and asking again costs as much again.
SPARES = 10
MOST_REQUESTS = 4
LEADING_SOURCES = 20_000
VERDICT_SCHEMA = pl.Schema({"source": pl.String(), "target": pl.String(), "accepted": pl.Boolean()})


class Chooser:
    def __init__(self, checker: Checker, pages: Pages, never: NeverList, settings: Settings, ledger: Ledger) -> None:
        self._checker = checker
        self._pages = pages
        self._settings = settings
        self._ledger = ledger
        self._never = never
        self._stock: list[Suggestion] = []
        self._tried: set[Pair] = set()
        self._requests = 0
        self._exhausted = False

    def queue(self, count: int | None, venue: str) -> int:
        """Queues up to `count` proposals, or with None all that there are. Returns how many."""
        queued = 0
        while count is None or queued < count:
            wanted = None if count is None else count - queued
            if not self._stock and not self._restock(wanted):
                break
            batch, self._stock = self._stock[:wanted], self._stock[wanted:] if wanted else []
            self._tried |= {suggestion.pair for suggestion in batch}
            reviewed = self._checker.judged(self._unknown(batch, venue), self._never, {})
            fresh = self._within_cap([proposal for proposal in reviewed if proposal.is_open])
            self._ledger.record(fresh)
            queued += len(fresh)
        return queued

    def _restock(self, wanted: int | None) -> bool:
        if self._exhausted or self._requests == MOST_REQUESTS:
            return False
        self._requests += 1
        limit = 0 if wanted is None else wanted * self._requests**2
        settings = self._settings.model_copy(update={"limit": limit})
        judged = pl.DataFrame(verdicts(self._ledger.store), VERDICT_SCHEMA, orient="row")
        demand = self._unspent_demand()
        self._stock = suggest(
            demand,
            self._pages,
            settings,
            scope=self._scope,
            allowed=self._allowed,
            verdicts=judged,
            spares=limit // 4 + SPARES,
            remember=not self._ledger.is_dry,
        )
        self._exhausted = wanted is None or not self._stock
        return bool(self._stock)

    @cached_property
    def _scope(self) -> Scope:
        return resolve_scope(self._settings, self._pages)

    @cached_property
    def _demand(self) -> Demand:
        return read_demand(self._settings, self._pages, self._scope)

    def _unspent_demand(self) -> Demand:
        """The miner reads the most wanted sources first, and after some months those have nothing left to give."""
        pairs = self._demand.pairs.filter(~pl.col("source").is_in(self._full_sources() | self._never.sources))
        leading = pairs["source"].unique(maintain_order=True).head(LEADING_SOURCES).to_list()
        spent = pl.DataFrame(list(self._tried | self._stored(leading)), dict.fromkeys(PAIR, pl.String), orient="row")
        return replace(self._demand, pairs=pairs.join(spent, on=PAIR, how="anti", maintain_order="left"))

    def _allowed(self, candidates: pl.DataFrame) -> pl.DataFrame:
        known = self._tried | self._stored(candidates["source"].unique().to_list())
        full = self._full_sources()
        wanted = [
            source not in full and (source, target) not in known and not self._never.forbids(source, target, anchor)
            for source, target, anchor in candidates.select("source", "target", "anchor").iter_rows()
        ]
        return candidates.filter(pl.Series(wanted, dtype=pl.Boolean))

    def _unknown(self, suggestions: Sequence[Suggestion], venue: str) -> list[Proposal]:
        """Those whose pages exist, and were not proposed together under any of their titles or ids."""
        found = articles.by_title(
            self._checker.wiki, {title for suggestion in suggestions for title in suggestion.pair}
        )
        names = articles.spellings(self._checker.wiki, {article.title for article in found.values()})
        sources = {found[suggestion.source].title for suggestion in suggestions if suggestion.source in found}
        targets_of: dict[str, set[str]] = {}
        for pair in self._stored([name for title in sources for name in names[title]]):
            targets_of.setdefault(pair.source, set()).add(pair.target)
        new: dict[Key, Proposal] = {}
        for suggestion in suggestions:
            if suggestion.source in found and suggestion.target in found:
                source, target = found[suggestion.source], found[suggestion.target]
                if not any(targets_of.get(name, set()) & names[target.title] for name in names[source.title]):
                    key = Key(source.id, target.id)
                    new.setdefault(key, Proposal(key, suggestion, venue))
        known = self._ledger.find(new)
        return [proposal for key, proposal in new.items() if key not in known]

    def _stored(self, sources: list[str]) -> set[Pair]:
        return set(self._ledger.store.pairs_from(sources))

    def _within_cap(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        """The ranker's cap for each article, with what is already open counted in."""
        counts = self._open_by_source()
        kept = []
        for proposal in proposals:
            if self._has_room(counts[proposal.pair.source]):
                counts[proposal.pair.source] += 1
                kept.append(proposal)
        return kept

    def _full_sources(self) -> set[str]:
        return {source for source, count in self._open_by_source().items() if not self._has_room(count)}

    def _open_by_source(self) -> Counter[str]:
        return Counter(proposal.pair.source for proposal in self._ledger.open())

    def _has_room(self, count: int) -> bool:
        return count < MOST_FOR_AN_ARTICLE or not self._settings.limit or self._scope.names_every_source
