"""The text check on a corpus's own articles."""

from collections.abc import Iterable

import polars as pl

from miner.knowledge.whole import WholeWiki
from miner.mentions.check import Wanted
from miner.pages.corpus import Corpus
from miner.proposing import edits, first_mentions
from miner.records import Document, Mention, Pair


def mentions_of(corpus: Corpus, pairs: Iterable[tuple[str, str | None]]) -> pl.DataFrame:
    """Each pair's first mention that breaks no rule. A target of None is any."""
    wanted = pl.DataFrame(list(pairs), dict.fromkeys(Pair._fields, pl.String), orient="row")
    return first_mentions(WholeWiki(corpus), list(_sources(corpus, wanted).values()), Wanted(wanted))


def edits_of(corpus: Corpus, mentions: pl.DataFrame) -> list[Mention]:
    return edits(corpus.site, mentions, _sources(corpus, mentions))


def _sources(corpus: Corpus, rows: pl.DataFrame) -> dict[str, Document]:
    titles = rows["source"].unique(maintain_order=True)
    return dict(zip(titles, map(corpus.document, corpus.ids(titles).tolist()), strict=True))
