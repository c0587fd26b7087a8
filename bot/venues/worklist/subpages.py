"""Which page of the worklist a new row goes to, and the links between the pages."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count

from bot.venues.worklist.inert import inert
from bot.venues.worklist.rows import table_row
from bot.venues.worklist.sheet import HEAD
from bot.wiki.articles import talk_page
from bot.wiki.client import Wiki
from config.errors import SettingsError
from config.messages import message, reworded
from config.settings import PostingSettings
from miner.wikitext.site import CATEGORY, TEMPLATE, Site
from storage.records import Proposal

FULL_BYTES = 500_000  # a quarter of MediaWiki's limit
PAGE_LINKS = re.compile(r'(<div class="desirelines-pages">.*?)(</div>)')


class Subpages:
    def __init__(self, wiki: Wiki, worklist: str, others: Collection[str], settings: PostingSettings) -> None:
        """`others` are the names of the store's venues, any of which may be a subpage of this one."""
        self._wiki = wiki
        self._worklist = worklist
        self._lists_below = tuple(f"{other}/" for other in others if other.startswith(f"{worklist}/"))
        self._most_rows = settings.rows_per_page
        self._topics = dict(self._topic(written) for written in settings.divide)
        """The subpage for each category or template."""

    def owns(self, title: str) -> bool:
        return f"{title}/".startswith(f"{self._worklist}/") and not f"{title}/".startswith(self._lists_below)

    def is_list_page(self, title: str) -> bool:
        first_pages = {self._worklist, *self._topics.values()}
        parent, _, last = title.rpartition("/")
        return title in first_pages or (parent in first_pages and last.isdecimal())

    def existing(self) -> list[str]:
        return [title for title in subpages_of(self._wiki, self._worklist) if self.owns(title)]

    def place(
        self, new: Sequence[Proposal], rows: Counter[str], sizes: Counter[str], foreign: Collection[str]
    ) -> list[tuple[str, Proposal]]:
        """Gives each new row the first of its topic's pages with room. Takes what each page holds already."""
        first_pages = self._first_pages({proposal.pair.source for proposal in new})
        placed = []
        for proposal in new:
            first = first_pages[proposal.pair.source]
            pages = (first if number == 1 else f"{first}/{number}" for number in count(1))
            usable = (page for page in pages if page not in foreign)
            page = next(page for page in usable if rows[page] < self._most_rows and sizes[page] < FULL_BYTES)
            rows[page] += 1
            sizes[page] += len(table_row(self._wiki.site, proposal).encode())
            placed.append((page, proposal))
        return placed

    def _first_pages(self, sources: Collection[str]) -> dict[str, str]:
        """For each article, the page of the first topic that it or its talk page has, or else the worklist itself."""
        talk_pages = {talk_page(self._wiki, source): source for source in sources}
        having: dict[str, set[str]] = {source: set() for source in sources}
        for prop, prefix, namespace in (("categories", "cl", CATEGORY), ("templates", "tl", TEMPLATE)):
            for batch in self._wiki.batches(
                topic for topic in self._topics if self._wiki.site.namespace(topic) == namespace
            ):
                query = {"prop": prop, prefix + prop: batch, prefix + "limit": "max"}
                for title, page in self._wiki.pages([*sources, *talk_pages], follow=False, **query).items():
                    having[talk_pages.get(title, title)] |= {used["title"] for used in page.get(prop, ())}
        return {
            source: next((page for topic, page in self._topics.items() if topic in topics), self._worklist)
            for source, topics in having.items()
        }

    def _topic(self, written: str) -> tuple[str, str]:
        site = self._wiki.site
        title = site.title(written.strip("[]{} "))
        namespace = site.namespace(title)
        if namespace not in (0, CATEGORY, TEMPLATE) or not title:
            raise SettingsError(f"divide: {written!r} is neither a category nor a WikiProject's banner")
        name = site.title(title.partition(":")[2]) if namespace else title
        return f"{self._wiki.namespace_names[namespace or TEMPLATE]}:{name}", f"{self._worklist}/{name}"


def subpages_of(wiki: Wiki, title: str) -> list[str]:
    namespace, prefix = wiki.site.namespace(title), title.partition(":")[2] + "/"
    replies = wiki.query(list="allpages", apnamespace=namespace, apprefix=prefix, aplimit="max")
    return [page["title"] for reply in replies for page in reply["allpages"]]


def with_page_links(site: Site, text: str, worklist: str, pages: Sequence[str]) -> str:
    """Adds the links that are missing to the line above the table. One to a page's former title is mended."""
    labels = {
        page: page.removeprefix(f"{worklist}/") if page.startswith(f"{worklist}/") else page.rpartition("/")[2]
        for page in pages
    }
    links = []
    text = PAGE_LINKS.sub(lambda line: reworded(site.language, "worklist.more_pages", line[0]), text, count=1)
    for page, label in labels.items():
        present, ending = PAGE_LINKS.search(text), f"|{inert(label)}]]"
        former = present and re.search(rf"\[\[([^\[\]|]+){re.escape(ending)}", present[1])
        if former and former[1] not in pages:
            text = text.replace(former[0], f"[[{page}{ending}", 1)
        elif f"[[{page}|" not in text:
            links.append(f"[[{page}{ending}")
    if not links:
        return text
    if PAGE_LINKS.search(text):
        return PAGE_LINKS.sub(lambda line: " · ".join([line[1], *links]) + line[2], text, count=1)
    label = message(site.language, "worklist.more_pages")
    line = f'<div class="desirelines-pages">{label} {" · ".join(links)}</div>\n'
    return HEAD.sub(lambda head: line + head[0], text, count=1)
