"""The request table, which every log format becomes, and the fields that the formats share.

Its columns are `address`, `agent`, `time` (seconds since 1970), `method`, `host`, `url`, `referrer`, `status` and
`automated` (the log itself says so). A line that could not be read has no time, status or address.
"""

from collections.abc import Callable

import polars as pl

TIME_FORMATS = [
    "%d/%b/%Y:%H:%M:%S%.f %z",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f",
]
# Seconds since 1970 have ten digits. Any more are fractions.
EPOCH_TIME = r"^([0-9]{10})[0-9.]*$"
FIRST_ADDRESS = r"^([0-9]+(?:\.[0-9]+){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)(?:,|$)"


def for_each_value(values: pl.Series, work: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """`work(values)`, done once for each different value. Logs repeat themselves."""
    distinct = values.unique()
    answers = work(distinct).with_columns(distinct.alias("_value"))
    asked = values.to_frame("_value")
    return asked.join(answers, on="_value", how="left", nulls_equal=True, maintain_order="left").drop("_value")


def seconds(requests: pl.DataFrame) -> pl.DataFrame:
    """Turns `time` from text into seconds. A time with no zone is taken as UTC."""
    return requests.with_columns(for_each_value(requests["time"], _parse_times))


def _parse_times(written: pl.Series) -> pl.DataFrame:
    written = written.str.strip_chars("[] ")
    times = written.str.extract(EPOCH_TIME).cast(pl.Int64)
    for layout in TIME_FORMATS:
        if times.has_nulls():
            times = times.fill_null(written.str.to_datetime(layout, strict=False, cache=False).dt.epoch("s"))
    return times.to_frame("time")


def client_address(peer: pl.Expr, forwarded: pl.Expr) -> pl.Expr:
    """Behind a proxy all readers have one address, and X-Forwarded-For has their own."""
    return pl.coalesce(pl.when(forwarded != "127.0.0.1").then(forwarded.str.extract(FIRST_ADDRESS)), peer)


def with_request_line(lines: pl.LazyFrame) -> pl.LazyFrame:
    """Adds `method` and `url` from `request`, such as GET /wiki/Otter HTTP/1.1."""
    words = pl.col("request").str.splitn(" ", 3).struct.rename_fields(["method", "url", "protocol"])
    return lines.with_columns(words.struct.unnest())
