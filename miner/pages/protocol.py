"""The one way in which the miner reads pages."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import polars as pl

from miner.pages.corpus import Corpus
from miner.records import Pair
from miner.wikitext.site import Site


class Page(NamedTuple):
    """An article, or a redirect to one."""

    title: str
    text: str
    redirect: str | None = None
    saved: str = ""
    """When, as a dump writes it. Of two pages with one title the newer counts."""
    links: Sequence[str] | None = None
    """The titles that a plain text links to. None for wikitext, which holds its own links."""


class Pages(Protocol):
    @property
    def site(self) -> Site: ...

    def corpus(self, pairs: pl.DataFrame) -> Corpus:
        """A corpus that can judge these (source, target) rows. A dump gives all it has, the live wiki fetches."""

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        """The pairs that the wiki's link table holds, directly or through a redirect. Only a live wiki knows."""
