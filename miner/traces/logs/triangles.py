"""The triangles in which the source is what sends readers to the target."""

import polars as pl

from miner.traces.logs.chance import beyond_chance
from miner.traces.logs.counts import Browsing

TRIANGLE = ["source", "middle", "target"]
COUNTS = ["triangle", "triangle_of", "baseline", "baseline_of"]
DIFFERENCE = pl.col("triangle") / pl.col("triangle_of") - pl.col("baseline") / pl.col("baseline_of")
# Visitors bounce if, on this many pages, those who clicked in click on this many times as often as everyone.
ENOUGH_PAGES = 10
EAGER = 1.1
NEARLY_ALL = 0.9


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
