"""Demand from paths with a known target (West, Paranjape and Leskovec, 2015), and from all else that they show."""

import polars as pl

from miner.traces.demand import PAGES_IN_VIA, PAIR, Demand, demand_table
from miner.traces.games import visits_of

# Later pages pair with this many before them, which keeps an endless game linear.
REACH = 12
SMALLEST_FLOW = 0.005
# Where there are more two-click flows, the largest are kept.
MOST_FLOWS = 5_000_000
# A reader who sought the target counts whole; one who only came by it counts less.
PASSING_WEIGHT = 0.25


def path_demand(games: pl.DataFrame) -> Demand:
    """`games` is from `read_games`, with known targets."""
    titles = pl.concat([games["steps"].explode(), games["target"]]).drop_nulls().unique().sort()
    page = pl.Enum(titles)
    games = games.with_row_index("game").with_columns(pl.col("target").cast(page))
    visits = visits_of(games).with_columns(source=pl.col("page").cast(page))
    visits = visits.with_columns(came_from=pl.col("source").gather(pl.col("parent")))
    visits = visits.join(games.drop("steps"), on="game")
    clicks = visits.drop_nulls("came_from").select(source="came_from", target="source")
    flows = _two_click_flows(clicks, visits)
    # The start page is drawn at random. The click from it is a choice, but being there is not.
    visits = visits.filter(pl.col("depth") > 0)
    route = visits.filter("kept").select("game", "depth", "source", "target", "finished")
    route = route.with_columns(via=pl.col("source").shift(-1).over("game", order_by="depth"))

    onward = _onward(route)
    kinds = [
        _finished(route),
        _count(visits.filter(~pl.col("finished")), "abandoned"),
        _count(visits.filter(~pl.col("kept")), "back_clicks"),
        _count(onward.filter(~pl.col("sought")), "later"),
        flows.group_by(PAIR).agg(two_click=pl.col("flow").sum().round(4)).filter(pl.col("two_click") >= SMALLEST_FLOW),
    ]
    pairs = pl.concat(kinds, how="align").filter(pl.col("source") != pl.col("target"))
    for facts, key in [
        (_via(onward, flows), PAIR),
        (games.filter("finished").group_by("target").agg(target_paths=pl.len()), ["target"]),
        (visits.group_by("source").agg(source_visits=pl.col("game").n_unique()), ["source"]),
        (clicks.select(PAIR).unique().with_columns(clicked=True), PAIR),
    ]:
        pairs = pairs.join(facts, on=key, how="left")
    sought = pl.sum_horizontal("paths", "abandoned", "back_clicks")
    passing = pl.max_horizontal("later", "two_click").fill_null(0)
    # A pair that someone clicked is very likely a link. It stays, last, for the pages to decide.
    demand = pl.when("clicked").then(0).otherwise(sought + PASSING_WEIGHT * passing)
    return Demand(demand_table(pairs.with_columns(demand=demand)))


def _count(visits: pl.DataFrame, name: str) -> pl.DataFrame:
    return visits.group_by(PAIR).agg(pl.col("game").n_unique().alias(name))


def _finished(route: pl.DataFrame) -> pl.DataFrame:
    placed = route.filter("finished").with_columns(position=pl.col("depth") / pl.col("depth").max().over("game"))
    return placed.group_by(PAIR).agg(pl.col("position").mean().round(6), paths=pl.col("game").n_unique())


def _onward(route: pl.DataFrame) -> pl.DataFrame:
    """Each page with every page that came two or more clicks after it."""
    route = route.sort("game", "depth")
    return pl.concat(
        route.select(
            "game",
            "source",
            "via",
            target=pl.col("source").shift(-gap),
            sought=pl.col("source").shift(-gap) == pl.col("target"),
        ).filter(pl.col("game") == pl.col("game").shift(-gap))
        for gap in range(2, REACH + 1)
    )


def _two_click_flows(clicks: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Each way into a page, with its busiest ways out. All of them would be the square of a hub's links."""
    counts = clicks.group_by(PAIR).agg(clicks=pl.len())
    seen = visits.group_by("source").agg(seen=pl.len())
    second = counts.join(seen, on="source").select("target", via="source", share=pl.col("clicks") / pl.col("seen"))
    second = second.sort("via", "share").with_row_index("start").with_columns(end=pl.col("start").max().over("via") + 1)
    first, least = counts.rename({"target": "via"}).sort("clicks", descending=True), SMALLEST_FLOW / 2
    while True:
        ways = first.with_columns(share=least / pl.col("clicks") * (1 - 1e-9))
        ways = ways.join_asof(second, on="share", by="via", strategy="forward", check_sortedness=False).drop_nulls()
        if (ways["end"] - ways["start"]).cast(pl.Int64).sum() <= MOST_FLOWS:
            break
        least *= 2
    flows = ways.select("source", "via", "clicks", way=pl.int_ranges("start", "end", dtype=pl.UInt32))
    flows = flows.explode("way", empty_as_null=False)
    onward = second.select("target", "share")[flows["way"]]
    return flows.select("source", onward["target"], "via", flow=pl.col("clicks") * onward["share"])


def _via(onward: pl.DataFrame, flows: pl.DataFrame) -> pl.DataFrame:
    taken = onward.group_by(*PAIR, "via").agg(taken=pl.len())
    ways = taken.join(flows, on=[*PAIR, "via"], how="full", coalesce=True).filter(pl.col("via") != pl.col("target"))
    ways = ways.sort("taken", "flow", "via", descending=[True, True, False], nulls_last=True)
    return ways.group_by(PAIR).agg(pl.col("via").head(PAGES_IN_VIA))
