"""Which articles exist, under which names and in which revision."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from functools import cached_property

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live.cache import DAY, HOUR, KEPT_SECONDS, LiveCache
from bot.wiki.replies import Json
from miner.progress import progress

# A listing names 500 pages a request, and a look-up by title only 50.
SMALL_WIKI_PAGES = 10_000
MOST_LISTING_REQUESTS = 25
TARGET_SECONDS = HOUR
BACKGROUND_SECONDS = 7 * DAY


@dataclass(frozen=True)
class Entry:
    """What the catalogue knows of one article."""

    title: str
    sha1: str
    touched: str
    """Changes with the text, and also when one of the page's templates does."""
    redirects: list[str] | None
    """None if they were not asked for."""

    @property
    def names(self) -> list[str]:
        return [self.title, *(self.redirects or ())]


Entries = dict[str, Entry | None]
"""By normalised title, with redirects followed. None for a missing page, a disambiguation page or a non-article."""


class Catalogue:
    """Asks about a title once, so it shows the wiki as it was during one run."""

    def __init__(self, wiki: Wiki, cache: LiveCache) -> None:
        self._wiki = wiki
        self._cache = cache
        self._checked: Entries = {}

    def sources(self, titles: Collection[str]) -> Entries:
        """Always as they are now, with their texts."""
        return self._complete(titles, self.at_hand(titles), redirects=False, text=True)

    def targets(self, titles: Collection[str], *, text: bool = True) -> Entries:
        """With their redirects. On a large wiki, as they were up to an hour ago."""
        known = {title: page for title, page in self.at_hand(titles).items() if not page or page.redirects is not None}
        recent = self._recall(titles, TARGET_SECONDS, redirects=True)
        return self._complete(titles, recent | known, redirects=True, text=text)

    def background(self, titles: Collection[str]) -> Entries:
        """Pages that only inform the mention check. On a large wiki, as they were up to a week ago."""
        known = self._recall(titles, BACKGROUND_SECONDS, redirects=False) | self.at_hand(titles)
        return self._complete(titles, known, redirects=False, text=True)

    def at_hand(self, titles: Collection[str]) -> Entries:
        """What this run has learned already, which for a small wiki is everything."""
        if titles and self.is_listed:
            return {title: self._checked.get(title) for title in titles}
        return {title: self._checked[title] for title in titles if title in self._checked}

    def text(self, article: Entry) -> str:
        return self._cache.text(article.sha1)

    def _complete(self, titles: Collection[str], found: Entries, *, redirects: bool, text: bool) -> Entries:
        """A page whose text may be cached is asked for without it first. A new one comes whole at once."""
        unknown = [title for title in titles if title not in found]
        seen_before = list(self._recall(unknown, KEPT_SECONDS, redirects=redirects))
        found |= self._look_up(seen_before if text else unknown, redirects=redirects, text=False)
        if text:
            cached = self._cache.with_text(article.sha1 for article in found.values() if article)
            settled = {title for title, article in found.items() if not article or article.sha1 in cached}
            found |= self._look_up([title for title in titles if title not in settled], redirects=redirects, text=True)
        return {title: found.get(title) for title in titles}

    def _look_up(self, titles: Collection[str], *, redirects: bool, text: bool) -> Entries:
        found: Entries = {}
        if not titles:
            return found
        with progress(f"{'Fetching' if text else 'Checking'} {len(titles):,} pages", len(titles)) as advance:
            for batch in self._wiki.batches(titles):
                pages = self._wiki.pages(batch, follow=True, **_fields(redirects=redirects, text=text))
                articles = {title: _article(pages.get(title), redirects) for title in batch}
                texts = {article.sha1: _text(pages[title]) for title, article in articles.items() if article and text}
                self._remember(articles, texts, redirects=redirects)
                found |= articles
                advance(len(batch))
        return found

    @cached_property
    def is_listed(self) -> bool:
        """Lists the whole wiki if it is small. Its own count of pages can be far too low."""
        if self._wiki.page_count > SMALL_WIKI_PAGES:
            return False
        every = {"generator": "allpages", "gapfilterredir": "nonredirects", "gaplimit": "max"}
        replies = self._wiki.query_within(MOST_LISTING_REQUESTS, **every, **_fields(redirects=True, text=False))
        if replies is None:
            return False
        listed = {title: _article(page, with_redirects=True) for title, page in merged_pages(replies).items()}
        self._remember(listed, {}, redirects=True)
        return True

    def _remember(self, found: Entries, texts: dict[str, str], *, redirects: bool) -> None:
        facts = {title: article and asdict(article) for title, article in found.items()}
        self._cache.put(_kind(redirects), facts, texts)
        for title, article in found.items():
            for name in [title, *article.names] if article else [title]:
                known = self._checked.get(name)
                # A second look, made for the text alone, must not forget the redirects.
                if not (known and article and known.sha1 == article.sha1 and article.redirects is None):
                    self._checked[name] = article

    def _recall(self, titles: Iterable[str], max_age: float, *, redirects: bool) -> Entries:
        facts = self._cache.get(_kind(redirects), titles, max_age)
        return {title: fact and Entry(**fact) for title, fact in facts.items()}


def _kind(redirects: bool) -> str:
    return "article with redirects" if redirects else "article"


def _fields(*, redirects: bool, text: bool) -> dict[str, object]:
    return {
        "prop": "info|pageprops|revisions" + ("|redirects" if redirects else ""),
        "ppprop": "disambiguation",
        "rvprop": "sha1|content" if text else "sha1",
        "rvslots": "main",
        **({"rdnamespace": 0, "rdlimit": "max"} if redirects else {}),
    }


def _article(page: Json | None, with_redirects: bool) -> Entry | None:
    if not page or page["ns"] != 0 or page.get("redirect") or page.get("contentmodel") != "wikitext":
        return None
    if "disambiguation" in page.get("pageprops", {}) or not page.get("revisions"):
        return None
    redirects = sorted(redirect["title"] for redirect in page.get("redirects", ())) if with_redirects else None
    return Entry(page["title"], page["revisions"][-1]["sha1"], page["touched"], redirects)


def _text(page: Json) -> str:
    return str(page["revisions"][-1]["slots"]["main"].get("content", ""))
