"""The one scorer: from a mention's signals to the chance that an editor accepts its link."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import polars as pl
from scipy.special import expit

from miner.ranking.network import Network

STAGES = ("habits", "judgement", "reading", "confidence", "worth")
"""Each one's outputs are signals for the next. `benchmarks/fit_weights.py` fits them.

habits      What the wiki's editors would do with the words. Fitted to wikis' own links.
judgement   Whether the link is right, and if not, what is wrong with it. Fitted to labels.
reading     The same, revised where the encoder has read the sentence.
confidence  The calibrated chance, given how much editors have linked around the words.
worth       Whether a right link is worth a reader's while.
"""
RIGHT, WORTHWHILE = "right", "worthwhile"
FAULTS = {"wrong_sense": "the right sense", "wrong_span": "the whole words", "not_needed": "a link that readers need"}
"""Outputs, each with the words for its opposite."""
SIGNAL_GROUPS = {
    "the style rules' doubts": "^doubt_",
    "the sentence, as the encoder reads it": "^read_",
    "the words before and after": "^(with|touches)_|word_(before|after)$|^(before|after)_|neighbours|_in_link$",
    "where the wiki's links with these words lead": "share_of_links|anchor_share",
    "how often the wiki links these words": "linked$|_odds$|link_rate|link_probability",
    "how common the words are": "seen$|commonness|_with_words|target_inlinks|prominence|anchor_count|holders|backlinks",
    "how close the two articles are": "cosine|related|_in_(target|source)|pages_link|reverse|shared|cited|routes",
    "the place and number of the mentions": "above|position|section|mention",
}
"""For `explain`: patterns for the names of signals. The first that fits counts."""


@cache
def shipped() -> tuple[Network, ...]:
    folder = files("miner.ranking") / "weights"
    return tuple(Network.model_validate_json((folder / f"{name}.json").read_bytes()) for name in STAGES)


def with_outputs(signals: pl.DataFrame, stages: Iterable[Network] | None = None) -> pl.DataFrame:
    """The signals, and each stage's log-odds."""
    for stage in shipped() if stages is None else stages:
        signals = signals.drop(stage.outputs, strict=False).hstack(stage.log_odds(signals))
    return signals


def influences(signals: pl.DataFrame) -> dict[str, float]:
    """For one mention: by how much each group of signals, against usual values, moves the chance."""
    groups: dict[str, list[str]] = {}
    for name in signals.columns:
        if group := next((group for group, pattern in SIGNAL_GROUPS.items() if re.search(pattern, name)), None):
            groups.setdefault(group, []).append(name)
    variants = pl.concat([signals, *(signals.drop(names) for names in groups.values())], how="diagonal")
    own, *others = expit(with_outputs(variants)[RIGHT].to_numpy())
    return {group: float(own - other) for group, other in zip(groups, others, strict=True)}
