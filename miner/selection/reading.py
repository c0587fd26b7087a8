"""The one loop: reads the documents that are worth most, until the list stands or the budget is spent."""

import logging
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Protocol

import polars as pl

from config.errors import BudgetSpentError
from config.rules import rules_for
from miner.knowledge.questions import RELATED, TO_SCAN
from miner.mentions.check import Wanted
from miner.pages.corpus import IDS, Corpus, Pages, between_articles
from miner.pages.documents import written_by_translate
from miner.pages.scope import EVERYTHING, Scope, Titles
from miner.progress import progress
from miner.ranking.classic import ClassicRanker
from miner.ranking.rank import Ranker
from miner.records import Document, Selection
from miner.selection.order import MOST_FOR_AN_ARTICLE, READERS_WORTH, SCANNED_WORTH
from miner.selection.shortlist import Shortlist, Terms
from miner.traces.demand import Demand, OtherWikis, merge_pairs

log = logging.getLogger(__name__)

# Sources are read in rounds that grow, so that a small budget still gives rows.
FIRST_ROUND, LARGEST_ROUND = 50, 250
ASKING_ROUND = 25
"""For a scan of a large wiki, which asks for each source's phrases."""
CLASSIC_ROUND = 10_000
"""The paper's scores of different rounds don't compare exactly."""
TARGETS_AT_ONCE = SOURCES_AT_ONCE = 2_000
"""Where the sources are found from the targets."""
FEW_ARTICLES = 25
"""A scope with no more on one side has all of its pairs judged."""
SOURCES_A_ROW = 100
ORPHANS_SHOWN = 10
LEADING_PAIRS = 250
"""The most wanted are always judged afresh."""


class Memory(Protocol):
    """The wanted pairs of a large wiki that lately gave nothing, so that the next command gets further."""

    def holds(self, pairs: pl.DataFrame) -> pl.Series: ...

    def add(self, pairs: pl.DataFrame) -> None: ...


def suggest(
    demand: Demand,
    pages: Pages,
    ranker: Ranker | ClassicRanker,
    terms: Terms,
    scope: Scope = EVERYTHING,
    *,
    sources_a_row: int = SOURCES_A_ROW,
    memory: Memory | None = None,
) -> Selection:
    """Best first: what readers wanted, and then what a scan finds."""
    shortlist = Shortlist(pages, ranker, demand.traffic, scope, terms, demand.lenders)
    reader = _Reader(pages, ranker, shortlist, scope, memory, demand.lenders)
    try:
        reader.read(demand, terms.limit * sources_a_row)
    except BudgetSpentError as spent:
        reader.spent = spent
    if reader.spent:
        log.warning("Stopped reading, since %s. The next run goes on from here", reader.spent)
    found = Selection(shortlist.suggestions)
    found.unhelped = frozenset(reader.judged_targets - shortlist.helped if scope.orphans else ())
    if scope.drafts or not scope.is_empty:
        _report(shortlist, found, ranker, scope, scanned=demand.scan)
    return found


