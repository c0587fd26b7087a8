"""Which articles exist, under which names and in which revision."""

import time
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate, repeat
from zlib import crc32

from bot.wiki.budget import MEGABYTE
from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live import lists
from bot.wiki.live.cache import ARTICLE, LiveCache
from bot.wiki.replies import Json
from miner.pages.corpus import Page
from miner.progress import progress
from miner.wikitext.site import NOT_IN_TITLES

# A listing names 500 pages a request, but a large wiki counts its redirects among those, and they take more requests.
ARTICLES_A_LISTING_REQUEST = 100
QUIET_TITLES = 500
LARGEST_REPLY = 8.4
"""In MB, by MediaWiki's default."""
BESIDE_A_TEXT = 500
"""The bytes that a reply has for a page's other fields."""


@dataclass(frozen=True)
class Entry:
    """What the catalogue knows of one article."""

    title: str
    sha1: str = ""
    length: int = 0
    """In bytes."""
    touched: str = ""
    """Changes with the text, and also when one of the page's templates does."""
    redirects: list[str] | None = None
    """None if they were not asked for."""
    to_sections: Sequence[str] = ()
    """Those of them that lead to a section."""

    @property
    def names(self) -> list[str]:
        return [self.title, *(self.redirects or ())]


Entries = dict[str, Entry | None]
"""By normalised title, with redirects followed. None for a missing page, a disambiguation page or a non-article."""


