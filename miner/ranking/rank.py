"""From candidates that pass the hard rules to the list of suggestions."""

import polars as pl

from config.settings import RankingSettings
from miner.pages.corpus import Corpus
from miner.pages.scope import EVERYTHING, Scope
from miner.ranking import classic
from miner.ranking.benefit import expected_clicks
from miner.ranking.graph import LinkGraph
from miner.ranking.learned import confidence
from miner.ranking.selection import by_gain, by_score, few_for_each_article, without_doubtful
from miner.traces.demand import Demand


def rank(
    candidates: pl.DataFrame,
    corpus: Corpus,
    demand: Demand,
    settings: RankingSettings,
    verdicts: pl.DataFrame | None = None,
    scope: Scope = EVERYTHING,
) -> pl.DataFrame:
    """The chosen rows in their final order, with `score` and `expected_clicks` added."""
    return choose(good_enough(candidates, corpus, demand, settings, verdicts), settings, scope)


def good_enough(
    candidates: pl.DataFrame, corpus: Corpus, demand: Demand, settings: RankingSettings, verdicts: pl.DataFrame | None
) -> pl.DataFrame:
    """The rows that may be on the list, with `score` and `expected_clicks` added."""
    candidates = candidates.with_columns(score=pl.lit(0.0), expected_clicks=expected_clicks())
    if candidates.is_empty():
        return candidates
    if settings.ranker != "learned":
        return classic.scored(settings.ranker, candidates, LinkGraph.of(corpus, demand.traffic))
    scores, informed = confidence(candidates, corpus, demand, settings.model, verdicts)
    scored = candidates.with_columns(score=scores)
    return without_doubtful(scored, settings.least_confidence) if informed and settings.limit else scored


def choose(scored: pl.DataFrame, settings: RankingSettings, scope: Scope) -> pl.DataFrame:
    """The list, in its final order. It needs no corpus, so the rows may come from several."""
    if not settings.limit:
        return by_score(scored)
    ordered = by_gain(scored) if settings.ranker == "learned" else by_score(scored)
    return (ordered if scope.names_every_source else few_for_each_article(ordered)).head(settings.limit)
