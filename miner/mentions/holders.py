"""Which pages may name an article, so that a search for links to it need not read the whole wiki."""

from pathlib import Path

import numpy as np
import polars as pl

from config.rules import rules_for
from miner.mentions.phrases import Ids, Lexicon, Targets, batches
from miner.pages.columns import pair_key
from miner.pages.corpus import IDS, Corpus
from miner.progress import progress
from miner.wikitext.markup import extensions
from miner.wikitext.prose import decode_in_place

VERSION = 1
SMALL = 5_000_000
"""Characters. Reading so many is as quick as looking them up."""
QUICKEST_BATCH = 500_000
"""Characters. The arrays for so many stay in the processor's cache."""


def pages_that_may_name(corpus: Corpus, targets: Ids) -> Ids:
    """Every page that names one of the targets without linking it is among these."""
    if not (folder := index_names(corpus)):
        return np.arange(len(corpus.lengths), dtype=np.int32)
    found = pl.scan_parquet(folder / "*.parquet").filter(pl.col("target").is_in(pl.Series(targets).implode()))
    return found.select(pl.col("page").unique().sort()).collect().to_series().to_numpy()


def pairs_that_may_name(lexicon: Lexicon, pairs: pl.DataFrame) -> pl.DataFrame:
    """The same for a few pairs and with no index, at less than half the cost of reading their prose."""
    sources, targets = (pairs[side].to_numpy() for side in IDS)
    parts = batches(lexicon.corpus, np.unique(sources), size=QUICKEST_BATCH)
    named = [_possible_names(lexicon, pages) for pages in parts]
    return pairs.filter(pl.Series(pair_key(targets, sources)).is_in(pl.concat(named).implode()))


def _possible_names(lexicon: Lexicon, pages: Ids) -> pl.Series:
    """Sorted keys of a target and a page. Nothing is confirmed, so most markup and look-alikes count too."""
    texts = map(lexicon.corpus.text, pages.tolist())
    texts = texts if lexicon.corpus.plain else map(_without_extensions, texts)
    words = lexicon.reader.read(list(map(decode_in_place, texts)))
    found, targets = lexicon.table.matches(words), lexicon.phrases["target"].to_numpy()
    return pl.Series(pair_key(targets[found.phrases], pages[words.texts[found.first]])).unique().sort()


def _without_extensions(text: str) -> str:
    """References are no prose, and hold half of a long article's text and most of its rare words."""
    edges = [0, *(edge for start, end in extensions(text) if end for edge in (start, end)), len(text)]
    return " ".join([text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])


def index_names(corpus: Corpus, lexicon: Lexicon | None = None) -> Path | None:
    """Once for each index that is kept."""

    def fill(folder: Path) -> None:
        phrases = lexicon or Lexicon.of(Targets(corpus), rare=True)
        parts = batches(corpus, np.arange(len(corpus.lengths), dtype=np.int32))
        with progress("Noting which pages name which articles", len(parts)) as advance:
            for number, pages in enumerate(parts):
                named, (rows, linked) = _possible_names(phrases, pages), corpus.links[pages].nonzero()
                keys = named.filter(~named.is_in(pl.Series(pair_key(linked, pages[rows])).implode())).to_numpy()
                pairs = pl.DataFrame({"target": (keys >> 32).astype(np.int32), "page": keys.astype(np.int32)})
                pairs.write_parquet(folder / f"{number}.parquet")
                advance(1)

    version = VERSION, rules_for(corpus.site.language).version
    return corpus.derived("names", version, fill) if corpus.lengths.sum() > SMALL else None
