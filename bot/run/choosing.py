"""New proposals: the miner's best suggestions that were never proposed and still hold on the live wiki."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cached_property

import polars as pl

from bot.inputs import read_demand
from bot.run.desk import Desk
from bot.venues.worklist.render import list_kind
from bot.verdicts.quotes import with_ties
from bot.wiki import articles
from config.errors import BudgetSpentError
from config.settings import Settings
from miner.pages.scope import Scope
from miner.records import Pair, Suggestion
from miner.selection.order import MOST_FOR_AN_ARTICLE
from miner.selection.shortlist import Terms
from miner.traces.demand import EVIDENCE, PAIR, Demand, merge_pairs
from miner.traces.evidence import BORROWED, KINDS, explain
from miner.traces.privacy import only_articles
from miner.wikitext.prose import read_prose
from miner.wikitext.site import split_qualifier
from storage.outcomes import VERDICT_SCHEMA, verdicts
from storage.records import SETTLING_TIME, Key, Proposal, Status, now

log = logging.getLogger(__name__)

# The miner is asked for spares, since some suggestions fail the live check, and asking again costs as much again.
SPARES = 10
MOST_REQUESTS = 4
FOR_POSTING, REQUESTS_FOR_POSTING = 0.03, 60
"""What the miner leaves of the budget: a share of it, and at least so many requests."""
MEGABYTES_A_ROW, MOST_FOR_CHECKING, FEWEST_CHECKED = 0.07, 0.25, 10
"""It also leaves room to check each row, which reads its two articles again, up to this share."""
LEADING_PAIRS = 100_000
"""Only these are cleared of what is spent, which saves a copy of a month's million rows. `_allowed` bars the rest."""

FindScope = Callable[[], Scope]


def worth(proposal: Proposal, patience: timedelta) -> float:
    """Its readers, halved for each `patience` for which editors have passed it over."""
    waited = now() - proposal.posted_at if proposal.posted_at else timedelta()
    return float((proposal.suggestion.readers + 1) * 0.5 ** (waited / patience))


def _redirect_used(anchor: str, target: str, names: set[str]) -> str:
    """The redirect whose title the words begin with, unless they begin with the target's own."""
    fitting = [name for name in sorted(names) if anchor.lower().startswith(split_qualifier(name)[0].lower())]
    return "" if target in fitting else max(fitting, key=len, default="")


