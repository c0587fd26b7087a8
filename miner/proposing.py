"""From documents to the edits that would link their mentions, and to the pairs that have no words to link."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import polars as pl

from miner.knowledge.questions import Knowledge, are_hopeless
from miner.knowledge.usage import Treatment
from miner.mentions.check import SCHEMA, Batch, Wanted, check, search, translated_targets
from miner.mentions.page import Checks, SourcePage
from miner.mentions.phrases import Filter, Lexicon
from miner.mentions.record import mention_at
from miner.mentions.rejections import EVERYDAY, Rejection
from miner.numbers import batches
from miner.pages.columns import pair_key
from miner.records import Document, Mention
from miner.traces.demand import PAIR
from miner.wikitext.prose import decode_in_place, read_prose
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


def unmentioned(
    knowledge: Knowledge, documents: Sequence[Document], pairs: pl.DataFrame
) -> Iterator[tuple[Batch, pl.DataFrame]]:
    """The pairs whose source neither links nor names the target, a batch of documents at a time.

    The titles are articles' own. The rows have `text` and `target` as hits do, and whether the target `is_everyday`.
    """
    both_ways = pl.concat([pairs.select(PAIR), pairs.select(source="target", target="source")])
    lexicon, sources = knowledge.lexicon(Wanted(both_ways)), set(pairs["source"])
    documents = [document for document in documents if document.title in sources]
    for part in batches([len(document.text) for document in documents]):
        batch = search(lexicon, documents[part], Wanted(pairs))
        if len(found := _unnamed(batch, pairs, knowledge)):
            yield batch, found


def named_anywhere(lexicon: Lexicon, documents: Sequence[Document], wanted: Filter | None = None) -> pl.DataFrame:
    """Hits in the whole text, also in tables, templates and references. Without words that seldom mean the target."""
    hits = lexicon.hits(lexicon.reader.read([decode_in_place(document.text) for document in documents]), wanted)
    return hits.filter(pl.Series([lexicon.fits[fit].phrase.established for fit in hits["fit"]], dtype=pl.Boolean))


def first_mentions(knowledge: Knowledge, documents: Sequence[Document], wanted: Wanted) -> pl.DataFrame:
    """Each pair's first mention that breaks no rule."""
    return pl.concat([SCHEMA.to_frame(), *(mentions for _, mentions in propose(knowledge, documents, wanted))])


def edits(site: Site, rows: pl.DataFrame, documents: Mapping[str, Document]) -> list[Mention]:
    """For rows of mentions, in their order. Each document is parsed once."""
    places = rows.select("source", "start", "end", "link").with_row_index().sort("source")
    found: dict[int, Mention] = {}
    for source, group in groupby(places.iter_rows(), key=lambda row: row[1]):
        prose = read_prose(site, documents[source].text, plain=documents[source].links is not None)
        found |= {index: mention_at(site, prose, start, end, link) for index, _, start, end, link in group}
    return [found[index] for index in range(len(rows))]


def _hopeful(batch: Batch, knowledge: Knowledge) -> pl.DataFrame:
    hits = batch.hits
    counts = knowledge.sample.usage.of_phrases(batch.words, hits["first"].to_numpy(), hits["last"].to_numpy())
    # With a capital the words may be a name, and so another matter.
    alike = counts[range(len(hits)), :, batch.words.capitals(hits["first"].to_numpy())]
    has_hope = pl.Series(~are_hopeless(alike[:, Treatment.LINKED], alike.sum(axis=1)))
    return hits.with_columns(hope=has_hope).filter(pl.col("hope").any().over("text", "target")).drop("hope")


def _unnamed(batch: Batch, pairs: pl.DataFrame, knowledge: Knowledge) -> pl.DataFrame:
    lexicon, documents, corpus = batch.lexicon, batch.documents, batch.lexicon.corpus
    site, titles = corpus.site, pl.DataFrame({"source": [document.title for document in documents]})
    rows = titles.with_row_index("text").join(pairs, "source", maintain_order="left_right")
    rows = rows.select("text", target=corpus.ids(rows["target"])).filter(pl.col("target") >= 0)
    keys = pair_key(rows["text"].to_numpy(), rows["target"].to_numpy())
    anywhere = named_anywhere(lexicon, documents, lambda texts, targets: np.isin(pair_key(texts, targets), keys))
    own = [(row, it) for row, title in enumerate(titles["source"]) for it in (site.subject(title), site.main_page)]
    linked = pl.concat(
        [batch.links.to_articles.select("row", "title"), pl.DataFrame(own, ["row", "title"], orient="row")],
        how="vertical_relaxed",
    )
    likely = _hopeful(batch, knowledge)  # A rare anchor is no name where the wiki all but never links those words.
    taken = [pair_key(hits["text"].to_numpy(), hits["target"].to_numpy()) for hits in (likely, anywhere)]
    taken.append(pair_key(linked["row"].to_numpy(), corpus.ids(linked["title"])))
    rows = rows.filter(~np.isin(keys, np.concatenate(taken))).unique(maintain_order=True)
    checks = Checks(site, plain=documents[0].links is not None)
    pages = [SourcePage(checks, site.subject(it.title), text) for it, text in zip(documents, batch.prose, strict=True)]
    against = [set(pages[text].pair_rejections(lexicon.targets[target])) for text, target in rows.iter_rows()]
    rows = rows.with_columns(is_everyday=pl.Series(map(bool, against), dtype=pl.Boolean))
    translated = translated_targets(batch, rows, knowledge)
    kept = [found <= EVERYDAY and row[:2] not in translated for found, row in zip(against, rows.rows(), strict=True)]
    return rows.filter(pl.Series(kept, dtype=pl.Boolean))
