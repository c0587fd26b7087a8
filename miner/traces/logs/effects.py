"""The triangles and searches in which the source is what sends readers to the target."""

import polars as pl

from miner.traces.logs.chance import beyond_chance
from miner.traces.logs.counts import Browsing

TRIANGLE = ["source", "middle", "target"]
COUNTS = ["triangle", "triangle_of", "baseline", "baseline_of"]
# The day's news is searched for from every page. A source must send readers there this many times as often.
SEARCH_LIFT = 2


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
    difference = pl.col("triangle") / pl.col("triangle_of") - pl.col("baseline") / pl.col("baseline_of")
    large = counted.filter(difference.round(9) >= margin)
    # Any busy way into a page and any busy way out of it could have made a triangle.
    ways = first.group_by("middle").len("into").join(second.group_by("middle").len("out"), on="middle")
    tests = ways.select((pl.col("into").cast(pl.Int64) * pl.col("out")).sum()).item()
    strong = large.filter(beyond_chance(large.select(COUNTS), tests))
    strong = strong.select(*TRIANGLE, *COUNTS, excess=(difference * pl.col("triangle_of")).round(2))
    return strong.sort("excess", *TRIANGLE, descending=[True, False, False, False])


def strong_searches(browsing: Browsing) -> pl.DataFrame:
    """Columns `source`, `target`, `searches`, and `excess` over the rate at which other pages' readers search."""
    counted = (
        browsing.searches.rename({"clients": "searches"})
        .join(browsing.visits.select(source="page", readers="clients"), on="source")
        .join(browsing.search_ends.rename({"clients": "all_searches"}), on="target")
        .with_columns(all_readers=pl.lit(browsing.all_visits, pl.Int64))
    )
    elsewhere = (pl.col("all_searches") - pl.col("searches")) / (pl.col("all_readers") - pl.col("readers"))
    expected = elsewhere * pl.col("readers")
    large = counted.filter(pl.col("searches") >= SEARCH_LIFT * expected)
    tests = len(browsing.search_starts) * len(browsing.search_ends)
    strong = large.filter(beyond_chance(large.select("searches", "readers", "all_searches", "all_readers"), tests))
    return strong.select("source", "target", "searches", excess=(pl.col("searches") - expected).round(2))