class Chooser:
    """Chooses for one venue."""

    def __init__(
        self, desk: Desk, settings: Settings, venue: str, scope: FindScope | None = None, demand: Demand | None = None
    ) -> None:
        """The scope and the demand are the settings' unless they are given, and are looked up only when needed."""
        self.venue = venue
        self._find_scope, self._given_demand = scope, demand
        self._checker = desk.checker
        self._never = desk.checker.never
        self._miner, self._pages = desk.miner, desk.miner.pages
        self._settings = settings
        self._ledger = desk.ledger
        self._stock: list[Suggestion] = []
        self._tried: set[Pair] = set()
        self._requests = 0
        self._unhelped: Collection[str] = desk.ledger.venues[venue].unhelped or ()
        self._exhausted = False
        self._all_there_is: set[Pair] | None = None
        """If the miner had fewer than were asked for: those, and the pairs that were open already."""

    def choose(self, count: int | None) -> list[Proposal]:
        """Up to `count` new proposals, or with None all that there are. They are the caller's to record."""
        chosen: list[Proposal] = []
        while count is None or len(chosen) < count:
            wanted = None if count is None else count - len(chosen)
            if not self._stock and (self._has_all(chosen) or not self._restock(wanted)):
                break
            budget = self._checker.wiki.budget
            room = (budget.left.max_megabytes - FOR_POSTING * budget.limits.max_megabytes) / MEGABYTES_A_ROW
            if chosen and room < FEWEST_CHECKED:
                break  # To check more would leave no room to post these.
            size = int(min(wanted or len(self._stock), max(FEWEST_CHECKED, room)))
            batch, self._stock = self._stock[:size], self._stock[size:]
            self._tried |= {suggestion.pair for suggestion in batch}
            checked = [proposal for proposal in self._checker.judged(self._unknown(batch)) if proposal.is_open]
            chosen = self._within_cap({proposal.key: proposal for proposal in chosen + checked}.values())
        return chosen

    def unhelped(self) -> list[str]:
        """The orphans for which the miner last found no source, and that have no open row."""
        orphans = self._scope.targets or frozenset()
        return sorted(orphans.intersection(self._unhelped) - {one.pair.target for one in self._ledger.open()})

    def with_fresh_evidence(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        """With what the present traces say of each pair, under any of its titles. That may be nothing."""
        if not proposals:
            return []
        names = articles.spellings(self._checker.wiki, {title for proposal in proposals for title in proposal.pair})
        own = {name: title for title, others in names.items() for name in others}
        rows = self._demand.pairs.filter(pl.all_horizontal(pl.col(PAIR).is_in(list(own))))
        rows = only_articles(merge_pairs(rows.with_columns(pl.col(PAIR).replace(own))), [], self._pages.article_titles)
        found = {Pair(row["source"], row["target"]): row for row in rows.iter_rows(named=True)}
        fresh = []
        for proposal in proposals:
            old, row = proposal.suggestion, found.get(proposal.pair, {})
            evidence = {name: row[name] for name in EVIDENCE if row.get(name)}
            kind, readers, why = explain(evidence, old.target, self._pages.site.language)
            is_all_known = self._demand.lenders and not self._demand.lenders.any_is_down
            if kind or old.kind in KINDS.values() or (old.kind == BORROWED and is_all_known):
                new = replace(
                    old, kind=kind or old.kind, readers=readers, why=with_ties(why, proposal), evidence=evidence
                )
                fresh.append(replace(proposal, suggestion=new))
        return fresh

    def _has_all(self, chosen: Sequence[Proposal]) -> bool:
        """Mining again finds more only if a pair has dropped out, and freed its words or its article's place."""
        return self._all_there_is is not None and self._all_there_is <= {
            proposal.pair for proposal in (*self._ledger.open(), *chosen)
        }

    def _restock(self, wanted: int | None) -> bool:
        if self._exhausted or self._requests == MOST_REQUESTS:
            return False
        self._requests += 1
        limit = 0 if wanted is None else wanted * self._requests**2
        alike = verdicts(self._ledger.store, unmentioned=bool(list_kind(self._settings)))
        judged = pl.DataFrame(alike, VERDICT_SCHEMA, orient="row")
        terms = Terms(limit, spares=limit // 4 + SPARES, for_posting=True, allowed=self._allowed, verdicts=judged)
        budget = self._checker.wiki.budget
        afterwards = FOR_POSTING + min(limit * MEGABYTES_A_ROW / budget.limits.max_megabytes, MOST_FOR_CHECKING)
        try:
            with budget.holding_back(min(max(REQUESTS_FOR_POSTING / budget.limits.max_requests, afterwards), 0.5)):
                self._stock = found = self._miner.suggest(self._unspent_demand(), terms, self._scope)
            self._unhelped = found.unhelped
        except BudgetSpentError as spent:
            log.warning("Nothing new was looked for, since %s", spent)
        self._exhausted = wanted is None or not self._stock or budget.was_spent
        at_hand = {one.pair for one in self._stock} | {one.pair for one in self._ledger.open()}
        self._all_there_is = at_hand if len(self._stock) < limit else None
        return bool(self._stock)

    @cached_property
    def _scope(self) -> Scope:
        return self._find_scope() if self._find_scope else self._miner.scope

    @cached_property
    def _demand(self) -> Demand:
        if self._given_demand:
            return self._given_demand
        return self._miner.with_borrowed(read_demand(self._settings, self._pages, self._scope), self._scope)

    def _unspent_demand(self) -> Demand:
        """The miner reads the most wanted sources first, and after some months those have nothing left to give."""
        leading, rest = self._demand.pairs.head(LEADING_PAIRS), self._demand.pairs.slice(LEADING_PAIRS)
        leading = leading.filter(~pl.col("source").is_in(self._full_sources() | self._never.sources))
        stored = self._stored(leading["source"].unique().to_list())
        spent = pl.DataFrame(list(self._tried | stored), dict.fromkeys(PAIR, pl.String), orient="row")
        return replace(self._demand, pairs=pl.concat([leading.join(spent, PAIR, "anti", maintain_order="left"), rest]))

    def _allowed(self, candidates: pl.DataFrame) -> pl.DataFrame:
        sources = set(candidates["source"])
        known = self._tried.union(self._ledger.pairs_from(sources))
        full, ways_in = self._full_sources(), self._open_by_orphan()
        claimed = {
            (proposal.pair.source, place)
            for proposal in self._ledger.open()
            if proposal.pair.source in sources
            for place in range(proposal.suggestion.mention.start, proposal.suggestion.mention.end)
        }
        wanted = [
            source not in full
            and ways_in[target] < MOST_FOR_AN_ARTICLE
            and (source, target) not in known
            and not self._never.forbids(source, target, anchor)
            and claimed.isdisjoint((source, place) for place in range(start, end))
            for source, target, anchor, start, end in candidates.select(*PAIR, "anchor", "start", "end").iter_rows()
        ]
        candidates = self._outside_barred_sections(candidates.filter(pl.Series(wanted, dtype=pl.Boolean)))
        pairs = [Pair(*row) for row in candidates.select(PAIR).iter_rows()]
        barred = self._checker.categories.barred(pairs)
        return candidates.filter(pl.Series([pair not in barred for pair in pairs], dtype=pl.Boolean))

    def _outside_barred_sections(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """The miner has just read these sources, so they cost no request."""
        if not self._never.sections:
            return candidates
        site, drafts = self._pages.site, {draft.title: draft for draft in self._scope.drafts}
        documents = self._pages.documents(set(candidates["source"]) - drafts.keys()) | drafts
        prose = {title: read_prose(site, one.text, plain=one.links is not None) for title, one in documents.items()}
        wanted = [
            source in prose and not self._never.forbids_place(site, prose[source], start)
            for source, start in candidates.select("source", "start").iter_rows()
        ]
        return candidates.filter(pl.Series(wanted, dtype=pl.Boolean))

    def _unknown(self, suggestions: Sequence[Suggestion]) -> list[Proposal]:
        """Those whose pages exist, and were not proposed together under any of their titles or ids."""
        found = self._checker.look_up({title for suggestion in suggestions for title in suggestion.pair})
        names = self._checker.names
        sources = {found[suggestion.source].title for suggestion in suggestions if suggestion.source in found}
        targets_of: dict[str, set[str]] = {}
        for pair in self._stored([name for title in sources for name in names[title]]):
            targets_of.setdefault(pair.source, set()).add(pair.target)
        # A target that has lately become a redirect may be back tomorrow.
        for proposal in self._ledger.watched():
            if proposal.posted_at and proposal.posted_at > now() - SETTLING_TIME and proposal.pair.source in sources:
                targets_of.setdefault(proposal.pair.source, set()).add(proposal.pair.target)
        new: dict[Key, Proposal] = {}
        for suggestion in suggestions:
            if suggestion.source in found and suggestion.target in found:
                source, target = found[suggestion.source], found[suggestion.target]
                stored = any(targets_of.get(name, set()) & names[target.title] for name in names[source.title])
                if not stored:
                    key = Key(source.id, target.id)
                    redirect = _redirect_used(suggestion.mention.anchor, target.title, names[target.title])
                    proposal = Proposal(key, suggestion, self.venue, redirect=redirect, orphan=self._settings.orphans)
                    new.setdefault(key, replace(proposal, unmentioned=not suggestion.mention.anchor))
        known = self._ledger.find(new)
        return [proposal for key, proposal in new.items() if key not in known]

    def _stored(self, sources: list[str]) -> set[Pair]:
        """The stored pairs from these sources, less the expired: a merged article's may be proposed anew."""
        return {pair for pair, status in self._ledger.pairs_from(sources).items() if status != Status.EXPIRED}

    def _within_cap(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """The ranker's cap for each article, with what is already open counted in."""
        counts, ways_in = self._open_by_source(), self._open_by_orphan()
        kept = []
        for proposal in proposals:
            if self._has_room(counts[proposal.pair.source]) and ways_in[proposal.pair.target] < MOST_FOR_AN_ARTICLE:
                counts[proposal.pair.source] += 1
                ways_in[proposal.pair.target] += self._settings.orphans
                kept.append(proposal)
        return kept

    def _full_sources(self) -> set[str]:
        return {source for source, count in self._open_by_source().items() if not self._has_room(count)}

    def _open_by_source(self) -> Counter[str]:
        return Counter(proposal.pair.source for proposal in self._ledger.open())

    def _open_by_orphan(self) -> Counter[str]:
        return Counter(proposal.pair.target for proposal in self._ledger.open() if self._settings.orphans)

    def _has_room(self, count: int) -> bool:
        return count < MOST_FOR_AN_ARTICLE or not self._settings.limit or self._scope.names_every_source
