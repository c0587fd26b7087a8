"""Which titles to ask a large wiki about, for a document whose every mention is wanted."""

from collections.abc import Collection

import polars as pl

from miner.knowledge.questions import are_hopeless
from miner.knowledge.sample import Sample
from miner.knowledge.usage import Treatment
from miner.mentions.likely_titles import likely_titles
from miner.mentions.search import WordReader
from miner.records import Document
from miner.wikitext.site import Site

CHARACTERS_A_GUESS, FEWEST_GUESSES, MOST_GUESSES = 60, 100, 1_000
"""For the phrases that the sample never links. A request asks about 50."""


def guessed_titles(
    site: Site, sample: Sample, reader: WordReader, document: Document, among: Collection[str] | None
) -> pl.DataFrame:
    """`source` and `target`: where the sample links the document's phrases, and the likeliest others as titles."""
    phrases = pl.Series("target", likely_titles(site, document.text), pl.String)
    counts = sample.usage.of_texts(reader, phrases.to_list())
    phrases = phrases.filter(~are_hopeless(counts[:, Treatment.LINKED], counts.sum(axis=1)))
    linked = sample.linked_phrases(phrases)["target"]
    most = min(max(len(document.text) // CHARACTERS_A_GUESS, FEWEST_GUESSES), MOST_GUESSES)
    own = (
        phrases
        if among is not None
        else pl.concat([phrases.filter(linked.is_not_null()), phrases.filter(linked.is_null()).head(most)])
    )
    prefixed = [f"{name}:" + own if name else own for name in site.content_namespaces.values()]
    titles = pl.concat([linked.drop_nulls(), *prefixed]).unique(maintain_order=True)
    if language := site.translated(document.title)[1]:
        titles = pl.concat([titles, titles + language])
    titles = titles if among is None else titles.filter(titles.is_in(list(among)))
    return pl.DataFrame(
        {"source": pl.repeat(document.title, len(titles), dtype=pl.String, eager=True), "target": titles}
    )
