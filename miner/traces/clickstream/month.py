"""One clickstream file as arrays: read once, then mapped from the cache."""

import hashlib
import logging
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from miner.files import reading
from miner.traces.clickstream.cache import Cache
from miner.traces.clickstream.convert import MATRIX_PARTS, TITLES, UNTYPED, convert

log = logging.getLogger(__name__)

# Raise it when a change makes cached months or pairs wrong.
VERSION = 2


class Month:
    """A page is a row and a column of the matrices. This is also the demand's Traffic."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Mapping costs nothing until the data is used.
        self._arrays = {file.stem: np.load(file, mmap_mode="c") for file in folder.glob("*.npy")}
        self.arrivals: NDArray[np.float64] = self._arrays["arrivals"]
        """The sum of each page's incoming rows."""
        self.direct: NDArray[np.float64] = self._arrays["direct"]
        """The arrivals that had no referrer."""
        self.views: NDArray[np.float64] = self._arrays["views"]
        """The arrivals, or the departures if those are more, so that no page's shares add up to more than 1."""

    @cached_property
    def titles(self) -> pl.Series:
        return pl.read_lines(self.folder / TITLES).to_series()

    @cached_property
    def clicks(self) -> csr_array:
        """The rows of type `link`."""
        return self._matrix("link")

    @cached_property
    def unlinked(self) -> csr_array:
        """The rows of type `other`."""
        return self._matrix("other")

    def ids(self, titles: pl.Series) -> NDArray[np.int32]:
        """-1 for a title that isn't in the file."""
        found = self.titles.is_in(titles.implode()).arg_true()
        return titles.replace_strict(self.titles.gather(found), found, default=-1, return_dtype=pl.Int32).to_numpy()

    def clicks_between(self, sources: NDArray[np.int32], targets: NDArray[np.int32]) -> NDArray[np.int32]:
        clicks = np.zeros(len(sources), np.int32)
        known = (sources >= 0) & (targets >= 0)
        if known.any():
            clicks[known] = self.clicks[sources[known], targets[known]]
        return clicks

    def _matrix(self, kind: str) -> csr_array:
        return csr_array(tuple(self._arrays[f"{kind}-{part}"] for part in MATRIX_PARTS), (len(self.views),) * 2)


def open_month(file: Path, cache: Cache) -> Month:
    with reading(file):
        status = file.stat()
    identity = (VERSION, file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    entry = "mined-" + hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    month = Month(cache.get(entry, "month", lambda draft: convert(file, draft)))
    if (month.folder / UNTYPED).exists():
        log.warning("%s has no type column, so every row is taken for a transition without a link", file)
    return month
