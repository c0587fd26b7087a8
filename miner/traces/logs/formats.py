"""The request table, which every log format becomes, and Apache's and nginx's combined format.

The table's columns are `address`, `agent`, `user`, `time` (seconds since 1970), `method`, `host`, `url`, `referrer`,
`status` and `automated` (the log itself says so). A line that could not be read has no time, status or address.
"""

import re
from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

TIME_FORMATS = [
    "%d/%b/%Y:%H:%M:%S%.f %z",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y/%m/%d %H:%M:%S%.f",
]
# Seconds since 1970 have ten digits. Any more are fractions.
EPOCH_TIME = r"^([0-9]{10})[0-9.]*$"
LAST_TIME = 2**32
IP_ADDRESS = r"[0-9]+(?:\.[0-9]+){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*"
FIRST_ADDRESS = rf"^\[?({IP_ADDRESS})\]?(?::[0-9]+)?(?:,|$)"
PRIVATE_ADDRESS = r"^(?:10\.|127\.|192\.168\.|172\.(?:1[6-9]|2[0-9]|3[01])\.|::1$|f[cd][0-9a-f]{2}:)"
MOST_PROXIES = 3
SNIFFED_BYTES = 1 << 16
QUOTED_BEFORE_TIME = re.compile(rb'(?m)^([^"\[\n]*)"([^"\n]*)"(?=[^"\[\n]* \[[0-9])')

# What stands between a line's quotation marks. Splitting there is several times as fast as a regular expression.
PIECES = ["head", "request", "status", "referrer", "gap", "agent", "rest", "forwarded"]


def numbered(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The different values, and each value's place among them. Logs repeat themselves, so work is done on the first."""
    places = values.cast(pl.Categorical(pl.Categories.random())).to_physical()
    known = places.drop_nulls().to_numpy()
    rows = np.zeros(known.max() + 1 if len(known) else 0, np.uint32)
    rows[known] = places.is_not_null().arg_true().to_numpy()
    return values.gather(rows), places


def for_each_value(values: pl.Series, work: Callable[[pl.Series], pl.Series]) -> pl.Series:
    distinct, places = numbered(values)
    return work(distinct).gather(places)


def split(rows: pl.DataFrame, column: str, separator: str, *names: str) -> pl.DataFrame:
    """Adds the column's pieces under these names. The last takes all the rest."""
    return rows.with_columns(rows[column].str.splitn(separator, len(names)).struct.rename_fields(names).struct.unnest())


def with_seconds(requests: pl.DataFrame) -> pl.DataFrame:
    """Turns `time` from text into seconds. A time with no zone is taken as UTC."""
    return requests.with_columns(time=for_each_value(requests["time"], _parse_times))


def _parse_times(written: pl.Series) -> pl.Series:
    written = written.str.strip_chars("[] ")
    times = written.str.extract(EPOCH_TIME).cast(pl.Int64)
    for layout in TIME_FORMATS:
        if times.has_nulls():
            times = times.fill_null(written.str.to_datetime(layout, strict=False, cache=False).dt.epoch("s"))
    return times.set(~times.is_between(0, LAST_TIME), None)


def client_address(peer: pl.Expr, forwarded: pl.Expr) -> pl.Expr:
    """Behind a proxy all readers have one address, and X-Forwarded-For has their own. A port is no part of it."""
    reader = pl.when(forwarded != "127.0.0.1").then(forwarded.str.extract(FIRST_ADDRESS))
    return pl.coalesce(reader, pl.when(peer.str.contains_any([",", ":"])).then(peer).str.extract(FIRST_ADDRESS), peer)


def unescaped(block: bytes) -> bytes:
    """Turns Apache's escapes and nginx's into those of an address, so that every quotation mark ends a field."""
    return block.replace(b"\\\\", b"%5C").replace(b'\\"', b"%22").replace(b"\\x", b"%") if b"\\" in block else block


def with_request_line(lines: pl.DataFrame) -> pl.DataFrame:
    """Adds `method` and `url` from `request`, such as GET /wiki/Otter HTTP/1.1."""
    return split(lines, "request", " ", "method", "url", "protocol")


def read_cells(block: bytes, names: Iterable[str], separator: str, *, quoted: bool = False) -> pl.DataFrame:
    """As text, however many cells a line has."""
    return pl.read_csv(
        block,
        has_header=False,
        separator=separator,
        quote_char='"' if quoted else None,
        schema=dict.fromkeys(names, pl.String),
        encoding="utf8" if block.isascii() else "utf8-lossy",
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )


def read_combined(block: bytes) -> pl.DataFrame:
    """One request for each line that is not blank.

    [vhost] address [proxy] - user [time] "request" status size "referrer" "agent" ["forwarded for"] ...
    """
    block = unescaped(block)
    if QUOTED_BEFORE_TIME.search(block, 0, SNIFFED_BYTES):
        block = QUOTED_BEFORE_TIME.sub(lambda found: found[1] + (found[2] or b"-"), block)
    pieces = read_cells(block, PIECES, '"')
    lines = pieces.filter((pl.col("head").str.strip_chars() != "") | pl.col("request").is_not_null())
    lines = _with_sender(split(split(lines, "head", " [", "who", "when"), "who", " - ", "sender", "user"))
    user = pl.col("user").str.strip_chars_start("- ")
    requests = with_request_line(lines).select(
        *("method", "url", "host"),
        pl.col("referrer", "agent").replace(["-", ""], None),
        user=pl.when(user != "").then(user),
        address=client_address(pl.col("sender"), pl.when(pl.col("rest") == " ").then("forwarded")),
        status=pl.when(pl.col("gap") == " ").then(pl.col("status").str.slice(1, 3).cast(pl.Int16, strict=False)),
        time="when",
        automated=False,
    )
    return with_seconds(requests)


def _with_sender(lines: pl.DataFrame) -> pl.DataFrame:
    """Leaves the reader's address in `sender`, which may also hold a `host`, a proxy and a list of proxies."""
    if not lines["sender"].str.contains(" ", literal=True).any():
        return lines.with_columns(host=pl.lit(None, pl.String))
    first, second = pl.col("first"), pl.col("second")
    words = lines.select(pl.col("sender").str.replace_all(r", ?[^ ,()]+|[()]", ""))
    words = split(words, "sender", " ", "one", "two", "three")
    has_host = pl.col("two").is_not_null() & ~pl.col("one").str.contains(f"^(?:{IP_ADDRESS}|-|unknown)$")
    words = words.select(
        host=pl.when(has_host).then("one"),
        first=pl.when(has_host).then("two").otherwise("one"),
        second=pl.when(has_host).then("three").otherwise("two"),
    ).with_columns(pl.col("first", "second").replace(["-", "unknown"], None))
    # X-Forwarded-For mostly stands first. Where it follows, the first is one of a few proxies in the same network.
    proxy_first = first.str.contains(PRIVATE_ADDRESS).all() & (first.n_unique() <= MOST_PROXIES)
    proxy_first &= second.drop_nulls().n_unique() > first.n_unique()
    sender = pl.coalesce(pl.when(proxy_first).then(second), first, second, pl.lit("-"))
    return lines.with_columns(words.select("host", sender=sender))
