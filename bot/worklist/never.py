"""The list, kept by editors, of targets, sources and phrases never to suggest."""

import re
from dataclasses import dataclass

from bot.worklist.marks import QUOTED, vocabulary
from miner.site import Site
from miner.wikitext.links import LINK

ENTRY = re.compile(r"^[*# \t]*+([^:：\n*#]+)[:：](.+)$", re.MULTILINE)
IN_QUOTES = re.compile(r"\s*[\"“„«「](.+?)[\"”“»」]")


@dataclass(frozen=True)
class NeverList:
    targets: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    phrases: frozenset[str] = frozenset()
    """In lower case."""

    def forbids(self, source: str, target: str, anchor: str) -> bool:
        return source in self.sources or target in self.targets or anchor.lower() in self.phrases


def read_never_list(site: Site, text: str) -> NeverList:
    """Lines such as `* target: [[Water]]`. A comment may follow a link, or a phrase in quotation marks."""
    kinds = {
        word: kind for kind in ("target", "source", "phrase") for word in vocabulary(site.language, f"never_{kind}")
    }
    found: dict[str, set[str]] = {kind: set() for kind in kinds.values()}
    for written, value in ENTRY.findall(QUOTED.sub("", text)):
        keyword = written.strip(" '").lower()
        kind = kinds.get(keyword) or kinds.get(keyword.removesuffix("s"))
        if kind == "phrase":
            quoted = IN_QUOTES.match(value)
            found[kind].add(" ".join((quoted[1] if quoted else value).lower().split()))
        elif kind:
            # Only the first link counts: later ones belong to the comment or its signature.
            linked = LINK.search(value)
            found[kind].add(site.title(linked[1] if linked else value))
    return NeverList(frozenset(found["target"]), frozenset(found["source"]), frozenset(found["phrase"]))
