"""What the ranker learns from a wiki's own links, with no labels, and the signals that it then gives any mention."""

import json
import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, load_npz, save_npz

from config.rules import rules_for
from miner.mentions.check import Batch, Wanted, check, search
from miner.mentions.phrases import Lexicon, Targets, Wordings
from miner.mentions.rejections import DOUBTS, Rejection
from miner.mentions.search import PhraseTable
from miner.pages.columns import pair_key
from miner.pages.corpus import IDS, Corpus
from miner.progress import progress
from miner.ranking.graph import Ids, LinkGraph, Signals, evenly, table_of
from miner.ranking.regression import Line, Network
from miner.ranking.signals import Neighbourhood, Profiles, pair_signals
from miner.ranking.usage import Tally, Treatment, Usage, link_of_each_word, treatments_of
from miner.ranking.wording import wording_signals
from miner.wikitext.prose import LINK

log = logging.getLogger(__name__)

# Raise it whenever the same corpus would give another model.
VERSION = 2
TOP = 8_000
"""How many characters of an article are learned from. Editors link most carefully at the top."""
MOST_CHARACTERS, MOST_PAGES = 48_000_000, 20_000
FOLDS = 5
ENOUGH_EXAMPLES = 25_000
FEWEST_OF_EACH_KIND = 50
ONE_PLAIN_PAIR_IN = 3
"""On a large wiki, where they are nearly all of the examples."""
NO_PAGES = np.empty(0, np.int32)
RULE_OF_THUMB = Line({"text_cosine": 4.0, "inlink_relatedness": 1.0, "reverse_link": 0.5}, -1.0)
# The index's list of linked phrases includes a training page's own links, so this would give them away.
GIVEAWAY = "doubt_linked_as_whole"


class Described(NamedTuple):
    """Mentions with everything that can be known of them without labels."""

    mentions: pl.DataFrame
    signals: pl.DataFrame
    """One row a mention."""
    near: Neighbourhood

    def only(self, rows: pl.Series | NDArray[np.bool_]) -> "Described":
        return self._replace(mentions=self.mentions.filter(rows), signals=self.signals.filter(rows))


