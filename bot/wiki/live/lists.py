"""The lists that a wiki keeps: categories, uses of templates, backlinks, search hits and page views."""

import logging
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live.cache import DAY, KEPT_SECONDS, LiveCache
from bot.wiki.replies import ApiError, Json
from config.errors import BudgetSpentError, SettingsError, TemporaryError
from config.wikimedia import is_wikimedia
from miner.knowledge.questions import LARGEST_CATEGORY, MOST_BACKLINKS
from miner.pages.languages import prefix_of
from miner.wikitext.site import CATEGORY, Site, last_part, split_qualifier

log = logging.getLogger(__name__)

MOST_MEMBERS = 50_000
MOST_CATEGORIES = 1_000
SPECIAL_PAGE_REQUESTS = 10
BACKLINKS_A_TARGET = 100
VIEW_DAYS, VIEWS_A_BATCH = 30, 50
DAYS_SHARE = 500
AROUND_THE_SITE = re.compile(r"^\w*:?//|(?:/w|/wiki)?(?:/index\.php)?(?:/|\?title=)\$1$")
MOST_SIMILAR = 20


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
    """Also the pages that were imported, or moved here from another namespace. A title may have become a redirect."""
    since = datetime.now(UTC) - timedelta(days=days)
    new = {"rctype": "new", "rcshow": "!redirect", "rcnamespace": _articles(wiki), "rcprop": "title", "rclimit": "max"}
    titles = [change["title"] for change in islice(_listed(wiki, "recentchanges", rcend=since, **new), MOST_MEMBERS)]
    # The creation log goes further back than the recent changes, but it lists new redirects too.
    oldest = next(_listed(wiki, "recentchanges", rcdir="newer", rcprop="timestamp", rclimit=1), {}).get("timestamp")
    arrived = set(titles)
    for namespace in _articles(wiki):
        arrived.update(event["title"] for event in _logged(wiki, "create", since, oldest, namespace))
        arrived.update(event["title"] for event in _logged(wiki, "import", since, None, namespace))
    for move in reversed(_logged(wiki, "move", since)):
        to = move.get("params", {}).get("target_title")
        if to and (move["title"] in arrived or not wiki.site.is_article(move["title"])):
            arrived.discard(move["title"])
            arrived.add(to)
    others = wiki.pages(sorted(filter(wiki.site.is_article, arrived.difference(titles))), prop="info")
    return [*titles, *(title for title, page in others.items() if not page.get("redirect"))]


def logged_since(wiki: Wiki, since: datetime) -> set[str]:
    """The pages that were deleted, or had versions hidden. Suppression has no public log."""
    return {event["title"] for event in _logged(wiki, "delete", since)}


def _logged(
    wiki: Wiki, kind: str, since: datetime, until: str | None = None, namespace: int | None = None
) -> list[Json]:
    """The log's entries of this kind, the newest first."""
    if until and datetime.fromisoformat(until) <= since:
        return []
    which = {"letype": kind, "lestart": until, "leend": since, "lenamespace": namespace}
    events = _listed(wiki, "logevents", **which, leprop="title|details", lelimit="max")
    return [event for event in islice(events, MOST_MEMBERS) if "title" in event]


