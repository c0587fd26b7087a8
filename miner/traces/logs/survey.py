"""A first pass over the events, for what a log doesn't state: which hosts are the wiki, and which titles redirect."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple
from urllib.parse import urlsplit

import polars as pl

from config.settings import LogSettings
from miner.traces.logs.events import host_keys
from miner.traces.logs.partitions import Partitions
from miner.traces.logs.trees import BEFORE, CLIENT, HERE, LONGEST_READ, SECOND, STAMP
from miner.wikitext.site import Site

# A redirect is itself the referrer for only the few readers without scripts.
REDIRECT_SHARE = 0.8


class Survey(NamedTuple):
    hosts: list[int]
    """The keys of the hosts whose requests are the wiki's."""
    referrer_hosts: list[int]
    """The keys of the hosts that readers' browsers know the wiki by."""
    redirects: pl.DataFrame
    """Page keys: `page` leads to `article`."""


def survey(parts: Iterable[pl.DataFrame], site: Site, settings: LogSettings) -> Survey:
    with ExitStack() as files:
        host_counts, sequels = [], Partitions("page", files)
        for events in parts:
            views = events.filter(~pl.col("search")).with_columns(pl.when(~pl.col("from_search")).then("referrer"))
            views = _with_seen(views)
            host_counts.append(views.group_by("host", "referrer_host").agg(pl.col("seen").sum(), views=pl.len()))
            sequels.add(_sequels(views))
        hosts, referrer_hosts = _hosts(pl.concat(host_counts), site, settings)
        inside = is_among("referrer_host", referrer_hosts)
        redirects = pl.concat(_redirects(part.filter(inside), settings.min_clients) for part in sequels)
    return Survey(hosts, referrer_hosts, redirects)


def is_among(column: str, hosts: Sequence[int]) -> pl.Expr:
    """Also true where the line names no host."""
    return pl.col(column).is_in(pl.Series(hosts, dtype=pl.UInt32).implode()).fill_null(True)


def _with_seen(views: pl.DataFrame) -> pl.DataFrame:
    """Adds `seen`: whether the client had requested the referrer by then. Null where there is none."""
    second = STAMP // SECOND
    firsts = views.group_by(key=HERE).agg(first=second.min())
    joined = views.with_columns(key=BEFORE).join(firsts, on="key", how="left")
    return joined.with_columns(seen=pl.when(BEFORE.is_not_null()).then((pl.col("first") <= second).fill_null(False)))


def _hosts(counts: pl.DataFrame, site: Site, settings: LogSettings) -> tuple[list[int], list[int]]:
    if named := _keys(settings.log_hosts):
        return named, named
    own = _keys([urlsplit(site.article_url).netloc])
    hosts = _choose(counts, "host", "views", own, settings.min_clients)
    # Another site's addresses can look like articles too, but it is ours that the same client was just seen on.
    counts = counts.filter(is_among("host", hosts))
    return hosts, _choose(counts, "referrer_host", "seen", own + hosts, settings.min_clients)


def _keys(hosts: Sequence[str]) -> list[int]:
    return host_keys(pl.Series(hosts, dtype=pl.String)).to_list()


def _choose(counts: pl.DataFrame, column: str, weight: str, preferred: list[int], enough: int) -> list[int]:
    """The first preferred host that is really in use, or else the busiest."""
    totals = dict(counts.drop_nulls(column).group_by(column).agg(pl.col(weight).sum()).sort(column).rows())
    in_use = [host for host in preferred if totals.get(host, 0) >= enough]
    return (in_use or sorted(totals, key=lambda host: -totals[host]))[:1]


def _sequels(views: pl.DataFrame) -> pl.DataFrame:
    """How often a view of `page` was followed by a click from that page, or from a `referrer` not yet requested."""
    strangers = views.filter(~pl.col("seen"))["client"].implode()
    trails = views.filter(CLIENT.is_in(strangers)).sort(CLIENT, STAMP)
    trails = trails.with_columns(
        page=pl.when(CLIENT.shift() == CLIENT, STAMP.diff() <= LONGEST_READ).then(pl.col("page").shift())
    )
    unexplained = trails.filter(~pl.col("seen")).drop_nulls("page").unique(["client", "page", "referrer"])
    explained = views.filter("seen").with_columns(page="referrer")
    return pl.concat([unexplained, explained]).group_by("page", "referrer", "referrer_host").len("clients")


def _redirects(sequels: pl.DataFrame, floor: int) -> pl.DataFrame:
    """MediaWiki shows a redirect's article without a second request, and a script then changes the address bar.
    So the reader's next click comes from a page that the log never saw them ask for."""
    clients = pl.col("clients")
    totals = sequels.group_by("page", article="referrer").agg(clients.sum())
    return totals.filter(
        pl.col("page") != pl.col("article"),
        clients >= floor,
        clients >= REDIRECT_SHARE * clients.sum().over("page"),
    ).select("page", "article")
