"""Demand from paths with a known target (West, Paranjape and Leskovec, 2015), and from all else that they show."""

import numpy as np
import polars as pl

from miner.pages.columns import sorting_order
from miner.traces.demand import PAIR, Demand, with_all_columns, with_titles
from miner.traces.games import titles_of, visits_of
from miner.traces.via import most_used

# Later pages pair with this many before them, which keeps an endless game linear.
REACH = 12
SMALLEST_FLOW = 0.005
# Where there are more two-click flows, the largest are kept.
MOST_FLOWS = 5_000_000
# A reader who sought the target counts whole; one who only came by it counts less.
PASSING_WEIGHT = 0.25
# Pages are numbered in the order of their titles, so this sorts pairs as their titles would.
KEY = (pl.col("source").cast(pl.UInt64) * (1 << 32) + pl.col("target")).alias("pair")


def path_demand(games: pl.DataFrame) -> Demand:
    """`games` is from `read_games`, with known targets."""
    titles = titles_of(games)

    def number(column: str) -> pl.Expr:
        return pl.col(column).cast(pl.Enum(titles)).to_physical().cast(pl.UInt32)

    games = games.with_row_index("game").with_columns(number("target"))
    visits = visits_of(games).with_columns(source=number("page")).drop("page")
    visits = visits.with_columns(came_from=pl.col("source").gather(pl.col("parent")))
    visits = visits.join(games.drop("steps"), on="game")
    clicks = visits.drop_nulls("came_from").select(source="came_from", target="source")
    flows = _two_click_flows(clicks, visits)
    # The start page is drawn at random. The click from it is a choice, but being there is not.
    visits = visits.filter(pl.col("depth") > 0)
    route = visits.filter("kept").select("game", "depth", "source", "target", "finished")

    onward = _onward(route)
    kinds = [
        _finished(route),
        _count(visits.filter(~pl.col("finished")), "abandoned"),
        _count(visits.filter(~pl.col("kept")), "back_clicks"),
        _count(onward.filter(~pl.col("sought")), "later"),
    ]
    pairs = _pairs(onward, flows, pl.concat(kind["pair"] for kind in kinds))
    for facts in [
        *kinds,
        games.filter("finished").group_by("target").agg(target_paths=pl.len()),
        visits.group_by("source").agg(source_visits=pl.col("game").n_unique()),
        clicks.select(KEY).unique().with_columns(clicked=True),
    ]:
        pairs = pairs.join(facts, on=facts.columns[0], how="left", maintain_order="left")
    has_evidence = pl.any_horizontal(pl.col("paths", "abandoned", "back_clicks", "later", "two_click").is_not_null())
    sought = pl.sum_horizontal("paths", "abandoned", "back_clicks")
    passing = pl.max_horizontal("later", "two_click").fill_null(0)
    # A pair that someone clicked is very likely a link. It stays, last, for the pages to decide.
    demand = pl.when("clicked").then(0).otherwise(sought + PASSING_WEIGHT * passing)
    pairs = pairs.with_columns(demand=demand).drop("pair", "clicked")
    kept = np.flatnonzero(pairs.select(has_evidence & (pl.col("source") != pl.col("target"))).to_series())
    # The bits of positive floats sort as the numbers do.
    pairs = pairs[kept[sorting_order(~pairs["demand"].to_numpy()[kept].view(np.uint64))]]
    return Demand(with_all_columns(with_titles(pairs, titles.gather)))


def _count(visits: pl.DataFrame, name: str) -> pl.DataFrame:
    return visits.group_by(KEY).agg(pl.col("game").n_unique().alias(name))


def _finished(route: pl.DataFrame) -> pl.DataFrame:
    placed = route.filter("finished").with_columns(position=pl.col("depth") / pl.col("depth").max().over("game"))
    return placed.group_by(KEY).agg(pl.col("position").mean().round(6), paths=pl.col("game").n_unique())


def _onward(route: pl.DataFrame) -> pl.DataFrame:
    """Each page with every page that came two or more clicks after it."""
    route = route.sort("game", "depth").with_columns(via=pl.col("source").shift(-1))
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


def _pairs(onward: pl.DataFrame, flows: pl.DataFrame, others: pl.Series) -> pl.DataFrame:
    """Every `pair` in order, with its two ends, `two_click` and `via`."""
    ways = pl.concat(part.select(KEY, "via", ends_there=pl.col("via") == pl.col("target")) for part in (flows, onward))
    keys, rows = np.unique(pl.concat([ways["pair"], others]).to_numpy(), return_inverse=True)
    flow = flows["flow"].to_numpy()
    two_click = pl.Series(np.bincount(rows[: len(flow)], flow, len(keys)), dtype=pl.Float64).round(4)
    # A way that a reader really took beats any flow.
    weights = np.append(flow / (2 * flow.max(initial=1)), np.ones(len(onward)))
    kept = np.flatnonzero(~ways["ends_there"].to_numpy())
    return pl.DataFrame(
        {
            "pair": keys,
            "source": (keys >> 32).astype(np.uint32),
            "target": keys.astype(np.uint32),
            "two_click": two_click.set(two_click < SMALLEST_FLOW, None),
            "via": most_used(len(keys), rows[kept], ways["via"].to_numpy()[kept], weights[kept], digits=12),
        }
    )
