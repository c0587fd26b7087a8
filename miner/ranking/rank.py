"""Finds the candidates in some documents, chooses each one's best mention, and scores it."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from miner.encoder.reading import Encoder, Sentence, reading_signals
from miner.knowledge.questions import Knowledge
from miner.knowledge.whole import WholeWiki
from miner.mentions.check import FACTS, SCHEMA, Wanted
from miner.mentions.rejections import DOUBTS, Rejection
from miner.numbers import table_of
from miner.pages.documents import Links, read_links
from miner.proposing import edits, propose
from miner.ranking.borrowing import borrowed, with_borrowed_signals
from miner.ranking.clashes import HAS_WORDS, without_clashes
from miner.ranking.closeness import closeness_signals, survey_signals
from miner.ranking.connecting import connections
from miner.ranking.model import Precedents, Trained, reader_signals
from miner.ranking.precedents import AddedLinks
from miner.ranking.prior import trust_in, with_prior
from miner.ranking.scorer import RIGHT, WORTHWHILE, with_outputs
from miner.ranking.verdicts import verdict_shifts
from miner.ranking.wording import wording_signals
from miner.records import Document
from miner.traces.demand import NO_PAIRS, PAIR, OtherWikis, merge_pairs
from miner.traces.logs.habits import in_series
from miner.wikitext.reading import short_description
from miner.wikitext.site import Site

log = logging.getLogger(__name__)

Read = Callable[[Collection[str]], Mapping[str, Document]]

MENTIONS_A_PAIR = 3
FOR_EACH_EARLIER_MENTION = 0.8
"""Style guides ask for the first mention, so a later one must be clearly better."""
LEAST_CONFIDENCE, LEAST_BY_LATER_LINKS = 0.75, 0.3
LEAST_WITHOUT_WORDS = 0.6
"""Only those who ask for such links get them."""
LIKELY = 0.5
"""A link to check should be likelier right than wrong."""
MOST_LIFT = 0.45
"""A closer look seldom raises a confidence by more."""
NO_CANDIDATES = pl.Schema(
    {name: kind for name, kind in SCHEMA.items() if name not in ("hit", *FACTS)}
    | dict.fromkeys(["score", "worthwhile", "density"], pl.Float64())
).to_frame()


class Ranker:
    """Its rows are mentions with their pair's evidence, their `signals` as a struct, `score` and `worthwhile`."""

    def __init__(
        self,
        knowledge: Knowledge,
        trained: Trained | None = None,
        open_encoder: Callable[[], Encoder | None] = lambda: None,
        least_confidence: float | None = None,
    ) -> None:
        self.knowledge, self.trained, self.least_confidence = knowledge, trained, least_confidence
        self._open_encoder = open_encoder
        if trained and len({trained.wiki, knowledge.site.name} - {""}) > 1:
            log.warning("The ranker was trained on %s, so its confidences may be off on this wiki", trained.wiki)

    @cached_property
    def encoder(self) -> Encoder | None:
        return self._open_encoder()

    @cached_property
    def trust(self) -> float:
        """From 0 to 1. A wiki with few links has yet to show what it leaves plain on purpose."""
        return 1.0 if self.trained else trust_in(self.knowledge.sample)

    @property
    def tolerated(self) -> frozenset[Rejection]:
        """The rules that are weighed and not obeyed."""
        return DOUBTS if self.trust == 1 else frozenset()

    @property
    def cut(self) -> float:
        """The least score of a sure link."""
        if self.least_confidence is not None:
            return self.least_confidence
        if self.trained and self.trained.predicts_later_links:
            return LEAST_BY_LATER_LINKS
        return LEAST_CONFIDENCE

    def cut_without_words(self, *, has_readers: bool) -> float:
        """Readers' demand speaks for a link too, and the score doesn't count it. With few links, all scores are low."""
        if self.least_confidence is not None:
            return self.least_confidence
        cut = np.interp(self.trust * (not has_readers), [0, 1], [LEAST_BY_LATER_LINKS, LEAST_WITHOUT_WORDS])
        return round(float(cut), 2)

    @property
    def is_sure(self) -> pl.Expr:
        wanted, other = (self.cut_without_words(has_readers=it) for it in (True, False))
        cut = pl.when(HAS_WORDS).then(self.cut).when(pl.col("demand") > 0).then(wanted).otherwise(other)
        return pl.col("score") >= cut

    def connections(
        self, documents: Sequence[Document], pairs: pl.DataFrame, least: float = 0, lenders: OtherWikis | None = None
    ) -> pl.DataFrame:
        """The pairs whose source doesn't name the target, as CONNECTIONS with evidence. The sources are own titles."""
        pairs = pairs.with_columns(target=self.knowledge.article_titles(pairs["target"])).drop_nulls("target")
        pairs = merge_pairs(pairs) if "demand" in pairs else pairs
        self.knowledge.sift(documents, Wanted(pairs))  # A large wiki then knows the same names as for mentions.
        rows = with_evidence(connections(self.knowledge, documents, pairs, least, lenders), pairs).with_columns(
            link="target"
        )
        # Readers who walk through a list miss no link.
        walks = [in_series(pair, self.knowledge.site.language) for pair in rows.select(PAIR).iter_rows()]
        return rows.filter(pl.col("scanned") | ~pl.Series(walks, dtype=pl.Boolean))

    def candidates(
        self, documents: Sequence[Document], wanted: Wanted, least: float = 0, lenders: OtherWikis | None = None
    ) -> pl.DataFrame:
        """One mention for each pair. Some far below `least` are skipped."""
        wanted = self.knowledge.sift(documents, wanted)
        hopeful = least >= LIKELY and self.trust == 1 and not self.trained
        parts = [
            _scored(*part) for part in described(self.knowledge, documents, wanted, self.tolerated, hopeful=hopeful)
        ]
        found = pl.concat(parts) if parts else NO_CANDIDATES
        if lenders and parts:
            # A prior or a trained ranker may yet lift any score.
            known = borrowed(lenders, found, documents, wanted.pairs, least * (self.trust == 1 and not self.trained))
            found = _scored(*with_borrowed_signals(found, known, self.tolerated))
        earlier = pl.int_range(pl.len()).over(PAIR)
        preferred = pl.col("score") * FOR_EACH_EARLIER_MENTION**earlier
        places = found.select(*PAIR, "start", "end", preferred).with_row_index()  # The signals are slow to move.
        best = without_clashes(places.sort("score", *PAIR, "start", descending=[True, False, False, False]))
        return self._revised(with_evidence(found[best["index"]], wanted.pairs))

    @property
    def can_look_closer(self) -> bool:
        return not self.knowledge.is_whole or self.encoder is not None

    def closer(self, rows: pl.DataFrame, read: Read) -> pl.DataFrame:
        """Scores these candidates again, with the signals that cost too much to get for all."""
        if rows.is_empty():
            return rows
        site, signals, documents = self.knowledge.site, rows["signals"].struct.unnest(), read(set(rows["source"]))
        if not self.knowledge.is_whole:
            sources = list(documents.values())
            signals = signals.hstack(_surveyed(self.knowledge, rows, sources, read_links(site, sources)))
        if self.encoder:
            about = descriptions(site, read(set(rows["target"])))
            sentences = [
                # A redirect to a section names another subject than its article does.
                Sentence(site.bare_title(site.subject(source)), *edit.around, site.bare_title(led), about.get(led, ""))
                for source, led, edit in zip(
                    rows["source"], rows["link"].str.replace("#.*", ""), edits(site, rows, documents), strict=True
                )
            ]
            signals = signals.hstack(reading_signals(self.encoder.read(sentences), site.language))
        return self._revised(_scored(rows, signals))

    def training_signals(self, rows: pl.DataFrame, precedents: Precedents) -> pl.DataFrame:
        """All that a trained ranker may use."""
        signals = rows["signals"].struct.unnest().hstack(reader_signals(rows))
        if not precedents or not isinstance(self.knowledge, WholeWiki):
            return signals
        is_own = self.trained and precedents is self.trained.precedents
        return signals.hstack((self._added_links if is_own else AddedLinks(self.knowledge, precedents)).signals(rows))

    @cached_property
    def _added_links(self) -> AddedLinks:
        assert self.trained and isinstance(self.knowledge, WholeWiki)
        return AddedLinks(self.knowledge, self.trained.precedents)

    def _revised(self, rows: pl.DataFrame) -> pl.DataFrame:
        if rows.is_empty():
            return rows
        if not self.trained:
            return rows if self.trust == 1 else rows.with_columns(with_prior(rows, self.trust))
        return rows.with_columns(
            score=expit(self.trained.log_odds(self.training_signals(rows, self.trained.precedents)))
        )


