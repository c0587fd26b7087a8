"""Numbers about a mention's words and their place, which `Usage` and the style rules supply."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.mentions.check import FACTS, Batch
from miner.mentions.phrases import Lexicon
from miner.mentions.rejections import DOUBTS
from miner.mentions.targets import Origin
from miner.pages.terms import code_points
from miner.ranking.graph import Signals, row_products, table_of
from miner.ranking.usage import Usage

CONTEXT = 150
"""Characters on either side of the words that are compared with the target's article."""
DOUBT_SIGNALS = {f"doubt_{doubt.name.lower()}": doubt.name for doubt in sorted(DOUBTS, key=lambda doubt: doubt.name)}


def wording_signals(
    lexicon: Lexicon, usage: Usage, batch: Batch, mentions: pl.DataFrame, counted: NDArray[np.int8]
) -> pl.DataFrame:
    """For the mentions that `check` found in the batch. `counted` is as `Usage.signals` takes it, for every hit."""
    rows, pair = mentions["hit"].to_numpy(), ["text", "target"]
    different = batch.hits["fit"].unique()
    fits = [lexicon.fits[number] for number in different]
    exact = [fit.phrase.origin != Origin.ANCHOR and not fit.phrase.qualifier and not fit.inflected for fit in fits]
    hits = batch.hits.with_columns(
        earlier=pl.int_range(pl.len()).over(pair),
        exact=pl.col("fit").is_in(different.filter(pl.Series(exact, dtype=pl.Boolean)).implode()).sum().over(pair),
        alike=pl.len().over("text", "fit"),
    )[rows]
    lengths = pl.Series(lexicon.corpus.lengths[mentions["source_id"].to_numpy()])
    doubts = pl.col("rejections").str.split(" ").list
    checked = mentions.select(
        pl.col(FACTS).log1p(),
        mention_density=(pl.col("mention_count") / (lengths + 1)).log(),
        **{signal: doubts.contains(name) for signal, name in DOUBT_SIGNALS.items()},
    )
    groups = _place(batch, hits), _phrase(lexicon, batch, hits), usage.signals(batch.words, hits, counted[rows])
    return checked.cast(pl.Float32).hstack(table_of(*groups))


def _place(batch: Batch, hits: pl.DataFrame) -> Signals:
    words, first = batch.words, hits["first"].to_numpy()
    top = np.searchsorted(words.texts, hits["text"].to_numpy())
    openers = np.searchsorted(words.starts, np.flatnonzero(code_points(words.text) == ord("\n")))
    openers = openers[np.diff(openers, prepend=-1) > 0]
    yield "words_above", np.log1p(first - top)
    yield "paragraphs_above", np.log1p(openers.searchsorted(first, "right") - openers.searchsorted(top, "right"))
    yield "earlier_mentions", np.log1p(hits["earlier"].to_numpy())
    yield "exact_mentions", np.log1p(hits["exact"].to_numpy())
    yield "alike_mentions", np.log1p(hits["alike"].to_numpy())


def _phrase(lexicon: Lexicon, batch: Batch, hits: pl.DataFrame) -> Signals:
    """The index's counts are of the whole wiki, where `Usage` may have only a sample."""
    phrases = [lexicon.fits[number].phrase for number in hits["fit"]]
    count, total, holding = np.array([(it.count, it.total, it.occurrences) for it in phrases]).reshape(-1, 3).T
    yield "links_with_words", np.log1p(count)
    yield "share_of_links", (count + 0.2) / (total + 0.5)
    yield "share_linked", np.sqrt((total + 0.1) / (holding + 1))
    yield "pages_with_words", np.log1p(holding)
    traits = [lexicon.targets[target].traits for target in hits["target"]]
    yield "target_is_person", np.array([it.is_person for it in traits])
    yield "target_is_common", np.array([it.is_common for it in traits])
    words, corpus = batch.words, lexicon.corpus
    tops, bottoms = (words.text_starts[hits["text"].to_numpy() + end] for end in (0, 1))
    starts, ends = words.starts[hits["first"].to_numpy()], words.ends[hits["last"].to_numpy()]
    spans = np.column_stack([(starts - CONTEXT).clip(tops), starts, ends, (ends + CONTEXT).clip(max=bottoms)]).tolist()
    around = corpus.vectorize(pl.Series([f"{words.text[a:b]} {words.text[c:d]}" for a, b, c, d in spans]))
    places = np.arange(len(spans), dtype=np.int32)
    yield "context_in_target", np.sqrt(row_products(corpus.terms, hits["target"].to_numpy(), around, places))
