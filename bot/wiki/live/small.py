"""The knowledge of a live wiki that is fetched whole. It doesn't learn the wiki's habits anew after every edit."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from bot.wiki.live.cache import WEEK
from bot.wiki.live.pages import LivePages
from miner.files.cache import digest
from miner.knowledge.sample import Sample, counted_links, sample_version
from miner.knowledge.whole import WholeWiki, sampled
from miner.pages.corpus import Corpus
from miner.pages.documents import read_links

FEWEST_ARTICLES = 1000
"""A smaller wiki is learned in a moment, and one edit can tell there."""
MOST_CHANGED = 0.2


class SmallWiki(WholeWiki):
    def __init__(self, corpus: Corpus, pages: LivePages) -> None:
        super().__init__(corpus)
        self._pages = pages

    @cached_property
    def sample(self) -> Sample:
        """The counts serve for a week, unless much has changed. They hold no words: the links are read afresh."""
        corpus, cache, rows = self.corpus, self._pages.cache, sampled(self.corpus).tolist()
        if len(corpus.lengths) < FEWEST_ARTICLES:
            return super().sample
        now, then = cache.sha1s(corpus.titles), self._pages.counted()
        if then.keys() - now.keys() or len(now.items() - then.items()) > MOST_CHANGED * len(now):
            cache.put("counted", {"": (then := now)}, WEEK)

        def count(folder: Path) -> None:
            folder.mkdir()
            sample = Sample.of(self.site, corpus.lengths[rows], lambda row: corpus.document(rows[row]))
            replace(sample, links=sample.links.clear()).save(folder)

        def read(folder: Path) -> None:
            links = read_links(self.site, list(map(corpus.document, rows)))
            counted_links(links.to_articles).write_ipc(folder / "links")

        name = digest([sample_version(self.site), sorted(then.items())])
        self._pages.counts.keep_only(name)
        sample = Sample.load(self._pages.counts.derived(name, "sample", count))
        folder = corpus.derived("links", sample_version(self.site), read)
        assert folder
        return replace(sample, links=pl.read_ipc(folder / "links"))
