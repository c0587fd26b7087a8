"""Strings each client's views into trees. A view hangs from the latest view of the page that referred it, so a
second tab or a click after going back is a branch.

A table of trees has one row a view, each client's in the order of time: `client`, `page`, `parent` (a row number, or
null) and `searched` (true if a search made from the parent ended here). Those from logs also have `stamp`.
"""

from typing import Literal

import polars as pl

from miner.traces.games import visits_of

# A stamp is a time in seconds, with the line's number in the low bits to order the requests of one second.
SECOND = 1 << 30
LONGEST_READ = 3600 * SECOND
LONGEST_REDIRECT = 30 * SECOND
NO_VIEW = 2**32 - 1

CLIENT, STAMP = pl.col("client"), pl.col("stamp")
# Hashes, so one number can stand for a client on a page.
HERE, BEFORE = CLIENT ^ pl.col("page"), CLIENT ^ pl.col("referrer")


def grow_trees(events: pl.DataFrame) -> pl.DataFrame:
    """`events` are all those of some clients, in the order of their `stamp`."""
    # A page that refers to itself was reloaded or redirected. Its first view has the real parent.
    is_view = ~pl.col("search") & pl.col("page").ne_missing(pl.col("referrer"))
    events = events.with_columns(node=pl.when(is_view).then(is_view.cum_sum() - 1))
    views = events.filter(is_view)
    parents, searched = _nearest(views, BEFORE, views, HERE), pl.repeat(False, len(views), eager=True)
    ends = _search_ends(events, views)
    return views.select(
        "client",
        "page",
        "stamp",
        parent=parents.scatter(ends["node"], ends["origin"]),
        searched=searched.scatter(ends["node"], True),
    )


def _search_ends(events: pl.DataFrame, views: pl.DataFrame) -> pl.DataFrame:
    """The last view (`node`) that each search led to, and the view that the search was made from (`origin`)."""
    searches = events.filter("search").drop("node").with_row_index("node")
    searchers = CLIENT.is_in(searches["client"].implode())
    events, views = events.filter(searchers), views.filter(searchers)
    # A search made from the results of another goes on from where that one began.
    refined = pl.col("from_search") & (STAMP.diff().over("client") <= LONGEST_READ).fill_null(False)
    searches = searches.with_columns(origin=_nearest(searches, BEFORE, views, HERE), refined=refined)
    searches = searches.with_columns(first=pl.when(~pl.col("refined")).then("node").forward_fill().over("client"))

    results = views.filter("from_search")
    chosen = _nearest(results, BEFORE, searches, HERE).fill_null(_nearest(results, CLIENT, searches, CLIENT))
    picked = results.select("node", search=chosen).drop_nulls()
    # An exact title redirects to its article, and the browser keeps the referrer that it had.
    jumps = searches.filter("jump", ~pl.col("node").is_in(picked["search"].implode()))
    landings = events.filter(~pl.col("jump")).with_columns(pl.col("node").fill_null(NO_VIEW))
    jumped = jumps.select(node=_nearest(jumps, BEFORE, landings, BEFORE, "forward", LONGEST_REDIRECT), search="node")

    ends = pl.concat([picked, jumped.filter(pl.col("node") != NO_VIEW)])
    ends = ends.group_by(first=searches["first"].gather(ends["search"])).agg(pl.col("node").max())
    ends = ends.select("node", origin=searches["origin"].gather(ends["first"]))
    return ends.group_by("node").agg(pl.col("origin").max())


def _nearest(
    events: pl.DataFrame,
    key: pl.Expr,
    others: pl.DataFrame,
    their_key: pl.Expr,
    direction: Literal["backward", "forward"] = "backward",
    within: int = LONGEST_READ,
) -> pl.Series:
    """For each event, the `node` of the nearest of the others that has the same key."""
    asked = events.select(STAMP, key=key)
    known = others.select(STAMP, "node", key=their_key)

    def look(rows: pl.DataFrame, among: pl.DataFrame) -> pl.Series:
        found = rows.join_asof(
            among, on="stamp", by="key", strategy=direction, tolerance=within, check_sortedness=False
        )
        return found["node"]

    nodes = look(asked, known)
    # The lines of one second may be in any order, so the rest look again from that second's far end.
    missed = (nodes.is_null() & asked["key"].is_not_null()).arg_true()
    again = asked[missed].with_columns(STAMP // SECOND * SECOND + (SECOND - 1 if direction == "backward" else 0))
    return nodes.scatter(missed, look(again, known.filter(pl.col("key").is_in(again["key"].implode()))))


def game_trees(games: pl.DataFrame) -> pl.DataFrame:
    """The paths of `read_games` as trees. Each path is one client."""
    return visits_of(games).select(pl.col("game").cast(pl.UInt64).alias("client"), "page", "parent", searched=False)
