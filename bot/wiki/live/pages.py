"""The live wiki as the miner's pages: a small wiki whole, and of a large one what is asked for."""

import logging
from collections.abc import Collection, Generator, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path

import polars as pl

from bot.wiki import articles
from bot.wiki.budget import MEGABYTE, Limits
from bot.wiki.client import Wiki
from bot.wiki.live import lists
from bot.wiki.live.cache import KEPT_SECONDS, WEEK, LiveCache
from bot.wiki.live.catalogue import Catalogue, Entry, as_pages
from bot.wiki.live.link_table import LinkTable
from config.settings import LiveSettings
from miner.files.cache import Cache
from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus, Page
from miner.pages.languages import COUNTERPARTS
from miner.pages.offline import OfflinePages, PageFiles, Stamp, index_name
from miner.pages.scope import Titles
from miner.progress import Advance
from miner.records import Document, Pair
from miner.wikitext.bulk import normal_titles
from miner.wikitext.links import linked_titles
from miner.wikitext.site import Site

log = logging.getLogger(__name__)

ORPHAN_REQUESTS, VIEW_REQUESTS = 200, 40
BACKLINKS_A_REQUEST = 5
"""Titles. A few much linked ones fill a reply."""
MOST_WITH_REDIRECTS = 500
"""The redirects to more articles than these would take much of the budget. A clickstream has resolved them anyway."""
BEST_PACKING = 1 / 3
"""What gzip makes of wikitext."""
FOR_VIEWS = FOR_RECHECKING = 0.1
"""Of the budget, at most."""
FOR_WHAT_SOURCES_NEED = 0.05
"""Of the budget: their targets, and the link table."""
FOR_LANGUAGE_LINKS, LISTED_AFRESH = 0.25, 10_000
"""Of the budget, and in articles."""


