"""Scores the pairs whose source doesn't name the target, and says where and why each might be linked."""

from collections.abc import Iterator, Sequence
from functools import cache

import polars as pl
from scipy.sparse import csr_array
from scipy.special import expit

from miner.knowledge.profiles import title_columns
from miner.knowledge.questions import Knowledge
from miner.knowledge.sample import Sample
from miner.mentions.check import Batch
from miner.mentions.ties import in_words, said_of
from miner.proposing import unmentioned
from miner.ranking.borrowing import borrowed
from miner.ranking.closeness import Sides, connection_signals
from miner.ranking.placing import best_places
from miner.ranking.scorer import (
    BORROWING_WITHOUT_WORDS,
    CONNECTED,
    RIGHT,
    WITHOUT_WORDS,
    after_borrowing,
    weights_of,
    with_outputs,
)
from miner.records import Document
from miner.traces.demand import OtherWikis
from miner.wikitext.links import category_names
from miner.wikitext.markup import without_inert_parts

FEW_ARTICLES = 500
"""On a smaller wiki, a few links would make any target seem as well known as a major country."""
CONNECTIONS = pl.Schema(
    dict.fromkeys(["source", "target", "anchor", "quote", "ties", "lender"], pl.String())
    | dict.fromkeys(["start", "end"], pl.Int32())
    | dict.fromkeys(["score", "worthwhile", "density"], pl.Float64())
    | dict.fromkeys(["is_everyday", "is_connected"], pl.Boolean())
)
"""`worthwhile` is the chance that editors link the two unasked.

`ties` says why the two belong together. They are connected if the target links or names the source.
"""


def described_pairs(
    knowledge: Knowledge, documents: Sequence[Document], pairs: pl.DataFrame
) -> Iterator[tuple[Batch, pl.DataFrame, Sides]]:
    """What `unmentioned` finds, with the titles as `source` and `target`, and the target's id as `page`."""
    for batch, found in unmentioned(knowledge, documents, pairs):
        sources = pl.Series([document.title for document in batch.documents]).gather(found["text"])
        titles = {"source": sources, "target": batch.lexicon.corpus.titles.gather(found["target"])}
        yield batch, found.select("is_everyday", page="target", **titles), Sides.of(knowledge.sample, batch, found)


def connections(
    knowledge: Knowledge,
    documents: Sequence[Document],
    pairs: pl.DataFrame,
    least: float,
    lenders: OtherWikis | None = None,
) -> pl.DataFrame:
    """Those that score at least so much, as CONNECTIONS."""
    sample, parts = knowledge.sample, [CONNECTIONS.to_frame()]
    for batch, found, sides in described_pairs(knowledge, documents, pairs):
        signals = connection_signals(sample, batch, sides)
        if knowledge.is_whole and len(sample.titles) < FEW_ARTICLES:
            signals = signals.drop("target_prominence")
        signals = with_outputs(signals, map(weights_of, WITHOUT_WORDS))
        # What editors would add unasked, they add when asked.
        signals = signals.with_columns(pl.max_horizontal(RIGHT, CONNECTED))
        chances = expit(signals.select(RIGHT, CONNECTED).cast(pl.Float64).to_numpy())
        found = found.with_columns(score=chances[:, 0], worthwhile=chances[:, 1], anchor=pl.lit(""))
        found = found.with_columns(density=signals["source_density_share"].exp())
        found = found.with_columns(lender=None)
        if lenders:
            known = borrowed(lenders, found, batch.documents, pairs, least)
            log_odds = after_borrowing(known.with_columns(signals[RIGHT]), weights_of(BORROWING_WITHOUT_WORDS))
            # Nobody writes a sentence for the sake of a year or a major country.
            score = pl.when(known["kind"].is_null()).then(expit(log_odds.cast(pl.Float64)))
            found = found.with_columns(known["lender"], score=score)
        if (kept := (found["score"] >= least).fill_null(False).to_numpy()).any():
            found, sides = found.filter(kept), sides._replace(s=sides.s[kept], t=sides.t[kept])
            ends = best_places(sample, knowledge.site, batch.prose, sides)
            found = found.with_columns(start=ends, end=ends).hstack(_ties(sample, batch, found, sides))
            parts.append(found.select(CONNECTIONS.names()).cast(CONNECTIONS))
    return pl.concat(parts)


def _ties(sample: Sample, batch: Batch, found: pl.DataFrame, sides: Sides) -> pl.DataFrame:
    site, read = batch.lexicon.corpus.site, cache(batch.lexicon.corpus.document)
    said = said_of(batch.lexicon, list(map(read, found["page"])), list(map(site.subject, found["source"])))
    filed = [
        (row, name)
        for row, document in enumerate(batch.documents)
        for name in category_names(site, without_inert_parts(document.text))
    ]
    targets = sides.targets.profiles
    categories = pl.DataFrame(filed, {"row": pl.Int32, "title": pl.String}, orient="row")
    links = batch.links.to_articles.filter(~pl.col("title").str.contains(r"\d"))  # Dates say nothing.
    shared = (
        _shared(categories, sides, targets.categories, sample.by_category),
        _shared(links, sides, targets.links, sample.by_link),
    )
    ties = [in_words(site.language, *row) for row in zip(found["target"], said, *shared, strict=True)]
    return pl.DataFrame({"ties": ties, "quote": [it.sentence for it in said], "is_connected": list(map(any, said))})


def _shared(own: pl.DataFrame, sides: Sides, theirs: csr_array, holders: csr_array) -> list[list[str]]:
    """For each pair, the titles among its source's `own` that its target has too, the rarest first."""
    own = own.select(pl.col("row").cast(pl.Int32), "title").unique(maintain_order=True)
    columns = title_columns(pl.int_range(len(own), eager=True), own["title"].hash(), len(own)).indices
    own = own.with_columns(column=columns, count=holders.indptr[columns + 1] - holders.indptr[columns])
    pairs, columns = theirs[sides.t].nonzero()
    both = pl.DataFrame({"pair": pairs, "row": sides.s[pairs], "column": columns}).join(own, ["row", "column"])
    titles = dict(both.sort("count", "title").group_by("pair").agg("title").iter_rows())
    return [titles.get(pair, []) for pair in range(len(sides.t))]
