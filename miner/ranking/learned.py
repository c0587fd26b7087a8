"""The learned ranker: a confidence for each candidate, with or without a trained model."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from config.errors import InputError
from miner.mentions.check import FACTS
from miner.pages.corpus import Corpus
from miner.ranking.benefit import SOURCE_READERS
from miner.ranking.graph import LinkGraph, Values
from miner.ranking.model import Model, read_model
from miner.ranking.neighbourhood import Neighbourhood
from miner.ranking.precedents import Precedents, precedent_signals
from miner.ranking.self_taught import learn_from_links
from miner.ranking.signals import wiki_signals
from miner.ranking.verdicts import verdict_shifts
from miner.traces.demand import Demand

log = logging.getLogger(__name__)

SELF_TAUGHT = "self_taught"
# The odds grow with the square root of the readers, counted against a usual pair's or these, whichever is fewer.
READER_WEIGHT, ENOUGH_READERS = 0.5, 10
# Words that the wiki has never linked to the target may still mean it.
LEAST_SHARE = 0.05
# For words that differ from the title, and for words that may be half of a compound.
FOR_A_DOUBT = 2 / 3


class Survey(NamedTuple):
    """Candidates, with everything that can be known of them without labels."""

    pairs: pl.DataFrame
    hood: Neighbourhood
    signals: pl.DataFrame
    """One row a pair. SELF_TAUGHT is among the columns."""
    informed: bool
    """False where the wiki had too few links to learn from."""

    def only(self, rows: pl.Series) -> "Survey":
        return self._replace(pairs=self.pairs.filter(rows), signals=self.signals.filter(rows))

    def with_precedents(self, precedents: Precedents) -> pl.DataFrame:
        return self.signals.hstack(precedent_signals(self.pairs, self.hood, precedents) if precedents else [])


class Confidence(NamedTuple):
    values: Values
    informed: bool
    """False for a rule of thumb, which can order candidates but not rule any out."""


def confidence(
    pairs: pl.DataFrame, corpus: Corpus, demand: Demand, model_file: Path | None, verdicts: pl.DataFrame | None
) -> Confidence:
    model = read_model(model_file) if model_file else None
    surveyed = survey(pairs, corpus, demand, model.precedents if model else {})
    log_odds = trained(surveyed, model, model_file) if model and model_file else untrained(surveyed, demand)
    if verdicts is not None:
        log_odds = log_odds + verdict_shifts(pairs, verdicts)
    return Confidence(probability(log_odds), surveyed.informed or model is not None)


def survey(pairs: pl.DataFrame, corpus: Corpus, demand: Demand, precedents: Precedents) -> Survey:
    labelled = corpus.ids(pl.Series(list(precedents), dtype=pl.String))
    pages = np.concatenate([pairs["source_id"], pairs["target_id"], labelled[labelled >= 0]])
    hood = Neighbourhood.around(pages, corpus, LinkGraph.of(corpus, demand.traffic))
    lesson = learn_from_links(hood)
    signals = wiki_signals(hood, *hood.ends(pairs))
    signals = signals.with_columns(pl.Series(SELF_TAUGHT, lesson.log_odds(signals), pl.Float32))
    signals = signals.hstack([*_mention_signals(pairs, corpus), *_reader_signals(pairs)])
    return Survey(pairs, hood, signals, lesson.informed)


def untrained(surveyed: Survey, demand: Demand) -> Values:
    """The wiki's links give the odds for the two pages. The words, and the readers, multiply them."""
    usual = demand.pairs.select(pl.col("demand").median().clip(upper_bound=ENOUGH_READERS).log1p()).item() or 0.0
    readers = READER_WEIGHT * (pl.col("demand").log1p() - usual)
    return surveyed.pairs.select(surveyed.signals[SELF_TAUGHT] + _wording().log() + readers).to_series().to_numpy()


def trained(surveyed: Survey, model: Model, model_file: Path) -> Values:
    if len({model.wiki, surveyed.hood.corpus.site.name} - {""}) > 1:
        log.warning("%s was trained on %s, so its confidences may be off on this wiki", model_file, model.wiki)
    signals = surveyed.with_precedents(model.precedents)
    if unknown := [name for name in model.signals if name not in signals.columns]:
        raise InputError(model_file, f"this ranker needs a signal that this release lacks ({unknown[0]!r}): upgrade")
    return model.log_odds(signals)


def probability(log_odds: Values) -> Values:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds.astype(np.float64))))


def _wording() -> pl.Expr:
    """What the mention's words do to the odds."""
    # Words that are not the whole title may mean something else, as often as the wiki's own links say.
    ambiguous = pl.col("is_anchor") + pl.col("qualifier_dropped") > 0
    meant = pl.when(ambiguous).then(pl.col("anchor_share").clip(LEAST_SHARE)).otherwise(1.0)
    doubts = pl.max_horizontal("inflected", "is_anchor") + pl.col("word_after")
    return meant * (1 + pl.col("link_probability")) * FOR_A_DOUBT**doubts


def _mention_signals(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    lengths = pl.Series(corpus.lengths[pairs["source_id"].to_numpy()])
    density = (pl.col("mention_count") / (lengths + 1)).log()
    return pairs.select(pl.col(FACTS).log1p(), mention_density=density).cast(pl.Float32)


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
