"""The lists that a wiki keeps: categories, uses of templates, backlinks, search hits and page views."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.replies import ApiError, Json
from config.errors import SettingsError
from miner.wikitext.site import CATEGORY, split_qualifier

log = logging.getLogger(__name__)

MOST_MEMBERS = 50_000
MOST_CATEGORIES = 1_000
SPECIAL_PAGE_REQUESTS = 10
BACKLINKS_A_TARGET = 100
VIEW_DAYS = 30


def in_category(wiki: Wiki, title: str, depth: int) -> list[str]:
    """A talk page stands for its article, since WikiProjects sort those."""
    namespaces = [*_with_talk(wiki), CATEGORY]
    seen, level, members = {title}, [title], []
    for levels_left in reversed(range(depth + 1)):
        below = []
        for category in level:
            for page in _listed(wiki, "categorymembers", cmtitle=category, cmnamespace=namespaces, cmlimit="max"):
                if page["ns"] != CATEGORY:
                    members.append(_subject(wiki, page))
                elif page["title"] not in seen:
                    seen.add(page["title"])
                    below.append(page["title"])
                _check_size(title, len(members))
        level = below
        if levels_left and len(seen) > MOST_CATEGORIES:
            raise SettingsError(f"{title} has more than {MOST_CATEGORIES:,} subcategories: lower category_depth")
    return members


def with_template(wiki: Wiki, title: str) -> list[str]:
    """The wiki files a use of a template's redirect under the template too."""
    template = wiki.pages([title], follow=True).get(title, {}).get("title", title)
    users = _listed(wiki, "embeddedin", eititle=template, einamespace=_with_talk(wiki), eilimit="max")
    members = [_subject(wiki, page) for page in islice(users, MOST_MEMBERS + 1)]
    _check_size(title, len(members))
    return members


def created_within(wiki: Wiki, days: int) -> list[str]:
    """As far back as the recent changes go. A page that has moved since has its first title here."""
    new = {"rctype": "new", "rcshow": "!redirect", "rcnamespace": _articles(wiki), "rcprop": "title", "rclimit": "max"}
    changes = _listed(wiki, "recentchanges", rcend=datetime.now(UTC) - timedelta(days=days), **new)
    return [change["title"] for change in islice(changes, MOST_MEMBERS)]


def on_special_page(wiki: Wiki, name: str, requests: int = SPECIAL_PAGE_REQUESTS) -> list[str]:
    """A large wiki cuts such a list short, and may have made it days ago."""
    replies = islice(wiki.query(list="querypage", qppage=name, qplimit="max"), requests)
    rows = (row for reply in replies for row in reply.get("querypage", {}).get("results", ()))
    return [row["title"] for row in rows if row["ns"] in wiki.site.content_namespaces]


def prominent(wiki: Wiki) -> list[str]:
    """The most viewed pages where the wiki tells, or else the most linked, or else the first by title."""
    viewed = _or_nothing(islice(_listed(wiki, "mostviewed", pvimlimit="max"), 1000)) if wiki.has_page_views else []
    titles = [page["title"] for page in viewed if page["ns"] in wiki.site.content_namespaces]
    first = _listed(wiki, "allpages", apfilterredir="nonredirects", aplimit="max")
    return titles or on_special_page(wiki, "Mostlinked") or [page["title"] for page in islice(first, 5000)]


def backlinks(wiki: Wiki, titles: Sequence[str], requests: int) -> dict[str, list[str]]:
    """A few articles that link each title. Titles that so many requests don't settle are left out.

    One title's thousands of backlinks can fill a reply, so the others are asked for again rather than continued.
    """
    found: dict[str, list[str]] = {}
    fields = {"lhnamespace": _articles(wiki), "lhshow": "!redirect", "lhprop": "title", "lhlimit": "max"}
    waiting = [title for batch in wiki.batches(titles) for title in batch]
    for _ in range(requests):
        if not (batch := waiting[: wiki.batch_size]):
            break
        reply = wiki.request("query", titles=batch, prop="linkshere", **fields)
        if "continue" not in reply:
            found |= {title: [] for title in batch}
        for title, page in merged_pages([reply["query"]]).items():
            if links := page.get("linkshere"):
                found[title] = [link["title"] for link in links[:BACKLINKS_A_TARGET]]
        waiting = [title for title in batch if title not in found] + waiting[len(batch) :]
    return found


def mentioning(wiki: Wiki, name: str, names: Sequence[str]) -> list[str]:
    """The articles in which one search finds that name, best first, less those that link any of the target's names."""
    words = split_qualifier(wiki.site.bare_title(name))[0].replace('"', " ").replace("\\", " ")
    if "CirrusSearch" in wiki.extensions:
        target = names[0].replace('"', '\\"')
        search = f'"{words}"~ -linksto:"{target}"'
    else:
        search = f"{words}*" if words.isalpha() else f'"{words}"'
    hits = {"generator": "search", "gsrsearch": search, "gsrwhat": "text", "gsrnamespace": _articles(wiki)}
    links = {"prop": "links", "pltitles": list(names[: wiki.batch_size]), "pllimit": "max"}
    pages = merged_pages(_or_nothing(islice(wiki.query(**hits, **links, gsrlimit=500), 1))).values()
    return [page["title"] for page in sorted(pages, key=lambda page: page.get("index", 0)) if not page.get("links")]


def views(wiki: Wiki, titles: Collection[str], requests: int) -> dict[str, int]:
    """In the last 30 days. A request may tell of as few as five titles, so the later ones may be left out."""
    batches = wiki.batches(titles)
    replies = (reply for batch in batches for reply in wiki.query(titles=batch, prop="pageviews", pvipdays=VIEW_DAYS))
    pages = merged_pages(_or_nothing(islice(replies, requests)))
    return {
        title: sum(filter(None, page["pageviews"].values())) for title, page in pages.items() if page.get("pageviews")
    }


def _listed(wiki: Wiki, name: str, **params: object) -> Iterator[Json]:
    return (row for reply in wiki.query(list=name, **params) for row in reply.get(name, ()))


def _or_nothing(replies: Iterable[Json]) -> list[Json]:
    """Search and page views are services of their own, and a run is worth having without them."""
    found: list[Json] = []
    try:
        found.extend(replies)
    except ApiError as error:
        log.warning("Going on, though %s", error)
    return found


def _articles(wiki: Wiki) -> list[int]:
    return list(wiki.site.content_namespaces)


def _with_talk(wiki: Wiki) -> list[int]:
    return [number for space in _articles(wiki) for number in (space, space + 1) if number in wiki.namespace_names]


def _subject(wiki: Wiki, page: Json) -> str:
    if page["ns"] % 2 == 0:
        return str(page["title"])
    return f"{wiki.namespace_names[page['ns'] - 1]}:{page['title'].partition(':')[2]}".removeprefix(":")


def _check_size(title: str, members: int) -> None:
    if members > MOST_MEMBERS:
        raise SettingsError(f"{title} leads to more than {MOST_MEMBERS:,} pages: name a smaller part, or use --pages")
