"""A first pass over the events, for what a log doesn't state: which hosts are the wiki, and which titles redirect."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

import polars as pl

from config.settings.logs import LogSettings
from miner.site import Site
from miner.traces.logs.events import host_key
from miner.traces.logs.trees import BEFORE, HERE

# A redirect shows in this many clients' trails, and is itself the referrer for only a few (those without scripts).
REDIRECT_CLIENTS = 3
REDIRECT_SHARE = 0.8


class Survey(NamedTuple):
    hosts: list[int]
    """The keys of the hosts whose requests are the wiki's."""
    referrer_hosts: list[int]
    """The keys of the hosts that readers' browsers know the wiki by."""
    redirects: pl.DataFrame
    """Page keys: `page` leads to `article`."""


def survey(parts: Iterable[pl.DataFrame], site: Site, settings: LogSettings) -> Survey:
    host_counts, sequels = [], []
    for events in parts:
        views = events.filter(~pl.col("search")).with_columns(pl.when(~pl.col("from_search")).then("referrer"))
        views = views.with_columns(seen=BEFORE.is_in(HERE.implode()))
        host_counts.append(views.group_by("host", "referrer_host").agg(pl.col("seen").sum(), views=pl.len()))
        sequels.append(_sequels(views))
    counts = pl.concat(host_counts)
    named = _keys(settings.log_hosts)
    own = _keys([urlsplit(site.article_url).netloc])
    hosts = named or _choose(counts, "host", "views", own, settings.min_clients)
    # Another site's addresses can look like articles too, but it is ours that the same client was just seen on.
    counts = counts.filter(is_among("host", hosts))
    referrer_hosts = named or _choose(counts, "referrer_host", "seen", own + hosts, settings.min_clients)
    return Survey(
        hosts, referrer_hosts, _redirects(pl.concat(sequels).filter(is_among("referrer_host", referrer_hosts)))
    )


def is_among(column: str, hosts: Sequence[int]) -> pl.Expr:
    """Also true where the line names no host."""
    return pl.col(column).is_in(pl.Series(hosts, dtype=pl.UInt32).implode()).fill_null(True)


def _keys(hosts: Sequence[str]) -> list[int]:
    return pl.DataFrame({"host": hosts}, {"host": pl.String}).select(host_key(pl.col("host")))["host"].to_list()


def _choose(counts: pl.DataFrame, column: str, weight: str, preferred: list[int], enough: int) -> list[int]:
    """The first preferred host that is really in use, or else the busiest."""
    totals = dict(counts.drop_nulls(column).group_by(column).agg(pl.col(weight).sum()).sort(column).rows())
    in_use = [host for host in preferred if totals.get(host, 0) >= enough]
    return (in_use or sorted(totals, key=lambda host: -totals[host]))[:1]


def _sequels(views: pl.DataFrame) -> pl.DataFrame:
    """How many clients' next view, after one of `page`, named as its referrer that page or one never requested."""
    following = views.with_columns(page=pl.col("page").shift().over("client"))
    telling = following.filter(pl.col("page").is_not_null(), ~pl.col("seen") | (pl.col("page") == pl.col("referrer")))
    return telling.group_by("page", "referrer", "referrer_host").agg(clients=pl.col("client").n_unique())


def _redirects(sequels: pl.DataFrame) -> pl.DataFrame:
    """MediaWiki shows a redirect's article without a second request, and a script then changes the address bar.
    So the reader's next click comes from a page that the log never saw them ask for."""
    clients = pl.col("clients")
    totals = sequels.group_by("page", article="referrer").agg(clients.sum())
    return totals.filter(
        pl.col("page") != pl.col("article"),
        clients >= REDIRECT_CLIENTS,
        clients >= REDIRECT_SHARE * clients.sum().over("page"),
    ).select("page", "article")