class Learned(NamedTuple):
    usage: Usage
    sample: Profiles
    named: csr_array
    """How often the top of each sampled page names each article."""
    line: Line = RULE_OF_THUMB
    network: Network | None = None
    """None where the wiki has too few links to learn from."""
    usual_density: float = -np.inf
    examples: int = 0
    """Linked ones."""

    def save(self, folder: Path) -> None:
        sample, network = self.sample, self.network
        _save(folder / "counts", [*self.usage.mentions, *self.usage.words, sample.pages, sample.titles])
        _save(folder / "network", network[1:] if network else [])
        for number, matrix in enumerate([self.named, sample.keywords, sample.leads, sample.openings]):
            save_npz(folder / f"{number}.npz", matrix, compressed=False)
        facts = self.line, network and network.signals, self.usual_density, self.examples
        (folder / "facts.json").write_text(json.dumps(facts), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        line, signals, usual_density, examples = json.loads((folder / "facts.json").read_text("utf-8"))
        *counts, pages, titles = _load(folder / "counts")
        named, keywords, leads, openings = (load_npz(folder / f"{number}.npz") for number in range(4))
        usage, sample = (
            Usage(Tally(*counts[:2]), Tally(*counts[2:])),
            Profiles(pages, keywords, leads, openings, titles),
        )
        network = Network(signals, *_load(folder / "network")) if signals else None
        return cls(usage, sample, named, Line(*line), network, usual_density, examples)


@dataclass(frozen=True)
class WikiModel:
    lexicon: Lexicon
    graph: LinkGraph
    learned: Learned

    @classmethod
    def of(cls, corpus: Corpus, graph: LinkGraph) -> Self:
        """Learns once for each index that is kept."""

        def save(folder: Path) -> None:
            made.append(model := cls._learn(corpus, graph))
            model.lexicon.phrases.write_ipc(folder / "phrases")
            model.learned.save(folder)
            _save(folder / "table", model.lexicon.table)

        made: list[Self] = []
        version = VERSION, rules_for(corpus.site.language).version, sorted(doubt.name for doubt in DOUBTS)
        if (folder := corpus.derived("ranker", version, save)) is None:
            return cls._learn(corpus, graph)
        if made:
            return made[0]
        table, learned = PhraseTable(*_load(folder / "table")), Learned.load(folder)
        return cls(Lexicon(Targets(corpus), pl.read_ipc(folder / "phrases"), table), graph, learned)

    @property
    def informed(self) -> bool:
        return self.learned.network is not None

    def describe(
        self,
        wanted: Wanted,
        tolerated: Collection[Rejection],
        most: int,
        *,
        hide_links: bool = False,
        hopeful: bool = False,
        also: Ids = NO_PAGES,
    ) -> Described | None:
        """The mentions that `search` and `check` find, if any. `also` are more pages for the neighbourhood.

        `hopeful` leaves out the pairs whose every hit is hopeless. They are half the work, and 1% of a list.
        """
        corpus, lexicon = self.lexicon.corpus, self.lexicon
        if hide_links:
            lexicon = Wordings(lexicon.targets).lexicon(rare=True, without_links_of=wanted.sources)
        parts = []
        for batch in search(lexicon, wanted, hide_links=hide_links):
            if hopeful:
                has_hope = pl.Series(~self.learned.usage.are_hopeless(batch.words, batch.hits))
                batch = batch._replace(
                    hits=batch.hits.with_columns(hope=has_hope).filter(pl.col("hope").any().over("text", "target"))
                )
            own = treatments_of(corpus, batch, link_of_each_word(batch)) if hide_links else np.int8(Treatment.PLAIN)
            sampled = np.isin(batch.sources, self.learned.sample.pages)[batch.hits["text"].to_numpy()]
            at_top = batch.hits.select(pl.col("start").min().over("text", "target") < TOP).to_series().to_numpy()
            counted = np.where(sampled & at_top, own, np.int8(Treatment.UNCLEAR))
            if len(mentions := check(lexicon, batch, tolerated, most)):
                signals = wording_signals(lexicon, self.learned.usage, batch, mentions, counted)
                parts.append((mentions, signals.hstack(table_of(_neglect(batch, mentions)))))
        if not (described := self._with_pair_signals(parts, wanted.sources if hide_links else NO_PAGES, also)):
            return None
        return described._replace(signals=described.signals.hstack(table_of(self._predictions(described.signals))))

    def _with_pair_signals(
        self, parts: list[tuple[pl.DataFrame, pl.DataFrame]], hidden: Ids, also: Ids = NO_PAGES
    ) -> Described | None:
        if not parts:
            return None
        mentions, signals = map(pl.concat, zip(*parts, strict=True))
        pages, learned = np.concatenate([*mentions.select(IDS), also]), self.learned
        near = Neighbourhood.around(pages, learned.sample, learned.named, self.lexicon.corpus, self.graph, hidden)
        return Described(mentions, signals.hstack(pair_signals(near, mentions)), near)

    def _predictions(self, signals: pl.DataFrame) -> Signals:
        learned = self.learned
        yield "self_taught", learned.line.log_odds(signals)
        yield "examples", np.full(len(signals), np.log1p(learned.examples))
        if learned.network:
            # The question is what editors would do if they had attended to the page.
            attended = signals.with_columns(pl.col("source_link_density").clip(learned.usual_density))
            plain, linked, elsewhere, inside = learned.network.log_probabilities(attended).T
        else:
            plain, linked, elsewhere, inside = np.log(np.full((len(signals), 4), [0.45, 0.45, 0.05, 0.05])).T
        yield "would_link", (linked - np.logaddexp.reduce([plain, elsewhere, inside])).clip(-10, 10)
        yield "would_link_to_target", (linked - elsewhere).clip(-10, 10)
        yield "would_link_these_words", (np.logaddexp(linked, elsewhere) - inside).clip(-10, 10)

    @classmethod
    def _learn(cls, corpus: Corpus, graph: LinkGraph) -> Self:
        lengths = corpus.lengths
        sample = evenly(len(lengths), min(MOST_PAGES, int(MOST_CHARACTERS / (lengths.clip(0, TOP).mean() + 1))))
        folds = [fold for start in range(FOLDS) if len(fold := sample[start::FOLDS])]
        with progress("Learning from the wiki's links", 2 * len(folds)) as advance:
            wordings = Wordings(Targets(corpus))
            lexicon, counted = wordings.lexicon(rare=True), []
            for fold in folds:
                counted.append(count_usage(lexicon, fold))
                advance(1)
            usages, hits = [usage for usage, _ in counted], pl.concat(hits for _, hits in counted)
            model = cls(lexicon, graph, Learned(Usage.total(usages), Profiles.of(corpus, sample), naming(corpus, hits)))
            examples: list[Described] = []
            for fold, usage in zip(folds, usages, strict=True) if _are_enough(hits["treatment"].to_numpy()) else ():
                if (lacking := ENOUGH_EXAMPLES - sum(len(part.mentions) for part in examples)) > 0:
                    others = model.learned.usage.without(usage)
                    examples += filter(None, [model._examples(wordings, fold, others, lacking)])
                advance(1)
        return replace(model, learned=_fitted(model.learned, examples))

    def _examples(self, wordings: Wordings, fold: Ids, others: Usage, enough: int) -> Described | None:
        """The fold's mentions, with `treatment` and `weight`, as a wiki without the fold's links would see them."""
        lexicon, parts = wordings.lexicon(rare=True, without_links_of=fold), []
        one_in = ONE_PLAIN_PAIR_IN if self.learned.named.nnz > ENOUGH_EXAMPLES * FOLDS else 1
        for batch in search(lexicon, Wanted(fold), hide_links=True, top=TOP):
            treatments = treatments_of(lexicon.corpus, batch, link_of_each_word(batch))
            keys = pair_key(batch.hits["text"].to_numpy(), batch.hits["target"].to_numpy())
            telling = np.isin(keys, keys[(treatments != Treatment.PLAIN) & (treatments != Treatment.UNCLEAR)])
            kept = telling | ((treatments == Treatment.PLAIN) & ((keys + (keys >> 32)) % one_in == 0))
            batch, treatments = batch._replace(hits=batch.hits.filter(kept)), treatments[kept]
            # The hits after a pair's last clear one would give no example.
            clear = batch.hits.with_columns(clear=treatments != Treatment.UNCLEAR)
            tried = clear.select(pl.col("clear").cum_max(reverse=True).over("text", "target")).to_series()
            mentions = check(lexicon, batch, DOUBTS, 2, only=tried.to_numpy())
            rows = mentions["hit"].to_numpy()
            mentions = mentions.with_columns(
                treatment=treatments[rows], weight=np.where(telling[kept][rows], 1.0, one_in)
            )
            if len(mentions := mentions.filter(pl.col("treatment") != Treatment.UNCLEAR)):
                uncounted = np.full(len(treatments), Treatment.UNCLEAR, np.int8)
                parts.append((mentions, wording_signals(lexicon, others, batch, mentions, uncounted)))
            if sum(len(mentions) for mentions, _ in parts) >= enough:
                break
        return self._with_pair_signals(parts, hidden=fold)


def count_usage(lexicon: Lexicon, pages: Ids, top: int = TOP) -> tuple[Usage, pl.DataFrame]:
    """What editors did at the top of these pages, and each hit's `source`, `target` and `treatment`."""
    usages, hits = [], []
    for batch in search(lexicon, Wanted(pages), hide_links=True, top=top):
        links = link_of_each_word(batch)
        treatments = treatments_of(lexicon.corpus, batch, links)
        usages.append(Usage.of(batch, treatments, links))
        sources = batch.sources[batch.hits["text"].to_numpy()]
        hits.append(pl.DataFrame({"source": sources, "target": batch.hits["target"], "treatment": treatments}))
    return Usage.total(usages), pl.concat(hits)


def naming(corpus: Corpus, hits: pl.DataFrame) -> csr_array:
    """How often the row's page names the column's, from the hits that `count_usage` gives."""
    cells = np.ones(len(hits), np.float32), (hits["source"].to_numpy(), hits["target"].to_numpy())
    return csr_array(cells, shape=(len(corpus.lengths),) * 2)


def _are_enough(treatments: np.ndarray) -> bool:
    linked = treatments[treatments != Treatment.UNCLEAR] == Treatment.LINKED
    return bool(min(linked.sum(), (~linked).sum()) >= FEWEST_OF_EACH_KIND)


def _fitted(learned: Learned, examples: list[Described]) -> Learned:
    if not examples:
        return learned
    mentions, signals = (pl.concat(getattr(part, name) for part in examples) for name in ("mentions", "signals"))
    treatments, weights = mentions["treatment"].to_numpy(), mentions["weight"].to_numpy()
    linked = treatments == Treatment.LINKED
    if not _are_enough(treatments):
        return learned
    log.info("Learned from %s linked and %s other mentions", f"{linked.sum():,}", f"{(~linked).sum():,}")
    network = Network.fit(
        signals.drop(GIVEAWAY), treatments.clip(max=Treatment.ENDS_LINK), weights, Treatment.ENDS_LINK + 1
    )
    clean = np.flatnonzero((treatments <= Treatment.LINKED) & (mentions["rejections"] == "").to_numpy())
    clean = np.repeat(clean, weights[clean].astype(int))
    of_pairs = signals[clean, signals.get_column_index("text_cosine") :].drop("source_link_density")
    return learned._replace(
        network=network,
        line=Line.fit(of_pairs, linked[clean]) if 0 < linked[clean].sum() < len(clean) else RULE_OF_THUMB,
        usual_density=float(np.median(signals["source_link_density"].filter(linked).to_numpy())),
        examples=int(linked.sum()),
    )


def _save(folder: Path, arrays: Iterable[np.ndarray]) -> None:
    folder.mkdir()
    for number, array in enumerate(arrays):
        np.save(folder / f"{number}.npy", array)


def _load(folder: Path) -> list[np.ndarray]:
    return [np.asarray(np.load(file, mmap_mode="r")) for file in sorted(folder.iterdir())]


def _neglect(batch: Batch, mentions: pl.DataFrame) -> Signals:
    """Whether editors have linked anything in the mention's paragraph, and in its page."""
    pages = [batch.prose[text] for text in batch.hits["text"].gather(mentions["hit"])]
    found = (page.mask.find(LINK, *page.paragraph(start)) for page, start in zip(pages, mentions["start"], strict=True))
    yield "paragraph_has_links", np.array([place >= 0 for place in found])
    yield "page_has_links", np.array([bool(page.links) for page in pages])
