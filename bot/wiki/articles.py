"""Finds the articles of proposals on the live wiki, wherever they have moved."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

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
    A draft counts as an article, for as long as it stays in its namespace or becomes one.
    """
    pages: dict[int, Json] = {}
    for part in wiki.by_ids("pageids", titles, **FIELDS):
        pages[part["pageid"]] = pages.get(part["pageid"], {}) | part
    found = {page_id: article for page_id, page in pages.items() if (article := _article(wiki, page, titles[page_id]))}
    lost = {page_id: title for page_id, title in titles.items() if page_id not in found}
    successors = {
        title: _article(wiki, page, title) for title, page in wiki.pages(lost.values(), follow=False, **FIELDS).items()
    }
    return found | {page_id: article for page_id, title in lost.items() if (article := successors.get(title))}


def titles_by_id(wiki: Wiki, kind: Literal["pageids", "revids"], ids: Iterable[int]) -> dict[int, str]:
    """The present titles of the pages that exist, in any namespace, by page id."""
    return {page["pageid"]: page["title"] for page in wiki.by_ids(kind, ids) if "title" in page}


def spellings(wiki: Wiki, titles: Collection[str]) -> dict[str, set[str]]:
    """Each title with the redirects to it."""
    pages = wiki.pages(titles, follow=False, prop="redirects", **_redirect_fields(wiki))
    return {title: _names(title, pages.get(title, {})) for title in titles}


def with_spellings(wiki: Wiki, titles: Collection[str]) -> tuple[dict[str, ArticleInfo], dict[str, set[str]]]:
    """What `by_title` gives, and the spellings of those articles' own titles, from the same requests. Drafts too."""
    fields = FIELDS | _redirect_fields(wiki) | {"prop": f"{FIELDS['prop']}|redirects"}
    pages = wiki.pages(titles, follow=True, **fields)
    found = {title: article for title, page in pages.items() if (article := _article(wiki, page, title))}
    return found, {article.title: _names(article.title, pages[title]) for title, article in found.items()}


def categories(wiki: Wiki, titles: Collection[str]) -> dict[str, list[str]]:
    """Also those that templates add."""
    pages = wiki.pages(sorted(titles), follow=True, prop="categories", cllimit="max")
    return {title: [found["title"] for found in page.get("categories", [])] for title, page in pages.items()}


def talk_page(wiki: Wiki, title: str) -> str:
    """Empty where the article's namespace has no talk pages."""
    number = wiki.site.namespace(title)
    name = wiki.namespace_names.get(number + 1)
    return f"{name}:{title.partition(':')[2] if number else title}" if name else ""


def redirect_target(site: Site, text: str) -> str:
    """For an old version, of which the API doesn't tell. Empty if it is no redirect."""
    keyword = REDIRECT.match(text)
    link = keyword and LINK.match(text, keyword.end())
    return site.title(link[1]) if link else ""


def _redirect_fields(wiki: Wiki) -> Json:
    return {"rdprop": "title", "rdnamespace": list(wiki.site.content_namespaces), "rdlimit": "max"}


def _names(title: str, page: Json) -> set[str]:
    return {title, *(alias["title"] for alias in page.get("redirects", ()))}


def _article(wiki: Wiki, page: Json, known_as: str = "") -> ArticleInfo | None:
    is_draft = wiki.is_draft(known_as) and page.get("ns") == wiki.site.namespace(known_as)
    if (
        not (is_draft or page.get("ns") in wiki.site.content_namespaces)
        or page.get("redirect")
        or not page.get("revisions")
    ):
        return None
    latest = page["revisions"][0]
    disambiguates = "disambiguation" in page.get("pageprops", {})
    return ArticleInfo(page["pageid"], page["title"], latest["revid"], latest["parentid"], disambiguates)
