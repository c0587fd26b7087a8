"""The learned ranker: how sure it is of each mention, with the shipped weights or a trained model."""

import logging
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from pydantic import TypeAdapter
from scipy.special import expit

from config.errors import InputError
from miner.ranking.benefit import SOURCE_READERS
from miner.ranking.graph import Values, log_odds
from miner.ranking.model import Model
from miner.ranking.precedents import Precedents, precedent_signals
from miner.ranking.wiki_model import Described

log = logging.getLogger(__name__)

QUESTIONS = ("sense", "span", "need")
"""Is it the right sense, are these the whole words, and does a reader of this article need the link?"""
SUREST = 0.9
CLOSE = 1.25
"""The `self_taught` log-odds at which editors are as likely as not to link two articles unasked."""
RATHER_CLOSE, NEED_A_STEP = 0.5, 3
"""The labels hold few pairs that are closer than this. Editors link those even where the words are common."""
SIGNAL_GROUPS = {
    "the style rules' doubts": "^doubt_",
    "the words before and after": "these_words|before|after|neighbours|_in_link$",
    "where the wiki's links with these words lead": "to_target|elsewhere|share_of_links|anchor_share",
    "how common the words are": "seen$|pages_with_words|target_(mentions|inlinks)|links_with_words|anchor_count",
    "how often the wiki links these words": "would_link|linked$|link_rate|link_probability",
    "how close the two articles are": "self_taught|cosine|related|_in_(target|source)|pages_link|reverse|shared|cited",
    "the place and number of the mentions": "above|position|section|mention",
}
"""For `explain`: patterns for the names of signals. The first that fits counts."""
UNTRAINED = "untrained"


class Weights(NamedTuple):
    """`benchmarks/fit_weights.py` fits them."""

    models: dict[str, Model]
    """One for each question, and under "sense read" and so on one that revises it once the sentence is read.

    A part of a wiki teaches nothing, so its weights also have one that stands in for the signal `self_taught`.
    """
    usual: dict[str, float]
    """Each signal's mean."""


WEIGHTS = TypeAdapter(Weights)
FOR_A_WIKI, FOR_A_PART = "weights.json", "weights-part.json"


@cache
def shipped(name: str = FOR_A_WIKI) -> Weights:
    return WEIGHTS.validate_json((files("miner.ranking") / name).read_bytes())


def answers(signals: pl.DataFrame, weights: dict[str, Model]) -> pl.DataFrame:
    """The log-odds for each question, given a yes to those before it, and what `confidence` adds to them."""
    if stand_in := weights.get("self_taught"):
        signals = signals.with_columns(self_taught=stand_in.log_odds(signals))
    untouched = (pl.col("paragraph_has_links") == 0) & (pl.col("paragraphs_above") * pl.col("page_has_links") == 0)
    return signals.select(
        *(pl.Series(question, weights[question].log_odds(signals)) for question in QUESTIONS),
        more_need=NEED_A_STEP * (pl.col("self_taught") - RATHER_CLOSE).clip(0) * (1 - pl.col("doubt_everyday")),
        closeness=expit(signals["self_taught"].to_numpy() - CLOSE),
        habit=untouched * pl.Series(expit(signals["would_link"].to_numpy())) * (pl.col("examples") > 0),
    )


def revised(answered: pl.DataFrame, readings: pl.DataFrame, weights: dict[str, Model]) -> pl.DataFrame:
    """The answers, after the encoder's signals."""
    known = answered.select(QUESTIONS).hstack(readings)
    return answered.with_columns(pl.Series(name, weights[f"{name} read"].log_odds(known)) for name in QUESTIONS)


def confidence(answered: pl.DataFrame) -> Values:
    """The chance that an editor accepts the link.

    Three answers must be yes. Labels cannot tell the surest mentions apart, so the rest of the way to 1 is left to the
    chance that editors would make the link unasked: because the two articles are close, or because the wiki usually
    links these words and nobody has linked anything in this opening paragraph or page yet.
    """
    with_need = answered.with_columns(pl.col("need") + pl.col("more_need"))
    sure = expit(with_need.select(QUESTIONS).to_numpy()).prod(axis=1).clip(max=SUREST)
    unasked = np.maximum(answered["closeness"].to_numpy() * (sure / SUREST) ** 2, answered["habit"].to_numpy())
    return np.asarray(sure + (1 - sure) * unasked)


def influences(signals: pl.DataFrame, weights: Weights) -> dict[str, float]:
    """For one mention: by how much each group of signals, against usual values, moves the chance of three yeses."""
    models, usual = weights
    groups: dict[str, list[str]] = {}
    for name in usual:
        groups.setdefault(
            next((group for group, pattern in SIGNAL_GROUPS.items() if re.search(pattern, name)), ""), []
        ).append(name)
    groups.pop("", None)
    variants = [
        signals.with_columns(pl.lit(usual[name], pl.Float32).alias(name) for name in names) for names in groups.values()
    ]
    own, *others = expit(answers(pl.concat([signals, *variants]), models).select(QUESTIONS).to_numpy()).prod(axis=1)
    return {group: float(own - other) for group, other in zip(groups, others, strict=True)}


def for_training(described: Described, precedents: Precedents) -> pl.DataFrame:
    """All that a trained model may use. The mentions have their pairs' evidence."""
    answered = answers(described.signals, shipped().models)
    untrained = pl.Series(UNTRAINED, log_odds(confidence(answered), 1e-4), pl.Float32)
    signals = described.signals.hstack([untrained, *_reader_signals(described.mentions)])
    return signals.hstack(precedent_signals(described.mentions, described.near, precedents) if precedents else [])


def trained(described: Described, model: Model, model_file: Path) -> Values:
    if len({model.wiki, described.near.corpus.site.name} - {""}) > 1:
        _warn_once(f"{model_file} was trained on {model.wiki}, so its confidences may be off on this wiki")
    if model.precedents and not described.near.corpus.complete:
        if not model.for_a_part:
            _warn_once(f"{model_file} is from 0.1.0, and too unsure on a large wiki without a dump: train it again")
        model = model.for_a_part or model
    signals = for_training(described, model.precedents)
    if unknown := [name for name in model.signals if name not in signals.columns]:
        raise InputError(model_file, f"this ranker needs a signal that this release lacks ({unknown[0]!r}): upgrade")
    return np.asarray(expit(model.log_odds(signals)))


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def _reader_signals(pairs: pl.DataFrame) -> pl.DataFrame:
    """What the traces say, in terms that every kind of trace has. A link changes these, so links can't teach them."""
    sought = pl.sum_horizontal("paths", "abandoned", "back_clicks", "unlinked", "searches", "simulated")
    passing = pl.sum_horizontal("later", "two_click", "indirect", "triangle")
    return pairs.select(
        readers=pl.col("demand").log1p(),
        readers_who_sought=sought.log1p(),
        readers_who_passed=passing.log1p(),
        source_readers=SOURCE_READERS.log1p(),
        share_of_readers=((pl.col("demand") + 0.01) / (pl.max_horizontal(SOURCE_READERS, "demand") + 10)).log(),
    ).cast(pl.Float32)
