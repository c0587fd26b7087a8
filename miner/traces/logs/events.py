"""From requests to anonymous events: article views and searches. Addresses and user agents end here."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

import polars as pl

from miner.traces.logs.requests import for_each_value, numbered
from miner.traces.logs.urls import Addresses, wiki_host

CRAWLER = (
    r"(?i)^-?$|bot\b|bot[_0-9]|crawl|spider|slurp|scrap|archiver|fetch|preview|monitor|headless|lighthouse"
    r"|https?://|\w@\w+\.|facebookexternalhit|googleother|google-|mediapartners|whatsapp|pingdom|zgrab"
    r"|^(?:curl|wget|python|aiohttp|java|go-http|okhttp|libwww|lwp|php|ruby|axios|node|undici|apache|guzzle|mediawiki)"
)
NOT_A_CRAWLER = r"(?i)\bcubot\b"  # a make of telephone
SHOWN = [200, 304]
REDIRECTED = [301, 302, 303, 307, 308]
EVENT = ["client", "time", "host", "page", "search", "jump", "referrer", "referrer_host", "from_search"]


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


def host_keys(hosts: pl.Series) -> pl.Series:
    return for_each_value(hosts, lambda names: (wiki_host(names).hash() % 2**32).cast(pl.UInt32))


def sift(requests: pl.DataFrame, addresses: Addresses, secret: int) -> Sifted:
    """`secret` keys the hashes of clients and of the words that they searched for."""
    urls, numbers = numbered(pl.concat([requests["url"], requests["referrer"]]))
    places = _places(urls, addresses, secret)
    here = places.select("page", "search", "asset")[numbers.head(len(requests))]
    before = places.select(referrer="page", referrer_host="host", from_search="search")[numbers.tail(len(requests))]
    agents, agent = numbered(requests["agent"].fill_null(""))
    rows = requests.select(
        *("time", "status", *here, *before),
        unreadable=pl.any_horizontal(pl.col("time", "status", "address").is_null()),
        crawler=pl.col("automated") | _is_crawler(agents).gather(agent),
        client=pl.col("address").hash(secret) ^ agents.hash(secret + 1).gather(agent),
        host=host_keys(requests["host"]),
        get=pl.col("method") == "GET",
        jump=pl.col("status").is_in(REDIRECTED),
    ).with_columns(pl.col("search", "from_search", "get").fill_null(False))
    rows = rows.with_columns(reason=_reason_to_drop())
    dropped = Counter({Dropped(reason): lines for reason, lines in rows["reason"].drop_nulls().value_counts().rows()})
    events = rows.filter(pl.col("reason").is_null()).select(EVENT)
    return Sifted(events, places.select("page", "title").drop_nulls().unique("page"), dropped)


def _places(urls: pl.Series, addresses: Addresses, secret: int) -> pl.DataFrame:
    parsed = addresses.parse(urls)
    search = pl.col("query").is_not_null()
    return parsed.select(
        "asset",
        "title",
        host=host_keys(parsed["host"]),
        page=pl.when(search).then(pl.col("query").hash(secret)).otherwise(page_key(pl.col("title"))),
        search=search,
    )


def _reason_to_drop() -> pl.Expr:
    read = pl.col("get") & (pl.col("jump") | pl.col("status").is_in(SHOWN))
    reasons = {
        Dropped.UNREADABLE: pl.col("unreadable"),
        Dropped.CRAWLERS: pl.col("crawler"),
        Dropped.ERRORS: pl.col("status") >= 400,
        Dropped.ASSETS: pl.col("asset"),
        Dropped.REDIRECTS: pl.col("jump") & ~pl.col("search"),
        Dropped.NOT_ARTICLES: pl.col("page").is_null() | ~read,
    }
    return pl.coalesce(pl.when(met).then(pl.lit(reason.value, pl.Enum(Dropped))) for reason, met in reasons.items())


def _is_crawler(agents: pl.Series) -> pl.Series:
    return agents.str.replace(NOT_A_CRAWLER, "").str.contains(CRAWLER)
