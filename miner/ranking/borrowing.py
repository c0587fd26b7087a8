"""What other wikis do with a pair, as signals."""

from collections.abc import Collection, Sequence

import polars as pl

from miner.knowledge.lenders import KINDS
from miner.mentions.rejections import Rejection
from miner.ranking.wording import DOUBT_SIGNALS
from miner.records import Document
from miner.traces.demand import NO_PAIRS, PAIR, OtherWikis

MOST_LIFT = 10
"""Another wiki is not asked about what it would have to make so many times as likely."""
_CLICKED, _SOUGHT = pl.col("borrowed_clicks").is_not_null(), pl.col("borrowed_unlinked").is_not_null()
# Clicks show a link, also one that a template makes. Where readers go without one, its lack says nothing against it.
_LINKED = pl.when(_CLICKED).then(True).when(pl.col("linked") | ~_SOUGHT).then("linked")
SIGNALS = {
    "borrowed_link": _LINKED.cast(pl.Float32),
    "borrowed_plain": pl.when(_LINKED.is_not_null()).then(pl.col("plain").fill_null(False) & ~_LINKED).cast(pl.Float32),
}


def borrowed(
    lenders: OtherWikis, scored: pl.DataFrame, documents: Sequence[Document], wanted: pl.DataFrame, least: float
) -> pl.DataFrame:
    """For each of the rows: SIGNALS, the target's `kind`, and a `lender` that has the link."""
    known = lenders.about(scored.filter(pl.col("score") >= least / MOST_LIFT), documents)
    clicks = (wanted if "demand" in wanted else NO_PAIRS).select(*PAIR, "borrowed_clicks", "borrowed_unlinked")
    rows = scored.select(PAIR).join(known, PAIR, "left", maintain_order="left")
    return rows.join(clicks.unique(PAIR), PAIR, "left", maintain_order="left").select("kind", "lender", **SIGNALS)


def with_borrowed_signals(
    mentions: pl.DataFrame, known: pl.DataFrame, tolerated: Collection[Rejection]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The mentions that the counterpart's kind lets through, and their signals. `known` is what `borrowed` gave."""
    passes = ~known["kind"].fill_null("").is_in([kind.name for kind in KINDS if kind not in tolerated])
    doubts = (
        pl.max_horizontal(signal, known["kind"].eq_missing(name).cast(pl.Float32))
        for signal, name in DOUBT_SIGNALS.items()
        if Rejection[name] in KINDS
    )
    signals = mentions["signals"].struct.unnest().hstack(known.select(list(SIGNALS))).with_columns(doubts)
    return mentions.with_columns(known["lender"]).filter(passes), signals.filter(passes)
