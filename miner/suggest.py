"""From demand to suggestions: read the most wanted sources, find the mentions, rank them."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from config.settings import RankingSettings
from miner.descent import Descent, Judged
from miner.mentions.check import describe_all, find_candidates
from miner.pages.corpus import IDS, Corpus, Pages, between_articles, with_ids
from miner.pages.scope import EVERYTHING, Scope
from miner.progress import progress
from miner.ranking.rank import choose, good_enough, rank
from miner.records import Mention, Pair, Suggestion
from miner.traces.demand import EVIDENCE, NO_PAIRS, PAIR, Demand, merge_pairs
from miner.traces.evidence import explain
from miner.traces.privacy import only_articles
from miner.wikitext.reading import short_description

log = logging.getLogger(__name__)

Allowed = Callable[[pl.DataFrame], pl.DataFrame]
"""Takes candidates, with `source`, `target` and `anchor`, and returns those that may be proposed."""

# A dump's sources are read in rounds until the list is full.
FIRST_ROUND = 10_000
GROWTH = 4
MOST_ROUNDS = 4
# The ranker needs a choice, and finds most candidates doubtful.
CANDIDATES_A_PLACE = 8


def suggest(
    demand: Demand,
    pages: Pages,
    settings: RankingSettings,
    *,
    scope: Scope = EVERYTHING,
    allowed: Allowed | None = None,
    verdicts: pl.DataFrame | None = None,
    spares: int = 0,
    remember: bool = False,
) -> list[Suggestion]:
    """Best first. `verdicts` has `source`, `target` and `accepted`.

    `spares` lengthen the list, but a large live wiki is not read any further for them. With `remember`, later commands
    skip the pairs of such a wiki that this one turned down.
    """
    wanted, limit = scope.keep(demand.pairs), settings.limit
    settings = settings.model_copy(update={"limit": limit and limit + spares})

    def judge(pairs: pl.DataFrame) -> Judged:
        corpus = pages.corpus(pairs)
        candidates, barred = _check(pairs, corpus, pages, allowed)
        rows = only_articles(good_enough(candidates, corpus, demand, settings, verdicts), [], pages.article_titles)
        return Judged(rows, _records(rows, corpus), barred)

    if not pages.corpus(NO_PAIRS).complete:
        ranking = [getattr(settings, name) for name in RankingSettings.model_fields if name != "limit"], bool(limit)
        descent = Descent(wanted, pages, ranking, remember=remember)
        return descent.best(limit, judge, partial(choose, settings=settings, scope=scope))
    for corpus, candidates in _rounds(replace(demand, pairs=wanted), pages, settings, allowed):
        chosen = rank(candidates, corpus, demand, settings, verdicts, scope) if len(candidates) else candidates
        if len(chosen) >= settings.limit:
            break
    log.info("Chose %s of %s candidates", f"{len(chosen):,}", f"{len(candidates):,}")
    return _records(only_articles(chosen, [], pages.article_titles), corpus)


def gather(
    demand: Demand, pages: Pages, settings: RankingSettings, *, allowed: Allowed | None = None
) -> tuple[Corpus, pl.DataFrame]:
    """Enough candidates to fill the list from, unranked: pairs that pass every hard rule."""
    return next(_rounds(demand, pages, settings, allowed))


def _rounds(
    demand: Demand, pages: Pages, settings: RankingSettings, allowed: Allowed | None
) -> Iterator[tuple[Corpus, pl.DataFrame]]:
    """The candidates of more and more sources. Yields at least once."""
    pairs = demand.pairs
    at_hand = pages.corpus(NO_PAIRS)
    sources = _sources(pairs, at_hand)
    count = max(FIRST_ROUND, settings.limit) if settings.limit else len(sources)
    for number in range(1, MOST_ROUNDS + 1):
        wanted = pairs.filter(pl.col("source").is_in(sources.head(count).implode()))
        corpus = pages.corpus(wanted)
        candidates, _ = _check(wanted, corpus, pages, allowed)
        last = count >= len(sources) or number == MOST_ROUNDS
        if last or len(candidates) >= CANDIDATES_A_PLACE * settings.limit:
            yield corpus, candidates
        if last:
            return
        count *= GROWTH


def _sources(pairs: pl.DataFrame, corpus: Corpus) -> pl.Series:
    """The most wanted first. Those that a dump lacks take no place in a round, since it may be a small extract."""
    sources = pairs["source"].unique(maintain_order=True)
    known = sources.filter(corpus.ids(sources) >= 0) if corpus.complete else sources
    if known.is_empty() and not sources.is_empty():
        log.warning("The pages hold none of the articles in the traces. Are both from the same wiki?")
    return known


def _check(
    pairs: pl.DataFrame, corpus: Corpus, pages: Pages, allowed: Allowed | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The candidates, and those that are not allowed."""
    known = _resolve(pairs, corpus)
    with progress("Looking for mentions"):
        mentioned = find_candidates(corpus, known)
    new = allowed(mentioned) if allowed else mentioned
    found = [Pair(*row) for row in new.select(PAIR).iter_rows()]
    linked = pages.linked(found)
    candidates = new.filter(pl.Series([pair not in linked for pair in found], dtype=pl.Boolean))
    steps = {
        "without both articles at hand": len(pairs) - len(known),
        "linked already, or with no words that the style rules allow to link": len(known) - len(mentioned),
        "proposed before or barred by editors": len(mentioned) - len(new),
        "linked by a template": len(new) - len(candidates),
    }
    dropped = "".join(f"; {count:,} {step}" for step, count in steps.items() if count)
    log.info("Wanted pairs: %s%s", f"{len(pairs):,}", dropped)
    return candidates, mentioned.join(new, PAIR, "anti")


def _resolve(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The demand for a title and for its redirects adds up."""
    known = between_articles(pairs, corpus)
    return with_ids(merge_pairs(known), corpus) if known.select(IDS).is_duplicated().any() else known


def _records(chosen: pl.DataFrame, corpus: Corpus) -> list[Suggestion]:
    descriptions = {
        page: short_description(corpus.site, corpus.text(page), title, plain=corpus.plain)
        for page, title in chosen.select("target_id", "target").unique().iter_rows()
    }
    rows = zip(chosen.iter_rows(named=True), describe_all(corpus, chosen), strict=True)
    return [_record(row, mention, descriptions[row["target_id"]], corpus.site.language) for row, mention in rows]


def _record(row: dict[str, Any], mention: Mention, description: str, language: str) -> Suggestion:
    evidence = {name: row[name] for name in EVIDENCE if row[name]}
    reason = explain(evidence, row["target"], language)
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
