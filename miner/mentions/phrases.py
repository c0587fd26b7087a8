"""Gathers the phrases that name each target: its title, its redirects and the wiki's own anchor texts."""

from collections import Counter
from functools import partial

import numpy as np
import polars as pl
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from config.rules import Rules, rules_for
from miner.mentions.targets import Origin, Phrase, Target
from miner.pages.corpus import Corpus
from miner.wikitext.kinds import everyday
from miner.wikitext.site import split_qualifier

# The first two are the thresholds of West, Paranjape and Leskovec (2015).
LEAST_LINK_PROBABILITY = 0.065
LEAST_SHARE = 0.01
LEAST_COUNT = 2
"""One editor's wording is not yet the wiki's."""
MOST_ANCHORS = 30
LONGEST_ANCHOR = 100
SAMPLE_SIZES = (1_500_000, 16_000_000)
"""The least and the most characters to sample. Between them, a twentieth of the corpus."""


def read_targets(corpus: Corpus, ids: NDArray[np.int32]) -> dict[int, Target]:
    rules = rules_for(corpus.site.language)
    targets = {
        page: Target(corpus.site, title, partial(corpus.text, page))
        for page, title in zip(ids.tolist(), corpus.titles.gather(ids).to_list(), strict=True)
    }
    redirects = corpus.redirects.filter(pl.col("id").is_in(ids.tolist())).sort("title")
    for title, page in redirects.select("title", "id").iter_rows():
        targets[page].redirects.append(title)
    for target in targets.values():
        target.phrases = _names(target)
    for page, spellings, count, total in _anchors(corpus, ids).iter_rows():
        _add_anchor(rules, targets[page], spellings, count, total)
    _estimate_occurrences(corpus, [phrase for target in targets.values() for phrase in target.phrases])
    for target in targets.values():
        target.phrases = [phrase for phrase in target.phrases if is_established(phrase, own_links=0)]
    return targets


def is_established(phrase: Phrase, own_links: int) -> bool:
    """Whether the phrase names its target often enough, leaving out the source's own link if it has one."""
    if phrase.origin != Origin.ANCHOR:
        return True
    count, total = phrase.count - own_links, phrase.total - own_links
    return (
        count >= LEAST_COUNT and count >= LEAST_SHARE * total and total >= LEAST_LINK_PROBABILITY * phrase.occurrences
    )


def _names(target: Target) -> list[Phrase]:
    phrases: dict[str, Phrase] = {}
    for origin, titles in ((Origin.TITLE, [target.title]), (Origin.REDIRECT, target.redirects)):
        for title in titles:
            name, qualifier = split_qualifier(title)
            phrases.setdefault(name, Phrase(name, origin, qualifier))
    return list(phrases.values())


def _anchors(corpus: Corpus, ids: NDArray[np.int32]) -> pl.DataFrame:
    """Each target's commonest anchor texts, with their spellings in different case taken together."""
    anchor, count = pl.col("anchor"), pl.col("count")
    return (
        corpus.anchors(ids)
        .filter(anchor.str.len_chars().is_between(1, LONGEST_ANCHOR))
        .sort("count", "anchor", descending=[True, False])
        .group_by("target", anchor.str.to_lowercase().alias("lower"), maintain_order=True)
        .agg(anchor, count.sum(), pl.col("total").sum())
        .filter(pl.int_range(pl.len()).over("target") < MOST_ANCHORS)
        .drop("lower")
    )


def _add_anchor(rules: Rules, target: Target, spellings: list[str], count: int, total: int) -> None:
    words = spellings[0].lower()
    same = [phrase for phrase in target.phrases if phrase.text.lower() == words]
    for phrase in same:
        phrase.count, phrase.total = count, total
    # "France" is linked to teams and "2005" to seasons, but a mention means the country and the year.
    known = everyday(rules)
    if count < LEAST_COUNT or words in known.territories or words in known.units or known.is_date(spellings[0]):
        return
    if all(phrase.text != spellings[0] for phrase in same):
        target.phrases.append(Phrase(spellings[0], Origin.ANCHOR, count=count, total=total))


def _estimate_occurrences(corpus: Corpus, phrases: list[Phrase]) -> None:
    """Counts the articles that hold each phrase in an even sample, which depends on the corpus alone."""
    texts = list({phrase.text.lower() for phrase in phrases if phrase.count})
    if not texts:
        return
    size = int(corpus.lengths.sum(dtype=np.int64))
    step = max(1, round(size / np.clip(size // 20, *SAMPLE_SIZES)))
    automaton, spaced = AhoCorasick(texts), rules_for(corpus.site.language).spaced
    articles: Counter[str] = Counter()
    for page in range(0, len(corpus.lengths), step):
        text = f" {corpus.text(page).lower()} "
        found = automaton.find_matches_as_indexes(text, overlapping=True)
        whole = {i for i, start, end in found if not spaced or not (text[start - 1].isalnum() or text[end].isalnum())}
        articles.update(texts[index] for index in whole)
    for phrase in phrases:
        # A single article in the sample is no sign of many more outside it.
        phrase.occurrences = max(phrase.total, (articles[phrase.text.lower()] - 1) * step + 1)
