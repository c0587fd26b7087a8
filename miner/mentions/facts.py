"""Numbers about mentions, for the ranker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike as Column

from config.rules import Rules, rules_for
from miner.mentions.page import CheckedHit
from miner.mentions.targets import Origin, Target
from miner.mentions.words import is_capitalised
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


def facts(
    hits: pl.DataFrame, pages: Sequence[Prose], targets: Sequence[Target], mentions: Sequence[CheckedHit]
) -> MentionFacts:
    """Each argument has one entry a mention. The hits have their pair's `count`."""
    rules, starts, around = rules_for(targets[0].site.language), hits["start"].to_list(), [it.near for it in mentions]
    anchors = [page.mask[start:end] for page, start, end in zip(pages, starts, hits["end"].to_list(), strict=True)]
    _, examples, of_fit = np.unique(hits["fit"].to_numpy(), return_index=True, return_inverse=True)
    fits = [mentions[example].hit.fit for example in examples.tolist()]
    origin, qualified, links, total, occurrences, inflected, exact_case = np.array(
        [(it.origin, bool(it.qualifier), it.count, it.total, it.occurrences, *form[:2]) for it, *form in fits], float
    )[of_fit].T
    total = np.where(links > 0, total, 0)
    return MentionFacts(
        mention_count=hits["count"].to_numpy(),
        first_position=np.divide(starts, [len(page.text) for page in pages]),
        section=[page.heading(start).number for page, start in zip(pages, starts, strict=True)],
        is_title=origin == Origin.TITLE,
        is_redirect=origin == Origin.REDIRECT,
        is_anchor=origin == Origin.ANCHOR,
        qualifier_dropped=qualified,
        inflected=inflected,
        exact_case=exact_case,
        capitalised=[anchor[0].isupper() for anchor in anchors],
        sentence_start=[near.opens_sentence() for near in around],
        capitalised_neighbours=[sum(map(is_capitalised, near.before[:2] + near.after[:2])) for near in around],
        word_before=[not near.prefix and _is_content(rules, near.before, inner_end=-1) for near in around],
        word_after=[not near.suffix and _is_content(rules, near.after, inner_end=0) for near in around],
        anchor_words=[len(anchor.split()) for anchor in anchors],
        anchor_length=list(map(len, anchors)),
        anchor_count=_coarse(links),
        anchor_share=[round(share, 1) for share in (links / total.clip(1)).tolist()],
        link_probability=_coarse(total / occurrences.clip(1)),
        target_is_name=[target.traits.is_name for target in targets],
    )


def _is_content(rules: Rules, words: list[str], *, inner_end: int) -> bool:
    return bool(words) and words[0][inner_end].isalpha() and words[0].lower() not in rules.function_words


def _coarse(numbers: np.ndarray) -> Column:
    return np.where(numbers > 0, np.ldexp(0.5, np.frexp(numbers)[1]), 0)
