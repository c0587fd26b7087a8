"""The best suggestions of the documents that have been read so far."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from config.messages import message
from miner.mentions.check import Wanted
from miner.mentions.people import may_be_posted
from miner.pages.corpus import Pages
from miner.pages.scope import Scope
from miner.proposing import edits
from miner.ranking.benefit import expected_clicks
from miner.ranking.clashes import HAS_WORDS, with_reach, without_clashes
from miner.ranking.classic import ClassicRanker
from miner.ranking.rank import LIKELY, MOST_LIFT, Ranker, after_verdicts, descriptions
from miner.records import Document, Mention, Pair, Suggestion
from miner.selection.order import (
    MOST_FOR_AN_ARTICLE,
    READERS_WORTH,
    SCANNED_WORTH,
    TURN,
    by_gain,
    by_score,
    few_for_each_article,
    in_turns,
)
from miner.traces.demand import EVIDENCE, PAIR, OtherWikis, Traffic, most_wanted_first
from miner.traces.evidence import Reason, explain
from miner.traces.privacy import only_articles

CANDIDATES_A_PLACE = 8
"""The paper's rankers have no bound that says when to stop, and a scan only a loose one. They choose among so many."""
LOOKS_A_PLACE, MOST_CLOSER_LOOKS = 6, 3_000
"""A closer look takes as long as judging a hundred mentions. The second is for a list with no limit."""
WANTED_A_SOURCE = 40
"""Of the targets that a source doesn't name, which are thousands, only its most wanted are judged."""
KEPT = [*PAIR, "start", "end", "scanned", "score", "worth", "worthwhile", "demand", "source_visits", "source_views"]


@dataclass(frozen=True)
class Terms:
    """What kind of list is wanted."""

    limit: int
    """0 is none."""
    spares: int = 0
    """They lengthen the list, but nothing is read for their sake."""
    for_posting: bool = False
    """Such a list has no doubtful links, even with no limit."""
    allowed: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    """Takes candidates, with `source`, `target`, `anchor`, `start` and `end`, and gives those that may be proposed."""
    verdicts: pl.DataFrame | None = None
    """Editors' verdicts, with `source`, `target`, `anchor`, `accepted` and `fault`."""


