"""Numbers about mentions, for the ranker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike as Column

from miner.mentions.phrases import Lexicon
from miner.mentions.targets import Origin
from miner.mentions.words import Setting
from miner.wikitext.prose import Prose


class MentionFacts(NamedTuple):
    mention_count: Column
    """How often the page's prose names the target."""
    first_position: Column
    """Of the chosen mention, from 0 at the top of the page to 1 at its end."""
    section: Column
    is_title: Column
    is_redirect: Column
    is_anchor: Column
    qualifier_dropped: Column
    inflected: Column
    exact_case: Column
    capitalised: Column
    sentence_start: Column
    capitalised_neighbours: Column
    """Among the two words on either side."""
    word_before: Column
    word_after: Column
    """Whether a word that is no function word stands right there, so that the two may be a compound."""
    anchor_words: Column
    anchor_length: Column
    anchor_count: Column
    """Other articles that link the target with these words, rounded down to a power of two."""
    anchor_share: Column
    """The target's share of the links with these words, in tenths."""
    link_probability: Column
    """The share of the articles with these words that link them, rounded down to a power of two."""
    target_is_name: Column


def facts(hits: pl.DataFrame, pages: Sequence[Prose], lexicon: Lexicon, settings: Sequence[Setting]) -> MentionFacts:
    """The hits have their pair's `count`, and each has a setting. Those of one fit have the same words and target."""
    texts, starts = hits["text"].to_numpy(), hits["start"].to_numpy()
    _, examples, of_fit = np.unique(hits["fit"].to_numpy(), return_index=True, return_inverse=True)
    rows = []
    for text, target, start, end, fit in hits[examples].select("text", "target", "start", "end", "fit").rows():
        (it, *form), anchor = lexicon.fits[fit][:3], pages[text].mask[start:end]
        share, is_name = round(it.count / max(it.total, 1), 1), lexicon.targets[target].traits.is_name
        words = anchor[0].isupper(), len(anchor.split()), len(anchor)
        rows.append((it.origin, bool(it.qualifier), it.count, it.total, it.occurrences, share, is_name, *form, *words))
    origin, qualified, links, total, occurrences, shares, names, *spelling = np.array(rows, float)[of_fit].T
    inflected, exact_case, capitalised, anchor_words, anchor_length = spelling
    sentence_start, capitalised_neighbours, word_before, word_after = np.array(settings, np.int8).T
    return MentionFacts(
        mention_count=hits["count"].to_numpy(),
        first_position=starts / np.array([len(page.text) for page in pages])[texts],
        section=[
            pages[text].heading(start).number for text, start in zip(texts.tolist(), starts.tolist(), strict=True)
        ],
        is_title=origin == Origin.TITLE,
        is_redirect=origin == Origin.REDIRECT,
        is_anchor=origin == Origin.ANCHOR,
        qualifier_dropped=qualified,
        inflected=inflected,
        exact_case=exact_case,
        capitalised=capitalised,
        sentence_start=sentence_start,
        capitalised_neighbours=capitalised_neighbours,
        word_before=word_before,
        word_after=word_after,
        anchor_words=anchor_words,
        anchor_length=anchor_length,
        anchor_count=_coarse(links),
        anchor_share=shares,
        link_probability=_coarse(total * (links > 0) / occurrences.clip(1)),
        target_is_name=names,
    )


def _coarse(numbers: np.ndarray) -> Column:
    return np.where(numbers > 0, np.ldexp(0.5, np.frexp(numbers)[1]), 0)
