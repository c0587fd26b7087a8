"""The ranker's signals for a part of a wiki that is too large to fetch.

A part is whichever pairs happened to be judged together, so nothing is learned from it. The weights for parts heed only
the source, the target and a kept sample of the wiki. A pair then scores alike in any company and on any day.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from config.rules import rules_for
from miner.mentions.phrases import Lexicon, Targets, pages_holding
from miner.pages.corpus import IDS, Corpus
from miner.ranking.graph import LinkGraph, Signals, evenly, table_of
from miner.ranking.signals import Profiles
from miner.ranking.usage import Tally, Treatment, Usage
from miner.ranking.wiki_model import VERSION, Described, Learned, WikiModel, count_usage, naming
from miner.wikitext.links import linked_titles

SAMPLE_SIZE, SAMPLED_AMONG = 200, 1_000
SAMPLE_TOP = 40_000
"""How many characters of each article the sample holds, so that it weighs alike on wikis with longer articles."""

Article = TypeVar("Article")


def sample_of(prominent: Sequence[Article]) -> list[Article]:
    """The articles are the most prominent first."""
    return [prominent[place] for place in evenly(min(len(prominent), SAMPLED_AMONG), SAMPLE_SIZE)]


def part_model(corpus: Corpus, sample: Corpus) -> WikiModel:
    lexicon, pages = Lexicon.of(Targets(corpus)), np.flatnonzero(corpus.lengths).astype(np.int32)
    no_mentions = Tally(np.empty(0, np.uint64), np.empty((0, Treatment.UNCLEAR), np.int32))
    named = naming(corpus, count_usage(lexicon, pages)[1])
    learned = Learned(Usage(no_mentions, _words(sample)), Profiles.of(corpus, pages), named)
    return WikiModel(lexicon, LinkGraph(corpus.links), learned)


def with_sample_signals(described: Described, lexicon: Lexicon, sample: Corpus) -> Described:
    """They stand in for what a whole wiki tells: how common the words are, and which links the two articles share."""
    corpus, mentions = lexicon.corpus, described.mentions

    @cache
    def links(page: int) -> set[str]:
        return set(filter(corpus.site.is_article, linked_titles(corpus.site, corpus.text(page))))

    def signals() -> Signals:
        everything = np.arange(len(sample.lengths), dtype=np.int32)
        yield "sampled_words_seen", np.log1p(pages_holding(sample, lexicon.reader, mentions["anchor"], everything))
        yield "sampled_words_linked", np.log1p(sample.linked_phrases(mentions["anchor"])["count"].to_numpy())
        yield "sampled_target_linked", np.log1p(sample.linked_phrases(mentions["target"])["count"].to_numpy())
        pairs = [(links(source), links(target)) for source, target in mentions.select(IDS).iter_rows()]
        own, other, both = np.array([(len(one), len(two), len(one & two)) for one, two in pairs]).T
        yield "shared_links", np.sqrt(both / np.sqrt((own + 1) * (other + 1)))
        yield "shared_links_of_target", np.sqrt(both / (other + 2))

    return described._replace(signals=described.signals.hstack(table_of(signals())))


def _words(sample: Corpus) -> Tally:
    """Counted once for each sample that is kept."""

    def count() -> Tally:
        nothing, pages = np.empty(0, np.int32), np.arange(len(sample.lengths), dtype=np.int32)
        return count_usage(Lexicon.of(Targets(sample), nothing), pages, SAMPLE_TOP)[0].words

    def save(folder: Path) -> None:
        np.savez(folder / "words.npz", **count()._asdict())

    if folder := sample.derived("words", (VERSION, rules_for(sample.site.language).version), save):
        with np.load(folder / "words.npz") as saved:
            return Tally(**saved)
    return count()
