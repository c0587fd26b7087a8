"""The knowledge of a wiki whose every article is at hand: a dump, or a live wiki that is small enough to fetch."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from config.rules import rules_for
from miner.knowledge.questions import (
    LARGEST_CATEGORY,
    MOST_BACKLINKS,
    OF_EACH_KIND,
    RELATED,
    TO_SCAN,
    Survey,
    lexicon_with,
)
from miner.knowledge.sample import LEAST_TOP, MOST_CHARACTERS, MOST_PAGES, Sample, anchors_to, sample_version
from miner.knowledge.similarity import nearest, strongest
from miner.mentions.check import Wanted
from miner.mentions.holders import index_names, pages_that_may_name
from miner.mentions.phrases import Lexicon, Targets
from miner.mentions.search import PhraseTable, reader_for
from miner.numbers import Ids, cells, evenly
from miner.pages.corpus import Corpus
from miner.pages.scope import Scope, Titles
from miner.records import Document

SIMILAR = 40
NAMES_INDEXED_AT_ONCE = 200_000_000
"""Characters. A wiki this small is made ready for a quick --target by its first scan."""


def sampled(corpus: Corpus) -> Ids:
    """The articles that are learned from."""
    usual = corpus.lengths.clip(0, LEAST_TOP).sum() / max(len(corpus.lengths), 1)
    return evenly(len(corpus.lengths), min(MOST_PAGES, int(MOST_CHARACTERS / (usual + 1))))


class WholeWiki:
    is_whole = True

    def __init__(self, corpus: Corpus, sample: Sample | None = None) -> None:
        """With a `sample`, only its links show what editors call each article. Training needs that."""
        self.corpus, self.site, self.article_titles = corpus, corpus.site, corpus.article_titles
        self._given = sample

    @cached_property
    def sample(self) -> Sample:
        """Learned once for each index that is kept."""

        def learn() -> Sample:
            pages = sampled(self.corpus).tolist()
            return Sample.of(self.site, self.corpus.lengths[pages], lambda row: self.corpus.document(pages[row]))

        if self._given:
            return self._given
        folder = self.corpus.derived("sample", sample_version(self.site), lambda folder: learn().save(folder))
        return Sample.load(folder) if folder else learn()

    def sift(self, documents: Sequence[Document], wanted: Wanted) -> Wanted:
        return wanted

    def lexicon(self, wanted: Wanted) -> Lexicon:
        return self.every_name

    @cached_property
    def every_name(self) -> Lexicon:
        corpus, targets = self.corpus, Targets(self.corpus, reader_for(rules_for(self.site.language)))
        if self._given:
            return lexicon_with(
                targets, anchors_to(corpus, self._given.links), self._given, int(self._given.lengths.sum())
            )

        def make() -> Lexicon:
            anchors = corpus.anchors(np.arange(len(corpus.lengths), dtype=np.int32))
            return lexicon_with(targets, anchors, self.sample, int(corpus.lengths.sum(dtype=np.int64)))

        def save(folder: Path) -> None:
            lexicon = make()
            lexicon.phrases.write_ipc(folder / "phrases.arrow")
            for name, array in lexicon.table._asdict().items():
                np.save(folder / f"{name}.npy", array)

        if not (folder := corpus.derived("lexicon", sample_version(self.site), save)):
            return make()
        table = PhraseTable(*(np.asarray(np.load(folder / f"{name}.npy", "r")) for name in PhraseTable._fields))
        return Lexicon(targets, pl.read_ipc(folder / "phrases.arrow"), table)

    def linked_phrases(self, phrases: pl.Series) -> pl.DataFrame:
        if self._given:
            found = self._given.linked_phrases(phrases)
            return found.with_columns(target=self.article_titles(found["target"]))
        found = self.corpus.linked_phrases(phrases)
        return found.with_columns(target=self.corpus.titles.gather(found["target"].replace(-1, None)))

    def survey(self, mentions: pl.DataFrame, links: pl.DataFrame) -> Survey:
        corpus, sample, sources = self.corpus, self.sample, mentions["source"].unique()
        targets, numbers = corpus.ids(mentions["target"]), pl.int_range(len(sources), dtype=pl.Int32, eager=True)
        links = links.with_columns(row=links["source"].replace_strict(sources, numbers, default=None)).drop_nulls()
        links = links.select("row", page=corpus.ids(links["title"])).filter(pl.col("page") >= 0).unique()
        rows = csr_array(
            (np.ones(len(links), np.float32), (links["row"], np.arange(len(links)))), (len(sources), len(links))
        )
        routes = rows @ corpus.links[links["page"].to_numpy()]
        holders = sample.usage.of_texts(self.every_name.reader, mentions["anchor"].to_list()).sum(axis=1)
        return Survey(
            corpus.inlinks[targets].clip(max=MOST_BACKLINKS),
            holders * len(corpus.lengths) / max(len(sample.titles), 1),
            cells(routes.sorted_indices(), mentions["source"].replace_strict(sources, numbers).to_numpy(), targets),
        )

    def related(self, documents: Sequence[Document], among: Titles | None, *, as_targets: bool) -> pl.DataFrame:
        corpus, sample, titles = self.corpus, self.sample, [document.title for document in documents]
        lengths, own = np.array([len(it.text) for it in documents], np.int32), corpus.ids(pl.Series(titles))
        profiles = sample.profiles_of(self.site, titles, lengths, documents.__getitem__)
        similar = nearest(profiles.keywords, sample.by_keyword, sample.rows(titles), SIMILAR).matrix(len(sample.titles))
        filed = profiles.categories @ self._by_small_category + profiles.categories @ sample.by_title
        similar, filed = (found @ self._sampled for found in (similar, filed + filed * similar))
        onward, back = (self._backlinks, corpus.links) if as_targets else (corpus.links, self._backlinks)
        mine = _selector(own, len(corpus.lengths))
        # Where the likeness is unknown, a link counts for more the fewer its like are.
        reverse = (mine @ back).multiply(1 / (corpus.inlinks if as_targets else corpus.link_counts).clip(1)).tocsr()
        reverse, taken = reverse + reverse.sign() * similar, mine + mine @ onward
        allowed = None if among is None else self._ids(among)
        rows, pages = np.hstack(
            [
                strongest(found - found * taken.sign(), OF_EACH_KIND, allowed)
                for found in (reverse, similar, filed, similar @ onward)
            ]
        )
        columns = [pl.Series(titles).gather(rows), corpus.titles.gather(pages)]
        return pl.DataFrame(columns, RELATED).unique(maintain_order=True)

    @cached_property
    def _backlinks(self) -> csr_array:
        return self.corpus.links.T.tocsr()

    @cached_property
    def _sampled(self) -> csr_array:
        return _selector(self.corpus.ids(self.sample.titles), len(self.corpus.lengths))

    @cached_property
    def _by_small_category(self) -> csr_array:
        """Each member counts for more the smaller its category is."""
        sizes = np.diff(self.sample.by_category.indptr)
        return diags_array((sizes <= LARGEST_CATEGORY) / sizes.clip(1), format="csr") @ self.sample.by_category

    def to_scan(self, scope: Scope) -> pl.DataFrame:
        corpus, sources = self.corpus, self._ids(scope.sources)
        if scope.targets is not None and scope.sources is None:
            sources = np.intersect1d(sources, pages_that_may_name(self.every_name, self._ids(scope.targets)))
        elif scope.sources is None and corpus.lengths.sum() <= NAMES_INDEXED_AT_ONCE:
            index_names(self.every_name)
        sources = sources[np.argsort(-corpus.inlinks[sources], kind="stable")]
        density = (corpus.link_counts + 1) / (corpus.lengths + 1)
        columns = [corpus.titles.gather(sources), [None] * len(sources), corpus.inlinks[sources]]
        found = dict(zip(TO_SCAN, [*columns, density[sources] / self.sample.usual_density], strict=True))
        return pl.DataFrame(found).cast(TO_SCAN)

    def _ids(self, titles: Titles | None) -> Ids:
        """The main page neither gets links nor is linked."""
        corpus = self.corpus
        ids = np.arange(len(corpus.lengths)) if titles is None else corpus.ids(pl.Series(list(titles), dtype=pl.String))
        return np.setdiff1d(ids, [-1, *corpus.ids(pl.Series([self.site.main_page]))]).astype(np.int32)


def _selector(ids: Ids, size: int) -> csr_array:
    """A row for each id, with a 1 in that column. None for -1."""
    rows = np.flatnonzero(ids >= 0).astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), (rows, ids[rows])), (len(ids), size))
