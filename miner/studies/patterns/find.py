"""Gathers every pattern from the traces that the settings name."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from config.settings import ScopeSettings, Settings
from miner.knowledge.questions import Knowledge
from miner.knowledge.whole import WholeWiki
from miner.pages.corpus import Pages
from miner.pages.scope import resolve_scope
from miner.progress import progress
from miner.ranking.rank import Ranker
from miner.studies.patterns.articles import late_links, much_used, should_mention
from miner.traces.clickstream.month import Month
from miner.traces.collect import collect_demand, game_demands
from miner.traces.demand import PAIR, Demand, combine
from miner.traces.games import read_games
from miner.traces.logs.browsing import browse_games, browse_logs
from miner.traces.logs.counts import TRIANGLE, Browsing
from miner.traces.logs.demand import COUNTS, explained_triangles, wanted
from miner.traces.logs.habits import FIRST_LINKS, LIST
from miner.traces.privacy import likely_articles, only_articles
from miner.wikitext.site import Site

log = logging.getLogger(__name__)

# To fill one place in a table, this many pairs are looked up in the articles.
PAIRS_A_PLACE = 20
BUSIEST_LINKS = 500_000

LONGEST_LIST = 15
# A page belongs to a topic if the topic's readers are this many times as likely to read it as other readers are.
TOPIC_LIFT = 2


@dataclass(frozen=True)
class Patterns:
    """None where the traces or the pages at hand cannot tell."""

    lists: pl.DataFrame | None
    first_links: pl.DataFrame | None
    should_mention: pl.DataFrame | None
    late_links: pl.DataFrame | None
    reading_lists: pl.DataFrame | None


class Trace(NamedTuple):
    demand: Demand
    clicks: pl.DataFrame
    """`source`, `target`, `clicks`, and the source's `all_clicks`."""
    triangles: pl.DataFrame | None = None
    readings: pl.DataFrame | None = None


def find_patterns(
    settings: Settings, pages: Pages | None, starts: Sequence[str], knowledge: Knowledge | None = None
) -> Patterns:
    """`starts` are the articles that reading lists are wanted for. A large wiki's pages need their `knowledge`."""
    if pages:
        starts = sorted(resolve_scope(ScopeSettings(source=tuple(starts)), pages).source_names)
    else:
        starts = [Site().title(title) for title in starts]
    games = read_games(settings.paths) if settings.paths else None
    articles = pages.article_titles if pages else likely_articles(games)
    traces = list(_traces(settings, games, pages, starts))
    triangles = [trace.triangles for trace in traces if trace.triangles is not None]
    readings = [trace.readings for trace in traces if trace.readings is not None]

    def first(rows: pl.DataFrame, times: int = 1) -> pl.DataFrame:
        return rows.head(settings.limit * times or len(rows))

    def habit(name: str) -> pl.DataFrame:
        found = pl.concat(triangles).filter(habit=name).sort("excess", descending=True, maintain_order=True)
        return first(only_articles(found.select(*TRIANGLE, *COUNTS), TRIANGLE, articles))

    silent = buried = None
    if pages:
        pairs = combine([trace.demand for trace in traces]).pairs.filter(pl.col("demand") > 0)
        used = much_used(pl.concat(trace.clicks for trace in traces), settings.min_clients)
        with progress("Reading articles"):
            ranker = Ranker(knowledge or WholeWiki(pages.corpus([])))
            silent = first(should_mention(first(pairs, PAIRS_A_PLACE), pages, ranker, settings.min_clients))
            buried = first(late_links(first(used, PAIRS_A_PLACE), pages))
    ordered = reading_lists(only_articles(pl.concat(readings), ["page"], articles)) if readings and starts else None
    if ordered is not None and ordered.is_empty():
        log.warning("No reading list: fewer than %s readers went on from there to any one page", settings.min_clients)
    return Patterns(
        lists=habit(LIST) if triangles else None,
        first_links=habit(FIRST_LINKS) if triangles and pages else None,
        should_mention=silent,
        late_links=buried,
        reading_lists=ordered,
    )


def _traces(
    settings: Settings, games: pl.DataFrame | None, pages: Pages | None, starts: Sequence[str]
) -> Iterator[Trace]:
    if settings.logs:
        yield _from_trees(browse_logs(settings.logs, settings, pages, starts), settings, pages)
    if games is not None:
        trace = _from_trees(browse_games(games, settings, starts), settings, pages)
        yield trace._replace(demand=combine(list(game_demands(games, settings, pages)))) if pages else trace
    if settings.clickstream:
        yield _from_clickstream(settings, pages)


def _from_trees(browsing: Browsing, settings: Settings, pages: Pages | None) -> Trace:
    triangles = explained_triangles(browsing, settings, pages)
    clicks = browsing.clicks.join(browsing.click_starts.rename({"clients": "all_clicks"}), on="source")
    clicks = clicks.select(*PAIR, clicks="clients", all_clicks="all_clicks")
    return Trace(wanted(browsing, triangles), clicks, triangles, on_topic(browsing))


def _from_clickstream(settings: Settings, pages: Pages | None) -> Trace:
    alone = settings.model_copy(update={"logs": (), "paths": (), "simulate": 0})
    demand = collect_demand(alone, pages, top=settings.limit * PAIRS_A_PLACE)
    assert isinstance(demand.traffic, Month)
    return Trace(demand, demand.traffic.busiest_links(BUSIEST_LINKS))


def on_topic(browsing: Browsing) -> pl.DataFrame:
    """The readings without the pages that everybody reads."""
    counted = browsing.readings.join(browsing.visits.select("page", readers="clients"), on="page").join(
        browsing.visits.select(start="page", starters="clients"), on="start"
    )
    clients, starters = pl.col("clients"), pl.col("starters")
    elsewhere = (pl.col("readers") - clients) / (browsing.all_clients - starters).clip(lower_bound=1)
    return counted.filter(clients / starters >= TOPIC_LIFT * elsewhere).select(browsing.readings.columns)


def reading_lists(readings: pl.DataFrame) -> pl.DataFrame:
    """For each start, itself and then the most read pages, by their mean place in a reading. From `on_topic`."""
    step = pl.int_range(1, pl.len() + 1).over("start")
    return (
        readings.group_by("start", "page")
        .sum()
        .with_columns(place=pl.col("places") / pl.col("clients"))
        .sort("clients", "place", "page", descending=[True, False, False])
        .filter(step <= LONGEST_LIST, pl.len().over("start") > 1)
        .sort("start", "place", maintain_order=True)
        .select("start", step.alias("step"), "page", readers="clients")
    )
