"""The request table, which every log format becomes, and the fields that the formats share.

Its columns are `address`, `agent`, `time` (seconds since 1970), `method`, `host`, `url`, `referrer`, `status` and
`automated` (the log itself says so). A line that could not be read has no time, status or address.
"""

from collections.abc import Callable

import numpy as np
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
LAST_TIME = 2**32
FIRST_ADDRESS = r"^([0-9]+(?:\.[0-9]+){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)(?:,|$)"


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


def seconds(requests: pl.DataFrame) -> pl.DataFrame:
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
