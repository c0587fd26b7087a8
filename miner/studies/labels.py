"""Candidates whose fate is known: from a list of later links, from a newer dump, or from editors' verdicts."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from miner.knowledge.questions import Knowledge
from miner.knowledge.sample import Sample
from miner.knowledge.whole import WholeWiki, sampled
from miner.mentions.check import Wanted
from miner.numbers import cells
from miner.pages.corpus import Corpus, Pages
from miner.ranking.model import Precedents
from miner.ranking.rank import NO_CANDIDATES, Ranker
from miner.records import Document
from miner.selection.reading import LARGEST_ROUND
from miner.traces.demand import PAIR, Demand, demand_table, merge_pairs
from miner.wikitext.links import without_links

MOST_SOURCES = 5_000


class Labelled(NamedTuple):
    ranker: Ranker
    """The default one."""
    rows: pl.DataFrame
    """Its candidates, with `accepted`."""
    precedents: Precedents
    """Empty for verdicts, which tell of a few links on a page and not of all."""


def by_later_links(later: pl.DataFrame, demand: Demand, pages: Pages, knowledge: Knowledge) -> Labelled:
    """A candidate is right if `later` lists it, and wrong if it lists only other links from its source."""
    later = _by_own_titles(later, pages)
    names = {*later["source"], *pages.redirects_to(set(later["source"]))}
    rows = _candidates(demand.pairs.filter(pl.col("source").is_in(list(names))), pages, ranker := Ranker(knowledge))
    return _labelled(ranker, rows, later, pages)


def by_newer_dump(newer: Corpus, demand: Demand, pages: Pages, knowledge: Knowledge) -> Labelled:
    """A candidate is right if the newer dump has the link. Moves are followed, and deleted pages left out."""
    rows = _candidates(demand.pairs.filter(newer.ids(demand.pairs["source"]) >= 0), pages, ranker := Ranker(knowledge))
    rows = rows.filter((newer.ids(rows["source"]) >= 0) & (newer.ids(rows["target"]) >= 0))
    sources = rows["source"].unique(maintain_order=True)
    links = newer.links[newer.ids(sources)].tocoo()
    # A moved page is known to the older dump by the title that is now a redirect.
    titles = pl.DataFrame({"id": links.col, "title": newer.titles.gather(links.col)}).unique()
    titles = pl.concat([titles, newer.redirects.select("id", "title")], how="vertical_relaxed")
    later = pl.DataFrame({"source": sources.gather(links.row), "id": links.col}).cast({"id": titles.schema["id"]})
    return _labelled(ranker, rows, _by_own_titles(later.join(titles, "id").rename({"title": "target"}), pages), pages)


def by_verdicts(verdicts: pl.DataFrame, pages: Pages, knowledge: Knowledge) -> Labelled:
    """The accepted pairs are links by now, so those are taken out again. A link changes its traces, so none count."""
    pairs = _by_own_titles(verdicts, pages)
    added = dict(pairs.group_by("source").agg("target").iter_rows())

    def as_it_was(document: Document) -> Document:
        if not (targets := added.get(document.title)):
            return document
        names = {*targets, *pages.redirects_to(targets)}
        if document.links is not None:
            return document._replace(links=[title for title in document.links if title not in names])
        return document._replace(
            text=without_links(pages.site, document.text, lambda it: pages.site.title(it) in names).text
        )

    if corpus := pages.whole():
        ids = sampled(corpus).tolist()
        knowledge = WholeWiki(
            corpus, Sample.of(corpus.site, corpus.lengths[ids], lambda row: as_it_was(corpus.document(ids[row])))
        )
    wanted = demand_table(pairs.select(PAIR).with_columns(demand=0.0))
    rows = _candidates(wanted, pages, ranker := Ranker(knowledge), as_it_was)
    return Labelled(ranker, rows.join(pairs.select(*PAIR, "accepted"), PAIR, maintain_order="left"), {})


def _candidates(
    wanted: pl.DataFrame, pages: Pages, ranker: Ranker, change: Callable[[Document], Document] = lambda it: it
) -> pl.DataFrame:
    parts = []
    for sources in wanted.select("source").unique(maintain_order=True).head(MOST_SOURCES).iter_slices(LARGEST_ROUND):
        part = wanted.join(sources, "source", "semi", maintain_order="left")
        part = part.with_columns(source=pages.article_titles(part["source"]))
        if ranker.knowledge.is_whole:
            part = part.with_columns(target=pages.article_titles(part["target"]))
        part = merge_pairs(part.drop_nulls(PAIR))
        documents = [
            change(document) for document in pages.documents(part["source"].unique().sort().to_list()).values()
        ]
        parts += [rows] if len(rows := ranker.candidates(documents, Wanted(part))) else []
    return pl.concat(parts or [NO_CANDIDATES]).unique(PAIR, keep="first").sort(PAIR)


def _by_own_titles(pairs: pl.DataFrame, pages: Pages) -> pl.DataFrame:
    """In a repeatable order. Of rows for the same pair, the last counts."""
    own = pairs.with_columns(pages.article_titles(pairs[side]).alias(side) for side in PAIR).drop_nulls(PAIR)
    return own.filter(pl.col("source") != pl.col("target")).unique(PAIR, keep="last").sort(PAIR)


def _labelled(ranker: Ranker, rows: pl.DataFrame, later: pl.DataFrame, pages: Pages) -> Labelled:
    if corpus := pages.whole():
        later = later.filter(cells(corpus.links, corpus.ids(later["source"]), corpus.ids(later["target"])) == 0)
    rows = rows.join(later.select(*PAIR, accepted=True), PAIR, "left", maintain_order="left")
    targets = dict(later.group_by("source", maintain_order=True).agg("target").rows())
    # Sources with no candidates still show what editors add.
    sources = pl.concat([rows["source"], later["source"]]).unique(maintain_order=True).head(MOST_SOURCES)
    precedents = {source: targets.get(source, []) for source in sources.sort()}
    return Labelled(ranker, rows.with_columns(pl.col("accepted").fill_null(False)), precedents)
