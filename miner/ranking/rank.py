"""Finds the candidates in a corpus, chooses each one's best mention, and scores it."""

from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from config.settings import Settings
from miner.mentions.check import SCHEMA, Wanted, describe_all, first_mentions
from miner.mentions.rejections import DOUBTS, Rejection
from miner.pages.corpus import IDS, Corpus
from miner.ranking import classic, learned
from miner.encoder.reading import Encoder, open_encoder
from miner.ranking.graph import LinkGraph, log_odds
from miner.ranking.model import read_model
from miner.ranking.part_model import part_model, with_sample_signals
from miner.ranking.selection import without_clashes
from miner.ranking.verdicts import verdict_shifts
from miner.ranking.wiki_model import FEWEST_OF_EACH_KIND, Described, WikiModel
from miner.traces.demand import NO_PAIRS, PAIR, Traffic

MENTIONS_A_PAIR = 3
FOR_EACH_EARLIER_MENTION = 0.8
"""Style guides ask for the first mention, so a later one must be clearly better."""
LEAST_CONFIDENCE = 0.9
LINKS_FOR_FULL_TRUST, LEAST_WITHOUT_TRUST = 500, 0.5
"""However few links a wiki has to judge by, a listed link should be likelier right than wrong."""
MOST_LIFT = 0.2
"""The encoder seldom raises a confidence by more."""
LEAST_BY_LATER_LINKS = 0.3
"""A model that was trained on later links tells if editors would add a link unasked, which they far more seldom do."""


class Ranker:
    def __init__(
        self, corpus: Corpus, traffic: Traffic | None, settings: Settings, verdicts: pl.DataFrame | None = None
    ) -> None:
        """`verdicts` has `source`, `target`, `anchor`, `accepted` and `fault`."""
        self.corpus, self._settings, self._verdicts = corpus, settings, verdicts
        self._traffic = traffic
        self.is_learned = settings.ranker == "learned"
        self._trained = read_model(settings.model) if settings.model and self.is_learned else None
        self._sample = None if self._trained else corpus.sample

    @cached_property
    def _graph(self) -> LinkGraph:
        return LinkGraph.of(self.corpus, self._traffic, far=self._settings.ranker == "svd")

    @cached_property
    def wiki_model(self) -> WikiModel:
        return part_model(self.corpus, self._sample) if self._sample else WikiModel.of(self.corpus, self._graph)

    @property
    def weights(self) -> learned.Weights:
        return learned.shipped(learned.FOR_A_PART if self._sample else learned.FOR_A_WIKI)

    @cached_property
    def trust(self) -> float:
        """From 0 to 1: how far the confidence may rule candidates out.

        A wiki with few links has yet to show what it leaves plain on purpose. The fetched part of a large wiki and a
        trained model are trusted in full.
        """
        if not self.is_learned or self._trained or not self.corpus.complete:
            return float(self.is_learned)
        links = max(self.wiki_model.learned.examples, 1)
        return float(np.interp(np.log(links), np.log([FEWEST_OF_EACH_KIND, LINKS_FOR_FULL_TRUST]), [0, 1]))

    @property
    def tolerated(self) -> frozenset[Rejection]:
        """The rules that are weighed and not obeyed. A trained model's labels are of mentions that break none."""
        is_informed = self.trust == 1 and not self._trained and (self._sample or self.wiki_model.informed)
        return DOUBTS if is_informed else frozenset()

    @property
    def least_score(self) -> float:
        if not self.trust:
            return -np.inf
        return self.usual_cut if self._settings.least_confidence is None else self._settings.least_confidence

    @property
    def usual_cut(self) -> float:
        model = self._trained
        is_less_sure = model and (model.precedents or learned.UNTRAINED not in model.signals)
        cut = float(np.interp(self.trust, [0, 1], [LEAST_WITHOUT_TRUST, LEAST_CONFIDENCE]))
        return LEAST_BY_LATER_LINKS if is_less_sure else round(cut, 2)

    @property
    def worth_rereading(self) -> pl.Expr:
        """Of candidates: whether the encoder could get them onto the list."""
        return pl.col("score") >= min(self.least_score, self.usual_cut) - MOST_LIFT

    @property
    def encoder(self) -> Encoder | None:
        if not self.is_learned or self._trained:
            return None
        return open_encoder(self._settings.encoder, self.corpus.site.language, self._settings.cache_dir)

    def candidates(self, wanted: Wanted, least: float = 0) -> pl.DataFrame:
        """One mention for each pair, with titles, evidence and `score`. Some far below `least` are skipped."""
        if not self.is_learned:
            mentions = self._with_pairs(first_mentions(self.corpus, wanted), wanted)
            return classic.scored(self._settings.ranker, mentions, self._graph)
        if not (described := self.describe(wanted, hopeful=least >= LEAST_CONFIDENCE and not self._trained)):
            return self._with_pairs(SCHEMA.to_frame(), wanted).with_columns(score=pl.lit(0.0))
        scored = self.scored(described)
        preferred = pl.col("score") * FOR_EACH_EARLIER_MENTION ** pl.int_range(pl.len()).over(IDS)
        return without_clashes(scored.sort(preferred, *PAIR, "start", descending=[True, False, False, False]))

    def describe(self, wanted: Wanted, *, hopeful: bool = False) -> Described | None:
        labelled = self.corpus.ids(pl.Series(list(self._trained.precedents if self._trained else ()), dtype=pl.String))
        most = 1 if self._trained else MENTIONS_A_PAIR
        found = self.wiki_model.describe(wanted, self.tolerated, most, hopeful=hopeful, also=labelled[labelled >= 0])
        found = found and found._replace(mentions=self._with_pairs(found.mentions, wanted))
        return with_sample_signals(found, self.wiki_model.lexicon, self._sample) if found and self._sample else found

    def scored(self, described: Described) -> pl.DataFrame:
        """The mentions with `score`, and without a trained model also the answers behind it."""
        if self._trained and self._settings.model:
            scores = learned.trained(described, self._trained, self._settings.model)
            return self._after_verdicts(described.mentions.with_columns(score=scores))
        answers = learned.answers(described.signals, self.weights.models)
        return self._after_verdicts(described.mentions.hstack(answers).with_columns(score=learned.confidence(answers)))

    def reread(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Scores these candidates again, once the encoder has read their sentences."""
        if rows.is_empty() or not self.encoder:
            return rows
        readings = self.encoder.signals(self.corpus, rows["target_id"].to_list(), describe_all(self.corpus, rows))
        rows = learned.revised(rows, readings, self.weights.models)
        return self._after_verdicts(rows.with_columns(score=learned.confidence(rows)))

    def _after_verdicts(self, rows: pl.DataFrame) -> pl.DataFrame:
        if self._verdicts is None:
            return rows
        return rows.with_columns(
            score=expit(log_odds(rows["score"].to_numpy(), 1e-9) + verdict_shifts(rows, self._verdicts))
        )

    def _with_pairs(self, mentions: pl.DataFrame, wanted: Wanted) -> pl.DataFrame:
        if wanted.pairs is not None:
            return mentions.join(wanted.pairs, IDS, maintain_order="left").with_columns(scanned=False)
        titles = [self.corpus.titles.gather(mentions[f"{side}_id"]).alias(side) for side in PAIR]
        return pl.concat([mentions.with_columns(*titles, demand=0.0, scanned=True), NO_PAIRS], how="diagonal")