def resolved(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The demand's rows between two articles, by their own titles. That for a title and for its redirects adds up."""
    known = between_articles(pairs, corpus)
    return merge_pairs(known) if known.select(IDS).is_duplicated().any() else known.drop(IDS)


class _Reader:
    """A queue has the rows that `Shortlist.add` takes, in order of their `bound`: the most that one can gain."""

    def __init__(
        self,
        pages: Pages,
        ranker: Ranker | ClassicRanker,
        shortlist: Shortlist,
        scope: Scope,
        memory: Memory | None,
        lenders: OtherWikis | None,
    ) -> None:
        self._lenders = lenders
        self._pages, self._ranker, self._knowledge, self._shortlist = pages, ranker, ranker.knowledge, shortlist
        self._scope, self._memory, self._drafts = scope, memory, {draft.title for draft in scope.drafts}
        self.spent: BudgetSpentError | None = None
        self.judged_targets: set[str] = set()
        """Those whose likely sources have all been judged."""
        self._wanted = self._queue = pl.DataFrame()
        """A large wiki's demand, and what is left of the queue that is being worked through."""

    def read(self, demand: Demand, depth: int) -> None:
        """Once the list is full, a large wiki is read only to that `depth`, in sources."""
        scope, whole = self._scope, self._pages.whole()
        if scope.drafts:
            self._scan(pl.DataFrame([{"source": draft.title} for draft in scope.drafts], TO_SCAN), scope)
        if scope.is_empty:
            return
        wanted = scope.keep(demand.pairs)
        if whole and len(wanted) and (wanted := resolved(wanted, whole)).is_empty():
            log.warning("The pages hold none of the pairs in the traces. Are both from the same wiki?")
        if whole:
            self._work_through(_by_source(wanted.with_columns(bound=READERS_WORTH)))
        elif len(wanted):
            self._descend(wanted, depth)
        if not (scanned := scope if demand.scan else scope.always_scanned()) or self._shortlist.is_full:
            return
        sources, targets = scanned.sources, scanned.targets
        from_targets = targets is not None and (scope.orphans or sources is None or len(targets) < len(sources))
        if not scope.unmentioned:
            self._scan(self._knowledge.to_scan(scanned), scanned)
        elif not from_targets:
            self._scan(self._knowledge.to_scan(replace(scanned, targets=None)), scanned)
        if from_targets and (scope.unmentioned or scope.orphans) and isinstance(self._ranker, Ranker):
            self._find_sources(scanned)

    def _find_sources(self, scope: Scope) -> None:
        """For targets that need not be named, some at a time."""
        todays = self._knowledge.to_scan(Scope(sources=scope.targets, named_sources=scope.named_targets))
        with progress("Looking for related articles", len(todays)) as advance:
            for part in todays.iter_slices(TARGETS_AT_ONCE if self._knowledge.is_whole else ASKING_ROUND):
                targets = list(self._shortlist.read(part["source"].to_list()).values())
                pairs = self._related(targets, scope.sources, as_targets=True)
                pairs = pairs.select(source="article", target="document", importance=1.0).sort("source", "target")
                while length := _length_of_round(pairs["source"], SOURCES_AT_ONCE):
                    self._judge(pairs.head(length), None)
                    pairs = pairs.slice(length)
                self.judged_targets.update(target.title for target in targets)
                advance(len(part))
                if self._shortlist.is_full:
                    break

    def _related(self, documents: list[Document], among: Titles | None, *, as_targets: bool) -> pl.DataFrame:
        if among is not None and len(among) <= FEW_ARTICLES:
            return pl.DataFrame(list(product([it.title for it in documents], sorted(among))), RELATED, orient="row")
        found = self._knowledge.related(documents, among, as_targets=as_targets)
        if self._lenders:
            lent = self._lenders.related([document.title for document in documents], as_targets=as_targets)
            found = pl.concat([found, lent.filter(among is None or pl.col("article").is_in(list(among)))])
        return found.unique(maintain_order=True)

    def _descend(self, wanted: pl.DataFrame, depth: int) -> None:
        """Fetching a target costs as much as fetching a source, so a source's less wanted pairs wait their turn."""
        # A month has a million rows, so the queue only points to their evidence.
        self._wanted, first = wanted, pl.col("source").hash().is_first_distinct()
        self._queue = queue = wanted.select("source", bound=READERS_WORTH, depth=first.cum_sum()).with_row_index("row")
        if self._memory:
            self._queue = queue.filter(~self._memory.holds(wanted) | (pl.col("row") < LEADING_PAIRS))
        self._descend_until(queue, lambda: 0 < depth < self._queue["depth"][0])
        if not (self.spent or self._shortlist.is_full):
            self._descend_until(queue, lambda: self._shortlist.is_full)

    def _descend_until(self, queue: pl.DataFrame, is_enough: Callable[[], bool]) -> None:
        try:
            self._work_through(self._queue, is_enough, self._scope.targets)
        except BudgetSpentError as spent:
            self.spent = spent
        # The sources that it has passed cost no download, and may give what the budget or the depth leaves short.
        passed = queue.filter(pl.col("depth") < (self._queue["depth"].first() or 0))["source"].implode()
        waiting = self._queue.filter(~pl.col("source").is_in(passed))
        self._work_through(_by_source(self._queue.filter(pl.col("source").is_in(passed))), among=self._scope.targets)
        self._queue = waiting

    def _scan(self, found: pl.DataFrame, scope: Scope) -> None:
        views = self._pages.views(
            [title for title in found["source"].unique(maintain_order=True) if title not in self._drafts]
        )
        inlinks, viewed = (
            pl.col("inlinks").fill_null(0) + 1,
            pl.col("source").replace_strict(views, default=None, return_dtype=pl.Float64),
        )
        # Where the wiki has not told a page's views, they are taken to be usual for its inlinks.
        queue = found.with_columns(importance=pl.coalesce(viewed, inlinks * (viewed / inlinks).median(), inlinks))
        self._work_through(_by_source(queue.with_columns(bound=SCANNED_WORTH)), among=scope.targets)

    def _work_through(
        self, queue: pl.DataFrame, is_enough: Callable[[], bool] = lambda: False, among: Titles | None = None
    ) -> None:
        """`among` are the articles that may be linked, if not all."""
        size, most = FIRST_ROUND, LARGEST_ROUND
        if self._knowledge.is_whole and isinstance(self._ranker, ClassicRanker):
            size = most = CLASSIC_ROUND
        elif not self._knowledge.is_whole and "target" in queue and queue["target"].has_nulls():
            size = most = ASKING_ROUND
        self._queue, shortlist = queue, self._shortlist
        with progress("Looking for mentions", len(queue)) as advance:
            while len(self._queue) and self._queue["bound"][0] > shortlist.bar and not is_enough():
                part = self._queue.head(_length_of_round(self._queue["source"], size))
                hopeful = part.filter(pl.col("bound") > shortlist.bar)
                self._judge(self._wanted[hopeful["row"]] if "row" in part else hopeful, among)
                self._queue, size = self._queue.slice(len(part)), min(2 * size, most)
                advance(len(part))

    def _judge(self, part: pl.DataFrame, among: Titles | None) -> None:
        found = self._shortlist.read(part["source"].unique(maintain_order=True).to_list())
        locked = written_by_translate(self._pages.site, found.values(), self._pages.documents) - self._drafts
        documents = {document.title: document for document in found.values() if document.title not in locked}
        own = {title: document.title for title, document in found.items()}
        wanted = part.with_columns(pl.col("source").replace_strict(own, default=None, return_dtype=pl.String))
        # A redirect's category or banner says nothing about the article that it leads to.
        wanted = wanted.filter(pl.col("source").is_in([title for title in documents if self._may_get_links(title)]))
        hopeful, scope = set[str](), self._scope
        if documents and not scope.unmentioned:
            hopeful = self._shortlist.add(documents, Wanted(wanted, among))
        if documents and scope.unmentioned and wanted["target"].has_nulls():
            related = self._related(list(documents.values()), among, as_targets=False)
            wanted = wanted.drop("target").join(related.select(source="document", target="article"), "source")
        if len(pairs := wanted.drop_nulls("target")) and (scope.unmentioned or scope.orphans):
            hopeful |= self._shortlist.add_unmentioned(documents, pairs)
        self._shortlist.counts["sources"] += len(documents)
        if self._memory and "demand" in part:
            self._memory.add(part.filter(~pl.col("source").replace(own).is_in(list(hopeful))))

    def _may_get_links(self, title: str) -> bool:
        is_chosen = self._scope.sources is None or title in self._scope.sources
        site = self._pages.site
        return (is_chosen and site.main_page not in (title, site.translated(title)[0])) or title in self._drafts


def _by_source(queue: pl.DataFrame) -> pl.DataFrame:
    """With all rows of a source together, at the place of its best."""
    queue = queue.with_columns(pl.col("bound").max().over("source"), first=pl.int_range(pl.len()))
    return queue.sort(-pl.col("bound"), pl.col("first").min().over("source"), maintain_order=True).drop("first")


def _length_of_round(sources: pl.Series, size: int) -> int:
    """How many of the rows have the first so many sources."""
    return int((sources.head(100 * size).is_first_distinct().cum_sum() <= size).sum())


def _report(
    shortlist: Shortlist, found: Selection, ranker: Ranker | ClassicRanker, scope: Scope, *, scanned: bool
) -> None:
    counts, chosen = shortlist.counts, len(found)
    has_judged = counts["sources"] and not scope.unmentioned
    if has_judged and isinstance(ranker, Ranker) and ranker.least_confidence is None and ranker.trust < 1:
        log.info("The wiki has few links to learn from, so the list keeps to words that clearly name their target")
    left_out = {
        "doubtful": "with too low a confidence (`suggest --limit 0` shows them)",
        "capped": f"beyond {MOST_FOR_AN_ARTICLE} for an article (--source with its title shows them)",
        "barred": "proposed before or barred by editors",
        "linked": "linked by a template",
        "living": "that may pair a living person with something that the wiki's text doesn't",
    }
    log.info(
        "Chose %s of %s candidates in %s article%s%s",
        *(f"{count:,}" for count in (chosen, counts["candidates"], counts["sources"])),
        "s" * (counts["sources"] != 1),
        "".join(f"; {counts[key]:,} {why}" for key, why in left_out.items() if counts[key]),
    )
    if unhelped := sorted(found.unhelped):
        more = f" and {len(unhelped) - ORPHANS_SHOWN:,} more" * (len(unhelped) > ORPHANS_SHOWN)
        log.info("No good source was found for these orphans: %s%s", "; ".join(unhelped[:ORPHANS_SHOWN]), more)
    if not chosen:
        steps = ["`suggest --limit 0` shows the doubtful candidates too"] * bool(
            counts["doubtful"] or scope.unmentioned
        )
        steps += ["--scan takes every mention, wanted or not"] * (not scanned)
        steps += ["lists_and_tables = true also looks outside running text"] * (
            not rules_for(ranker.knowledge.site.language).lists_and_tables
        )
        log.info(
            "What to try: %s", "; ".join([*steps, "`desirelines explain SOURCE TARGET` says why a pair is missing"])
        )
