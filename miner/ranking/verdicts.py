"""Lets editors' verdicts move the confidence in other links to the same target, or from the same source."""

import numpy as np
import polars as pl

from miner.ranking.graph import Values

# A page starts at the wiki's acceptance rate, as if it had had this many verdicts. Targets differ more than sources.
STARTING_VERDICTS = {"target": 2, "source": 8}


def verdict_shifts(pairs: pl.DataFrame, verdicts: pl.DataFrame) -> Values:
    """Log-odds to add to each pair's: its target's and its source's odds of acceptance, over the wiki's."""
    usual = (int(verdicts["accepted"].sum()) + 5) / (len(verdicts) + 10)
    shifts = np.zeros(len(pairs))
    for side, start in STARTING_VERDICTS.items():
        yes, no = pl.col("accepted").sum() / (start * usual), (~pl.col("accepted")).sum() / (start * (1 - usual))
        by_page = verdicts.group_by(side).agg(shift=yes.log1p() - no.log1p())
        shifts += pairs.select(side).join(by_page, side, "left", maintain_order="left")["shift"].fill_null(0).to_numpy()
    return shifts
