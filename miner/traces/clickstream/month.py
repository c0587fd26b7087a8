"""One clickstream file as arrays: read once, then mapped from the cache."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from config.errors import InputError
from miner.files import reading
from miner.traces.clickstream.cache import Cache
from miner.traces.clickstream.rows import read_rows
from miner.traces.clickstream.titles import TitleNumbers

log = logging.getLogger(__name__)

# Raise it when a change makes cached months or pairs wrong.
VERSION = 1
_MATRIX_PARTS = ("data", "indices", "indptr")

Columns = dict[str, list[NDArray[np.int32]]]


class Month:
    """A page is a row and a column of the matrices. This is also the demand's Traffic."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Mapping costs nothing until the data is used, and outlasts another process's trimming of the cache.
        self._arrays = {file.stem: np.load(file, mmap_mode="c") for file in folder.glob("*.npy")}
        self._titles = np.memmap(folder / "titles.arrow", mode="r")
        self.arrivals: NDArray[np.float64] = self._arrays["arrivals"]
        """The sum of each page's incoming rows."""
        self.direct: NDArray[np.float64] = self._arrays["direct"]
        """The arrivals that had no referrer."""
        self.views: NDArray[np.float64] = self._arrays["views"]
        """The arrivals, or the departures if those are more, so that no page's shares add up to more than 1."""

    @cached_property
    def titles(self) -> pl.Series:
        return pl.read_ipc(self.folder / "titles.arrow").to_series()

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
        return csr_array(tuple(self._arrays[f"{kind}-{part}"] for part in _MATRIX_PARTS), (len(self.views),) * 2)


def open_month(file: Path, cache: Cache) -> Month:
    with reading(file):
        status = file.stat()
    identity = (VERSION, file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    entry = "mined-" + hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    month = Month(cache.get(entry, "month", lambda draft: _convert(file, draft)))
    if (month.folder / "untyped").exists():
        log.warning("%s has no type column, so every row is taken for a transition without a link", file)
    return month


def _convert(file: Path, folder: Path) -> None:
    layout, frames = read_rows(file)
    folder.mkdir(exist_ok=True)
    columns, count = _number_pages(frames, folder / "titles.arrow")
    if not count:
        raise InputError(file, "the file has no rows")
    for name, array in _arrays(columns, count).items():
        np.save(folder / name, array)
    if "kind" not in layout.columns:
        (folder / "untyped").touch()


def _number_pages(frames: Iterable[pl.DataFrame], titles_file: Path) -> tuple[Columns, int]:
    """Sorts the rows by kind, with numbers for titles."""
    pages, columns = TitleNumbers(), defaultdict(list)
    source, kind = pl.col("source"), pl.col("kind")
    # In 2015 and 2016 the sources outside the wiki had the type `other`.
    outside = (kind == "external") | source.str.starts_with("other-").fill_null(True)
    for frame in frames:
        rows = frame.filter(pl.col("target").is_not_null(), kind != "redlink")
        masks = rows.select(
            link=~outside & (kind == "link") & (source != pl.col("target")),
            other=~outside & (kind == "other") & (source != pl.col("target")),
            direct=source.eq_missing("other-empty"),
            referred=outside & source.ne_missing("other-empty"),
        )
        targets, clicks = pages.number(rows["target"]), rows["clicks"].to_numpy()
        for mask in masks:
            chosen = mask.to_numpy()
            columns[f"{mask.name} targets"].append(targets[chosen])
            columns[f"{mask.name} clicks"].append(clicks[chosen])
        for name in ("link", "other"):
            columns[f"{name} sources"].append(pages.number(rows["source"].filter(masks[name])))
    pages.titles.to_frame().write_ipc(titles_file)
    return columns, len(pages.titles)


def _arrays(columns: Columns, count: int) -> dict[str, NDArray[Any]]:
    def total(name: str, side: str) -> NDArray[np.float64]:
        sums = np.zeros(count)
        for pages, clicks in zip(columns[f"{name} {side}"], columns[f"{name} clicks"], strict=True):
            np.add.at(sums, pages, clicks.astype(np.float64))
        return sums

    direct = total("direct", "targets")
    arrivals = direct + total("referred", "targets") + total("link", "targets") + total("other", "targets")
    departures = total("link", "sources") + total("other", "sources")
    arrays = {"direct": direct, "arrivals": arrivals, "views": np.maximum(arrivals, departures)}
    for name in ("link", "other"):
        clicks, *pair = (np.concatenate(columns.pop(f"{name} {side}")) for side in ("clicks", "sources", "targets"))
        matrix = csr_array((clicks, tuple(pair)), (count, count))
        matrix.eliminate_zeros()
        arrays |= {f"{name}-{part}": getattr(matrix, part) for part in _MATRIX_PARTS}
    return arrays
