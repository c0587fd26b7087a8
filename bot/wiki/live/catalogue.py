"""Which articles exist, under which names and in which revision."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live import lists
from bot.wiki.live.cache import DAY, HOUR, KEPT_SECONDS, LiveCache
from bot.wiki.replies import Json
from miner.pages.corpus import Page
from miner.progress import progress

# A listing names 500 pages a request, or as many redirects.
ARTICLES_A_LISTING_REQUEST = 200
QUIET_TITLES, LATELY = 500, 2_000
TARGET_SECONDS = HOUR
BACKGROUND_SECONDS = 7 * DAY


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

    @property
    def names(self) -> list[str]:
        return [self.title, *(self.redirects or ())]


Entries = dict[str, Entry | None]
"""By normalised title, with redirects followed. None for a missing page, a disambiguation page or a non-article."""


class Catalogue:
    """Asks about a title once, so it shows the wiki as it was during one run."""

    def __init__(self, wiki: Wiki, cache: LiveCache, whole_wiki_articles: int) -> None:
        self._whole_wiki_articles = whole_wiki_articles
        self._wiki = wiki
        self._cache = cache
        self._checked: Entries = {}

    def sources(self, titles: Collection[str], *, text: bool = True) -> Entries:
        """Always as they are now."""
        return self._complete(titles, self.at_hand(titles), redirects=False, text=text)

    def targets(self, titles: Collection[str], *, text: bool = True, max_age: float = TARGET_SECONDS) -> Entries:
        """With their redirects. On a large wiki, as they were up to `max_age` seconds ago, unless just come or gone."""
        known = {title: page for title, page in self.at_hand(titles).items() if not page or page.redirects is not None}
        recalled = self._recall([title for title in titles if title not in known], max_age, redirects=True)
        recent = {
            title: page
            for title, page in recalled.items()
            if self._come_or_gone.isdisjoint([title, page and page.title])
        }
        return self._complete(titles, recent | known, redirects=True, text=text)

    def background(self, titles: Collection[str]) -> Entries:
        """Pages that only inform the mention check. On a large wiki, as they were up to a week ago."""
        known = self._recall(titles, BACKGROUND_SECONDS, redirects=False) | self.at_hand(titles)
        return self._complete(titles, known, redirects=False, text=True)

    def existing(self, titles: Collection[str]) -> Entries:
        """The same without their texts."""
        known = self._recall(titles, BACKGROUND_SECONDS, redirects=False) | self.at_hand(titles)
        return self._complete(titles, known, redirects=False, text=False)

    def cached(self, titles: Collection[str]) -> Entries:
        """Those whose text an earlier request brought, however long ago."""
        known = self._recall(titles, KEPT_SECONDS, redirects=False) | self.at_hand(titles)
        with_text = self._cache.with_text(article.sha1 for article in known.values() if article)
        return {title: article for title, article in known.items() if article and article.sha1 in with_text}

    def at_hand(self, titles: Collection[str]) -> Entries:
        """What this run has learned already, which for a small wiki is everything."""
        if titles and self.every_title is not None:
            return {title: self._checked.get(title) for title in titles}
        return {title: self._checked[title] for title in titles if title in self._checked}

    def text(self, article: Entry) -> str:
        return self._cache.text(article.sha1)

    @property
    def usual_length(self) -> int:
        """The mean of the articles met lately."""
        lengths = [entry.length for entry in islice(reversed(self._checked.values()), LATELY) if entry]
        return sum(lengths) // max(len(lengths), 1)

    def bytes_to_fetch(self, titles: Collection[str]) -> int:
        """For the texts of those that are at hand."""
        entries = list(filter(None, self.at_hand(titles).values()))
        cached = self._cache.with_text(entry.sha1 for entry in entries)
        return sum(entry.length for entry in entries if entry.sha1 not in cached)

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
        # What can't be an article is never sent to the wiki: it may be a reader's search.
        if not (titles := [title for title in titles if self._wiki.site.is_article(title)]):
            return found
        task = f"{'Fetching' if text else 'Checking'} {len(titles):,} pages"
        with progress(task, len(titles)) if len(titles) > QUIET_TITLES else nullcontext(lambda _: None) as advance:
            for batch in self._wiki.batches(titles):
                pages = self._wiki.pages(batch, follow=True, **self._fields(redirects=redirects, text=text))
                articles = {title: self._entry(pages.get(title), redirects) for title in batch}
                texts = {article.sha1: _text(pages[title]) for title, article in articles.items() if article and text}
                self._remember(articles, texts, redirects=redirects)
                found |= articles
                advance(len(batch))
        return found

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
        self._remember(listed, {}, redirects=True)
        return sorted(title for title, entry in listed.items() if entry)

    @cached_property
    def _come_or_gone(self) -> set[str]:
        return lists.come_or_gone(self._wiki, TARGET_SECONDS)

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

    def _fields(self, *, redirects: bool, text: bool) -> dict[str, object]:
        return {
            "prop": "info|pageprops|revisions" + ("|redirects" if redirects else ""),
            "ppprop": "disambiguation",
            "rvprop": "sha1|content" if text else "sha1",
            "rvslots": "main",
            **({"rdnamespace": list(self._wiki.site.content_namespaces), "rdlimit": "max"} if redirects else {}),
        }

    def _entry(self, page: Json | None, with_redirects: bool) -> Entry | None:
        if not page or page["ns"] not in self._wiki.site.content_namespaces or page.get("contentmodel") != "wikitext":
            return None
        if page.get("redirect") or "disambiguation" in page.get("pageprops", {}) or not page.get("revisions"):
            return None
        redirects = sorted(redirect["title"] for redirect in page.get("redirects", ())) if with_redirects else None
        return Entry(page["title"], page["revisions"][-1]["sha1"], page["length"], page["touched"], redirects)


def by_every_name(groups: list[Entries]) -> Entries:
    """Where groups disagree about a title, the earlier one counts: what is known of a source is the freshest."""
    articles: Entries = {}
    for found in groups:
        for title, article in found.items():
            for name in article.names if article else ():
                articles.setdefault(name, article)
            articles.setdefault(title, article)
    return articles


def as_pages(articles: Entries, text: Callable[[Entry], str] | None) -> Iterator[Page]:
    """Takes what `by_every_name` gives. With no way to read them, the articles are empty."""
    for title, article in sorted(articles.items()):
        if article and title != article.title:
            yield Page(title, "", redirect=article.title)
        elif article:
            yield Page(title, text(article) if text else "")


def _kind(redirects: bool) -> str:
    return "article with redirects" if redirects else "article"


def _text(page: Json) -> str:
    return str(page["revisions"][-1]["slots"]["main"].get("content", ""))