def described(
    knowledge: Knowledge,
    documents: Sequence[Document],
    wanted: Wanted,
    tolerated: Collection[Rejection] = DOUBTS,
    *,
    hopeful: bool = False,
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Each pair's first few mentions and their signals, a batch of documents at a time."""
    for batch, found in propose(knowledge, documents, wanted, tolerated, MENTIONS_A_PAIR, hopeful=hopeful):
        signals = wording_signals(knowledge.sample, batch, found)
        signals = signals.hstack(closeness_signals(knowledge.sample, batch, found))
        if knowledge.is_whole:
            signals = signals.hstack(_surveyed(knowledge, found, batch.documents, batch.links))
        yield found.drop("hit", *FACTS), signals


def _surveyed(
    knowledge: Knowledge, mentions: pl.DataFrame, documents: Sequence[Document], links: Links
) -> pl.DataFrame:
    sources = pl.Series([document.title for document in documents]).gather(links.to_articles["row"])
    return table_of(survey_signals(knowledge.survey(mentions, links.to_articles.select("title", source=sources))))


def with_evidence(mentions: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """Adds the columns of the demand table, and `scanned` for a pair that no reader wanted."""
    evidence = wanted.select(NO_PAIRS.columns) if "demand" in wanted else NO_PAIRS
    rows = mentions.join(evidence, PAIR, "left", maintain_order="left")
    return rows.with_columns(pl.col("demand").fill_null(0), scanned=pl.col("demand").is_null())


def after_verdicts(rows: pl.DataFrame, verdicts: pl.DataFrame) -> pl.Series:
    """The scores, as editors' verdicts on like links move them."""
    chances = rows["score"].to_numpy().clip(1e-9, 1 - 1e-9)
    return pl.Series("score", expit(np.log(chances / (1 - chances)) + verdict_shifts(rows, verdicts)))


def descriptions(site: Site, targets: Mapping[str, Document]) -> dict[str, str]:
    return {
        title: short_description(site, page.text, page.title, plain=page.links is not None)
        for title, page in targets.items()
    }


def _scored(mentions: pl.DataFrame, signals: pl.DataFrame) -> pl.DataFrame:
    signals = with_outputs(signals)
    return mentions.with_columns(
        signals=signals.to_struct(),
        score=expit(signals[RIGHT].cast(pl.Float64).to_numpy()),
        worthwhile=expit(signals[WORTHWHILE].cast(pl.Float64).to_numpy()),
        density=signals["source_density_share"].cast(pl.Float64).exp(),
    )
