"""Gives the articles their ids, and follows each redirect to its end."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.pages.columns import ColumnWriter
from miner.pages.spill import Spill
from miner.pages.titles import TitleTable, find_keys

# Each round doubles the hops. What hasn't reached an article after 32 is a loop.
REDIRECT_ROUNDS = 5


@dataclass(frozen=True)
class Numbering:
    table: TitleTable
    articles: int
    id_of_row: NDArray[np.int32]
    """-1 for an article that a newer page of the same title replaces."""

    def with_ids(self, spilled: pl.DataFrame) -> pl.DataFrame:
        """Turns the rows as read into ids."""
        return spilled.with_columns(row=self.id_of_row[spilled["row"].to_numpy()]).filter(pl.col("row") >= 0)


def number_articles(names: Spill, writer: ColumnWriter) -> Numbering:
    """Works on integers only, about 50 bytes a page. The titles stay on disk."""
    keys, newest = _newest_by_key(names)
    is_article = _column(names, "is_article")
    counts = np.zeros(names.rows, np.bool_)
    counts[newest] = True
    ids = np.where(counts & is_article, np.cumsum(counts & is_article, dtype=np.int32) - 1, np.int32(-1))
    id_of_row = ids[is_article]

    redirects = np.flatnonzero(~is_article[newest])
    leads_to = find_keys(keys, _column(names, "leads_to")[newest[redirects]])
    ends = np.arange(len(keys), dtype=np.int32)
    ends[redirects] = np.where(leads_to >= 0, leads_to, redirects)
    for _ in range(REDIRECT_ROUNDS):
        ends = ends[ends]
    table = TitleTable(keys, ids[newest][ends])
    ids[newest] = table.articles

    writer.append("title_keys", table.keys, np.uint64)
    writer.append("title_articles", table.articles, np.int32)
    writer.append("text_rows", np.flatnonzero(id_of_row >= 0), np.int32)
    _write_titles(names, ids, writer)
    return Numbering(table, writer.length("text_rows"), id_of_row)


def _column(names: Spill, name: str) -> NDArray[Any]:
    return np.concatenate([chunk[name].to_numpy() for chunk in names.chunks()])


def _newest_by_key(names: Spill) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """The different keys, sorted, and the page that counts for each: the newest, or else the last."""
    keys = _column(names, "key")
    order = np.lexsort((_column(names, "saved"), keys)).astype(np.int32)
    keys = keys[order]
    last = np.ones(len(keys), np.bool_)
    last[:-1] = keys[1:] != keys[:-1]
    return keys[last], order[last]


def _write_titles(names: Spill, ids: NDArray[np.int32], writer: ColumnWriter) -> None:
    done = 0
    for chunk in names.chunks():
        pages = chunk.with_columns(id=ids[done : done + len(chunk)]).filter(pl.col("id") >= 0)
        done += len(chunk)
        articles = pages.filter("is_article")
        writer.append_frame("titles", articles.select("title"))
        writer.append("lengths", articles["length"].to_numpy(), np.int32)
        writer.append_frame("redirects", pages.filter(~pl.col("is_article")).select("title", "id"))
