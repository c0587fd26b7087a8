"""The live wiki as the miner's pages: a small wiki whole, and of a large one what is worth fetching."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import polars as pl

from bot.wiki.client import Wiki
from bot.wiki.live import lists
from bot.wiki.live.budget import MEGABYTE, Budget
from bot.wiki.live.cache import KEPT_SECONDS, LiveCache
from bot.wiki.live.catalogue import BACKGROUND_SECONDS, Catalogue, Entries, Entry, as_pages, by_every_name
from bot.wiki.live.link_table import LinkTable
from bot.wiki.live.scan import Scanner, in_turns
from bot.wiki.live.sieve import SOURCES_AT_ONCE, Sieve
from config.settings import LiveSettings
from miner.pages.build import build_corpus
from miner.pages.corpus import Allowance, Corpus, Page, Sifted, first_between_articles
from miner.pages.offline import OfflinePages, PageFiles, Stamp
from miner.pages.scope import Scope, Titles
from miner.progress import Advance
from miner.ranking.part_model import SAMPLE_TOP, sample_of
from miner.records import Pair
from miner.traces.demand import NO_PAIRS, PAIR
from miner.wikitext.bulk import normal_titles
from miner.wikitext.links import linked_titles

log = logging.getLogger(__name__)

# So many of the first sources and targets are fetched whether or not a mention is seen.
ALWAYS_FETCHED = 250
# A step of sifting passes over what is known, so that its requests are full.
PAIRS_FOR_A_SOURCE = 8
# A trained ranker learns from the corpus, so it is filled up: with pages that link to the targets, then with others.
LEAST_ARTICLES, LEAST_SAMPLES, FILLING_STEPS = 200, 50, 3
# A large wiki is asked about longer names for the most wanted mentions only.
LONGER_NAME_BATCHES, LONGER_NAMES_A_MENTION = 20, 3
BACKLINK_TARGETS, BACKLINK_REQUESTS = 100, 4
ORPHAN_REQUESTS, VIEW_REQUESTS = 200, 40


class LivePages:
    """Serves one run: a page that it has checked is not checked again."""

    def __init__(self, wiki: Wiki, cache_dir: Path, settings: LiveSettings, *, trained: bool = False) -> None:
        """`trained` says that a trained ranker will judge the pages."""
        self.site = wiki.site
        self._trained = trained
        self._wiki = wiki
        self._cache_dir = cache_dir
        self._cache = LiveCache(cache_dir, wiki.api_url)
        self._catalogue = Catalogue(wiki, self._cache, settings.whole_wiki_articles)
        self._budget = Budget(wiki, settings)
        self._scanner = Scanner(wiki, self._catalogue, self._cache, self._budget, settings.scan_articles)
        self._sieve = Sieve(self.site, self._catalogue, self._cache, self._budget)
        self._scans: dict[Scope, pl.DataFrame] = {}
        self._link_table = LinkTable(wiki, self._catalogue, self._cache)

    def corpus(self, pairs: pl.DataFrame) -> Corpus:
        return self._whole.corpus(pairs) if self._whole else self._part(pairs)

    def corpus_to_scan(self, scope: Scope, pairs: pl.DataFrame) -> tuple[Corpus, Scope]:
        if self._whole:
            return self._whole.corpus_to_scan(scope, pairs)
        if scope not in self._scans:
            self._scans[scope] = pl.DataFrame(self._scanner.pairs(scope), dict.fromkeys(PAIR, pl.String), orient="row")
        corpus = self._part(pl.concat([self._scans[scope], pairs], how="diagonal"))
        if setting := self._budget.exhausted():
            log.warning("The scan may be incomplete, since %s is nearly reached. Later scans get further", setting)
        covered = scope.keep(first_between_articles(self._scans[scope], corpus))
        return corpus, replace(scope, sources=frozenset(covered["source"]), targets=frozenset(covered["target"]))

    def sift(self, pairs: pl.DataFrame, ranking: object, most: int, *, fetch: bool) -> Sifted:
        if self._whole:
            return self._whole.sift(pairs, ranking, most, fetch=fetch)
        rows = self._rows(pairs.head(PAIRS_FOR_A_SOURCE * most))
        unknown, sources = set(self._sieve.unknown(rows)), set[str]()
        for place, pair in enumerate(rows):
            if pair in unknown:
                sources.add(pair.source)
            if len(sources) > most:
                rows = rows[:place]
                break
        kept = self._sieve.mentioned(self._sieve.unmarked(rows, ranking), fetch=fetch)
        mentioned = pairs.head(len(rows)).filter(pl.Series([row in kept for row in rows], dtype=pl.Boolean))
        return Sifted(len(rows), mentioned, self._sieve.read_today(rows))

    def set_aside(self, pairs: pl.DataFrame, ranking: object) -> None:
        if not self._whole:
            rows = self._rows(pairs)
            self._sieve.mark(rows, self._catalogue.at_hand([pair.source for pair in rows]), ranking)

    def budget(self, more_articles: int = 0) -> Allowance:
        return self._budget.allowance(more_articles * self._catalogue.usual_length)

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        return self._link_table.linked(pairs)

    def views(self, titles: pl.Series) -> pl.Series | None:
        if not self._wiki.has_page_views:
            return None
        asked = _different(titles)
        known = self._cache.get("views", asked, BACKGROUND_SECONDS)
        fetched = lists.views(self._wiki, [title for title in asked if title not in known], VIEW_REQUESTS)
        self._cache.put("views", fetched)
        return titles.replace_strict(known | fetched, default=None, return_dtype=pl.Int64)

    def article_titles(self, titles: pl.Series) -> pl.Series:
        titles = normal_titles(self.site, titles)
        found = self._catalogue.targets(_different(titles), text=False)
        return pl.Series([page.title if (page := found.get(title)) else None for title in titles], dtype=pl.String)

    def redirects_to(self, articles: Collection[str]) -> set[str]:
        return {redirect for entry in self._entries(articles) for redirect in entry.redirects or ()}

    def in_category(self, title: str, depth: int) -> set[str]:
        return self._articles_among(lists.in_category(self._wiki, title, depth))

    def with_template(self, title: str) -> set[str]:
        return self._articles_among(lists.with_template(self._wiki, title))

    def orphans(self, among: Titles | None) -> set[str]:
        """The link table has the last word, since it knows what templates link."""
        if self._whole:
            likely = self._whole.orphans(among)
        elif among is not None:
            likely = set(among)
        else:  # The wiki's own list is cut short, and lacks the orphans that a user or project page links.
            likely = self._articles_among([*self._special("Lonelypages"), *lists.days_share(self._wiki, self._cache)])
        entries = self._entries(sorted(likely if among is None else likely & among))
        linking = lists.backlinks(self._wiki, [name for entry in entries for name in entry.names], ORPHAN_REQUESTS)
        if unsettled := sum(any(name not in linking for name in entry.names) for entry in entries):
            log.warning("%s articles are left out, since it would take too long to tell if they are orphans", unsettled)
        return {
            entry.title
            for entry in entries
            if all(linking.get(name) in ([], [entry.title]) for name in entry.names)
            and entry.title != self.site.main_page
        }

    def dead_ends(self) -> set[str]:
        return self._whole.dead_ends() if self._whole else self._articles_among(self._special("Deadendpages"))

    def created_within(self, days: int) -> set[str]:
        created = self._catalogue.targets(lists.created_within(self._wiki, days), text=False)
        return {entry.title for entry in created.values() if entry}

    def _special(self, page: str) -> list[str]:
        return lists.on_special_page(self._wiki, page)

    def _entries(self, titles: Collection[str]) -> list[Entry]:
        """A category's thousands of members needn't be checked every day, unless they were no articles then."""
        known = self._catalogue.targets(titles, text=False, max_age=BACKGROUND_SECONDS)
        doubted = [title for title, entry in known.items() if not entry or entry.title != title]
        return list(filter(None, (known | self._catalogue.targets(doubted, text=False)).values()))

    def _articles_among(self, titles: list[str]) -> set[str]:
        """A redirect's category or banner says nothing about the article that it leads to."""
        return {entry.title for entry in self._entries(titles)}.intersection(titles)

    @cached_property
    def _whole(self) -> OfflinePages | None:
        """A small wiki, indexed as a dump would be. The index serves for as long as no article changes."""
        if (titles := self._catalogue.every_title) is None:
            return None
        if size := self._catalogue.bytes_to_fetch(titles):
            if self._budget.exhausted(size):
                log.warning("The whole wiki would take %s MB, which is over the budget", f"{size / MEGABYTE:,.0f}")
                return None
            log.info("Fetching %s MB of the wiki's %s articles", f"{size / MEGABYTE:,.1f}", f"{len(titles):,}")
        self._catalogue.sources(titles)  # fetches the texts; only the listing has the redirects
        articles = by_every_name([self._catalogue.at_hand(titles)])
        revisions = [Stamp(name, 1, (entry.title, entry.sha1)) for name, entry in sorted(articles.items()) if entry]
        return self._indexed(revisions, lambda: articles)

    def _part(self, pairs: pl.DataFrame) -> Corpus:
        """Every source, the most wanted targets, and of the other targets those that their source mentions."""
        pairs = pairs.with_columns(normal_titles(self.site, pairs[side]).alias(side) for side in PAIR)
        rows = self._rows(pairs)
        mentioned = self._sieve.mentioned(rows)
        titles = _different(pairs["source"])
        # The budget's reserve is for these, so it holds back only the others.
        read = [*{pair.source for pair in mentioned}, *titles[:ALWAYS_FETCHED]]
        sources = self._catalogue.sources(sorted(set(read)))
        for more in self._budget.parts([title for title in titles if title not in sources], SOURCES_AT_ONCE):
            sources |= self._catalogue.sources(more)
        rows = [pair for pair in rows if sources.get(pair.source)]
        likely = [pair for pair in rows if pair in mentioned]
        first = list(dict.fromkeys(pair.target for pair in rows))[:ALWAYS_FETCHED]
        targets = self._catalogue.targets(list(dict.fromkeys([*first, *(pair.target for pair in likely)])))
        size = max(LEAST_SAMPLES, (LEAST_ARTICLES - len(sources) - len(targets)) * self._trained)
        # Other pages' anchor texts can show a mention where the titles don't.
        linking = self._linking(pairs, targets, size) if self._trained or len(likely) < len(rows) else {}
        most = LONGER_NAME_BATCHES * self._wiki.batch_size // LONGER_NAMES_A_MENTION
        # These need only exist, to keep "marsh" from being linked where the words are "salt marsh".
        longer = by_every_name([self._catalogue.existing(self._sieve.longer_titles(likely[:most]))])
        articles = by_every_name([sources, targets, linking])
        for _ in range(FILLING_STEPS * self._trained):
            articles = by_every_name([articles, self._neighbours(articles)])
        empty = {title: entry for title, entry in longer.items() if title not in articles}
        pages = chain(as_pages(articles, self._catalogue.text), as_pages(empty, None))
        sample = self._sample if rows and not self._trained else None
        return build_corpus(self.site, pages, complete=False, sample=sample)

    @cached_property
    def _sample(self) -> Corpus | None:
        """Some prominent articles. They are chosen, fetched and indexed once in as long as the cache keeps anything."""
        if not (kept := self._cache.get("sample", [""], KEPT_SECONDS)):
            found = self._catalogue.background(sample_of(lists.prominent(self._wiki)))
            kept = {"": {entry.title: entry.sha1 for entry in found.values() if entry}}
            self._cache.put("sample", kept)
        if not (revisions := [Stamp(title, SAMPLE_TOP, sha1) for title, sha1 in sorted(kept[""].items())]):
            return None
        return self._indexed(revisions, lambda: self._catalogue.background(kept[""]), SAMPLE_TOP).corpus(NO_PAIRS)

    def _indexed(self, revisions: list[Stamp], fetch: Callable[[], Entries], top: int | None = None) -> OfflinePages:
        """`fetch` is called only if these revisions have no index yet."""

        def read(advance: Advance) -> Generator[Page, None, None]:
            for page in as_pages(by_every_name([fetch()]), self._catalogue.text):
                yield page._replace(text=page.text[:top])
                advance(1)

        # Inside live/, which only its owner can read.
        return OfflinePages(PageFiles(self.site, revisions, read), self._cache_dir / "live")

    def _neighbours(self, articles: Entries) -> Entries:
        """The pages that these link most, as many as the corpus is short of."""
        entries = {entry.title: entry for entry in articles.values() if entry}
        if (short := LEAST_ARTICLES - len(entries)) <= 0:
            return {}
        texts = map(self._catalogue.text, entries.values())
        linked = Counter(title for text in texts for title in sorted(linked_titles(self.site, text)))
        new = [title for title, _ in linked.most_common() if title not in articles and self.site.is_article(title)]
        return self._catalogue.background(new[:short])

    def _rows(self, pairs: pl.DataFrame) -> list[Pair]:
        return list(map(Pair, *(normal_titles(self.site, pairs[side]).fill_null("") for side in PAIR)))

    def _linking(self, pairs: pl.DataFrame, targets: Entries, size: int) -> Entries:
        passed_through: dict[str, list[str]] = {article.title: [] for article in targets.values() if article}
        if "via" in pairs.columns:
            routes = pairs.filter(pl.col("target").is_in(list(targets))).select("target", "via").drop_nulls()
            for target, via in routes.iter_rows():
                if article := targets[target]:
                    passed_through[article.title] += map(self.site.title, via)
        return self._catalogue.background(linking_sample(self._wiki, self._cache, passed_through, size))


def linking_sample(wiki: Wiki, cache: LiveCache, passed_through: Mapping[str, Sequence[str]], size: int) -> list[str]:
    """Pages whose links show which words editors use for each target: those readers went through, or else backlinks."""
    unknown = [target for target, pages in passed_through.items() if not pages][:BACKLINK_TARGETS]
    known: dict[str, list[str]] = cache.get("backlinks", unknown, KEPT_SECONDS)
    fetched = lists.backlinks(wiki, [target for target in unknown if target not in known], BACKLINK_REQUESTS)
    cache.put("backlinks", fetched)
    return in_turns({**passed_through, **known, **fetched}.values())[:size]


def _different(titles: pl.Series) -> list[str]:
    return titles.drop_nulls().unique(maintain_order=True).to_list()
