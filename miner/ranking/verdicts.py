"""Lets editors' verdicts move the confidence in links with the same words, target or source."""

import numpy as np
import polars as pl

from miner.numbers import Values

_FAULT = pl.col("fault").fill_null("")
# What a group of verdicts shares, which declines speak against it, and with how many verdicts at the wiki's acceptance
# rate it starts. A decline for the wrong sense or words says nothing against the target under another name.
ALIKE = (
    (["target"], ~_FAULT.is_in(["sense", "span"]), 2),
    (["target", "anchor"], _FAULT == "sense", 2),
    (["anchor"], _FAULT == "span", 8),
    (["source"], _FAULT == "", 8),
)


def verdict_shifts(mentions: pl.DataFrame, verdicts: pl.DataFrame) -> Values:
    """Log-odds to add to each mention's: its groups' odds of acceptance, over the wiki's."""
    accepted, small = pl.col("accepted"), pl.col("anchor").str.to_lowercase()
    usual = (int(verdicts["accepted"].sum()) + 5) / (len(verdicts) + 10)
    verdicts, mentions = verdicts.with_columns(small), mentions.select("source", "target", small)
    shifts = np.zeros(len(mentions))
    for keys, tells, start in ALIKE:
        yes, no = accepted.sum() / (start * usual), (~accepted & tells).sum() / (start * (1 - usual))
        # An acceptance raises its target and its source. In the other groups it only makes up for declines.
        shift = (yes.log1p() - no.log1p()).clip(upper_bound=0 if "anchor" in keys else None)
        by_group = verdicts.group_by(keys).agg(shift=shift)
        shifts += mentions.join(by_group, keys, "left", maintain_order="left")["shift"].fill_null(0).to_numpy()
    return shifts
