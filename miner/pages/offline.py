"""Pages from files: an XML dump, or a folder of plain texts."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from config.settings import InputSettings
from miner.pages.cache import cached_corpus
from miner.pages.corpus import Corpus
from miner.pages.protocol import Pages
from miner.pages.sources import Source, find_source
from miner.records import Pair


def open_offline(settings: InputSettings) -> Pages:
    """Checks the files at once, and indexes them when the corpus is first needed."""
    return OfflinePages(find_source(settings.pages, settings.links), settings.cache_dir)


class OfflinePages:
    def __init__(self, source: Source, cache_dir: Path) -> None:
        self.site = source.site
        self._source = source
        self._cache_dir = cache_dir
        self._corpus: Corpus | None = None

    def corpus(self, pairs: pl.DataFrame) -> Corpus:
        if self._corpus is None:
            self._corpus = cached_corpus(self._source, self._cache_dir)
        return self._corpus

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        return set()
