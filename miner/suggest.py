"""The miner's stages, joined: read the sources that are worth most and rank their mentions, until the list stands."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from config.messages import messages
from config.settings import RankingSettings, Settings
from miner.descent import Descent, Judged
from miner.mentions.check import Wanted, describe_all
from miner.mentions.holders import index_names, pages_that_may_name
from miner.pages.corpus import IDS, Corpus, Pages, between_articles, with_ids
from miner.pages.scope import EVERYTHING, Scope, Titles
from miner.progress import progress
from miner.ranking.benefit import expected_clicks
from miner.ranking.graph import Ids
from miner.ranking.rank import Ranker
from miner.ranking.selection import (
    MOST_FOR_AN_ARTICLE,
    READERS_WORTH,
    by_gain,
    by_score,
    few_for_each_article,
    source_worth,
    without_clashes,
)
from miner.records import Mention, Pair, Suggestion
from miner.traces.demand import EVIDENCE, NO_PAIRS, PAIR, Demand, merge_pairs
from miner.traces.evidence import Reason, explain
from miner.traces.privacy import only_articles
from miner.wikitext.reading import short_description

log = logging.getLogger(__name__)

Allowed = Callable[[pl.DataFrame], pl.DataFrame]
"""Takes candidates, with `source`, `target`, `anchor`, `start` and `end`, and returns those that may be proposed."""

# Sources are read in rounds that grow.
FIRST_ROUND, LARGEST_ROUND = 250, 2_000
MOST_SOURCES = 640_000
# The paper's rankers have no bound that says when to stop, so they choose among this many.
CANDIDATES_A_PLACE, CLASSIC_ROUND = 8, 10_000
NAMES_INDEXED_AT_ONCE = 200_000_000
"""Characters. A wiki this small is made ready for a quick --target by its first scan."""
MOST_SENTENCES_READ = 3_000


class Round(NamedTuple):
    corpus: Corpus
    wanted: Wanted
    worth: pl.DataFrame | None = None
    """For a scan, each `source_id` with its `worth`. Wanted pairs have their own."""


def suggest(
    demand: Demand,
    pages: Pages,
    settings: Settings,
    *,
    scope: Scope = EVERYTHING,
    allowed: Allowed | None = None,
    verdicts: pl.DataFrame | None = None,
    spares: int = 0,
    remember: bool = False,
    for_posting: bool = False,
) -> list[Suggestion]:
    """Best first: what readers wanted, and then what a scan finds. `verdicts` is as `Ranker` takes it.

    `spares` lengthen the list, but a large live wiki is not read any further for them. With `remember`, later commands
    skip the pairs of such a wiki that this one turned down. A list `for_posting` has no doubtful links, even with a
    limit of 0.
    """
    wanted, limit = scope.keep(demand.pairs), settings.limit
    settings = settings.model_copy(update={"limit": limit and limit + spares})
    sure_only = bool(limit) or for_posting
    chosen = Shortlist(demand, pages, settings, scope, allowed, verdicts, sure_only)

    def judge(pairs: pl.DataFrame) -> Judged:
        corpus = pages.corpus(pairs)
        return chosen.add(Round(corpus, Wanted.of(resolved(pairs, corpus))))

    if len(wanted) and (corpus := pages.corpus(NO_PAIRS)).complete:
        for part in _wanted_rounds(resolved(wanted, corpus), corpus, settings, chosen):
            chosen.add(part)
    elif len(wanted):
        ranking = [getattr(settings, name) for name in RankingSettings.model_fields if name != "limit"], sure_only
        Descent(pages, limit, judge, chosen.bars, ranking, remember=remember).read(wanted, settings.sources_a_row)
    if (scanned := scope if demand.scan else scope.always_scanned()) and not scope.is_empty and not chosen.is_full:
        for part in _scan_rounds(scanned, pages, settings, chosen):
            chosen.add(part)
    if not scope.is_empty:
        chosen.report()
    return chosen.suggestions


class Shortlist:
    """The best suggestions of the rounds so far."""

    def __init__(
        self,
        demand: Demand,
        pages: Pages,
        settings: Settings,
        scope: Scope,
        allowed: Allowed | None,
        verdicts: pl.DataFrame | None,
        sure_only: bool,
    ) -> None:
        self._demand, self._pages, self._settings, self._allowed = demand, pages, settings, allowed
        self._verdicts, self._capped = verdicts, bool(settings.limit) and not scope.names_every_source
        self._sure_only = sure_only
        self._ranker: Ranker | None = None
        self._rows = pl.DataFrame()
        self._records: dict[tuple[str, str, bool], Suggestion] = {}
        self._counts: Counter[str] = Counter()

    @property
    def suggestions(self) -> list[Suggestion]:
        return list(self._records.values())

    @property
    def is_full(self) -> bool:
        return 0 < self._settings.limit <= len(self._rows)

    @property
    def least_worth(self) -> float:
        """What an unread pair must be worth to have a chance of a place."""
        if not self.is_full:
            return 0.0
        if self._settings.ranker == "learned":
            return float(self._rows["gain"][-1])
        return np.inf if self._counts["candidates"] >= CANDIDATES_A_PLACE * self._settings.limit else 0.0

    def ranker(self, corpus: Corpus) -> Ranker:
        if not self._ranker or self._ranker.corpus is not corpus:
            self._ranker = Ranker(corpus, self._demand.traffic, self._settings, self._verdicts)
        return self._ranker

    def bars(self) -> list[float]:
        """What a pair must be worth to displace each row. Only the learned ranker's order has to do with the demand."""
        if self._settings.ranker != "learned" or self._rows.is_empty():
            return [np.inf] * len(self._rows)
        return self._rows["gain"].to_list()

    def add(self, part: Round) -> Judged:
        ranker, limit = self.ranker(part.corpus), self._settings.limit
        least = ranker.least_score if self._sure_only else -np.inf
        rows, sure = ranker.candidates(part.wanted, least), pl.col("score") >= least
        rows = rows.with_columns(worth=READERS_WORTH) if part.worth is None else rows.join(part.worth, "source_id")
        self._counts.update(sources=len(part.wanted.sources), candidates=len(rows))
        rows, barred = self._new(self._sure(rows, sure | ranker.worth_rereading if ranker.encoder else sure))
        good = self._sure(self._reread(self._in_order(rows, ranker), ranker), sure)
        rows = self._cut(self._in_order(good, ranker))
        self._records = _records(only_articles(rows, [], self._pages.article_titles), part.corpus) | self._records
        rows = pl.concat([self._rows, rows.select(*PAIR, "start", "end", "scanned", "gain")], how="diagonal")
        # A scan finds the wanted pairs again, and they keep their evidence.
        rows = rows.unique(PAIR, keep="first", maintain_order=True)
        rows = rows.sort(pl.col("scanned") & bool(limit), -pl.col("gain"), maintain_order=True)
        self._rows = self._cut(rows)
        self._records = {key: self._records[key] for key in self._rows.select(*PAIR, "scanned").iter_rows()}
        return Judged(good, barred)

    def report(self) -> None:
        counts, ranker = self._counts, self._ranker
        if ranker and ranker.is_learned and not ranker.trust:
            log.warning("Too few links to learn from: every mention that passes the style rules counts")
        elif ranker and ranker.is_learned and ranker.trust < 1 and self._settings.least_confidence is None:
            log.info(
                "The wiki has few links to learn from, so the list goes down to a confidence of %s and more of it will "
                "be wrong. A higher least_confidence keeps the surer links",
                ranker.least_score,
            )
        left_out = {
            "doubtful": "with too low a confidence (`suggest --limit 0` shows them)",
            "capped": f"beyond {MOST_FOR_AN_ARTICLE} for an article (--source with its title shows them)",
            "barred": "proposed before or barred by editors",
            "linked": "linked by a template",
        }
        log.info(
            "Chose %s of %s candidates in %s article%s%s",
            *(f"{count:,}" for count in (len(self._rows), counts["candidates"], counts["sources"])),
            "s" * (counts["sources"] != 1),
            "".join(f"; {counts[key]:,} {why}" for key, why in left_out.items() if counts[key]),
        )
        if self._rows.is_empty():
            steps = ["`suggest --limit 0` shows the doubtful candidates too"] * bool(counts["doubtful"])
            steps += ["--scan takes every mention, wanted or not"] * (not self._demand.scan)
            steps += ["lists_and_tables = true also looks outside running text"] * (not self._settings.lists_and_tables)
            if setting := self._pages.budget().exhausted:
                steps = [f"a higher {setting} reads more"]
            log.info(
                "What to try: %s", "; ".join([*steps, "`desirelines explain SOURCE TARGET` says why a pair is missing"])
            )

    def _sure(self, rows: pl.DataFrame, is_sure: pl.Expr) -> pl.DataFrame:
        self._counts["doubtful"] += len(rows) - len(sure := rows.filter(is_sure))
        return sure

    def _new(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Those that may be proposed, and those that are barred."""
        allowed = self._allowed(rows) if self._allowed and len(rows) else rows
        pairs = [Pair(*row) for row in allowed.select(PAIR).iter_rows()]
        linked = self._pages.linked(pairs)
        self._counts.update(barred=len(rows) - len(allowed), linked=len(linked))
        unlinked = pl.Series([pair not in linked for pair in pairs], dtype=pl.Boolean)
        return allowed.filter(unlinked), rows.join(allowed, PAIR, "anti")

    def _in_order(self, rows: pl.DataFrame, ranker: Ranker) -> pl.DataFrame:
        if ranker.is_learned and self._settings.limit:
            # If a surer link could pass a more wanted one, several times as many sources would have to be fetched.
            is_descent = not ranker.corpus.complete and not rows["scanned"].any()
            return by_gain(rows, sure_enough=ranker.usual_cut if is_descent else 1)
        # A scan gives `frequency` no readers to count, so the source's worth decides.
        return (
            by_score(rows)
            .sort("score", pl.col("worth") * pl.col("scanned"), descending=True, maintain_order=True)
            .with_columns(gain="score")
        )

    def _reread(self, ordered: pl.DataFrame, ranker: Ranker) -> pl.DataFrame:
        """The encoder reads those with the best chance of a place."""
        if not ranker.encoder:
            return ordered
        likely = ordered.filter(ranker.worth_rereading, pl.col("worth") >= self.least_worth)
        likely = few_for_each_article(likely, 2 * MOST_FOR_AN_ARTICLE) if self._capped else likely
        likely = likely.head(min(2 * self._settings.limit or len(likely), MOST_SENTENCES_READ - self._counts["read"]))
        self._counts["read"] += len(likely)
        return pl.concat([ranker.reread(likely), ordered.join(likely, IDS, "anti")])

    def _cut(self, ordered: pl.DataFrame) -> pl.DataFrame:
        if not (limit := self._settings.limit):
            return without_clashes(ordered) if self._settings.ranker == "learned" else ordered
        ordered = without_clashes(ordered, apart=True)
        within_cap = few_for_each_article(ordered) if self._capped else ordered
        self._counts["capped"] += len(ordered) - len(within_cap)
        return within_cap.head(limit)


def resolved(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The demand's rows between two articles, with their ids. That for a title and for its redirects adds up."""
    known = between_articles(pairs, corpus)
    return with_ids(merge_pairs(known), corpus) if known.select(IDS).is_duplicated().any() else known


def _wanted_rounds(pairs: pl.DataFrame, corpus: Corpus, settings: Settings, chosen: Shortlist) -> Iterator[Round]:
    if pairs.is_empty():
        log.warning("The pages hold none of the pairs in the traces. Are both from the same wiki?")
    sources = pairs.group_by("source_id").agg(worth=READERS_WORTH.max()).sort(-pl.col("worth"), "source_id")
    for part in _parts(sources, settings, chosen):
        wanted = pairs.join(part, "source_id", "semi", maintain_order="left")
        yield Round(corpus, Wanted.of(wanted.filter(READERS_WORTH.ge(chosen.least_worth))))


def _scan_rounds(scope: Scope, pages: Pages, settings: Settings, chosen: Shortlist) -> Iterator[Round]:
    corpus, scope = pages.corpus_to_scan(scope, NO_PAIRS)
    sources, targets = _ids(corpus, scope.sources), _ids(corpus, scope.targets)
    if not (len(sources) and len(targets)):
        return
    if scope.targets is not None and scope.sources is None:
        sources = np.intersect1d(sources, pages_that_may_name(corpus, targets))
    elif settings.ranker == "learned" and corpus.lengths.sum() <= NAMES_INDEXED_AT_ONCE:
        index_names(corpus, chosen.ranker(corpus).wiki_model.lexicon)
    sources = sources[np.argsort(-corpus.inlinks[sources], kind="stable")]
    worth = source_worth(corpus, sources, pages.views(corpus.titles.gather(sources)))
    in_order = pl.DataFrame({"source_id": sources, "worth": worth}).sort("worth", descending=True, maintain_order=True)
    for part in _parts(in_order, settings, chosen):
        yield Round(corpus, Wanted(np.sort(part["source_id"].to_numpy()), targets=targets), part)


def _ids(corpus: Corpus, titles: Titles | None) -> Ids:
    """The main page neither gets links nor is linked."""
    ids = np.arange(len(corpus.lengths)) if titles is None else corpus.ids(pl.Series(list(titles), dtype=pl.String))
    return np.setdiff1d(ids, [-1, *corpus.ids(pl.Series([corpus.site.main_page]))]).astype(np.int32)


def _parts(sources: pl.DataFrame, settings: Settings, chosen: Shortlist) -> Iterator[pl.DataFrame]:
    """The sources, which are in order of `worth`, for as long as one of them could change the list."""
    size = int(np.clip(settings.limit or LARGEST_ROUND, FIRST_ROUND, LARGEST_ROUND))
    size = size if settings.ranker == "learned" else CLASSIC_ROUND
    sources = sources.head(MOST_SOURCES) if settings.limit else sources
    with progress("Looking for mentions", len(sources)) as advance:
        while len(part := sources.head(size).filter(pl.col("worth") >= chosen.least_worth)):
            yield part
            advance(len(part))
            sources, size = sources.slice(size), max(size, min(2 * size, LARGEST_ROUND))


def _records(chosen: pl.DataFrame, corpus: Corpus) -> dict[tuple[str, str, bool], Suggestion]:
    descriptions = {
        page: short_description(corpus.site, corpus.text(page), title, plain=corpus.plain)
        for page, title in chosen.select("target_id", "target").unique().iter_rows()
    }
    rows = chosen.with_columns(expected_clicks=expected_clicks()).iter_rows(named=True)
    return {
        (row["source"], row["target"], row["scanned"]): _record(row, mention, descriptions[row["target_id"]], corpus)
        for row, mention in zip(rows, describe_all(corpus, chosen), strict=True)
    }


def _record(row: dict[str, Any], mention: Mention, description: str, corpus: Corpus) -> Suggestion:
    evidence = {name: row[name] for name in EVIDENCE if row[name]}
    reason = explain(evidence, row["target"], corpus.site.language)
    if row["scanned"]:
        is_orphan = corpus.complete and not corpus.inlinks[row["target_id"]]
        text = messages(corpus.site.language, "evidence")["scan_orphan" if is_orphan else "scan"]
        reason = Reason("scan", 0.0, text.format(target=row["target"]))
    return Suggestion(
        source=row["source"],
        target=row["target"],
        mention=mention,
        score=row["score"],
        expected_clicks=row["expected_clicks"],
        readers=reason.readers,
        kind=reason.kind,
        why=reason.why,
        evidence=evidence,
        description=description,
    )
