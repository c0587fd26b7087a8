"""Apache's and nginx's combined format.

[vhost] address ident user [time] "request" status size "referrer" "agent" ["forwarded for"] ...
"""

import polars as pl

from miner.traces.logs.requests import client_address, seconds, split, with_request_line

# What stands between a line's quotation marks. Splitting there is several times as fast as a regular expression.
PIECES = dict.fromkeys(["head", "request", "status", "referrer", "gap", "agent", "rest", "forwarded"], pl.String)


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
    return seconds(requests)


def _starts_with_host() -> pl.Expr:
    """Four words before the time, unless they are a user name with a space or a list of proxies."""
    four_words = pl.col("more").str.contains(" ", literal=True)
    return four_words & (pl.col("second") != "-") & ~pl.col("first").str.ends_with(",")
