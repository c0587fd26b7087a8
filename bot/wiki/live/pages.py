"""Decides which pages are worth fetching for a set of pairs."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from bot.wiki.client import Wiki
from bot.wiki.live.backlinks import linking_sample
from bot.wiki.live.cache import LiveCache
from bot.wiki.live.catalogue import Article, Catalogue, Found
from bot.wiki.live.link_table import LinkTable
from miner.mentions.check import find_candidates, longer_titles
from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus, Page, first_between_articles
from miner.pages.titles import normal_titles
from miner.records import Pair
from miner.traces.demand import PAIR

# How many of the most wanted targets are fetched before any mention of them is seen, and how many pages that link to
# them: so many for each source, and at least so many in all.
TARGETS_A_SOURCE, LEAST_TARGETS = 0.5, 250
SAMPLES_A_SOURCE, LEAST_SAMPLES = 0.2, 100
# A large wiki is asked about longer names for the most wanted mentions only.
LONGER_NAME_BATCHES, LONGER_NAMES_A_MENTION = 20, 3


class LivePages:
    """Serves one run: a page that it has checked is not checked again."""

    def __init__(self, wiki: Wiki, cache_dir: Path) -> None:
        self.site = wiki.site
        self._wiki = wiki
        self._cache = LiveCache(cache_dir, wiki.api_url)
        self._catalogue = Catalogue(wiki, self._cache)

    def corpus(self, pairs: pl.DataFrame) -> Corpus:
        """Every source, the most wanted targets, and of the other targets those that their source mentions."""
        pairs = pairs.with_columns(normal_titles(self.site, pairs[side]).alias(side) for side in PAIR)
        sources = self._catalogue.sources(_different(pairs["source"]))
        pairs = pairs.filter(pl.col("source").is_in([title for title, article in sources.items() if article]))
        wanted = _different(pairs["target"])
        targets = self._catalogue.targets(wanted[: max(LEAST_TARGETS, int(TARGETS_A_SOURCE * len(sources)))])
        samples = self._samples(pairs, targets, max(LEAST_SAMPLES, int(SAMPLES_A_SOURCE * len(sources))))

        # A first check, with empty pages standing in for the other targets, shows what else is worth fetching.
        draft = self._build([sources, targets, samples], stand_ins=wanted[len(targets) :])
        mentioned = find_candidates(draft, first_between_articles(pairs.select(PAIR), draft))
        targets |= self._catalogue.targets(_different(mentioned["target"]))
        return self._build([sources, targets, samples, self._longer_names(draft, mentioned)])

    def article_titles(self, titles: pl.Series) -> pl.Series:
        titles = normal_titles(self.site, titles)
        found = self._catalogue.targets(_different(titles), text=False)
        return pl.Series([page.title if (page := found.get(title)) else None for title in titles], dtype=pl.String)

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        return LinkTable(self._wiki, self._catalogue, self._cache).linked(pairs)

    def _samples(self, pairs: pl.DataFrame, targets: Found, size: int) -> Found:
        passed_through: dict[str, list[str]] = {article.title: [] for article in targets.values() if article}
        if "via" in pairs.columns:
            routes = pairs.filter(pl.col("target").is_in(list(targets))).select("target", "via").drop_nulls()
            for target, via in routes.iter_rows():
                if article := targets[target]:
                    passed_through[article.title] += map(self.site.title, via)
        return self._catalogue.background(linking_sample(self._wiki, self._cache, passed_through, size))

    def _longer_names(self, draft: Corpus, mentioned: pl.DataFrame) -> Found:
        """Articles such as "Salt marsh", which keep "marsh" from being linked to another."""
        if mentioned.is_empty():
            return {}
        if self._catalogue.is_listed:
            titles = longer_titles(draft, mentioned)
        else:
            most = LONGER_NAME_BATCHES * self._wiki.batch_size
            titles = longer_titles(draft, mentioned.head(most // LONGER_NAMES_A_MENTION))
        return self._catalogue.background(titles)

    def _build(self, fetched: list[Found], stand_ins: Collection[str] = ()) -> Corpus:
        articles = _by_every_name(fetched)
        guessed: Found = {title: Article(title, "", "", None) for title in stand_ins}
        others = _by_every_name([self._catalogue.at_hand(stand_ins), guessed])
        empty = _pages({title: article for title, article in others.items() if title not in articles}, lambda _: "")
        return build_corpus(self.site, chain(_pages(articles, self._catalogue.text), empty), complete=False)


def _pages(articles: Found, text: Callable[[Article], str]) -> Iterator[Page]:
    for title, article in sorted(articles.items()):
        if article:
            yield Page(title, text(article)) if title == article.title else Page(title, "", redirect=article.title)


def _different(titles: pl.Series) -> list[str]:
    return titles.drop_nulls().unique(maintain_order=True).to_list()


def _by_every_name(groups: list[Found]) -> Found:
    """Where groups disagree about a title, the earlier one counts: what is known of a source is the freshest."""
    articles: Found = {}
    for found in groups:
        for title, article in found.items():
            for name in article.names if article else ():
                articles.setdefault(name, article)
            articles.setdefault(title, article)
    return articles
