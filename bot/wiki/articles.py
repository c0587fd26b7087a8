"""Finds the articles of proposals on the live wiki, wherever they have moved."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from bot.wiki.client import Wiki
from bot.wiki.replies import Json
from miner.wikitext.links import LINK
from miner.wikitext.site import Site

REDIRECT = re.compile(r"\s*[#＃]\w+\s*:?\s*")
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
    return {title: article for title, page in pages.items() if (article := _article(wiki, page))}


def by_id(wiki: Wiki, titles: Mapping[int, str]) -> dict[int, ArticleInfo]:
    """Takes page ids with their last known titles, which find the pages that were deleted and made anew.

    A page that has become a redirect is left out: it may be back tomorrow, and where it leads is another article.
    """
    replies = (reply for batch in wiki.batches(map(str, titles)) for reply in wiki.query(pageids=batch, **FIELDS))
    pages: dict[int, Json] = {}
    for part in (part for reply in replies for part in reply.get("pages", ())):
        pages[part["pageid"]] = pages.get(part["pageid"], {}) | part
    found = {page_id: article for page_id, page in pages.items() if (article := _article(wiki, page))}
    lost = {page_id: title for page_id, title in titles.items() if page_id not in found}
    successors = {
        title: _article(wiki, page) for title, page in wiki.pages(lost.values(), follow=False, **FIELDS).items()
    }
    return found | {page_id: article for page_id, title in lost.items() if (article := successors.get(title))}


def spellings(wiki: Wiki, titles: Collection[str]) -> dict[str, set[str]]:
    """Each title with the redirects to it."""
    content = list(wiki.site.content_namespaces)
    pages = wiki.pages(titles, prop="redirects", rdprop="title", rdnamespace=content, rdlimit="max")
    return {
        title: {title, *(alias["title"] for alias in pages.get(title, {}).get("redirects", ()))} for title in titles
    }


def talk_page(wiki: Wiki, title: str) -> str:
    return f"{wiki.namespace_names[wiki.site.namespace(title) + 1]}:{wiki.site.bare_title(title)}"


def redirect_target(site: Site, text: str) -> str:
    """For an old version, of which the API doesn't tell. Empty if it is no redirect."""
    keyword = REDIRECT.match(text)
    link = keyword and LINK.match(text, keyword.end())
    return site.title(link[1]) if link else ""


def _article(wiki: Wiki, page: Json) -> ArticleInfo | None:
    if page.get("ns") not in wiki.site.content_namespaces or page.get("redirect") or not page.get("revisions"):
        return None
    latest = page["revisions"][0]
    disambiguates = "disambiguation" in page.get("pageprops", {})
    return ArticleInfo(page["pageid"], page["title"], latest["revid"], latest["parentid"], disambiguates)
