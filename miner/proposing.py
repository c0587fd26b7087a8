"""From documents to the edits that would link their mentions."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

import polars as pl

from miner.knowledge.questions import Knowledge, are_hopeless
from miner.knowledge.usage import Treatment
from miner.mentions.check import SCHEMA, Batch, Wanted, check, search
from miner.mentions.phrases import batches
from miner.mentions.record import mention_at
from miner.mentions.rejections import Rejection
from miner.records import Document, Mention
from miner.wikitext.prose import read_prose
from miner.wikitext.site import Site


def propose(
    knowledge: Knowledge,
    documents: Sequence[Document],
    wanted: Wanted,
    tolerated: Collection[Rejection] = (),
    most: int = 1,
    *,
    hopeful: bool = False,
) -> Iterator[tuple[Batch, pl.DataFrame]]:
    """The mentions that `search` and `check` find, a batch of documents at a time. `wanted` has been sifted.

    `hopeful` leaves out the pairs whose every hit is hopeless. They are half the work, and 1% of a list.
    """
    lexicon, sources = knowledge.lexicon(wanted), set(wanted.pairs["source"])
    documents = [document for document in documents if document.title in sources]
    for part in batches([len(document.text) for document in documents]):
        batch = search(lexicon, documents[part], wanted)
        if hopeful:
            batch = batch._replace(hits=_hopeful(batch, knowledge))
        if len(mentions := check(batch, knowledge, tolerated, most)):
            yield batch, mentions


def first_mentions(knowledge: Knowledge, documents: Sequence[Document], wanted: Wanted) -> pl.DataFrame:
    """Each pair's first mention that breaks no rule."""
    return pl.concat([SCHEMA.to_frame(), *(mentions for _, mentions in propose(knowledge, documents, wanted))])


def edits(site: Site, rows: pl.DataFrame, documents: Mapping[str, Document]) -> list[Mention]:
    """For rows of mentions, in their order. Each document is parsed once."""
    places = rows.select("source", "start", "end", "target").with_row_index().sort("source")
    found: dict[int, Mention] = {}
    for source, group in groupby(places.iter_rows(), key=lambda row: row[1]):
        prose = read_prose(site, documents[source].text, plain=documents[source].links is not None)
        found |= {index: mention_at(site, prose, start, end, target) for index, _, start, end, target in group}
    return [found[index] for index in range(len(rows))]


def _hopeful(batch: Batch, knowledge: Knowledge) -> pl.DataFrame:
    hits = batch.hits
    counts = knowledge.sample.usage.of_phrases(batch.words, hits["first"].to_numpy(), hits["last"].to_numpy())
    # With a capital the words may be a name, and so another matter.
    alike = counts[range(len(hits)), :, batch.words.capitals(hits["first"].to_numpy())]
    has_hope = pl.Series(~are_hopeless(alike[:, Treatment.LINKED], alike.sum(axis=1)))
    return hits.with_columns(hope=has_hope).filter(pl.col("hope").any().over("text", "target")).drop("hope")