class LivePages:
    """Serves one command: a page that it has checked is not checked again."""

    def __init__(self, wiki: Wiki, cache_dir: Path, settings: LiveSettings) -> None:
        wiki.budget.limits = Limits(settings.max_requests, settings.max_megabytes, settings.max_minutes)
        self.wiki, self.site = wiki, wiki.site
        self.cache = LiveCache(cache_dir, wiki.api_url)
        self.catalogue = Catalogue(wiki, self.cache, settings.whole_wiki_articles)
        self.samples, self._indexes = Cache(self.cache.folder / "samples"), Cache(self.cache.folder / "indexes")
        self.counts = Cache(self.cache.folder / "counts")
        self._link_table = LinkTable(wiki, self.catalogue, self.cache)
        self._prefixes: dict[str, str] = {}
        self._all_language_links = cache(self._list_language_links)

    def whole(self) -> Corpus | None:
        return self._whole.whole() if self._whole else None

    def corpus(self, titles: Iterable[str]) -> Corpus:
        if corpus := self.whole():
            return corpus
        found = self.catalogue.look_up(set(self._normal(titles)), redirects=True, text=True)
        return build_corpus(self.site, as_pages(found, self.catalogue.text))

    def documents(self, titles: Collection[str]) -> dict[str, Document]:
        normal = dict(zip(titles, self._normal(titles), strict=True))
        self.catalogue.look_up(self.cache.sha1s(normal.values()))  # Checking the cached ones costs next to nothing.
        with self.wiki.budget.holding_back(FOR_WHAT_SOURCES_NEED):
            found = self.catalogue.look_up(set(normal.values()), text=True)
        return {title: Document(it.title, self.catalogue.text(it)) for title in titles if (it := found[normal[title]])}

    def drafts(self, titles: Collection[str]) -> list[Document]:
        pages = self.wiki.read(titles).values()
        return [Document(page.title, page.text) for page in pages if not page.redirect]

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        return self._link_table.linked(pairs)

    def linked_by(self, draft: Document) -> set[str]:
        if "{{" not in draft.text:
            return set()
        text = {"text": draft.text, "title": draft.title or None, "contentmodel": "wikitext"}
        links = self.wiki.request("parse", prop="links", **text)["parse"]["links"]
        written = {link["title"] for link in links if link.get("exists")} - linked_titles(self.site, draft.text)
        return {entry.title for entry in self._entries(written)}

    def backlinks(self, titles: Sequence[str]) -> dict[str, list[str]]:
        """Some of the articles that link each."""
        known = self.cache.get("backlinks", titles, WEEK)
        asked = [title for title in titles if title not in known]
        self.cache.put("backlinks", fetched := lists.backlinks(self.wiki, asked, 1 + len(asked) // BACKLINKS_A_REQUEST))
        return known | fetched

    def language_links(self, other: Site, titles: Collection[str] | None) -> pl.DataFrame:
        if other.article_url not in self._prefixes:
            self._prefixes[other.article_url] = lists.language_prefix(self.wiki, other)
        prefix = self._prefixes[other.article_url]
        if titles is None or self.catalogue.every_title is not None:
            return self._all_language_links(prefix)
        known = self.cache.get(f"title in {prefix}", titles, WEEK)
        asked = [title for title in titles if title not in known and self.site.is_article(title)]
        pages = self.wiki.pages(asked, prop="langlinks", lllang=prefix, lllimit="max")
        new = {title: next((it["title"] for it in pages.get(title, {}).get("langlinks", ())), None) for title in asked}
        self.cache.put(f"title in {prefix}", new)
        return pl.DataFrame(list((known | new).items()), COUNTERPARTS, orient="row").drop_nulls()

    def _list_language_links(self, prefix: str) -> pl.DataFrame:
        rows, max_age = list[list[str]](), KEPT_SECONDS * (self.wiki.article_count > LISTED_AFRESH)
        with self.wiki.budget.at_most(FOR_LANGUAGE_LINKS):
            rows.extend(lists.language_links(self.wiki, self.cache, prefix, max_age))
            return pl.DataFrame(rows, COUNTERPARTS, orient="row")
        log.warning("The budget ends the language links at %s. The next run gets further", f"{len(rows):,}")
        return pl.DataFrame(rows, COUNTERPARTS, orient="row")

    def categories(self, titles: Collection[str]) -> dict[str, list[str]]:
        return articles.categories(self.wiki, titles)

    def views(self, titles: Sequence[str]) -> dict[str, int]:
        if not self.wiki.has_page_views:
            return {}
        known = self.cache.get("views", titles, WEEK)
        requests = int(min(VIEW_REQUESTS, FOR_VIEWS * self.wiki.budget.left.max_requests))
        fetched = lists.views(self.wiki, [title for title in titles if title not in known], requests)
        self.cache.put("views", fetched)
        return known | fetched

    def article_titles(self, titles: pl.Series, max_age: float = 0) -> pl.Series:
        normal = self._normal(titles)
        found = self.catalogue.look_up(set(normal), max_age=max_age)
        return pl.Series([page.title if (page := found[title]) else None for title in normal], dtype=pl.String)

    def redirects_to(self, articles: Collection[str]) -> set[str]:
        if len(articles) > MOST_WITH_REDIRECTS and self.catalogue.every_title is None:
            return set()
        return {redirect for entry in self._entries(articles) for redirect in entry.redirects or ()}

    def in_category(self, title: str, depth: int) -> set[str]:
        return self._articles_among(lists.in_category(self.wiki, title, depth))

    def with_template(self, title: str) -> set[str]:
        return self._articles_among(lists.with_template(self.wiki, title))

    def orphans(self, among: Titles | None) -> set[str]:
        """The link table has the last word, since it knows what templates link."""
        if self._whole:
            likely = self._whole.orphans(among)
        elif among is not None:
            likely = set(among)
        else:  # The wiki's own list is cut short, and lacks the orphans that a user or project page links.
            likely = {*lists.on_special_page(self.wiki, "Lonelypages"), *lists.days_share(self.wiki, self.cache)}
        likely = likely if among is None else likely & among
        entries = self._entries(sorted(likely)[: ORPHAN_REQUESTS * self.wiki.batch_size // 2])
        linking = lists.backlinks(self.wiki, [name for entry in entries for name in entry.names], ORPHAN_REQUESTS)
        settled = [entry for entry in entries if all(name in linking for name in entry.names)]
        if unsettled := len(entries) - len(settled) + max(len(likely) - ORPHAN_REQUESTS * self.wiki.batch_size // 2, 0):
            log.warning("%s articles are left out, since it would take too long to tell if they are orphans", unsettled)
        lonely = {entry.title for entry in settled if all(linking[name] in ([], [entry.title]) for name in entry.names)}
        return (lonely & likely) - {self.site.main_page}

    def dead_ends(self) -> set[str]:
        return self._whole.dead_ends() if self._whole else set(lists.on_special_page(self.wiki, "Deadendpages"))

    def created_within(self, days: int) -> set[str]:
        return set(self.article_titles(pl.Series(lists.created_within(self.wiki, days), dtype=pl.String)).drop_nulls())

    def forget_removed(self, titles: Collection[str]) -> None:
        """Drops the texts that the wiki no longer shows, and what was made of them.

        Of a large wiki, these and the logged pages come first, since a share of the budget may not reach all.
        """
        is_listed = self.catalogue.every_title is not None
        if not is_listed:
            now, last = datetime.now(UTC), self.cache.get("forgotten", [""]).get("")
            with self.wiki.budget.at_most(FOR_RECHECKING):
                logged = lists.logged_since(self.wiki, datetime.fromisoformat(last)) if last else ()
                self.cache.put("forgotten", {"": now.isoformat()})
                self.catalogue.recheck_texts({*titles, *logged})
        self._indexes.keep_only(index_name(self._files) if is_listed else "")
        sampled = self.cache.get("sampled", [""]).get("", {})
        if not sampled or self.cache.sha1s(sampled) != sampled:
            self.samples.keep_only("")
        # A small wiki's counts hold titles, and no other words.
        if not (counted := self.counted()) or counted.keys() - set(self.catalogue.every_title or ()):
            self.cache.put("counted", {"": {}})
            self.counts.keep_only("")

    def counted(self) -> dict[str, str]:
        """By title, the SHA-1 of each text that the kept counts were made of."""
        return dict(self.cache.get("counted", [""], WEEK).get("", {}))

    def _normal(self, titles: Iterable[str]) -> list[str]:
        return normal_titles(self.site, pl.Series(list(titles), dtype=pl.String).fill_null("")).to_list()

    def _entries(self, titles: Collection[str]) -> list[Entry]:
        return list(filter(None, self.catalogue.look_up(titles, redirects=True).values()))

    def _articles_among(self, titles: list[str]) -> set[str]:
        """Very many of a large wiki's are checked only if they are read."""
        if len(titles) > MOST_WITH_REDIRECTS and self.catalogue.every_title is None:
            return set(titles)
        return {entry.title for entry in self._entries(titles)}.intersection(titles)

    @cached_property
    def _whole(self) -> OfflinePages | None:
        """A small wiki, indexed as a dump would be. The index serves for as long as no article changes."""
        if (titles := self.catalogue.every_title) is None:
            return None
        lacking = self.catalogue.without_text(self._entries(titles)).values()
        if size := sum(entry.length for entry in lacking):
            left = self.wiki.budget.left
            requests, megabytes = len(lacking) / self.wiki.batch_size, BEST_PACKING * size / MEGABYTE
            if requests > left.max_requests or megabytes > left.max_megabytes:
                log.warning("The whole wiki would take %s MB, which is over the budget", f"{size / MEGABYTE:,.0f}")
                return None
            log.info("Fetching %s MB of the wiki's %s articles", f"{size / MEGABYTE:,.1f}", f"{len(titles):,}")
        self.catalogue.look_up(titles, text=True)
        self._indexes.keep_only(index_name(self._files))
        return OfflinePages(self._files, self.cache.folder)

    @property
    def _files(self) -> PageFiles:
        found = self.catalogue.look_up(self.catalogue.every_title or ())

        def read(advance: Advance) -> Generator[Page, None, None]:
            for page in as_pages(found, self.catalogue.text):
                yield page
                advance(1)

        names = [(name, entry) for entry in filter(None, found.values()) for name in entry.names]
        stamps = [Stamp(name, 1, (it.title, it.sha1, name in it.to_sections)) for name, it in names]
        return PageFiles(self.site, stamps, read)
