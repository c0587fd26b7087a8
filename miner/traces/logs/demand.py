"""Demand from traffic with no known target: searches, and triangles that are not a browsing habit."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import gammaln

from config.settings import PRIVACY_FLOOR, LogSettings
from miner.numbers import Values
from miner.pages.corpus import Pages
from miner.traces.demand import PAGES_IN_VIA, PAIR, Demand, demand_table
from miner.traces.logs.browsing import browse_games, browse_logs
from miner.traces.logs.counts import TRIANGLE, Browsing
from miner.traces.logs.habits import with_habits

log = logging.getLogger(__name__)

COUNTS = ["triangle", "triangle_of", "baseline", "baseline_of"]
DIFFERENCE = pl.col("triangle") / pl.col("triangle_of") - pl.col("baseline") / pl.col("baseline_of")
# Visitors bounce if, on this many pages, those who clicked in click on this many times as often as everyone.
ENOUGH_PAGES = 10
EAGER = 1.1
NEARLY_ALL = 0.9

# The day's news is searched for from every page. A source must send readers there this many times as often.
SEARCH_LIFT = 2
SEARCHES = pl.col("searches")

FALSE_DISCOVERY_RATE = 0.01


def log_demand(files: Sequence[Path], settings: LogSettings, pages: Pages | None) -> Demand:
    return _demand(browse_logs(files, settings, pages), settings, pages)


def triangle_demand(games: pl.DataFrame, settings: LogSettings, pages: Pages | None) -> Demand:
    """`games` is from `read_games`. Their targets are not used."""
    return _demand(browse_games(games, settings), settings, pages)


def explained_triangles(browsing: Browsing, settings: LogSettings, pages: Pages | None) -> pl.DataFrame:
    """The strong triangles, each with the `habit` that explains it, if one does."""
    return with_habits(strong_triangles(browsing, settings.triangle_margin), pages)


def wanted(browsing: Browsing, triangles: pl.DataFrame) -> Demand:
    """`triangles` is from `explained_triangles`. A pair's counts are those of its largest triangle."""
    closed = (
        triangles.filter(pl.col("habit").is_null())
        .group_by(PAIR)
        .agg(pl.col(COUNTS).first(), via=pl.col("middle").head(PAGES_IN_VIA), detours=pl.col("excess").sum())
    )
    pairs = closed.join(strong_searches(browsing), on=PAIR, how="full", coalesce=True)
    return Demand(demand_table(pairs.with_columns(demand=pl.sum_horizontal("detours", "excess").round(2))))


def _demand(browsing: Browsing, settings: LogSettings, pages: Pages | None) -> Demand:
    triangles = explained_triangles(browsing, settings, pages)
    if habits := triangles["habit"].count():
        log.info("Triangles left out as browsing habits, which `patterns` shows: %s", f"{habits:,}")
    if pages is None and len(triangles) > habits:
        log.info("Without the articles, readers who only follow first links cannot be told from the others")
    return wanted(browsing, triangles)


def strong_triangles(browsing: Browsing, margin: float) -> pl.DataFrame:
    """Where Pr(target | source, middle) exceeds Pr(target | middle) by the margin, and not by chance.

    Columns: TRIANGLE, COUNTS as in the demand table, and `excess`, the clients above the baseline. Largest first.
    """
    first = browsing.clicks.select("source", middle="target", triangle_of="clients")
    second = browsing.clicks.select("target", middle="source", baseline="clients")
    counted = (
        browsing.triangles.rename({"clients": "triangle"})
        .join(first, on=["source", "middle"])
        .join(second, on=["middle", "target"])
        .join(browsing.visits.select(middle="page", baseline_of="clients"), on="middle")
    )
    large = counted.filter(DIFFERENCE.round(9) >= margin)
    # Any busy way into a page and any busy way out of it could have made a triangle.
    ways = first.group_by("middle").len("into").join(second.group_by("middle").len("out"), on="middle")
    tests = ways.select((pl.col("into").cast(pl.Int64) * pl.col("out")).sum()).item()
    strong = large.filter(beyond_chance(large.select(COUNTS), tests))
    if _visitors_bounce(browsing):
        strong = _preferring_the_target(strong, browsing, tests)
    strong = strong.select(*TRIANGLE, *COUNTS, excess=(DIFFERENCE * pl.col("triangle_of")).round(2))
    return strong.sort("excess", *TRIANGLE, descending=[True, False, False, False])


def _visitors_bounce(browsing: Browsing) -> bool:
    """Whether, all over the wiki, readers who click into a page click on more than those who arrive from outside.
    Then any way into a page raises every way out of it."""
    forks = browsing.clicks.filter(pl.len().over("source") > 1).select(middle="source")
    ways_in = browsing.clicks.select("source", middle="target", came="clients").join(forks, on="middle", how="semi")
    ways_in = _with_onward_clicks(ways_in, browsing).join(browsing.visits, left_on="middle", right_on="page")
    eagerness = pl.col("onward") / pl.col("came") / (pl.col("all_onward") / pl.col("clients"))
    return bool(ways_in.select((pl.col("middle").n_unique() >= ENOUGH_PAGES) & (eagerness.median() > EAGER)).item())


