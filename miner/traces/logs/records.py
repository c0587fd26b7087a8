"""Logs whose fields have names: JSON lines, Parquet, W3C's extended format, CSV, and lines of a given format."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import polars as pl

from config.errors import InputError
from config.settings import LOG_FIELDS
from miner.files.limits import LOG
from miner.progress import Advance
from miner.traces.logs.formats import client_address, read_cells, unescaped, with_request_line, with_seconds

Names = Mapping[str, Sequence[str]]
"""For each of our fields, the names that it may have in a record, the preferred first. A dot leads into an object."""

SERVERS: dict[str, Names] = {
    "Wikimedia and nginx": {
        "client": ["client_ip", "actor_signature"],
        "address": ["ip", "remote_addr"],
        "forwarded": ["x_forwarded_for", "http_x_forwarded_for", "http_cf_connecting_ip", "http_x_real_ip"],
        "user": ["remote_user"],
        "agent": ["user_agent", "http_user_agent"],
        "agent_type": ["agent_type"],
        "time": ["dt", "ts", "timestamp", "@timestamp", "time", "time_iso8601", "time_local", "msec"],
        "method": ["http_method", "request_method", "method"],
        "host": ["uri_host", "host", "http_host"],
        "url": ["uri_path", "request_uri", "uri", "url"],
        "query": ["uri_query", "args", "query_string"],
        "request": ["request"],
        "referrer": ["referer", "referrer", "http_referer", "http_referrer"],
        "status": ["http_status", "status"],
    },
    "Caddy": {
        "address": ["request.client_ip", "request.remote_ip", "request.remote_addr"],
        "forwarded": ["request.headers.Cf-Connecting-Ip", "request.headers.X-Forwarded-For"],
        "user": ["user_id", "request.headers.Remote-User", "request.headers.X-Forwarded-User"],
        "agent": ["request.headers.User-Agent"],
        "time": ["ts"],
        "method": ["request.method"],
        "host": ["request.host"],
        "url": ["request.uri"],
        "referrer": ["request.headers.Referer"],
        "status": ["status"],
    },
    "Traefik": {
        "address": ["ClientHost", "ClientAddr"],
        "forwarded": ["request_Cf-Connecting-Ip", "request_X-Forwarded-For"],
        "user": ["ClientUsername", "request_Remote-User", "request_X-Forwarded-User"],
        "agent": ["request_User-Agent"],
        "time": ["StartUTC", "StartLocal", "time"],
        "method": ["RequestMethod"],
        "host": ["RequestHost", "RequestAddr"],
        "url": ["RequestPath"],
        "referrer": ["request_Referer"],
        "status": ["DownstreamStatus", "OriginStatus"],
    },
    "Cloudflare": {
        "address": ["ClientIP"],
        "agent": ["ClientRequestUserAgent"],
        "time": ["EdgeStartTimestamp", "EdgeEndTimestamp"],
        "method": ["ClientRequestMethod"],
        "host": ["ClientRequestHost"],
        "url": ["ClientRequestURI", "ClientRequestPath"],
        "query": ["ClientRequestQuery"],
        "referrer": ["ClientRequestReferer"],
        "status": ["EdgeResponseStatus", "OriginResponseStatus"],
    },
    "W3C": {
        "address": ["c-ip"],
        "forwarded": ["x-forwarded-for", "cs(X-Forwarded-For)"],
        "user": ["cs-username"],
        "agent": ["cs(User-Agent)"],
        "date": ["date"],
        "time": ["time"],
        "method": ["cs-method"],
        "host": ["x-host-header", "cs-host", "cs(Host)"],
        "url": ["cs-uri-stem", "cs-uri"],
        "query": ["cs-uri-query"],
        "referrer": ["cs(Referer)", "cs(Referrer)"],
        "status": ["sc-status"],
    },
}
SAMPLED_RECORDS = 200
BATCH_ROWS = 200_000
VARIABLE = re.compile(r"\$\{?(\w+)\}?")


def names_for(present: Collection[str], own: Mapping[str, str]) -> Names:
    """Those of the server whose names fit best, and the operator's `own`. They are spelled as in `present`."""
    spelled = {name.lower(): name for name in present}
    best = max(SERVERS.values(), key=lambda names: sum(name.lower() in spelled for name in _all(names)))
    names = {**best, **{field: [name] for field, name in own.items()}}
    return {field: [spelled.get(name.lower(), name) for name in choices] for field, choices in names.items()}


