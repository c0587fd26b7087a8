"""Reads every kind of trace that the settings name into one demand table."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import replace

import polars as pl

from config.errors import BudgetSpentError
from config.settings import Settings
from miner.pages.corpus import Pages
from miner.records import Pair
from miner.traces.demand import PAIR, Demand, combine
from miner.traces.games import read_games, titles_of
from miner.traces.paths import path_demand
from miner.traces.privacy import ArticleTitles, known_articles, likely_articles, only_articles, possible_articles
from miner.wikitext.site import Site

log = logging.getLogger(__name__)

# To make up for the rows that turn out not to be between articles.
SPARE_ROWS = 2_000
ASKED_AT_ONCE = 200


def collect_demand(
    settings: Settings,
    pages: Pages | None,
    *,
    top: int = 0,
    sources: Collection[str] = (),
    targets: Collection[str] = (),
) -> Demand:
    """`top`, `sources` and `targets` say which rows the caller needs, so that a large trace can skip the rest."""
    games = read_games(settings.paths) if settings.paths else None
    demands = [] if games is None else list(game_demands(games, settings, pages))
    # The games have far fewer titles than pairs.
    if pages and games is not None and possible_articles(pages.site)(titles_of(games)).has_nulls():
        demands = [_only_articles(demand, possible_articles(pages.site)) for demand in demands]
    if settings.clickstream:
        from miner.traces.clickstream.analytics import WikiAddresses
        from miner.traces.clickstream.demand import clickstream_demand

        demands.append(
            clickstream_demand(
                settings.clickstream,
                cache_dir=settings.cache_dir,
                cache_gigabytes=settings.clickstream_cache_gigabytes,
                wiki=WikiAddresses.of(settings, pages.site if pages else Site()),
                main_page=pages.site.main_page if pages else None,
                top=0 if settings.paths or settings.logs or not top else top + SPARE_ROWS,
                sources=sources,
                targets=targets,
            )
        )
    if settings.logs:
        from miner.traces.logs.demand import log_demand

        demands.append(log_demand(settings.logs, settings, pages))
    if settings.simulate and pages:
        from miner.traces.simulation.readers import simulated_demand

        demands.append(simulated_demand(pages.corpus([]), settings.simulate, targets))
    return combine(demands) if pages else _only_articles(combine(demands), likely_articles(games))


def game_demands(games: pl.DataFrame, settings: Settings, pages: Pages | None) -> Iterator[Demand]:
    """A known target says more than a triangle, so only the games without one are searched for triangles."""
    aimed = games["target"].is_not_null()
    if aimed.any():
        yield path_demand(games.filter(aimed))
    if not aimed.all():
        from miner.traces.logs.demand import triangle_demand

        yield triangle_demand(games.filter(~aimed), settings, pages)


def without_linked(pairs: pl.DataFrame, pages: Pages, limit: int, *, is_live: bool, has_paths: bool) -> pl.DataFrame:
    """A live wiki is asked until there are `limit` rows, or until its budget is spent. Paths' titles are looked up."""

    def vetted(rows: pl.DataFrame) -> pl.DataFrame:
        return only_articles(rows, PAIR, known_articles(pages.article_titles)) if has_paths else rows

    if not is_live:
        from miner.traces.clickstream.month import clicks_between

        corpus = pages.corpus([])
        sources, targets = (corpus.ids(pairs[side]) for side in PAIR)
        return vetted(pairs.filter(clicks_between(corpus.links, sources, targets) == 0))
    kept = pairs.clear()
    for part in pairs.iter_slices(min(2 * limit or ASKED_AT_ONCE, ASKED_AT_ONCE)):
        if 0 < limit <= len(kept):
            break
        asked = [Pair(*row) for row in part.select(PAIR).iter_rows()]
        try:
            linked = pages.linked(asked)
            kept = pl.concat([kept, vetted(part.filter(pl.Series([pair not in linked for pair in asked])))])
        except BudgetSpentError as spent:
            log.warning("The list ends here, since %s", spent)
            break
    return kept


def _only_articles(demand: Demand, articles: ArticleTitles) -> Demand:
    return replace(demand, pairs=only_articles(demand.pairs, PAIR, articles))
