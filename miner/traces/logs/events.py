"""From log files to anonymous events: article views and searches. Addresses and user agents end here."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from config.errors import InputError
from miner.files.opening import read_blocks, reading
from miner.progress import Advance, progress
from miner.traces.logs.formats import (
    for_each_value,
    from_records,
    numbered,
    parquet_batches,
    read_combined,
    read_json_lines,
)
from miner.traces.logs.urls import Addresses, article_prefix, wiki_host
from miner.wikitext.site import Site
from miner.workers import in_order

CRAWLER = (
    r"(?i)^-?$|bot\b|bot[_0-9]|crawl|spider|slurp|scrap|archiver|fetch|preview|monitor|headless|lighthouse"
    r"|https?://|\w@\w+\.|facebookexternalhit|googleother|google-|mediapartners|whatsapp|pingdom|zgrab"
    r"|^(?:curl|wget|python|aiohttp|java|go-http|okhttp|libwww|lwp|php|ruby|axios|node|undici|apache|guzzle|mediawiki)"
)
NOT_A_CRAWLER = r"(?i)\bcubot\b"  # a make of telephone
SHOWN = [200, 304]
REDIRECTED = [301, 302, 303, 307, 308]
EVENT = ["client", "time", "host", "page", "search", "jump", "referrer", "referrer_host", "from_search"]

Batch = Callable[[], pl.DataFrame]
"""Parses a part of a file into requests, when a worker calls it."""

PARQUET_MARK = b"PAR1"
SNIFFED_BYTES = 1 << 16
EXPECTED = (
    "expected the combined log format, which has the referrer and the user agent, "
    "or webrequest records as JSON lines or Parquet"
)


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


def log_files(named: Sequence[Path]) -> list[Path]:
    """Expands patterns such as access.log*, and leaves out the empty file that a rotation has just made."""
    found: set[Path] = set()
    for path in named:
        matches = Path(path.anchor).glob(str(path.relative_to(path.anchor))) if "*" in str(path) else []
        found.update(list(matches) or [path])
    files = sorted(found)
    return [path for path in files if not path.is_file() or path.stat().st_size] or files


def read_events(files: Sequence[Path], site: Site, article_path: str | None, secret: int) -> Iterator[Sifted]:
    all_lines = 0
    with progress("Reading logs", sum(path.stat().st_size for path in files if path.is_file())) as advance:
        for path in files:
            lines = unreadable = 0
            for batch in _read_file(path, advance, site, article_path, secret):
                lines += len(batch.events) + batch.dropped.total()
                unreadable += batch.dropped[Dropped.UNREADABLE]
                if 2 * unreadable > lines:  # After each batch, so that a large file is refused at once.
                    raise InputError(path, f"{unreadable:,} of {lines:,} lines are unreadable: {EXPECTED}")
                yield batch
            all_lines += lines
    if not all_lines:
        raise InputError(files[0], "the file has no lines")


def _read_file(path: Path, advance: Advance, site: Site, article_path: str | None, secret: int) -> Iterator[Sifted]:
    batches = _batches(path, advance)
    try:
        if first := next(batches, None):
            requests = first()
            served = requests.filter(pl.col("status").is_in(SHOWN))["url"]
            prefix = article_path.removesuffix("$1") if article_path else article_prefix(site, served)
            addresses = Addresses(site, prefix)
            yield from in_order(lambda batch: sift(batch(), addresses, secret), chain([requests.clone], batches))
    except pl.exceptions.PolarsError:  # Its text may quote a line.
        raise InputError(path, f"cannot be read: {EXPECTED}") from None


def _batches(path: Path, advance: Advance) -> Iterator[Batch]:
    if _is_parquet(path):
        yield from (partial(from_records, records) for records in parquet_batches(path, advance))
        return
    for block in read_blocks(path, advance):
        lines = block[:SNIFFED_BYTES].lstrip().splitlines()
        is_json = 2 * sum(line.lstrip().startswith(b"{") for line in lines) > sum(map(bool, lines))
        yield partial(read_json_lines if is_json else read_combined, block)


def _is_parquet(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with reading(path), path.open("rb") as file:
        return file.read(len(PARQUET_MARK)) == PARQUET_MARK
