"""From candidates that pass the hard rules to the list of suggestions."""

import polars as pl

from config.settings.ranking import RankingSettings
from miner.pages.corpus import Corpus
from miner.ranking import classic
from miner.ranking.benefit import expected_clicks
from miner.ranking.graph import LinkGraph, row_products
from miner.ranking.selection import by_gain, by_score, few_for_each_article
from miner.traces.demand import Demand


def rank(
    candidates: pl.DataFrame,
    corpus: Corpus,
    demand: Demand,
    settings: RankingSettings,
    verdicts: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The chosen rows in their final order, with `score` and `expected_clicks` added."""
    learned = settings.ranker == "learned"
    if not learned:
        candidates = classic.papers_pool(candidates)
    graph = LinkGraph.of(corpus, demand.traffic)
    if candidates.is_empty():
        scores = []
    elif learned:
        text = row_products(
            corpus.terms, candidates["source_id"].to_numpy(), corpus.terms, candidates["target_id"].to_numpy()
        )
        scores = (text.clip(0, 1) ** 0.5 + classic.relatedness(candidates, graph)) / 2
    else:
        scores = classic.RANKERS[settings.ranker](candidates, graph)
    scored = candidates.with_columns(score=pl.Series(scores, dtype=pl.Float64), expected_clicks=expected_clicks())
    if not settings.limit:
        return by_score(scored)
    ordered = by_gain(scored) if learned else by_score(scored)
    return (ordered if settings.source else few_for_each_article(ordered)).head(settings.limit)
