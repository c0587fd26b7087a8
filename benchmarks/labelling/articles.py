"""A dump's articles, and the split that keeps measuring apart from fitting."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from miner.pages.dump import read_pages, read_site
from miner.wikitext.site import Site

PARTS = 10
BACKTEST_PART, TEST_PART = 0, 1
UNNAMED_DUMPS = {"enwiki-2007-wikispeedia": "pages-articles"}


def part_of(source: str) -> int:
    """The same on every wiki, so that an article and its later versions fall together."""
    return zlib.crc32(source.encode()) % PARTS


def group_of(source: str) -> str:
    """Nothing is ever fitted to a source of the test group."""
    return {BACKTEST_PART: "backtest", TEST_PART: "test"}.get(part_of(source), "training")


def dump_of(data: Path, wiki: str) -> Path:
    """A wiki is named after its dump: `gdwiki-2009-07`."""
    if dump := next(data.rglob(f"{UNNAMED_DUMPS.get(wiki, wiki)}.xml.bz2"), None):
        return dump
    raise FileNotFoundError(f"{data} holds no {wiki}.xml.bz2")


@dataclass(frozen=True)
class Articles:
    site: Site
    texts: dict[str, str]
    redirects: dict[str, str]
    """As written, with the section."""

    @classmethod
    def read(cls, dump: Path) -> Self:
        site = read_site(dump)
        pages = [page for page in read_pages(dump, site, lambda _: None) if site.is_article(page.title)]
        texts = {page.title: page.text for page in pages if page.text and not page.redirect}
        return cls(site, texts, {page.title: page.redirect for page in pages if page.redirect})

    def resolved(self, written: str) -> str:
        title = self.site.title(written)
        return self.site.title(self.redirects.get(title, title))

    def section_for(self, words: str, target: str) -> str:
        """Of the target, if the words are a redirect to one."""
        return self.redirects.get(self.site.title(words), "").partition("#")[2] * (self.resolved(words) == target)

    def titles_in(self, group: str) -> list[str]:
        return sorted(title for title in self.texts if group_of(title) == group)
