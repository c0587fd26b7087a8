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
BORROWING, BORROWING_WITHOUT_WORDS, BORROWED_LINK = "borrowing", "borrowing_without_words", "borrowed_link"
"""Each is a last stage, which moves the chance where that signal is known. `benchmarks/fit_borrowing.py` fits them."""
WITHOUT_WORDS = ("connection", "welcome")
"""The stages for a pair whose source doesn't name the target. `benchmarks/fit_connections.py` fits them, and `place`.

connection  Whether editors would come to link the two unasked. Fitted to later links, and to hidden ones.
welcome     The calibrated chance that an editor who is asked adds the link. Fitted to labels.
place       Whether a paragraph is the one for the link. Fitted to sentences that were taken out.
"""
RIGHT, WORTHWHILE, CONNECTED = "right", "worthwhile", "connected"
FAULTS = {"wrong_sense": "the right sense", "wrong_span": "the whole words", "not_needed": "a link that readers need"}
"""Outputs, each with the words for its opposite."""
SIGNAL_GROUPS = {
    "what other languages do with the two articles": "^borrowed_",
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
def weights_of(name: str) -> Network:
    return Network.model_validate_json((files("miner.ranking") / f"weights/{name}.json").read_bytes())


def shipped() -> tuple[Network, ...]:
    return tuple(map(weights_of, STAGES))


def with_outputs(signals: pl.DataFrame, stages: Iterable[Network] | None = None) -> pl.DataFrame:
    """The signals, and each stage's log-odds."""
    for stage in shipped() if stages is None else stages:
        signals = signals.drop(stage.outputs, strict=False).hstack(stage.log_odds(signals))
    if stages is None and BORROWED_LINK in signals:
        signals = signals.with_columns(after_borrowing(signals, weights_of(BORROWING)))
    return signals


def after_borrowing(signals: pl.DataFrame, stage: Network) -> pl.Series:
    """Its few labels can't calibrate a confidence anew, so it moves each by as much as it would an even chance."""
    shift = stage.log_odds(signals.with_columns(**{RIGHT: pl.lit(0, pl.Float32)}))[RIGHT]
    return signals[RIGHT] + shift * signals[BORROWED_LINK].is_not_null()


def influences(signals: pl.DataFrame) -> dict[str, float]:
    """For one mention: by how much each group of signals, against usual values, moves the chance."""
    groups: dict[str, list[str]] = {}
    for name in signals.columns:
        if group := next((group for group, pattern in SIGNAL_GROUPS.items() if re.search(pattern, name)), None):
            groups.setdefault(group, []).append(name)
    variants = pl.concat([signals, *(signals.drop(names) for names in groups.values())], how="diagonal")
    own, *others = expit(with_outputs(variants)[RIGHT].to_numpy())
    return {group: float(own - other) for group, other in zip(groups, others, strict=True)}
