"""What other wikis do with a pair, as signals."""

from collections.abc import Collection

import polars as pl

from miner.knowledge.lenders import KINDS
from miner.mentions.rejections import Rejection
from miner.ranking.wording import DOUBT_SIGNALS
from miner.traces.demand import NO_PAIRS, PAIR

_CLICKED, _SOUGHT = pl.col("borrowed_clicks").is_not_null(), pl.col("borrowed_unlinked").is_not_null()
# Clicks show a link, also one that a template makes. Where readers go without one, its lack says nothing against it.
_LINKED = pl.when(_CLICKED).then(True).when(pl.col("linked") | ~_SOUGHT).then("linked")
SIGNALS = {
    "borrowed_link": _LINKED,
    "borrowed_plain": pl.when(_LINKED.is_not_null()).then(pl.col("plain").fill_null(False) & ~_LINKED),
}


def with_borrowed_signals(
    scored: pl.DataFrame, known: pl.DataFrame, wanted: pl.DataFrame, tolerated: Collection[Rejection]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The mentions that the counterpart's kind lets through, each with its `lender`, and their signals.

    `known` is what `Lenders.about` gave.
    """
    clicks = (wanted if "demand" in wanted else NO_PAIRS).select(*PAIR, "borrowed_clicks", "borrowed_unlinked")
    rows = scored.join(known, PAIR, "left", maintain_order="left")
    rows = rows.join(clicks.unique(PAIR), PAIR, "left", maintain_order="left")
    rows = rows.filter(~pl.col("kind").fill_null("").is_in([kind.name for kind in KINDS if kind not in tolerated]))
    signals = rows["signals"].struct.unnest().hstack(rows.select(**SIGNALS).cast(pl.Float32))
    doubts = (
        pl.max_horizontal(signal, rows["kind"].eq_missing(name).cast(pl.Float32))
        for signal, name in DOUBT_SIGNALS.items()
        if Rejection[name] in KINDS
    )
    return rows.select(*scored.columns, "lender"), signals.with_columns(doubts)
