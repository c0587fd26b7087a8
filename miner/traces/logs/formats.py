"""The request table, which every log format becomes, and the fields that the formats share.

Its columns are `address`, `agent`, `time` (seconds since 1970), `method`, `host`, `url`, `referrer`, `status` and
`automated` (the log itself says so). A line that could not be read has no time, status or address.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from config.errors import InputError
from miner.progress import Advance

TIME_FORMATS = [
    "%d/%b/%Y:%H:%M:%S%.f %z",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f",
]
# Seconds since 1970 have ten digits. Any more are fractions.
EPOCH_TIME = r"^([0-9]{10})[0-9.]*$"
LAST_TIME = 2**32
FIRST_ADDRESS = r"^([0-9]+(?:\.[0-9]+){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)(?:,|$)"

# What stands between a line's quotation marks. Splitting there is several times as fast as a regular expression.
PIECES = dict.fromkeys(["head", "request", "status", "referrer", "gap", "agent", "rest", "forwarded"], pl.String)

# Each field under the names that it may have, the preferred first.
FIELDS = {
    "client": ["client_ip", "actor_signature"],
    "peer": ["ip", "remote_addr"],
    "forwarded": ["x_forwarded_for", "http_x_forwarded_for"],
    "agent": ["user_agent", "http_user_agent"],
    "agent_type": ["agent_type"],
    "time": ["dt", "ts", "timestamp", "time", "time_iso8601", "time_local", "msec"],
    "verb": ["http_method", "request_method", "method"],
    "host": ["uri_host", "host", "http_host"],
    "path": ["uri_path", "request_uri", "uri", "url"],
    "query": ["uri_query"],
    "request": ["request"],
    "referrer": ["referer", "referrer", "http_referer", "http_referrer"],
    "status": ["http_status", "status"],
}
NAMES = {name: pl.String() for names in FIELDS.values() for name in names}
BATCH_ROWS = 200_000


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
    """Behind a proxy all readers have one address, and X-Forwarded-For has their own."""
    return pl.coalesce(pl.when(forwarded != "127.0.0.1").then(forwarded.str.extract(FIRST_ADDRESS)), peer)


def with_request_line(lines: pl.DataFrame) -> pl.DataFrame:
    """Adds `method` and `url` from `request`, such as GET /wiki/Otter HTTP/1.1."""
    return split(lines, "request", " ", "method", "url", "protocol")


def read_combined(block: bytes) -> pl.DataFrame:
    """One request for each line that is not blank."""
    if b"\\" in block:  # Apache's escapes, and nginx's
        block = block.replace(b"\\\\", b"%5C").replace(b'\\"', b"%22").replace(b"\\x", b"%")
    pieces = pl.read_csv(
        block,
        has_header=False,
        separator='"',
        quote_char=None,
        schema=PIECES,
        encoding="utf8" if block.isascii() else "utf8-lossy",
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    lines = pieces.filter((pl.col("head").str.strip_chars() != "") | pl.col("request").is_not_null())
    lines = split(split(lines, "head", " [", "who", "when"), "who", " ", "first", "second", "more")
    lines = lines.with_columns(has_host=_starts_with_host())
    well_formed = (pl.col("gap") == " ") & (~pl.col("has_host") | pl.col("more").str.starts_with("- "))
    peer = pl.when("has_host").then("second").otherwise("first")
    requests = with_request_line(lines).select(
        "method",
        "url",
        "referrer",
        "agent",
        address=client_address(peer, pl.when(pl.col("rest") == " ").then("forwarded")),
        host=pl.when("has_host").then("first"),
        status=pl.when(well_formed).then(pl.col("status").str.slice(1, 3).cast(pl.Int16, strict=False)),
        time="when",
        automated=False,
    )
    return with_seconds(requests)


def _starts_with_host() -> pl.Expr:
    """Four words before the time, unless they are a user name with a space or a list of proxies."""
    four_words = pl.col("more").str.contains(" ", literal=True)
    return four_words & (pl.col("second") != "-") & ~pl.col("first").str.ends_with(",")


def read_json_lines(block: bytes) -> pl.DataFrame:
    """One request for each line that is not blank."""
    try:
        records = pl.read_ndjson(block, schema=NAMES)
    except pl.exceptions.PolarsError:  # One broken line fails them all.
        lines = [_as_record(line) for line in block.split(b"\n") if line.strip()]
        records = pl.read_ndjson(b"\n".join(lines or [b"{}"]), schema=NAMES, ignore_errors=True)
    return from_records(records)


def _as_record(line: bytes) -> bytes:
    try:
        record = json.loads(line.decode(errors="replace"))
        known = {name: str(value) for name, value in record.items() if name in NAMES and value is not None}
    except (ValueError, AttributeError, RecursionError):
        return b"{}"
    return json.dumps(known, ensure_ascii=False).encode(errors="replace")


def parquet_batches(path: Path, advance: Advance) -> Iterator[pl.DataFrame]:
    """Only the columns that are needed, as text."""
    try:
        table = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        present = table.collect_schema()
        wanted = table.select(
            (pl.col(name) if name in present else pl.lit(None)).cast(pl.String).alias(name) for name in NAMES
        )
        rows = table.select(pl.len()).collect().item()
        for batch in wanted.collect_batches(chunk_size=BATCH_ROWS):
            advance(path.stat().st_size * len(batch) / max(rows, 1))
            yield batch
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):  # Their texts may quote the data.
        raise InputError(path, "this Parquet file is cut off, damaged, or not a table of requests") from None


def from_records(records: pl.DataFrame) -> pl.DataFrame:
    fields = records.select(pl.coalesce(names).alias(field) for field, names in FIELDS.items())
    query = pl.when(pl.col("query") != "").then("?" + pl.col("query").str.strip_prefix("?"))
    fields = with_request_line(fields).with_columns(url=pl.coalesce(pl.col("path") + query.fill_null(""), "url"))
    requests = fields.select(
        "host",
        "time",
        "referrer",
        "url",
        agent=pl.col("agent").fill_null("not logged"),
        method=pl.coalesce("verb", "method", pl.lit("GET")),
        address=pl.coalesce("client", client_address(pl.col("peer"), pl.col("forwarded"))),
        status=pl.when(pl.col("url").is_not_null()).then(pl.col("status").str.head(3).cast(pl.Int16, strict=False)),
        automated=pl.col("agent_type").is_in(["spider", "automated"]).fill_null(False),
    )
    return with_seconds(requests)