def _all(names: Names) -> list[str]:
    return list(dict.fromkeys(name for choices in names.values() for name in choices))


def read_json_lines(block: bytes, own: Mapping[str, str]) -> pl.DataFrame:
    """One request for each line that is not blank."""
    step = max(len(block) // SAMPLED_RECORDS, 1)
    starts = {block.rfind(b"\n", 0, place) + 1 for place in range(0, len(block), step)}
    seen = {name: value for start in starts for name, value in _flat(block[start : block.find(b"\n", start)]).items()}
    names = names_for(seen, own)
    try:
        records = _read_nested(block, _all(names), seen)
    except pl.exceptions.PolarsError:  # One broken line fails them all.
        rows = [_flat(line) for line in block.split(b"\n") if line.strip()]
        records = pl.DataFrame(
            pl.Series(name, [_text(row.get(name)) for row in rows], pl.String) for name in _all(names)
        )
    return from_records(records, names)


def _flat(line: bytes) -> dict[str, Any]:
    """A record's values by their dotted names. Empty for a broken line."""

    def values(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in record.items():
            yield from values(value, f"{prefix}{name}.") if isinstance(value, dict) else ()
            yield prefix + name, value

    try:
        return dict(values(json.loads(line.decode(errors="replace")), ""))
    except (ValueError, AttributeError, RecursionError):
        return {}


def _text(value: object) -> str | None:
    value = next(iter(value), None) if isinstance(value, list) else value
    return None if value is None else str(value).encode(errors="replace").decode()


def _read_nested(block: bytes, names: Sequence[str], seen: Mapping[str, Any]) -> pl.DataFrame:
    """Polars needs the records' shape beforehand. A header may be a list of values, of which the first counts."""
    shape: dict[str, Any] = {}
    columns = []
    for name in sorted(names, key=len, reverse=True):  # An object goes before a plain field of the same name.
        *objects, last = name.split(".")
        around = [seen.get(".".join(objects[:depth])) for depth in range(1, len(objects) + 1)]
        if not any(around) or not all(isinstance(value, dict | None) for value in around):
            objects, last, around = [], name, [None]
        inner = reduce(lambda fields, step: fields.setdefault(step, {}), objects, shape)
        if last in inner or isinstance(seen.get(name), dict):
            continue
        is_list = isinstance(seen.get(name, next(iter((around[-1] or {}).values()), None)), list)
        inner[last] = pl.List(pl.String) if is_list else pl.String
        root, *steps = *objects, last
        column = reduce(lambda outer, step: outer.struct[step], steps, pl.col(root))
        columns.append((column.list.first() if is_list else column).alias(name))

    def types(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: pl.Struct(types(kind)) if isinstance(kind, dict) else kind for name, kind in fields.items()}

    return pl.read_ndjson(block, schema=types(shape)).select(columns)


def read_parquet(path: Path, own: Mapping[str, str], advance: Advance) -> Iterator[tuple[pl.DataFrame, Names]]:
    """Only the columns that are needed, as text."""
    try:
        table = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        present = table.collect_schema()
        names = names_for(present, own)
        rows = table.select(pl.len()).collect().item()
        LOG.check(path, 0, rows)
        wanted = table.select(pl.col(name).cast(pl.String) for name in _all(names) if name in present)
        for batch in wanted.collect_batches(chunk_size=BATCH_ROWS):
            advance(path.stat().st_size * len(batch) / max(rows, 1))
            yield batch, names
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):  # Their texts may quote the data.
        raise InputError(path, "this Parquet file is cut off, damaged, or not a table of requests") from None


def is_header(cells: Sequence[str], own: Mapping[str, str]) -> bool:
    names = names_for(cells, own)
    return all(set(names[field]) & set(cells) for field in ("time", "status"))


def read_table(block: bytes, header: Sequence[str], separator: str, own: Mapping[str, str]) -> pl.DataFrame:
    """The lines under a `#Fields` line, or under a CSV file's header."""
    names = names_for(header, own)
    columns = [name if header.index(name) == place else f" {place}" for place, name in enumerate(header)]
    if separator == " " and b"  " in block:
        block = re.sub(b"  +", b" ", block)
    elif separator in ",;":
        block = block.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    first = block[: block.find(b"\n")]
    records = read_cells(block, columns, separator, quoted=separator in ",;" or f'{separator}"'.encode() in first)
    records = records.filter(pl.any_horizontal(pl.all().is_not_null()))
    requests = from_records(
        records.select(pl.col(name).str.strip_chars() for name in _all(names) if name in header), names
    )
    # IIS writes a space as a plus sign. CloudFront encodes it, and encodes addresses a second time.
    return requests.with_columns(
        pl.col("agent").str.replace_many(["+", "%20", "%2520"], [" "]),
        pl.col("url", "referrer").str.replace_all("%25([0-9A-Fa-f]{2})", "%${1}"),
    )


def read_by_format(block: bytes, line_format: str, own: Mapping[str, str]) -> pl.DataFrame:
    """`line_format` is as in nginx's log_format. Each variable takes the text up to the character that follows it."""
    pieces = VARIABLE.split(line_format.strip())
    texts, variables = [pl.escape_regex(text) for text in pieces[::2]], pieces[1::2]
    pattern = "^" + texts[0]
    for variable, following in zip(variables, texts[1:], strict=True):
        # These hold spaces, even where no quotation marks or brackets are round them.
        value = r"\S+ [-+]\d+" if variable == "time_local" else r"(?:\S+, )*\S*" if following == " " else ".*?"
        pattern += f"({value}){following}" if following else "(.*)"
    lines = pl.Series(unescaped(block).decode(errors="replace").split("\n"))
    groups = lines.filter(lines.str.strip_chars() != "").str.extract_groups(pattern).struct.unnest()
    records = pl.DataFrame(dict(zip(variables, groups, strict=True)))
    return from_records(records, names_for(variables, own))


def from_records(records: pl.DataFrame, names: Names) -> pl.DataFrame:
    def first_given(field: str) -> pl.Expr:
        values = [pl.col(name) for name in names.get(field, ()) if name in records.columns]
        given = [pl.when(value != "-", value != "").then(value) for value in values]
        return pl.coalesce(*given, pl.repeat(None, pl.len(), dtype=pl.String)).alias(field)

    fields = records.select(map(first_given, ("client", "agent_type", *LOG_FIELDS)))
    url, query = pl.col("url"), pl.col("query").str.strip_prefix("?")
    whole_url = pl.when(query != "", ~url.str.contains("?", literal=True)).then(url + "?" + query).otherwise(url)
    fields = with_request_line(fields.with_columns(given_url=whole_url, given_method="method"))
    url = pl.coalesce("given_url", "url")
    status = pl.coalesce(
        text.cast(pl.Float64, strict=False) for text in (pl.col("status"), pl.col("status").str.head(3))
    )
    requests = fields.select(
        *("host", "referrer", "agent", "user"),
        url=url,
        time=pl.concat_str("date", "time", separator=" ", ignore_nulls=True),
        method=pl.coalesce("given_method", "method", pl.lit("GET")),
        address=pl.coalesce("client", client_address(pl.col("address"), pl.col("forwarded"))),
        status=pl.when(url.is_not_null()).then(status.cast(pl.Int16, strict=False)),
        automated=pl.col("agent_type").is_in(["spider", "automated"]).fill_null(False),
    )
    return with_seconds(requests)
