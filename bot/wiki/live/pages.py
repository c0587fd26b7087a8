"""Decides which pages are worth fetching for a set of pairs."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path

import polars as pl

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live.cache import KEPT_SECONDS, LiveCache
from bot.wiki.live.catalogue import Catalogue, Entries, Entry
from bot.wiki.live.link_table import LinkTable
from miner.mentions.check import find_candidates, longer_titles
from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus, Page, first_between_articles
from miner.records import Pair
from miner.traces.demand import PAIR
from miner.wikitext.bulk import normal_titles

# How many of the most wanted targets are fetched before any mention of them is seen, and how many pages that link to
# them: so many for each source, and at least so many in all.
TARGETS_A_SOURCE, LEAST_TARGETS = 0.5, 250
SAMPLES_A_SOURCE, LEAST_SAMPLES = 0.2, 100
# A large wiki is asked about longer names for the most wanted mentions only.
LONGER_NAME_BATCHES, LONGER_NAMES_A_MENTION = 20, 3
BACKLINKS_A_TARGET, BACKLINK_TARGETS, BACKLINK_REQUESTS = 20, 100, 4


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

    def _samples(self, pairs: pl.DataFrame, targets: Entries, size: int) -> Entries:
        passed_through: dict[str, list[str]] = {article.title: [] for article in targets.values() if article}
        if "via" in pairs.columns:
            routes = pairs.filter(pl.col("target").is_in(list(targets))).select("target", "via").drop_nulls()
            for target, via in routes.iter_rows():
                if article := targets[target]:
                    passed_through[article.title] += map(self.site.title, via)
        return self._catalogue.background(linking_sample(self._wiki, self._cache, passed_through, size))

    def _longer_names(self, draft: Corpus, mentioned: pl.DataFrame) -> Entries:
        """Articles such as "Salt marsh", which keep "marsh" from being linked to another."""
        if mentioned.is_empty():
            return {}
        if self._catalogue.is_listed:
            titles = longer_titles(draft, mentioned)
        else:
            most = LONGER_NAME_BATCHES * self._wiki.batch_size
            titles = longer_titles(draft, mentioned.head(most // LONGER_NAMES_A_MENTION))
        return self._catalogue.background(titles)

    def _build(self, fetched: list[Entries], stand_ins: Collection[str] = ()) -> Corpus:
        articles = _by_every_name(fetched)
        guessed: Entries = {title: Entry(title, "", "", None) for title in stand_ins}
        others = _by_every_name([self._catalogue.at_hand(stand_ins), guessed])
        empty = _pages({title: article for title, article in others.items() if title not in articles}, lambda _: "")
        return build_corpus(self.site, chain(_pages(articles, self._catalogue.text), empty), complete=False)


def linking_sample(wiki: Wiki, cache: LiveCache, passed_through: Mapping[str, Sequence[str]], size: int) -> list[str]:
    """Pages whose links show which words editors use for each target: those readers went through, or else backlinks."""
    unknown = [target for target, pages in passed_through.items() if not pages][:BACKLINK_TARGETS]
    backlinks: dict[str, list[str]] = cache.get("backlinks", unknown, KEPT_SECONDS)
    fetched = _backlinks(wiki, [target for target in unknown if target not in backlinks])
    cache.put("backlinks", fetched)
    linking = {**passed_through, **backlinks, **fetched}
    in_turns = chain.from_iterable(zip_longest(*linking.values()))
    return list(dict.fromkeys(filter(None, in_turns)))[:size]


def _backlinks(wiki: Wiki, targets: list[str]) -> dict[str, list[str]]:
    """One target's thousands of backlinks can fill a reply, so the others are asked for again rather than continued."""
    found: dict[str, list[str]] = {target: [] for target in targets}
    waiting = targets
    for _ in range(BACKLINK_REQUESTS):
        if not waiting:
            break
        batch = waiting[: wiki.batch_size]
        only_articles = {"lhnamespace": 0, "lhshow": "!redirect", "lhprop": "title", "lhlimit": "max"}
        reply = wiki.request("query", titles=batch, prop="linkshere", **only_articles)
        for title, page in merged_pages([reply["query"]]).items():
            found[title] = [link["title"] for link in page.get("linkshere", ())[:BACKLINKS_A_TARGET]]
        crowded_out = [target for target in batch if not found[target]] if "continue" in reply else []
        waiting = crowded_out + waiting[len(batch) :]
    return found


def _pages(articles: Entries, text: Callable[[Entry], str]) -> Iterator[Page]:
    for title, article in sorted(articles.items()):
        if article:
            yield Page(title, text(article)) if title == article.title else Page(title, "", redirect=article.title)


def _different(titles: pl.Series) -> list[str]:
    return titles.drop_nulls().unique(maintain_order=True).to_list()


def _by_every_name(groups: list[Entries]) -> Entries:
    """Where groups disagree about a title, the earlier one counts: what is known of a source is the freshest."""
    articles: Entries = {}
    for found in groups:
        for title, article in found.items():
            for name in article.names if article else ():
                articles.setdefault(name, article)
            articles.setdefault(title, article)
    return articles
