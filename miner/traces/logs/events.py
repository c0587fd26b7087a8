"""From requests to anonymous events: article views and searches. Addresses and user agents end here."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

import polars as pl

from miner.traces.logs.requests import for_each_value
from miner.traces.logs.urls import Addresses, wiki_host

CRAWLER = (
    r"(?i)^-?$|bot\b|bot[_0-9]|crawl|spider|slurp|scrap|archiver|fetch|preview|monitor|headless|lighthouse"
    r"|https?://|\w@\w+\.|facebookexternalhit|googleother|google-|mediapartners|whatsapp|pingdom|zgrab"
    r"|^(?:curl|wget|python|aiohttp|java|go-http|okhttp|libwww|lwp|php|ruby|axios|node|undici|apache|guzzle|mediawiki)"
)
NOT_A_CRAWLER = r"(?i)\bcubot\b"  # a make of telephone
SHOWN = [200, 304]


class Dropped(StrEnum):
    UNREADABLE = "unreadable"
    CRAWLERS = "from crawlers"
    ERRORS = "errors"
    ASSETS = "assets"
    REDIRECTS = "redirects"
    NOT_ARTICLES = "non-article views"
    OTHER_SITES = "for other sites"


class Sifted(NamedTuple):
    events: pl.DataFrame
    """`client`, `time` and `host`; `page`, the key of a title or of a search's words; `search`; `jump`, true for a
    search that redirected; and of the page before, `referrer`, `referrer_host` and `from_search`."""
    names: pl.DataFrame
    """The `title` of each article's `page`."""
    dropped: Counter[Dropped]


def page_key(titles: pl.Expr) -> pl.Expr:
    return pl.when(titles.is_not_null()).then(titles.hash())


def host_key(hosts: pl.Expr) -> pl.Expr:
    return pl.when(hosts.is_not_null()).then((wiki_host(hosts).hash() % 2**32).cast(pl.UInt32))


def sift(requests: pl.DataFrame, addresses: Addresses, secret: int) -> Sifted:
    """`secret` keys the hashes of clients and of the words that they searched for."""
    dropped: Counter[Dropped] = Counter()

    def without(rows: pl.DataFrame, reason: Dropped, condition: pl.Expr | pl.Series) -> pl.DataFrame:
        kept = rows.remove(condition)
        dropped[reason] += len(rows) - len(kept)
        return kept

    rows = without(requests, Dropped.UNREADABLE, pl.any_horizontal(pl.col("time", "status", "address").is_null()))
    rows = without(rows, Dropped.CRAWLERS, rows["automated"] | for_each_value(rows["agent"], _crawlers)["crawler"])
    rows = without(rows, Dropped.ERRORS, pl.col("status") >= 400)
    rows = _with_places(rows, addresses, secret)
    rows = without(rows, Dropped.ASSETS, pl.col("asset"))
    rows = rows.with_columns(jump=pl.col("status").is_between(301, 308) & (pl.col("status") != 304))
    rows = without(rows, Dropped.REDIRECTS, pl.col("jump") & ~pl.col("search"))
    read = (pl.col("method") == "GET") & (pl.col("jump") | pl.col("status").is_in(SHOWN))
    rows = without(rows, Dropped.NOT_ARTICLES, pl.col("page").is_null() | ~read)

    events = rows.select(
        *("time", "page", "search", "jump", "referrer", "referrer_host", "from_search"),
        client=pl.struct(pl.col("address").hash(secret), pl.col("agent").hash(secret)).hash(secret),
        host=for_each_value(rows["host"], _host_keys).to_series(),
    )
    names = pl.concat([rows.select("page", "title"), rows.select(page="referrer", title="referrer_title")])
    return Sifted(events, names.drop_nulls().filter(pl.col("page").is_first_distinct()), dropped)


def _with_places(rows: pl.DataFrame, addresses: Addresses, secret: int) -> pl.DataFrame:
    """Adds where each request led, and where it came from."""

    def places(urls: pl.Series) -> pl.DataFrame:
        parsed = addresses.parse(urls)
        search = pl.col("query").is_not_null()
        return parsed.select(
            "asset",
            "title",
            host=for_each_value(parsed["host"], _host_keys).to_series(),
            page=pl.when(search).then(pl.col("query").hash(secret)).otherwise(page_key(pl.col("title"))),
            search=search,
        )

    both = for_each_value(pl.concat([rows["url"], rows["referrer"]]), places)
    here, before = both.head(len(rows)), both.tail(len(rows))
    before = before.select(referrer="page", referrer_title="title", referrer_host="host", from_search="search")
    return rows.with_columns(*here.drop("host"), *before)


def _host_keys(hosts: pl.Series) -> pl.DataFrame:
    return hosts.to_frame("host").select(host_key(pl.col("host")))


def _crawlers(agents: pl.Series) -> pl.DataFrame:
    return agents.fill_null("").str.replace(NOT_A_CRAWLER, "").str.contains(CRAWLER).to_frame("crawler")
