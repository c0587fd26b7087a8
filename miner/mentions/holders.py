"""Which pages may name an article, at less than half the cost of reading their prose."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from config.rules import rules_for
from miner.mentions.inflection import keys_version
from miner.mentions.phrases import Ids, Lexicon
from miner.numbers import batches
from miner.pages.columns import pair_key
from miner.progress import tracked
from miner.wikitext.markup import extensions
from miner.wikitext.prose import decode_in_place

VERSION = 2
SMALL = 5_000_000
"""Characters. Reading so many is as quick as looking them up."""
QUICKEST_BATCH = 500_000
"""Characters. The arrays for so many stay in the processor's cache."""


def possible_names(lexicon: Lexicon, texts: Sequence[str]) -> pl.DataFrame:
    """`target` and `row`, a text's place. Nothing is confirmed, so most markup and look-alikes count too."""
    targets, keys = lexicon.phrases["target"].to_numpy(), [np.empty(0, np.int64)]
    for part in batches(list(map(len, texts)), QUICKEST_BATCH):
        shown = texts[part] if lexicon.corpus.plain else map(_without_extensions, texts[part])
        words = lexicon.reader.read(list(map(decode_in_place, shown)))
        found = lexicon.table.matches(words)
        keys.append(pair_key(targets[found.phrases], part.start + words.texts[found.first]))
    different = pl.Series(np.concatenate(keys)).unique().sort().to_numpy()
    return pl.DataFrame({"target": (different >> 32).astype(np.int32), "row": different.astype(np.int32)})


def _without_extensions(text: str) -> str:
    """References are no prose, and hold half of a long article's text and most of its rare words."""
    edges = [0, *(edge for start, end in extensions(text) if end for edge in (start, end)), len(text)]
    return " ".join([text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])


def pages_that_may_name(lexicon: Lexicon, targets: Ids) -> Ids:
    """Every page of the lexicon's corpus that names one of the targets without linking it is among these."""
    if not (folder := index_names(lexicon)):
        return np.arange(len(lexicon.corpus.lengths), dtype=np.int32)
    found = pl.scan_parquet(folder / "*.parquet").filter(pl.col("target").is_in(pl.Series(targets).implode()))
    return found.select(pl.col("page").unique().sort()).collect().to_series().to_numpy()


def index_names(lexicon: Lexicon) -> Path | None:
    """Notes which articles hold which names, once for each index that is kept."""
    corpus = lexicon.corpus

    def fill(folder: Path) -> None:
        for part in tracked("Noting which pages name which articles", batches(corpus.lengths)):
            named = possible_names(lexicon, list(map(corpus.text, range(part.start, part.stop))))
            linked = pl.DataFrame(dict(zip(["row", "target"], corpus.links[part].nonzero(), strict=True)))
            named = named.join(linked.cast(pl.Int32), ["row", "target"], "anti", maintain_order="left")
            named.select("target", page=pl.col("row") + part.start).write_parquet(folder / f"{part.start}.parquet")

    version = VERSION, keys_version(rules_for(corpus.site.language))
    return corpus.derived("names", version, fill) if corpus.lengths.sum() > SMALL else None