def _preferring_the_target(triangles: pl.DataFrame, browsing: Browsing, tests: int) -> pl.DataFrame:
    """Those that also stand out among the clicks that left the middle, if there are others to compare with."""
    counted = _with_onward_clicks(triangles, browsing).with_row_index()
    higher = counted.filter(pl.col("triangle") * pl.col("all_onward") > pl.col("baseline") * pl.col("onward"))
    sure = higher.filter(beyond_chance(higher.select("triangle", "onward", "baseline", "all_onward"), tests))
    alone = pl.max_horizontal("onward", "baseline") >= NEARLY_ALL * pl.col("all_onward")
    return counted.filter(alone | pl.col("index").is_in(sure["index"].implode()))


def _with_onward_clicks(rows: pl.DataFrame, browsing: Browsing) -> pl.DataFrame:
    """Adds the clicks that left the middle: `onward` by those who came from the source, and `all_onward`."""
    return rows.join(browsing.triangle_starts.rename({"clients": "onward"}), on=["source", "middle"]).join(
        browsing.click_starts.select(middle="source", all_onward="clients"), on="middle"
    )


def strong_searches(browsing: Browsing) -> pl.DataFrame:
    """Columns `source`, `target`, `searches`, and `excess` over the rate at which other pages' readers search."""
    counted = (
        browsing.searches.rename({"clients": "searches"})
        .join(browsing.visits.select(source="page", readers="clients"), on="source")
        .join(browsing.search_starts.rename({"clients": "starts"}), on="source")
        .join(browsing.search_ends.rename({"clients": "ends"}), on="target")
    )
    tests = len(browsing.search_starts) * len(browsing.search_ends)
    among_readers = _stands_out(counted, "readers", browsing.all_visits, tests)
    # Some pages make their readers search more, for anything. That takes other searches to tell: of other sources,
    # and of this source and target with other pages.
    among_searches = _stands_out(counted, "starts", browsing.all_searches, tests)
    alone = (2 * pl.col("starts") >= browsing.all_searches) | (pl.min_horizontal("starts", "ends") <= 2 * SEARCHES)
    excess = (SEARCHES - _expected("readers", browsing.all_visits)).round(2)
    # A lowered floor lets through counts that are too small for any test. They must be most of the target's.
    few = (SEARCHES < PRIVACY_FLOOR) & (pl.col("ends") < 2 * SEARCHES)
    return counted.filter(few | (among_readers & (alone | among_searches))).select(
        "source", "target", SEARCHES, excess=excess
    )


def _expected(size: str, everyone: int) -> pl.Expr:
    """The searches for the target that the source would have, at the rate of all other pages."""
    return pl.col(size) * (pl.col("ends") - SEARCHES) / (everyone - pl.col(size)).clip(lower_bound=1)


def _stands_out(counted: pl.DataFrame, size: str, everyone: int, tests: int) -> pl.Expr:
    large = counted.with_row_index().filter(SEARCH_LIFT * _expected(size, everyone) <= SEARCHES)
    sure = large.filter(beyond_chance(large.select(SEARCHES, size, "ends", pl.lit(everyone)), tests))
    return pl.row_index().is_in(sure["index"].implode())


def beyond_chance(counts: pl.DataFrame, tests: int) -> pl.Series:
    """Which rows pass Fisher's exact test, corrected by Benjamini and Hochberg for `tests` that could have been made.

    The four columns are the hits and the size of a group, then those of everyone, the group included. The group's
    share of hits must be the greater.
    """
    chances = tail_chance(*(column.to_numpy().astype(np.float64) for column in counts))
    ordered = np.sort(chances)
    passing = ordered[ordered * max(tests, len(ordered)) <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1)]
    return pl.Series(chances <= passing.max(initial=-1))


def tail_chance(hits: Values, size: Values, all_hits: Values, everyone: Values) -> Values:
    """The chance of this many hits or more in a group drawn at random, or very slightly more than it.

    The hypergeometric tail falls faster than the geometric series of its first two terms, which is summed instead.
    """
    misses, all_misses = size - hits, everyone - all_hits
    first = np.exp(_log_choose(all_hits, hits) + _log_choose(all_misses, misses) - _log_choose(everyone, size))
    ratio = (all_hits - hits) * misses / ((hits + 1) * (all_misses - misses + 1))
    return np.asarray(first / (1 - ratio))


def _log_choose(total: Values, chosen: Values) -> Values:
    return np.asarray(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))
