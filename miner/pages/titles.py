"""Titles in bulk: their normal form, their integer keys, and the article that each leads to."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.wikitext.site import Site

ENTITY = re.compile(r"&#?\w+;")
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
# Most titles are in normal form as written, and so never become Python objects.
MAYBE_NOT_NORMAL = r"^[\p{Changes_When_Uppercased}: ]|[_#&%\p{Cc}\p{Cf}[\s--[ ]]]|  | $"


def decode_entities(text: str) -> str:
    """Only those that end in a semicolon, as in MediaWiki."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def rewrite(values: pl.Series, where: str, change: Callable[[str], str]) -> pl.Series:
    """Calls `change` once for each different value that matches the pattern."""
    chosen = values.filter(values.str.contains(where)).unique()
    return values.replace(chosen, pl.Series([change(value) for value in chosen.to_list()], dtype=pl.String))


def normal_titles(site: Site, written: pl.Series) -> pl.Series:
    def normal(title: str) -> str:
        return site.title(DIRECTION_MARKS.sub("", decode_entities(unquote(title))))

    return rewrite(written, MAYBE_NOT_NORMAL, normal).str.normalize("NFC")


def title_keys(site: Site, written: pl.Series) -> pl.Series:
    """64-bit hashes, the same for all spellings of a title."""
    return normal_titles(site, written).hash()


def find_keys(known: NDArray[np.unsignedinteger], wanted: NDArray[np.unsignedinteger]) -> NDArray[np.int32]:
    """Places in a sorted array, or -1."""
    found = np.full(len(wanted), -1, np.int32)
    if len(known):
        order = np.argsort(wanted)  # Searching in order misses the CPU's cache far less.
        places = np.searchsorted(known, wanted[order]).clip(max=len(known) - 1)
        found[order] = np.where(known[places] == wanted[order], places, -1)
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
