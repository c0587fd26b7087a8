"""Numbers about a mention, for the ranker."""

import math
from typing import NamedTuple

from config.rules import Rules, rules_for
from miner.mentions.page import Checked
from miner.mentions.targets import Origin, Target
from miner.mentions.words import is_capitalised
from miner.wikitext.prose import Prose


class MentionFacts(NamedTuple):
    mention_count: float
    """How often the page's prose names the target."""
    first_position: float
    """Of the chosen mention, from 0 at the top of the page to 1 at its end."""
    section: float
    is_title: float
    is_redirect: float
    is_anchor: float
    qualifier_dropped: float
    inflected: float
    exact_case: float
    capitalised: float
    sentence_start: float
    capitalised_neighbours: float
    """Among the two words on either side."""
    word_before: float
    word_after: float
    """Whether a word that is no function word stands right there, so that the two may be a compound."""
    anchor_words: float
    anchor_length: float
    anchor_count: float
    """Other articles that link the target with these words, rounded down to a power of two."""
    anchor_share: float
    """The target's share of the links with these words, in tenths."""
    link_probability: float
    """The share of the articles with these words that link them, rounded down to a power of two."""
    target_is_name: float


def facts(prose: Prose, target: Target, checked: Checked, count: int) -> MentionFacts:
    (start, end, fit), near = checked.hit, checked.near
    phrase, anchor = fit.phrase, prose.mask[start:end]
    rules = rules_for(target.site.language)
    links, total = phrase.count, phrase.total if phrase.count else 0
    return MentionFacts(
        mention_count=count,
        first_position=start / len(prose.text),
        section=prose.heading(start).number,
        is_title=phrase.origin == Origin.TITLE,
        is_redirect=phrase.origin == Origin.REDIRECT,
        is_anchor=phrase.origin == Origin.ANCHOR,
        qualifier_dropped=bool(phrase.qualifier),
        inflected=fit.inflected,
        exact_case=fit.exact_case,
        capitalised=anchor[0].isupper(),
        sentence_start=near.opens_sentence(),
        capitalised_neighbours=sum(map(is_capitalised, near.before[:2] + near.after[:2])),
        word_before=not near.prefix and _is_content(rules, near.before, inner_end=-1),
        word_after=not near.suffix and _is_content(rules, near.after, inner_end=0),
        anchor_words=len(anchor.split()),
        anchor_length=len(anchor),
        anchor_count=_coarse(links),
        anchor_share=round(links / total, 1) if total else 0,
        link_probability=_coarse(total / phrase.occurrences) if total else 0,
        target_is_name=target.traits.is_name,
    )


def _is_content(rules: Rules, words: list[str], *, inner_end: int) -> bool:
    return bool(words) and words[0][inner_end].isalpha() and words[0].lower() not in rules.function_words


def _coarse(number: float) -> float:
    return math.ldexp(0.5, math.frexp(number)[1]) if number else 0
