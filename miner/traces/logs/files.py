"""Reads log files of any format into events."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.files.blocks import read_blocks
from miner.files.opening import reading
from miner.pages.workers import in_order
from miner.progress import Advance, progress
from miner.traces.logs.combined import read_combined
from miner.traces.logs.events import SHOWN, Dropped, Sifted, sift
from miner.traces.logs.urls import Addresses, article_prefix
from miner.traces.logs.webrequest import from_records, parquet_batches, read_json_lines
from miner.wikitext.site import Site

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
            work = partial(_sift_batch, addresses=Addresses(site, prefix), secret=secret)
            yield from in_order(work, chain([requests.clone], batches))
    except pl.exceptions.PolarsError:  # Its text may quote a line.
        raise InputError(path, f"cannot be read: {EXPECTED}") from None


def _sift_batch(batch: Batch, addresses: Addresses, secret: int) -> Sifted:
    return sift(batch(), addresses, secret)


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
