"""One clickstream file as arrays: read once, then mapped from the cache."""

import logging
import re
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from config.settings import CACHE_GIGABYTES
from miner.files.cache import Cache, digest
from miner.files.opening import reading
from miner.traces.clickstream.analytics import ANY_WIKI, WikiAddresses
from miner.traces.clickstream.convert import ANALYTICS, MATRIX_PARTS, TITLES, UNTYPED, convert, hashes_of
from miner.traces.clickstream.rows import has_addresses
from miner.traces.demand import PAIR

log = logging.getLogger(__name__)

# Raise it when a change makes cached months or pairs wrong.
VERSION = 8

PageFlags = NDArray[np.bool_]
"""A flag for each page of a month."""


class Month:
    """A page is a row and a column of the matrices. This is also the demand's Traffic."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.from_analytics = (folder / ANALYTICS).exists()
        """Then nothing tells a click from a search, and all rows are in `unlinked`."""
        # Mapping costs nothing until the data is used.
        self._arrays = {file.stem: np.load(file, mmap_mode="c") for file in folder.glob("*.npy")}
        self.arrivals: NDArray[np.float64] = self._arrays["arrivals"]
        """The sum of each page's incoming rows."""
        self.direct: NDArray[np.float64] = self._arrays["direct"]
        """The arrivals that had no referrer."""
        self.views: NDArray[np.float64] = self._arrays["views"]
        """The arrivals, or the departures if those are more, so that no page's shares add up to more than 1."""

    @cached_property
    def clicks(self) -> csr_array:
        """The rows of type `link`."""
        return self._matrix("link")

    @cached_property
    def unlinked(self) -> csr_array:
        """The rows of type `other`."""
        return self._matrix("other")

    @property
    def moves(self) -> csr_array:
        """The rows that are, or may be, clicks on links."""
        return self.unlinked if self.from_analytics else self.clicks

    def ids(self, titles: pl.Series) -> NDArray[np.int32]:
        """-1 for a title that isn't in the file."""
        wanted, known = pl.Series(hashes_of(titles.str.replace_all(" ", "_"))), pl.Series(self._arrays["hashes"])
        found = known.is_in(wanted.implode()).arg_true()
        return wanted.replace_strict(known.gather(found), found, default=-1, return_dtype=pl.Int32).to_numpy()

    def titles(self, *columns: pl.Series) -> Callable[[pl.Series], pl.Series]:
        """A function from page numbers to titles, for the pages in `columns`."""
        wanted = self.flags(pl.concat(columns).to_numpy())
        # Scanning the titles is as quick as loading them, and holds none of the others in memory.
        listed = pl.scan_csv(self.folder / TITLES, separator="\t", quote_char=None, infer_schema=False, glob=False)
        titles = listed.with_row_index("id").filter(pl.lit(pl.Series(wanted)).gather(pl.col("id"))).collect()["title"]
        titles = titles.str.replace_all("_", " ", literal=True)
        places = np.cumsum(wanted, dtype=np.int32) - 1
        return lambda pages: titles.gather(places[pages.to_numpy()])

    def flags(self, pages: NDArray[np.int32]) -> PageFlags:
        flags = np.zeros(len(self.views), np.bool_)
        flags[pages[pages >= 0]] = True
        return flags

    def clicks_on(self, pairs: pl.DataFrame, rows: csr_array) -> NDArray[np.int32]:
        """For pairs of titles, in one of the month's matrices."""
        return clicks_between(rows, *np.split(self.ids(pl.concat([pairs["source"], pairs["target"]])), 2))

    def busiest_links(self, count: int) -> pl.DataFrame:
        """`source`, `target`, `clicks` and the source's `all_clicks`. Ties with the last link are included."""
        clicks = self.moves
        links = np.flatnonzero(clicks.data >= (np.partition(clicks.data, -count)[-count] if clicks.nnz > count else 0))
        sources = pl.Series(np.searchsorted(clicks.indptr, links, side="right") - 1, dtype=pl.Int32)
        titles = self.titles(sources, targets := pl.Series(clicks.indices[links]))
        counts = pl.DataFrame({"clicks": clicks.data[links], "all_clicks": clicks.sum(axis=1)[sources.to_numpy()]})
        return counts.cast(pl.Int64).select(titles(sources).alias("source"), titles(targets).alias("target"), pl.all())

    def _matrix(self, kind: str) -> csr_array:
        return csr_array(tuple(self._arrays[f"{kind}-{part}"] for part in MATRIX_PARTS), (len(self.views),) * 2)


def clicks_between(rows: csr_array, sources: NDArray[np.int32], targets: NDArray[np.int32]) -> NDArray[np.int32]:
    clicks = np.zeros(len(sources), np.int32)
    known = (sources >= 0) & (targets >= 0)
    if known.any():
        clicks[known] = rows[sources[known], targets[known]]
    return clicks


def month_cache(cache_dir: Path) -> Cache:
    """An entry is a download, what was mined from a file, or a combination of months."""
    return Cache(cache_dir / "clickstream")


def trim(cache: Cache, gigabytes: float, keep: Collection[Path]) -> None:
    """Removes the entries that have gone unused longest, until the rest fit. Those that hold `keep` stay."""
    entries = cache.entries()
    excess = sum(entry.size for entry in entries) - gigabytes * 1e9
    for folder, _, size in reversed(entries):
        if excess > 0 and not any(path.resolve().is_relative_to(folder.resolve()) for path in keep):
            cache.remove(folder.name)
            excess -= size


def converted(file: Path, cache: Cache, wiki: WikiAddresses) -> Path:
    """The folder that `Month` opens. The file is read only if it is new or has changed."""
    with reading(file):
        status = file.stat()
    identity = (VERSION, pl.__version__, file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    # A pipe can be read only once, and addresses mean other titles on another wiki.
    read_as = wiki.key() if not file.is_file() or has_addresses(file) else None
    folder = cache.derived(f"mined-{digest([identity, read_as])}", "month", lambda draft: convert(file, wiki, draft))
    if (folder / UNTYPED).exists():
        log.warning("%s has no type column, so every row is taken for a transition without a link", file)
    return folder


def link_clicks(
    file: Path,
    pairs: pl.DataFrame,
    *,
    cache_dir: Path,
    cache_gigabytes: float = CACHE_GIGABYTES,
    wiki: WikiAddresses = ANY_WIKI,
) -> pl.DataFrame:
    """`source`, `target` and `clicks` of the `link` rows for these pairs, most clicks first."""
    cache, pairs = month_cache(cache_dir), pairs.select(PAIR).unique()
    month = Month(converted(file, cache, wiki))
    trim(cache, cache_gigabytes, keep=[file, month.folder])
    found = pairs.with_columns(clicks=month.clicks_on(pairs, month.moves).astype(np.int64)).filter(pl.col("clicks") > 0)
    return found.sort(["clicks", *PAIR], descending=[True, False, False])


def published_name(wiki_name: str, month: str) -> str:
    return f"clickstream-{wiki_name}-{month}.tsv.gz"


def month_of(file: Path) -> str | None:
    """Such as 2024-10. Until 2017 names were like 2016_02_en_clickstream.tsv."""
    found = re.search(r"(?<!\d)(20\d\d)[-_](0[1-9]|1[0-2])(?!\d)", file.name)
    return f"{found[1]}-{found[2]}" if found else None


def wiki_of(file: Path) -> str | None:
    found = re.match(r"clickstream-(\w+wiki)-", file.name)
    return found[1] if found else None
