"""Finds the articles of proposals on the live wiki, wherever they have moved."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from bot.wiki.client import Wiki
from bot.wiki.replies import Json

TALK_NAMESPACE = 1
FIELDS = {"prop": "info|revisions|pageprops", "rvprop": "ids", "ppprop": "disambiguation"}


class ArticleInfo(NamedTuple):
    id: int
    title: str
    revision: int
    previous_revision: int
    disambiguates: bool


def by_title(wiki: Wiki, titles: Collection[str]) -> dict[str, ArticleInfo]:
    """Follows redirects, and leaves out what doesn't end on an article."""
    pages = wiki.pages(titles, follow=True, **FIELDS)
    return {title: article for title, page in pages.items() if (article := _article(page))}


def by_id(wiki: Wiki, titles: Mapping[int, str]) -> dict[int, ArticleInfo]:
    """Takes page ids with their last known titles, which find the pages that were merged, or deleted and made anew."""
    pages: dict[int, Json] = {}
    for batch in wiki.batches(map(str, titles)):
        for reply in wiki.query(pageids=batch, **FIELDS):
            for part in reply.get("pages", ()):
                pages[part["pageid"]] = pages.get(part["pageid"], {}) | part
    found = {page_id: article for page_id, page in pages.items() if (article := _article(page))}
    lost = {
        page_id: pages.get(page_id, {}).get("title", title) for page_id, title in titles.items() if page_id not in found
    }
    successors = by_title(wiki, lost.values())
    return found | {page_id: successors[title] for page_id, title in lost.items() if title in successors}


def spellings(wiki: Wiki, titles: Collection[str]) -> dict[str, set[str]]:
    """Each title with the redirects to it."""
    pages = wiki.pages(titles, prop="redirects", rdprop="title", rdnamespace=0, rdlimit="max")
    return {
        title: {title, *(alias["title"] for alias in pages.get(title, {}).get("redirects", ()))} for title in titles
    }


def talk_page(wiki: Wiki, title: str) -> str:
    return f"{wiki.namespace_names[TALK_NAMESPACE]}:{title}"


def _article(page: Json) -> ArticleInfo | None:
    if page.get("ns") != 0 or page.get("redirect") or not page.get("revisions"):
        return None
    latest = page["revisions"][0]
    disambiguates = "disambiguation" in page.get("pageprops", {})
    return ArticleInfo(page["pageid"], page["title"], latest["revid"], latest["parentid"], disambiguates)