class Catalogue:
    """Asks about a title once, so it shows the wiki as it was during one command."""

    def __init__(self, wiki: Wiki, cache: LiveCache, whole_wiki_articles: int) -> None:
        self._whole_wiki_articles = whole_wiki_articles
        self._wiki = wiki
        self._cache = cache
        self._checked: Entries = {}

    def look_up(
        self, titles: Collection[str], *, redirects: bool = False, text: bool = False, max_age: float = 0
    ) -> Entries:
        """As they are now, or were up to `max_age` seconds ago. With `text`, their texts are then at hand."""
        titles = sorted(titles)
        if titles and self.every_title is not None:
            found = {title: self._checked.get(title) for title in titles}
        else:
            known = self._recall(titles, max_age) | {it: self._checked[it] for it in titles if it in self._checked}
            found = {title: it for title, it in known.items() if not (redirects and it and it.redirects is None)}
        unknown = [title for title in titles if title not in found]
        # A page whose text may be cached is asked for without it first. A new one comes whole at once.
        found |= self._ask(list(self._recall(unknown)) if text else unknown, redirects=redirects, text=False)
        if text:
            lacking = self.without_text(filter(None, found.values()))
            wanted = [title for title in titles if title not in found or ((it := found[title]) and it.title in lacking)]
            found |= self._ask(wanted, redirects=redirects, text=True)
        return {title: found.get(title) for title in titles}

    def unchecked(self, titles: Iterable[str]) -> set[str]:
        return set(titles) - self._checked.keys()

    def text(self, article: Entry) -> str:
        return self._cache.text(article.title)

    def without_text(self, articles: Iterable[Entry]) -> dict[str, Entry]:
        """Those whose text would have to be fetched."""
        by_title = {article.title: article for article in articles}
        kept = self._cache.sha1s(by_title)
        return {title: article for title, article in by_title.items() if kept.get(title) != article.sha1}

    def recheck_texts(self, first: Collection[str]) -> None:
        """Drops the kept texts that the wiki no longer shows: of these, and then of those unchecked for longest.

        It is no use of a text, so it doesn't keep one for longer.
        """
        kept = [title for title in self._cache.titles_with_text() if title not in self._checked]
        times = self._cache.get("rechecked", kept)
        for batch in self._wiki.batches(sorted(kept, key=lambda title: (title not in first, times.get(title, 0)))):
            pages = self._wiki.pages(batch, prop="revisions", rvprop="sha1")
            shown = {title: page["revisions"][-1]["sha1"] for title, page in pages.items() if page.get("revisions")}
            self._cache.drop_other_texts(dict.fromkeys(batch, "") | shown)
            self._cache.put("rechecked", dict.fromkeys(batch, time.time()))

    def at_random(self) -> Iterator[Entry]:
        """Random articles, of which an unchanged wiki gives the same ones in the same order."""
        for reply in lists.at_random(self._wiki, **self._fields(redirects=False, text=False)):
            listed = {title: self._entry(page, False) for title, page in merged_pages([reply]).items()}
            self._remember(listed)
            yield from sorted(filter(None, listed.values()), key=lambda entry: crc32(entry.title.encode()))

    @cached_property
    def every_title(self) -> list[str] | None:
        """Of the articles, if the wiki is small. Its own count of them can be far too low."""
        if self._wiki.article_count > self._whole_wiki_articles:
            return None
        every = {"generator": "allpages", "gapfilterredir": "nonredirects", "gaplimit": "max"}
        requests = 1 + self._whole_wiki_articles // ARTICLES_A_LISTING_REQUEST
        listed: Entries = {}
        for namespace in self._wiki.site.content_namespaces:
            fields = self._fields(redirects=True, text=False)
            replies = self._wiki.query_within(requests, gapnamespace=namespace, **every, **fields)
            listed |= {title: self._entry(page, True) for title, page in merged_pages(replies or ()).items()}
            if replies is None or len(listed) > self._whole_wiki_articles:
                return None
        self._remember(listed, all_there_is=True)
        return sorted(title for title, entry in listed.items() if entry)

    def _ask(self, titles: Collection[str], *, redirects: bool, text: bool) -> Entries:
        found: Entries = {}
        # What can't be an article is never sent to the wiki: it may be a reader's search.
        titles = [title for title in titles if self._wiki.site.is_article(title) and not NOT_IN_TITLES.search(title)]
        task = f"{'Fetching' if text else 'Checking'} {len(titles):,} pages"
        with progress(task, len(titles)) if len(titles) > QUIET_TITLES else nullcontext(lambda _: None) as advance:
            for batch, size in self._affordable(titles) if text else zip(self._wiki.batches(titles), repeat(0)):
                with self._wiki.budget.foreseeing(size) if text else nullcontext():
                    pages = self._wiki.pages(batch, follow=True, **self._fields(redirects=redirects, text=text))
                articles = {title: self._entry(pages.get(title), redirects) for title in batch}
                self._remember(articles)
                self._cache.put_texts(
                    (it.title, it.sha1, _text(pages[title])) for title, it in articles.items() if it and text
                )
                found |= articles
                advance(len(batch))
        return found

    def _affordable(self, titles: list[str]) -> Iterator[tuple[list[str], int]]:
        """Batches with the size of their texts, which is asked for first once a reply could break the budget."""
        budget = self._wiki.budget
        for batch in self._wiki.batches(titles):
            if budget.left.max_megabytes > LARGEST_REPLY:
                yield batch, 0
                continue
            lengths = {title: it.length if it else 0 for title, it in self.look_up(batch).items()}
            while batch:
                sizes = list(accumulate(lengths[title] + BESIDE_A_TEXT for title in batch))
                count = max(bisect_right(sizes, budget.left.max_megabytes * MEGABYTE), 1)
                yield batch[:count], sizes[count - 1]
                batch = batch[count:]

    def _remember(self, found: Entries, *, all_there_is: bool = False) -> None:
        found = found | {article.title: article for article in found.values() if article}
        self._cache.put(ARTICLE, {title: article and asdict(article) for title, article in found.items()})
        sha1s = {title: it.sha1 if it and it.title == title else "" for title, it in found.items()}
        self._cache.drop_other_texts(sha1s, all_there_is=all_there_is)
        for title, article in found.items():
            for name in [title, *article.names] if article else [title]:
                known = self._checked.get(name)
                # A second look, made for the text alone, must not forget the redirects.
                if not (known and article and known.sha1 == article.sha1 and article.redirects is None):
                    self._checked[name] = article

    def _recall(self, titles: Iterable[str], max_age: float = float("inf")) -> Entries:
        facts = self._cache.get(ARTICLE, titles, max_age) if max_age else {}
        return {title: fact and Entry(**fact) for title, fact in facts.items()}

    def _fields(self, *, redirects: bool, text: bool) -> dict[str, object]:
        spaces = list(self._wiki.site.content_namespaces)
        of_redirects = {"rdnamespace": spaces, "rdprop": "title|fragment", "rdlimit": "max"}
        return {
            "prop": "info|pageprops|revisions" + ("|redirects" if redirects else ""),
            "ppprop": "disambiguation",
            "rvprop": "sha1|content" if text else "sha1",
            "rvslots": "main",
            **(of_redirects if redirects else {}),
        }

    def _entry(self, page: Json | None, with_redirects: bool) -> Entry | None:
        if not page or page["ns"] not in self._wiki.site.content_namespaces or page.get("contentmodel") != "wikitext":
            return None
        if page.get("redirect") or "disambiguation" in page.get("pageprops", {}) or not page.get("revisions"):
            return None
        redirects = sorted(redirect["title"] for redirect in page.get("redirects", ())) if with_redirects else None
        partial = sorted(redirect["title"] for redirect in page.get("redirects", ()) if redirect.get("fragment"))
        return Entry(page["title"], page["revisions"][-1]["sha1"], page["length"], page["touched"], redirects, partial)


def as_pages(found: Entries, text: Callable[[Entry], str] | None) -> Iterator[Page]:
    """The articles, and a redirect for each of their other names. With no way to read them, the articles are empty."""
    articles = {name: article for title, article in found.items() if article for name in (*article.names, title)}
    for title, article in sorted(articles.items()):
        if title == article.title:
            yield Page(title, text(article) if text else "")
        else:
            yield Page(title, "", article.title + "#" * (title in article.to_sections))


def _text(page: Json) -> str:
    return str(page["revisions"][-1]["slots"]["main"].get("content", ""))
