"""An index's files: flat arrays that are written by appending and read through memory maps. Titles are hashed keys."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy.sparse import csr_array

from miner.wikitext.bulk import normal_titles
from miner.wikitext.site import Site

MANIFEST = "manifest.json"


def hashing() -> tuple[str, list[int]]:
    """Titles and words are stored as Polars' hashes, which may change with its version or the platform."""
    return pl.__version__, pl.Series(["short", "long" * 100]).hash().to_list()


class ColumnWriter:
    """Holds no column in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.facts: dict[str, Any] = {}
        self._shapes: dict[str, tuple[str, int]] = {}

    def length(self, name: str) -> int:
        return self._shapes[name][1] if name in self._shapes else 0

    def append(self, name: str, values: ArrayLike, dtype: DTypeLike) -> None:
        array = np.ascontiguousarray(values, dtype)
        with (self.folder / name).open("ab") as file:
            file.write(array.data)
        self._shapes[name] = array.dtype.str, self.length(name) + len(array)

    def append_blobs(self, name: str, joined: bytes, sizes: ArrayLike) -> None:
        """Values of any length, laid end to end."""
        if name not in self._shapes:
            self.append(f"{name}.bounds", [0], np.int64)
        self.append(f"{name}.bounds", self.length(name) + np.cumsum(sizes, dtype=np.int64), np.int64)
        self.append(name, np.frombuffer(joined, np.uint8), np.uint8)

    def append_frame(self, name: str, frame: pl.DataFrame) -> None:
        packed = frame.write_ipc(None, compression="lz4").getvalue()
        self.append_blobs(name, packed, [len(packed)])

    def finish(self) -> None:
        (self.folder / MANIFEST).write_text(json.dumps({"facts": self.facts, "columns": self._shapes}), "utf-8")

    def sync(self) -> None:
        """Makes the files outlive a power cut."""
        for name in [*self._shapes, MANIFEST]:
            with (self.folder / name).open("ab") as file:
                os.fsync(file.fileno())


class MatrixWriter:
    """A sparse matrix with a row for each article. Cells must come sorted by row, then by column."""

    def __init__(self, writer: ColumnWriter, name: str, rows: int, dtype: DTypeLike) -> None:
        self._writer, self._name, self._dtype = writer, name, dtype
        self._sizes = np.zeros(rows + 1, np.int64)
        self.append(np.empty(0, np.int32), [])

    def append(self, rows: NDArray[np.integer], columns: ArrayLike, values: ArrayLike = 1) -> None:
        if len(rows):
            self._sizes[rows[0] + 1 : rows[-1] + 2] += np.bincount(rows - rows[0])
        self._writer.append(f"{self._name}.indices", columns, np.int32)
        self._writer.append(f"{self._name}.data", np.broadcast_to(values, len(rows)), self._dtype)

    def finish(self) -> None:
        self._writer.append(f"{self._name}.indptr", np.cumsum(self._sizes), np.int32)


class Columns:
    """Maps every file at once, so that it keeps working when the folder is deleted.

    Raises OSError or ValueError if a file is missing or cut off.
    """

    def __init__(self, folder: Path) -> None:
        manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
        self.facts: dict[str, Any] = manifest["facts"]
        self._arrays = {
            name: np.asarray(np.memmap(folder / name, dtype, "r", shape=length)) if length else np.empty(0, dtype)
            for name, (dtype, length) in manifest["columns"].items()
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def blobs(self, name: str, rows: ArrayLike) -> Iterator[bytes]:
        joined, bounds, wanted = self[name].data, self[f"{name}.bounds"], np.asarray(rows)
        spans = zip(bounds[wanted].tolist(), bounds[wanted + 1].tolist(), strict=True)
        return (bytes(joined[start:end]) for start, end in spans)

    def frame(self, name: str) -> pl.DataFrame:
        spans = pairwise(self[f"{name}.bounds"])
        return pl.concat(pl.read_ipc(self[name][start:end].tobytes()) for start, end in spans).rechunk()

    def matrix(self, name: str, width: int) -> csr_array:
        data, indices, indptr = (self[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
        matrix = csr_array((data, indices, indptr), shape=(len(indptr) - 1, width))
        matrix.has_canonical_format = True
        return matrix


def title_keys(site: Site, written: pl.Series) -> pl.Series:
    """64-bit hashes, the same for all spellings of a title."""
    return normal_titles(site, written).hash()


def sorting_order(keys: NDArray[np.unsignedinteger]) -> NDArray[np.int64]:
    """A stable `argsort`, several times faster for hashes: a plain sort of each one's top bits and its place."""
    places = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = np.left_shift(keys, np.uint64(64 - 8 * keys.itemsize), dtype=np.uint64)
    packed &= ~places
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    order: NDArray[np.int64] = (packed & places).view(np.int64)
    nearly = keys.take(order)
    return order[np.argsort(nearly, kind="stable")] if (nearly[1:] < nearly[:-1]).any() else order


def find_keys(known: NDArray[np.unsignedinteger], wanted: NDArray[np.unsignedinteger]) -> NDArray[np.int32]:
    """Places in a sorted array, or -1."""
    found = np.full(len(wanted), -1, np.int32)
    if len(known):
        order = sorting_order(wanted)  # Searching in order misses the CPU's cache far less.
        wanted = wanted.take(order)
        places = np.searchsorted(known, wanted)
        found[order] = np.where(known.take(places, mode="clip") == wanted, places, -1)
    return found


@dataclass(frozen=True)
class TitleTable:
    keys: NDArray[np.uint64]
    """Of articles and redirects, sorted."""
    articles: NDArray[np.int32]
    """The article that each key leads to, or -1."""

    def ids(self, keys: pl.Series) -> NDArray[np.int32]:
        ids = find_keys(self.keys, keys.to_numpy())
        ids[ids >= 0] = self.articles[ids[ids >= 0]]
        return ids


def pair_key(sources: NDArray[np.integer], targets: NDArray[np.integer]) -> NDArray[np.int64]:
    """One number for a pair of pages, which sorts and joins faster than two."""
    return sources.astype(np.int64) << 32 | targets
