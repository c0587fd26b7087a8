"""From log files to anonymous events: article views and searches. Addresses, names and user agents end here."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import partial
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

import polars as pl

from config.errors import InputError
from config.settings import LogSettings
from miner.files.limits import LOG
from miner.files.opening import read_blocks, reading
from miner.files.rows import split
from miner.progress import Advance, progress
from miner.traces.logs.formats import SNIFFED_BYTES, for_each_value, numbered, read_combined
from miner.traces.logs.records import from_records, is_header, read_by_format, read_json_lines, read_parquet, read_table
from miner.traces.logs.urls import Addresses, wiki_host
from miner.wikitext.site import Site
from miner.workers import in_order

log = logging.getLogger(__name__)

CRAWLER = (
    r"(?i)^-?$|bot\b|bot[_0-9]|crawl|spider|slurp|scrap|archiver|fetch|preview|monitor|headless|lighthouse"
    r"|https?://|\w@\w+\.|facebookexternalhit|googleother|google-|mediapartners|whatsapp|pingdom|zgrab"
    r"|^(?:curl|wget|python|aiohttp|java|go-http|okhttp|libwww|lwp|php|ruby|axios|node|undici|apache|guzzle|mediawiki)"
)
NOT_A_CRAWLER = r"(?i)\bcubot\b"  # a make of telephone
SHOWN = [200, 304]
REDIRECTED = [301, 302, 303, 307, 308]
SECONDS_TO_REDIRECT = 2
EVENT = ["client", "user", "time", "host", "page", "search", "jump", "referrer", "referrer_host", "from_search"]

PendingRequests = Callable[[], pl.DataFrame]
"""Parses a part of a file into requests, when a worker calls it."""

PARQUET_MARK = b"PAR1"
COMMENT_LINE = re.compile(rb"(?m)^(#.*\n)")
LINES_ABOVE_HEADER = 5
EXPECTED = (
    "expected the combined log format, which has the referrer and the user agent, a W3C log with its #Fields line, "
    "or the JSON of Caddy, Traefik, Cloudflare or nginx. The settings log_format and log_fields describe any other"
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
    """`client`, `user`, `time` and `host`; `page`, the key of a title or of a search's words; `search`; `jump`, true
    for a search that leads straight to an article, by a redirect or by a pick from the search box's suggestions; and of
    the page before, `referrer`, `referrer_host` and `from_search`."""
    names: pl.DataFrame
    """The `title` of each article's `page`."""
    dropped: Counter[Dropped]
    logged: set[str]
    """Which of `referrer` and `agent` any line has."""
    fronts: Counter[int]
    """How many clients the wiki's bare address led to each `page`."""


def page_key(titles: pl.Expr) -> pl.Expr:
    return pl.when(titles.is_not_null()).then(titles.hash())


def host_keys(hosts: pl.Series) -> pl.Series:
    return for_each_value(hosts, lambda names: (wiki_host(names).hash() % 2**32).cast(pl.UInt32))


def sift(requests: pl.DataFrame, addresses: Addresses, secret: int) -> Sifted:
    """`secret` keys the hashes of clients and of the words that they searched for."""
    urls, numbers = numbered(pl.concat([requests["url"], requests["referrer"]]))
    places = _places(urls, addresses, secret)
    here = places.select("page", "search", "asset", "typing", "front")[numbers.head(len(requests))]
    before = places.select(referrer="page", referrer_host="host", from_search="search")[numbers.tail(len(requests))]
    logged = {name for name in ("referrer", "agent") if requests[name].count()}
    agents, agent = numbered(requests["agent"].fill_null("" if "agent" in logged else "not logged"))
    rows = requests.select(
        *("time", "status", *here, *before),
        unreadable=pl.any_horizontal(pl.col("time", "status", "address").is_null()),
        crawler=pl.col("automated") | _is_crawler(agents).gather(agent),
        client=pl.col("address").hash(secret) ^ agents.hash(secret + 1).gather(agent),
        user=pl.when(pl.col("user").is_not_null()).then(pl.col("user").hash(secret + 2)),
        host=host_keys(requests["host"]),
        get=pl.col("method") == "GET",
        jump=pl.col("status").is_in(REDIRECTED) | here["typing"],
    ).with_columns(pl.col("search", "from_search", "get").fill_null(False))
    rows = rows.with_columns(reason=_reason_to_drop())
    dropped = Counter({Dropped(reason): lines for reason, lines in rows["reason"].drop_nulls().value_counts().rows()})
    events = rows.filter(pl.col("reason").is_null()).select(EVENT)
    return Sifted(events, places.select("page", "title").drop_nulls().unique("page"), dropped, logged, _fronts(rows))


