"""Records with named fields, as JSON lines or Parquet: Wikimedia's webrequest, or nginx's variables."""

import json
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.progress import Advance
from miner.traces.logs.requests import client_address, seconds, with_request_line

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
    return seconds(requests)
