"""Candidates whose fate is known: from a list of later links, from a newer dump, or from editors' verdicts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from config.settings import RankingSettings
from miner.mentions.check import find_candidates
from miner.pages.corpus import Corpus, Pages, first_between_articles
from miner.ranking.graph import cells
from miner.ranking.precedents import Precedents
from miner.suggest import gather
from miner.traces.demand import PAIR, Demand, demand_table

MOST_SOURCES = 5_000
EVERY_CANDIDATE = RankingSettings(limit=0)


class Labelled(NamedTuple):
    corpus: Corpus
    pairs: pl.DataFrame
    """Candidates, with `accepted`."""
    precedents: Precedents
    """Empty for verdicts, which tell of a few links on a page and not of all."""


def by_later_links(later: pl.DataFrame, demand: Demand, pages: Pages) -> Labelled:
    """A candidate is right if `later` lists it, and wrong if it lists only other links from its source."""
    listed = later["source"].unique(maintain_order=True)
    named = pages.corpus(pl.DataFrame({"source": listed, "target": listed}))
    wanted = demand.pairs["source"].unique(maintain_order=True)
    ids = named.ids(wanted)
    corpus, candidates = _candidates(wanted.filter((ids >= 0) & np.isin(ids, named.ids(listed))), demand, pages)
    return _labelled(corpus, candidates, _resolved(later, corpus))


def by_newer_dump(newer: Corpus, demand: Demand, pages: Pages) -> Labelled:
    """A candidate is right if the newer dump has the link. Moves are followed, and deleted pages left out."""
    wanted = demand.pairs["source"].unique(maintain_order=True)
    corpus, candidates = _candidates(wanted.filter(newer.ids(wanted) >= 0), demand, pages)
    candidates = candidates.filter((newer.ids(candidates["source"]) >= 0) & (newer.ids(candidates["target"]) >= 0))
    sources = candidates["source"].unique(maintain_order=True)
    links = newer.links[newer.ids(sources)].tocoo()
    # A moved page is known to the older dump by the title that is now a redirect.
    titles = pl.DataFrame({"id": links.col, "title": newer.titles.gather(links.col)}).unique()
    titles = pl.concat([titles, newer.redirects.select("id", "title")], how="vertical_relaxed")
    later = pl.DataFrame({"source": sources.gather(links.row), "id": links.col}).cast({"id": titles.schema["id"]})
    return _labelled(corpus, candidates, _resolved(later.join(titles, "id").rename({"title": "target"}), corpus))


def by_verdicts(verdicts: pl.DataFrame, pages: Pages) -> Labelled:
    """Accepted pairs are links by now, so all are read with their links hidden, and without their traces."""
    corpus = pages.corpus(verdicts.select(PAIR))
    pairs = _resolved(verdicts, corpus)
    blank = demand_table(pairs.select(PAIR).with_columns(demand=0.0))
    return Labelled(
        corpus, find_candidates(corpus, blank.join(pairs, PAIR, maintain_order="left"), hide_links=True), {}
    )


def _candidates(sources: pl.Series, demand: Demand, pages: Pages) -> tuple[Corpus, pl.DataFrame]:
    pairs = demand.pairs.filter(pl.col("source").is_in(sources.head(MOST_SOURCES).implode()))
    return gather(replace(demand, pairs=pairs), pages, EVERY_CANDIDATE)


def _resolved(pairs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """In a repeatable order. Of rows for the same pair, the last counts."""
    return first_between_articles(pairs.reverse(), corpus).sort(PAIR)


def _labelled(corpus: Corpus, candidates: pl.DataFrame, later: pl.DataFrame) -> Labelled:
    added = later.filter(cells(corpus.links, later["source_id"].to_numpy(), later["target_id"].to_numpy()) == 0)
    pairs = candidates.join(added.select(*PAIR, accepted=True), PAIR, "left", maintain_order="left")
    targets = dict(added.group_by("source", maintain_order=True).agg("target").rows())
    # Sources with no candidates still show what editors add.
    sources = pl.concat([candidates["source"], added["source"]]).unique(maintain_order=True).head(MOST_SOURCES)
    precedents = {source: targets.get(source, []) for source in sources.sort()}
    return Labelled(corpus, pairs.with_columns(pl.col("accepted").fill_null(False)), precedents)
