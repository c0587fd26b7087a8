"""Reads log files of any format into events."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.blocks import read_blocks
from miner.files import reading
from miner.pages.workers import in_order
from miner.progress import Advance, progress
from miner.site import Site
from miner.traces.logs.combined import read_combined
from miner.traces.logs.events import SHOWN, Dropped, Sifted, sift
from miner.traces.logs.urls import Addresses, article_prefix
from miner.traces.logs.webrequest import from_records, parquet_batches, read_json_lines

Batch = Callable[[], pl.DataFrame]
"""Parses a part of a file into requests, when a worker calls it."""

PARQUET_MARK = b"PAR1"
SNIFFED_BYTES = 1 << 16
EXPECTED = (
    "expected the combined log format, which has the referrer and the user agent, "
    "or webrequest records as JSON lines or Parquet"
)


def log_files(named: Sequence[Path]) -> list[Path]:
    """Expands patterns such as access.log*, and leaves out the empty file that a rotation has just made."""
    found: set[Path] = set()
    for path in named:
        matches = Path(path.anchor).glob(str(path.relative_to(path.anchor))) if "*" in str(path) else []
        found.update(list(matches) or [path])
    files = sorted(found)
    return [path for path in files if not path.is_file() or path.stat().st_size] or files


def read_events(files: Sequence[Path], site: Site, article_path: str | None, secret: int) -> Iterator[Sifted]:
    with progress("Reading logs", sum(path.stat().st_size for path in files if path.is_file())) as advance:
        for path in files:
            batches = _batches(path, advance)
            if first := next(batches, None):
                requests = first()
                served = requests.filter(pl.col("status").is_in(SHOWN))["url"]
                prefix = article_path.removesuffix("$1") if article_path else article_prefix(site, served)
                work = partial(_sift_batch, addresses=Addresses(site, prefix), secret=secret)
                yield from _mostly_readable(path, in_order(work, chain([requests.clone], batches)))


def _sift_batch(batch: Batch, addresses: Addresses, secret: int) -> Sifted:
    return sift(batch(), addresses, secret)


def _batches(path: Path, advance: Advance) -> Iterator[Batch]:
    if _is_parquet(path):
        yield from (partial(from_records, records) for records in parquet_batches(path, advance))
        return
    for block in read_blocks(path, advance):
        start = b"\n" + block[:SNIFFED_BYTES]
        is_json = 2 * start.count(b"\n{") > len(start.split(b"\n")) - start.count(b"\n\n") - 2
        yield partial(read_json_lines if is_json else read_combined, block)


def _is_parquet(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with reading(path), path.open("rb") as file:
        return file.read(len(PARQUET_MARK)) == PARQUET_MARK


def _mostly_readable(path: Path, batches: Iterator[Sifted]) -> Iterator[Sifted]:
    """Stops at the first batch that tips the balance, so that a large file of the wrong kind is refused at once."""
    dropped: Counter[Dropped] = Counter()
    kept = 0
    try:
        for batch in batches:
            dropped += batch.dropped
            kept += len(batch.events)
            unreadable, lines = dropped[Dropped.UNREADABLE], kept + dropped.total()
            if 2 * unreadable > lines:
                raise InputError(path, f"{unreadable:,} of {lines:,} lines are unreadable: {EXPECTED}")
            yield batch
    except pl.exceptions.PolarsError:  # Its text may quote a line.
        raise InputError(path, f"cannot be read: {EXPECTED}") from None
    if not kept and not dropped:
        raise InputError(path, "the file has no lines")
