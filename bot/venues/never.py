"""The list, kept by editors, of targets, sources and phrases never to suggest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.wiki import articles
from bot.wiki.client import Wiki
from bot.wiki.history import versions
from config.messages import vocabulary
from miner.wikitext.links import LINK
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import Site

KINDS = ("target", "source", "phrase")
ENTRY = re.compile(r"^[*# \t]*+([^:：\n*#]+)[:：](.+)$")
BARE_ENTRY = re.compile(r"[*#]+\s*([\[\"“„«「].+)")
IN_QUOTES = re.compile(r"\s*[\"“„«「](.+?)[\"”“»」]")


@dataclass(frozen=True)
class NeverList:
    targets: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    phrases: frozenset[str] = frozenset()
    """In lower case."""

    def forbids(self, source: str, target: str, anchor: str) -> bool:
        return source in self.sources or target in self.targets or anchor.lower() in self.phrases


def never_list(wiki: Wiki, title: str) -> NeverList:
    """As a logged-in user last left it, with its titles followed through moves and redirects."""
    page = wiki.read([title], follow=True).get(title)
    history = versions(wiki, page, since=0, most=50, newest_first=True) if page else ()
    listed = read_never_list(wiki.site, next((version.text for version in history if version.user), ""))
    found = articles.by_title(wiki, listed.targets | listed.sources)
    targets, sources = (
        titles | {found[title].title for title in titles & found.keys()} for titles in (listed.targets, listed.sources)
    )
    return NeverList(targets, sources, listed.phrases)


def read_never_list(site: Site, text: str) -> NeverList:
    """Lines such as `* target: [[Water]]`. A comment may follow a link, or a phrase in quotation marks."""
    found: dict[str, set[str]] = {kind: set() for kind in KINDS}
    for kind, value in _entries(site, without_inert_parts(text, "")):
        if kind == "phrase":
            quoted = IN_QUOTES.match(value)
            found[kind].add(" ".join((quoted[1] if quoted else value).lower().split()))
        else:
            # Only the first link counts: later ones belong to the comment or its signature.
            linked = LINK.search(value)
            found[kind].add(site.title(linked[1] if linked else value))
    return NeverList(frozenset(found["target"]), frozenset(found["source"]), frozenset(found["phrase"]))


def _entries(site: Site, text: str) -> Iterator[tuple[str, str]]:
    """Each entry's kind and the rest of its line. With no keyword, a link is what its heading says, or a target."""
    kinds = {word: kind for kind in KINDS for word in vocabulary(site.language, f"never_{kind}")}

    def kind_named(written: str) -> str | None:
        keyword = written.strip(" '=").lower()
        return kinds.get(keyword) or kinds.get(keyword.removesuffix("s"))

    section: str | None = "target"
    for line in text.split("\n"):
        if line.startswith("="):
            section = kind_named(line)
        elif bare := BARE_ENTRY.match(line):
            if section:
                yield "phrase" if IN_QUOTES.match(bare[1]) else section, bare[1]
        elif (entry := ENTRY.match(line)) and (kind := kind_named(entry[1])):
            yield kind, entry[2]
