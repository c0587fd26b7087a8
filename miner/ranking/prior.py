"""What is believed of a mention until its wiki has the links that the scorer judges by.

The scorer takes words that are never linked for words that editors leave plain on purpose. With few links that says
nothing, and what counts is whether the words can mean anything but the page that bears them.
"""

import numpy as np
import polars as pl
from scipy.special import expit, logit

from miner.knowledge.sample import Sample
from miner.mentions.targets import SHORT_PAGE
from miner.ranking.scorer import BORROWED_LINK, RIGHT

LINKS, LINKS_A_PAGE = (50, 500), (0.25, 1.0)
"""Between these, trust in the scorer grows from none to full."""
CLEAR, UNREAD, UNCLEAR = 0.93, 0.7, 0.3
LEAST_SAY = 0.1
"""The scorer's share even without links, so that it orders the list."""
COMMON_SHARE, COMMON_PAGES = 0.1, 8
"""A word on more of the pages than both of these may be an everyday one. It is UNREAD until the encoder tells."""


def trust_in(sample: Sample) -> float:
    links = max(int(sample.links["count"].sum()), 1)
    measures = (links, LINKS), (links / max(len(sample.titles), 1), LINKS_A_PAGE)
    return min(float(np.interp(np.log(value), np.log(ends), [0, 1])) for value, ends in measures)


def with_prior(rows: pl.DataFrame, trust: float) -> pl.Series:
    """The candidates' scores: between the prior and the scorer's own in log-odds, by the `trust` in that."""
    signals = rows["signals"].struct.unnest().hstack(rows.select("anchor", "scanned"))
    stands_alone = pl.col("word_after") == 0  # Else it may be half of a term.
    is_name = (pl.col("capitalised") > 0) & (pl.col("sentence_start") == 0) & stands_alone
    is_code = pl.col("anchor").str.contains(r"\w[_.:\d]|\p{Ll}\p{Lu}")
    is_whole_title = pl.col("anchor").str.contains(" ") & (pl.col("qualifier_dropped") == 0)
    is_short = pl.col("target_length") < np.log(SHORT_PAGE)
    is_term = is_name | is_short | (pl.col("target_introduces_subject") > 0)
    is_common = (pl.col("phrase_commonness") > np.log(COMMON_SHARE)) & (pl.col("phrase_seen") > np.log1p(COMMON_PAGES))
    of_common = pl.lit(UNREAD)
    if "read_sense" in signals:
        is_term &= pl.col("read_sense") < np.log(0.5)
        of_common = pl.when(stands_alone, pl.col("read_right") > 0).then(CLEAR).otherwise(UNCLEAR)
    of_term = pl.when(is_common & ~is_short).then(of_common).otherwise(CLEAR)
    is_vouched_for = ~pl.col("scanned") | (BORROWED_LINK in signals and pl.col(BORROWED_LINK).eq_missing(1))
    chances = pl.when(is_whole_title | is_code | is_vouched_for).then(CLEAR).when(is_term).then(of_term)
    prior = logit(signals.select(chances.otherwise(UNCLEAR)).to_series().to_numpy())
    say = max(trust**2, LEAST_SAY)  # Its errors are large until the links are nearly enough.
    return pl.Series("score", expit(say * signals[RIGHT].to_numpy() + (1 - say) * prior))
