"""Which pages may name an article, so that a search for links to it need not read the whole wiki."""

from pathlib import Path

import numpy as np
import polars as pl

from config.rules import rules_for
from miner.mentions.phrases import Ids, Lexicon, Targets, batches
from miner.pages.columns import pair_key
from miner.pages.corpus import Corpus
from miner.progress import progress
from miner.wikitext.prose import decode_in_place

VERSION = 1
SMALL = 5_000_000
"""Characters. Reading so many is as quick as looking them up."""


def pages_that_may_name(corpus: Corpus, targets: Ids) -> Ids:
    """Every page that names one of the targets without linking it is among these."""
    if not (folder := index_names(corpus)):
        return np.arange(len(corpus.lengths), dtype=np.int32)
    found = pl.scan_parquet(folder / "*.parquet").filter(pl.col("target").is_in(pl.Series(targets).implode()))
    return found.select(pl.col("page").unique().sort()).collect().to_series().to_numpy()


def index_names(corpus: Corpus, lexicon: Lexicon | None = None) -> Path | None:
    """Once for each index that is kept. Nothing is parsed or confirmed, so markup and look-alikes count too."""

    def fill(folder: Path) -> None:
        phrases = lexicon or Lexicon.of(Targets(corpus), rare=True)
        targets, everything = phrases.phrases["target"].to_numpy(), np.arange(len(corpus.lengths), dtype=np.int32)
        parts = batches(corpus, everything)
        with progress("Noting which pages name which articles", len(parts)) as advance:
            for number, pages in enumerate(parts):
                words = phrases.reader.read([decode_in_place(corpus.text(page)) for page in pages.tolist()])
                found, (rows, linked) = phrases.table.matches(words), corpus.links[pages].nonzero()
                named = pl.Series(pair_key(targets[found.phrases], pages[words.texts[found.first]])).unique().sort()
                keys = named.filter(~named.is_in(pl.Series(pair_key(linked, pages[rows])).implode())).to_numpy()
                pairs = pl.DataFrame({"target": (keys >> 32).astype(np.int32), "page": keys.astype(np.int32)})
                pairs.write_parquet(folder / f"{number}.parquet")
                advance(1)

    version = VERSION, rules_for(corpus.site.language).version
    return corpus.derived("names", version, fill) if corpus.lengths.sum() > SMALL else None
