"""Which page of the worklist a new row goes to, and the links between the pages."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from bot.venues.worklist.inert import inert
from bot.venues.worklist.sheet import HEAD
from bot.wiki.articles import talk_page
from bot.wiki.client import Wiki
from config.errors import SettingsError
from config.messages import messages
from config.settings import PostingSettings
from miner.wikitext.site import CATEGORY, TEMPLATE, Site

FULL_BYTES = 500_000  # a quarter of MediaWiki's limit
PAGE_LINKS = re.compile(r'(<div class="desirelines-pages">.*?)(</div>)')


class Layout:
    def __init__(self, wiki: Wiki, worklist: str, settings: PostingSettings) -> None:
        self._wiki = wiki
        self._worklist = worklist
        self._most_rows = settings.rows_per_page
        self._topics = dict(self._topic(written) for written in settings.divide)
        """The subpage for each category or template."""
        self._rows: Counter[str] = Counter()
        self._bytes: Counter[str] = Counter()

    def is_list_page(self, title: str) -> bool:
        first_pages = {self._worklist, *self._topics.values()}
        parent, _, last = title.rpartition("/")
        return title in first_pages or (parent in first_pages and last.isdecimal())

    def start(self, rows: Mapping[str, int], sizes: Mapping[str, int]) -> None:
        """Takes what each page will hold before any row is added."""
        self._rows, self._bytes = Counter(rows), Counter(sizes)

    def place(self, first_page: str, line: str) -> str:
        """The first of a topic's pages with room. A row never moves, so that it can't be lost or doubled on the way."""
        pages = (first_page if number == 1 else f"{first_page}/{number}" for number in count(1))
        page = next(page for page in pages if self._rows[page] < self._most_rows and self._bytes[page] < FULL_BYTES)
        self._rows[page] += 1
        self._bytes[page] += len(line.encode())
        return page

    def first_pages(self, sources: Collection[str]) -> dict[str, str]:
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


def with_page_links(site: Site, text: str, worklist: str, pages: Sequence[str]) -> str:
    """Adds the links that are missing to the line above the table."""
    labels = {
        page: page.removeprefix(f"{worklist}/") if page.startswith(f"{worklist}/") else page.rpartition("/")[2]
        for page in pages
    }
    links = [f"[[{page}|{inert(label)}]]" for page, label in labels.items() if f"[[{page}|" not in text]
    if not links:
        return text
    if PAGE_LINKS.search(text):
        return PAGE_LINKS.sub(lambda line: " · ".join([line[1], *links]) + line[2], text, count=1)
    label = messages(site.language, "worklist")["more_pages"]
    line = f'<div class="desirelines-pages">{label} {" · ".join(links)}</div>\n'
    return HEAD.sub(lambda head: line + head[0], text, count=1)