def _fronts(rows: pl.DataFrame) -> Counter[int]:
    asked = rows.filter("front", "jump", ~pl.col("crawler")).select("client", asked="time")
    views = rows.filter(
        pl.col("client").is_in(asked["client"].implode()), pl.col("status").is_in(SHOWN), ~pl.col("asset")
    )
    landings = asked.sort("asked").join_asof(
        views.select("client", "time", "page").sort("time", maintain_order=True),
        left_on="asked",
        right_on="time",
        by="client",
        strategy="forward",
        tolerance=SECONDS_TO_REDIRECT,
        check_sortedness=False,
    )
    # The main page that is known already has no key, and counts as 0.
    landings = landings.drop_nulls("time").select("client", pl.col("page").fill_null(0)).unique()
    return Counter(dict(landings["page"].value_counts().rows()))


def _places(urls: pl.Series, addresses: Addresses, secret: int) -> pl.DataFrame:
    parsed = addresses.parse(urls)
    search = pl.col("query").is_not_null()
    return parsed.select(
        *("asset", "typing", "front", "title"),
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


def read_events(
    files: Sequence[Path], site: Site, settings: LogSettings, secret: int, blocks: int | None = None
) -> Iterator[Sifted]:
    """`blocks` is how many to read of each file, for a sample."""
    all_lines, logged = 0, set[str]()
    with progress("Reading logs", sum(path.stat().st_size for path in files if path.is_file())) as advance:
        for path in files:
            for batch in _read_file(path, islice(_batches(path, settings, advance), blocks), site, settings, secret):
                all_lines += len(batch.events) + batch.dropped.total()
                logged |= batch.logged
                yield batch
    if not all_lines:
        raise InputError(files[0], "the file has no lines")
    if not logged:
        raise InputError(
            files[0],
            "the log records neither referrers nor user agents, so it shows no trails: have the server log the "
            "Referer and User-Agent headers. Traefik drops them unless accessLog.fields.headers keeps them",
        )
    if "referrer" not in logged:
        log.warning("No line of the logs has a referrer, so they show no trails: have the server log that header")


def _read_file(
    path: Path, batches: Iterator[PendingRequests], site: Site, settings: LogSettings, secret: int
) -> Iterator[Sifted]:
    lines = unreadable = 0
    try:
        if not (first := next(batches, None)):
            return
        requests = first()
        served = requests.filter(pl.col("status").is_in(SHOWN))
        addresses = Addresses.of(site, settings.article_path, served["url"], served["referrer"])
        for batch in in_order(lambda batch: sift(batch(), addresses, secret), chain([requests.clone], batches)):
            lines += len(batch.events) + batch.dropped.total()
            unreadable += batch.dropped[Dropped.UNREADABLE]
            if 2 * unreadable > lines:  # After each batch, so that a large file is refused at once.
                raise InputError(path, f"{unreadable:,} of {lines:,} lines are unreadable: {EXPECTED}")
            yield batch
    except pl.exceptions.PolarsError:  # Its text may quote a line.
        raise InputError(path, f"cannot be read: {EXPECTED}") from None


def _batches(path: Path, settings: LogSettings, advance: Advance) -> Iterator[PendingRequests]:
    """Tells the format from the lines. A W3C log names its fields anew whenever the server starts."""
    own = {field.strip(): name.strip() for field, name in (entry.split("=", 1) for entry in settings.log_fields)}
    if _is_parquet(path):
        yield from (partial(from_records, *batch) for batch in read_parquet(path, own, advance))
        return
    header: list[str] = []
    separator = None
    for block in read_blocks(path, LOG, advance):
        for part in COMMENT_LINE.split(block) if block[:1] == b"#" or b"\n#" in block else [block]:
            lines = [line.strip() for line in part[:SNIFFED_BYTES].splitlines() if line.strip()]
            if part[:8].lower() == b"#fields:":
                header, separator = part[8:].decode(errors="replace").split(), None
            elif not lines or part[:1] == b"#":
                continue
            elif 2 * sum(line.startswith(b"{") for line in lines) > len(lines):
                yield partial(read_json_lines, part, own)
            elif not header and (found := _csv_header(part, own)):
                header, separator, start = found
                yield partial(read_table, part[start:] or b"\n", header, separator, own)
            elif header:
                yield partial(read_table, part.lstrip(), header, separator or ("\t" if b"\t" in lines[0] else " "), own)
            elif settings.log_format:
                yield partial(read_by_format, part, settings.log_format, own)
            else:
                yield partial(read_combined, part)


def _csv_header(block: bytes, own: Mapping[str, str]) -> tuple[list[str], str, int] | None:
    """The names, the separator, and where the rows start."""
    for line, separator in product(islice(re.finditer(rb".+\n", block), LINES_ABOVE_HEADER), "\t,;"):
        if is_header(cells := split(line[0].decode(errors="replace"), separator), own):
            return cells, separator, line.end()
    return None


def _is_parquet(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with reading(path), path.open("rb") as file:
        return file.read(len(PARQUET_MARK)) == PARQUET_MARK