def days_share(wiki: Wiki, cache: LiveCache) -> list[str]:
    """Some of the articles, by title. Each day's go on from the last day's, and start again at the end."""
    today = int(time.time() // DAY)
    titles: list[str] = []
    for namespace in map(str, _articles(wiki)):
        day, start, following = cache.get("share", [namespace], KEPT_SECONDS).get(namespace, (today, "", ""))
        start = start if day == today else following
        pages = {"apnamespace": namespace, "apfilterredir": "nonredirects", "aplimit": DAYS_SHARE}
        reply = wiki.request("query", list="allpages", apfrom=start or None, **pages)
        cache.put("share", {namespace: (today, start, reply.get("continue", {}).get("apcontinue", ""))})
        titles += [page["title"] for page in reply["query"]["allpages"]]
    return titles


def on_special_page(wiki: Wiki, name: str, requests: int = SPECIAL_PAGE_REQUESTS) -> list[str]:
    """A large wiki cuts such a list short, and may have made it days ago."""
    replies = islice(wiki.query(list="querypage", qppage=name, qplimit="max"), requests)
    rows = (row for reply in replies for row in reply.get("querypage", {}).get("results", ()))
    return [row["title"] for row in rows if row["ns"] in wiki.site.content_namespaces]


def prominent(wiki: Wiki) -> list[str]:
    """The most viewed pages where the wiki tells, or else the most linked, or else the first by title."""
    viewed: list[Json] = []
    with optional("page views"):
        viewed.extend(islice(_listed(wiki, "mostviewed", pvimlimit="max"), 1000 * wiki.has_page_views))
    titles = [page["title"] for page in viewed if page["ns"] in wiki.site.content_namespaces]
    first = _listed(wiki, "allpages", apfilterredir="nonredirects", aplimit="max")
    return titles or on_special_page(wiki, "Mostlinked") or [page["title"] for page in islice(first, 5000)]


def at_random(wiki: Wiki, **fields: object) -> Iterator[Json]:
    """Replies with every article in a random order, which is always the same: the wiki numbers each at its creation."""
    from_the_start = {"grncontinue": "0.0|0.0|0|0"}
    return wiki.query(generator="random", grnnamespace=_articles(wiki), grnlimit=500, **from_the_start, **fields)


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


def survey(wiki: Wiki, words: str, target: str) -> tuple[int | None, list[str]]:
    """In one request: how many articles hold the words, if the search tells, and some of those that link the target."""
    search = {"srsearch": f'"{_searchable(words)}"', "srwhat": "text", "srnamespace": _articles(wiki), "srlimit": 1}
    links = {"bltitle": target, "blnamespace": _articles(wiki), "bllimit": MOST_BACKLINKS}
    found = wiki.request("query", list="search|backlinks", srprop="", **search, **links)["query"]
    return found.get("searchinfo", {}).get("totalhits"), [page["title"] for page in found.get("backlinks", ())]


def mentioning(wiki: Wiki, name: str, names: Sequence[str]) -> list[str]:
    """The articles in which one search finds that name, best first, less those that link any of the target's names."""
    name = split_qualifier(wiki.site.bare_title(name))[0]
    words = _searchable(name if wiki.site.is_wikipedia else last_part(name))
    if "CirrusSearch" in wiki.extensions:
        target = names[0].replace('"', '\\"')
        search = f'"{words}"~ -linksto:"{target}"'
    else:
        search = f"{words}*" if words.isalpha() else f'"{words}"'
    hits = {"generator": "search", "gsrsearch": search, "gsrwhat": "text", "gsrnamespace": _articles(wiki)}
    links = {"prop": "links", "pltitles": list(names[: wiki.batch_size]), "pllimit": "max"}
    pages = merged_pages(islice(wiki.query(**hits, **links, gsrlimit=500), 1)).values()
    return [page["title"] for page in sorted(pages, key=lambda page: page.get("index", 0)) if not page.get("links")]


def language_prefix(wiki: Wiki, other: Site) -> str:
    """That of the wiki's links to the other one. Off Wikimedia, its interwiki table may have any code for it."""
    if is_wikimedia(wiki.api_url):
        return prefix_of(other)
    table = wiki.request("query", meta="siteinfo", siprop="interwikimap")["query"]["interwikimap"]
    address = AROUND_THE_SITE.sub("", other.article_url)
    fitting = [row["prefix"] for row in table if "language" in row and AROUND_THE_SITE.sub("", row["url"]) == address]
    return prefix_of(other) if prefix_of(other) in fitting or not fitting else str(fitting[0])


def language_links(wiki: Wiki, cache: LiveCache, prefix: str, max_age: float) -> Iterator[list[str]]:
    """Every article that has one, with its title there. Each reply is kept, so that the next command gets further."""
    position: Json | None = {}
    while position is not None:
        key = f"{prefix}|{position}"
        if not (part := cache.get("language links", [key], max_age).get(key)):
            every = {"list": "langbacklinks", "lbllang": prefix, "lblprop": "lltitle", "lbllimit": "max"}
            reply = wiki.request("query", **every, **position)
            pages = (page for page in reply["query"]["langbacklinks"] if not page.get("redirect"))
            part = [[it["title"], it["lltitle"]] for it in pages if it["ns"] in _articles(wiki)], reply.get("continue")
            cache.put("language links", {key: part})
        rows, position = part
        yield from rows


def similar(wiki: Wiki, title: str) -> list[str]:
    """The articles whose texts are most like this one's, where the search can tell."""
    search = {"srsearch": f"morelike:{title}", "srnamespace": _articles(wiki), "srprop": "", "srlimit": MOST_SIMILAR}
    found: list[Json] = []
    with optional("the wiki's search"):
        found.extend(islice(_listed(wiki, "search", **search), MOST_SIMILAR * ("CirrusSearch" in wiki.extensions)))
    return [page["title"] for page in found]


def in_small_categories(wiki: Wiki, names: Sequence[str]) -> list[str]:
    """Their articles, those of the smallest first."""
    asked = {"list": "categorymembers", "cmnamespace": _articles(wiki), "cmlimit": LARGEST_CATEGORY}
    replies = (wiki.request("query", cmtitle=f"Category:{name}", **asked) for name in names)
    members = [reply["query"]["categorymembers"] for reply in replies if "continue" not in reply]
    return [page["title"] for pages in sorted(members, key=len) for page in pages]


def views(wiki: Wiki, titles: Sequence[str], requests: int) -> dict[str, int]:
    """In the last 30 days. A request may tell of as few as five titles, so the later ones may be left out.

    The wiki goes through a batch by the alphabet, so the batches are small. Its nulls mean that it failed.
    """
    batches = (titles[start : start + VIEWS_A_BATCH] for start in range(0, len(titles), VIEWS_A_BATCH))
    replies = (reply for batch in batches for reply in wiki.query(titles=batch, prop="pageviews", pvipdays=VIEW_DAYS))
    found: list[Json] = []
    with optional("page views"):
        found.extend(islice(replies, requests))
    days = {title: page.get("pageviews", {}).values() for title, page in merged_pages(found).items()}
    return {title: sum(filter(None, counts)) for title, counts in days.items() if set(counts) - {None}}


@contextmanager
def optional(service: str) -> Iterator[None]:
    """Search and page views are services of their own, and a run is worth having without them."""
    try:
        yield
    except BudgetSpentError:
        raise
    except (ApiError, TemporaryError) as error:
        log.warning("Going on without %s: %s", service, error)


def _searchable(words: str) -> str:
    return words.replace('"', " ").replace("\\", " ")


def _listed(wiki: Wiki, name: str, **params: object) -> Iterator[Json]:
    return (row for reply in wiki.query(list=name, **params) for row in reply.get(name, ()))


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