class Shortlist:
    def __init__(
        self,
        pages: Pages,
        ranker: Ranker | ClassicRanker,
        traffic: Traffic | None,
        scope: Scope,
        terms: Terms,
        lenders: OtherWikis | None = None,
    ) -> None:
        self._pages, self._ranker, self._traffic, self._terms = pages, ranker, traffic, terms
        self._lenders = lenders
        self._drafts = {draft.title: draft for draft in scope.drafts}
        self._capped = bool(terms.limit) and not scope.names_every_source
        self._for_orphans = scope.orphans
        self.helped: set[str] = set()
        """The targets with a link that is or may yet be good enough, whether or not it finds room."""
        self._rows: list[pl.DataFrame] = []
        self._records: dict[tuple[str, str, bool], Suggestion] = {}
        self._descriptions: dict[str, str] = {}
        self._message = cache(message)
        self.counts: Counter[str] = Counter()

    @property
    def suggestions(self) -> list[Suggestion]:
        rows = self._cut(pl.concat(self._rows)).select(*PAIR, "scanned").rows() if self._rows else []
        return [self._records[key] for key in rows]

    @property
    def is_full(self) -> bool:
        """A draft's links to check don't count, since any sure link takes their place."""
        return 0 < self._terms.limit <= sum(len(rows.filter(self._is_sure)) for rows in self._rows)

    @property
    def bar(self) -> float:
        """What an unread pair must be worth to have a chance of a place."""
        if not self.is_full:
            return -np.inf
        counts, limit = self.counts, self._terms.limit
        if counts["unbounded"] >= CANDIDATES_A_PLACE * limit or counts["closer"] >= LOOKS_A_PLACE * self._size:
            return np.inf
        return float(by_gain(self._rows[0])["gain"][limit - 1]) if isinstance(self._ranker, Ranker) else -np.inf

    def add(self, documents: Mapping[str, Document], wanted: Wanted) -> set[str]:
        """Judges the documents, and gives those with a link that is or may yet be good enough.

        The wanted pairs are part of a demand table, or for a scan have their source's `importance`.
        """
        ranker = self._ranker
        if isinstance(ranker, Ranker):
            least = self._least(ranker, ranker.cut, documents)
            found = ranker.candidates(list(documents.values()), wanted, least, self._lenders)
            found = found if ranker.can_look_closer else found.drop("signals", strict=False)
            rows, barred = self._new(self._sure(found, least - MOST_LIFT * ranker.can_look_closer))
            self.counts["unbounded"] += len(rows.filter("scanned", pl.col("score") >= least))
            hopeful = self._keep_the_sure(ranker, _with_worth(rows, wanted.pairs), least, documents)
        else:
            found = ranker.candidates(list(documents.values()), wanted, self._traffic)
            rows, barred = self._new(_with_worth(found.with_columns(worthwhile=1.0, density=1.0), wanted.pairs))
            self.counts["unbounded"] += len(found)
            self._keep(rows, documents)
            hopeful = set(rows["source"])
        self.counts.update(candidates=len(found))
        return hopeful.union(barred["source"])

    def add_unmentioned(self, documents: Mapping[str, Document], pairs: pl.DataFrame) -> set[str]:
        """The same for those of the pairs whose source doesn't name the target."""
        if not isinstance(ranker := self._ranker, Ranker):
            return set()
        is_strict = bool(self._terms.limit or self._terms.for_posting)
        has_readers = "demand" in pairs and bool(pairs["demand"].sum())
        least = self._least(ranker, ranker.cut_without_words(has_readers=has_readers), documents)
        if "demand" in pairs and self._capped:
            pairs = few_for_each_article(most_wanted_first(pairs.filter(self.bar < READERS_WORTH)), WANTED_A_SOURCE)
        found = ranker.connections(list(documents.values()), pairs, least, self._lenders)
        rows, barred = self._new(self._sure(_with_worth(found, pairs), least))
        rows = rows.with_columns(self._scores(rows))
        is_safe = may_be_posted(self._pages.site, rows, self.read, self._pages.categories, self._lenders)
        rows = rows.filter(is_safe) if is_strict else rows.with_columns(pl.col("score") * is_safe)
        self.counts.update(candidates=len(found), living=int((~is_safe).sum()), unbounded=len(rows.filter("scanned")))
        self._keep(rows, documents)
        return {*rows["source"], *barred["source"]}

    def read(self, titles: Collection[str]) -> dict[str, Document]:
        drafts = {title: self._drafts[title] for title in titles if title in self._drafts}
        return drafts | self._pages.documents([title for title in titles if title not in drafts])

    def _keep_the_sure(
        self, ranker: Ranker, waiting: pl.DataFrame, least: float, documents: Mapping[str, Document]
    ) -> set[str]:
        """Looks on while the list is short, since no document is read twice. Gives those that still have hope."""
        hopeful: set[str] = set()
        while len(waiting):
            rows, waiting = self._looked_closer(ranker, waiting)
            rows = self._sure(rows, least)
            self._keep(rows.with_columns(self._scores(rows)), documents)
            hopeful.update(rows["source"])
            if self.is_full:
                break
            if self._capped:
                full = self._rows[0].filter(pl.len().over("source") >= MOST_FOR_AN_ARTICLE)
                hopeful.update(full["source"])
                waiting = waiting.join(full, "source", "anti", maintain_order="left")
        self.helped.update(waiting["target"])
        return hopeful.union(waiting["source"])

    def _keep(self, rows: pl.DataFrame, documents: Mapping[str, Document]) -> None:
        self.helped.update(rows.filter(self._is_sure | (pl.col("score") >= LIKELY))["target"])
        kept = [*self._rows, with_reach(rows.select(KEPT), documents)]
        kept = [self._cut(pl.concat(kept))] if self._size else kept
        new = rows.join(kept[-1], [*PAIR, "scanned", "start"], "semi", maintain_order="left")
        self._records |= {key: it for key, it in self._recorded(new, documents).items() if key not in self._records}
        self._rows = kept

    def _least(self, ranker: Ranker, cut: float, documents: Mapping[str, Document]) -> float:
        """Somebody is at work on a draft, and can also check the likely links. An orphan may have no better."""
        if not (self._terms.limit or self._terms.for_posting):
            return 0
        is_draft = documents.keys() <= self._drafts.keys() and not self._terms.for_posting
        return min(cut, LIKELY) if (is_draft or self._for_orphans) and ranker.least_confidence is None else cut

    def _scores(self, rows: pl.DataFrame) -> pl.Series:
        return rows["score"] if self._terms.verdicts is None else after_verdicts(rows, self._terms.verdicts)

    def _sure(self, rows: pl.DataFrame, least: float) -> pl.DataFrame:
        sure = rows.filter(self._scores(rows) >= least)
        self.counts["doubtful"] += len(rows) - len(sure)
        return sure

    def _new(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Those that may be proposed, and those that are barred."""
        allowed = self._terms.allowed(rows) if self._terms.allowed and len(rows) else rows
        pairs = [Pair(*row) for row in allowed.select(PAIR).iter_rows()]
        linked = self._pages.linked([pair for pair in pairs if pair.source not in self._drafts])
        for title in self._drafts.keys() & {pair.source for pair in pairs}:
            linked |= {Pair(title, target) for target in self._pages.linked_by(self._drafts[title])}
        unlinked = allowed.filter(pl.Series([pair not in linked for pair in pairs], dtype=pl.Boolean))
        self.counts.update(barred=len(rows) - len(allowed), linked=len(allowed) - len(unlinked))
        return unlinked, rows.join(allowed, PAIR, "anti")

    def _looked_closer(self, ranker: Ranker, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows to go on with, and those that must wait: a list with a limit has only links that were looked at."""
        if not ranker.can_look_closer:
            return rows, rows.clear()
        if self._size:
            hope = by_gain(rows.with_columns((pl.col("score") + MOST_LIFT / 2).clip(0, 1))).filter(
                pl.col("gain") > self.bar
            )
            hope = (few_for_each_article(hope, 2 * MOST_FOR_AN_ARTICLE) if self._capped else hope).head(2 * self._size)
        else:
            doubt = (pl.col("score") - ranker.cut).abs()
            hope = rows.filter(doubt <= MOST_LIFT).sort(doubt).head(MOST_CLOSER_LOOKS - self.counts["closer"])
        self.counts["closer"] += len(hope)
        looked_at = ranker.closer(rows.join(hope, PAIR, "semi", maintain_order="left"), self.read).drop("signals")
        others = rows.join(hope, PAIR, "anti", maintain_order="left")
        return (looked_at, others) if self._size else (pl.concat([looked_at, others.drop("signals")]), others.clear())

    @property
    def _is_sure(self) -> pl.Expr:
        return self._ranker.is_sure if isinstance(self._ranker, Ranker) else pl.col("score").is_not_null()

    @property
    def _size(self) -> int:
        return self._terms.limit and self._terms.limit + self._terms.spares

    def _cut(self, rows: pl.DataFrame) -> pl.DataFrame:
        """In order. A scan finds the wanted pairs again, and they keep their evidence."""
        rows, is_learned = rows.unique(PAIR, keep="first", maintain_order=True), isinstance(self._ranker, Ranker)
        if not self._size:
            ordered = without_clashes(by_score(rows)) if is_learned else by_score(rows)
            is_kept = HAS_WORDS | (TURN < MOST_FOR_AN_ARTICLE)
            return ordered.filter(is_kept) if self._for_orphans else ordered
        if is_learned:
            ordered = by_gain(rows).drop("gain").sort(~self._is_sure, maintain_order=True)
        else:
            ordered = by_score(rows).sort("scanned", maintain_order=True)
        ordered = without_clashes(ordered, apart=True)
        if self._for_orphans:
            within_cap = in_turns(ordered, MOST_FOR_AN_ARTICLE if self._capped else len(ordered), self._is_sure)
            ordered = ordered.filter(self._is_sure | (TURN == 0))  # The other doubtful ones lacked no room.
        else:
            within_cap = few_for_each_article(ordered) if self._capped else ordered
        self.counts["capped"] += len(ordered) - len(within_cap)
        return within_cap.head(self._size)

    def _recorded(
        self, rows: pl.DataFrame, documents: Mapping[str, Document]
    ) -> dict[tuple[str, str, bool], Suggestion]:
        site, whole = self._ranker.knowledge.site, self._pages.whole()
        mentions, undescribed = edits(site, rows, documents), set(rows["target"]).difference(self._descriptions)
        self._descriptions |= descriptions(site, self._pages.documents(undescribed))
        rows = only_articles(rows.drop("signals", strict=False), [], self._pages.article_titles)
        is_orphan = pl.Series(whole.inlinks[whole.ids(rows["target"])] == 0) if whole else False
        rows = rows.with_columns(
            expected_clicks=expected_clicks(), is_orphan=is_orphan | self._for_orphans, is_sure=self._is_sure
        )
        given = [name for name in EVIDENCE if rows[name].count()]
        return {
            (row["source"], row["target"], row["scanned"]): self._record(row, mention, given)
            for row, mention in zip(rows.drop({*EVIDENCE} - {*given}).iter_rows(named=True), mentions, strict=True)
        }

    def _record(self, row: dict[str, Any], mention: Mention, given: list[str]) -> Suggestion:
        language, evidence = self._pages.site.language, {name: row[name] for name in given if row[name]}
        is_sure, reason = row["is_sure"], explain(evidence, row["target"], language) if evidence else Reason("", 0, "")
        lent = message(language, "evidence.borrowed_link", row["lender"]) if row.get("lender") else ""
        if not mention.anchor:
            lonely = message(language, "evidence.orphan", row["target"]) * row["is_orphan"]
            reason = Reason(
                reason.kind or "scan", reason.readers, " ".join(filter(None, [reason.why or lent, row["ties"], lonely]))
            )
        elif row["scanned"]:
            usual = "scan_orphan" if row["is_orphan"] else "scan"
            key = "check" if row["source"] in self._drafts and not is_sure else usual
            reason = Reason("scan", 0.0, f"{self._message(language, f'evidence.{key}', row['target'])} {lent}".rstrip())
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
            description=self._descriptions.get(row["target"], ""),
            tier="sure" if is_sure else "check",
            quote=row.get("quote", ""),
        )


def _with_worth(rows: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    if "importance" not in wanted:
        return rows.with_columns(worth=READERS_WORTH)
    sources = wanted.select("source", "importance").unique("source")
    return rows.join(sources, "source", maintain_order="left").with_columns(worth=SCANNED_WORTH)
