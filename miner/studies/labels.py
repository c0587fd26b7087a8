"""Candidates whose fate is known: from a list of later links, from a newer dump, or from editors' verdicts."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from config.errors import InputError
from miner.mentions.check import SCHEMA, Wanted, find_candidates
from miner.pages.corpus import IDS, Corpus, Pages, first_between_articles
from miner.ranking.graph import LinkGraph, cells
from miner.ranking.precedents import Precedents
from miner.ranking.wiki_model import Described, WikiModel
from miner.suggest import resolved
from miner.traces.demand import PAIR, Demand, Traffic, demand_table

MOST_SOURCES = 5_000


class Labelled(NamedTuple):
    corpus: Corpus
    pairs: pl.DataFrame
    """Candidates, with `accepted`."""
    precedents: Precedents
    """Empty for verdicts, which tell of a few links on a page and not of all."""

    def described(self, traffic: Traffic | None, more_precedents: Collection[str] = ()) -> Described:
        """Each pair's first mention that breaks no rule. Accepted verdicts are links by now, so those are hidden."""
        corpus, pairs = self.corpus, self.pairs.drop(set(SCHEMA) - set(IDS), strict=False)
        also = corpus.ids(pl.Series([*self.precedents, *more_precedents], dtype=pl.String))
        model = WikiModel.of(corpus, LinkGraph.of(corpus, traffic))
        found = model.describe(Wanted.of(pairs), (), 1, hide_links=not self.precedents, also=also[also >= 0])
        if not found:
            raise InputError("the labels", "none of them is about a mention in these pages")
        return found._replace(
            mentions=found.mentions.join(pairs.with_columns(scanned=False), IDS, maintain_order="left")
        )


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
    """A link changes its pair's traces, so these have none."""
    corpus = pages.corpus(verdicts.select(PAIR))
    pairs = _resolved(verdicts, corpus)
    blank = demand_table(pairs.select(PAIR).with_columns(demand=0.0))
    return Labelled(corpus, blank.join(pairs, PAIR, maintain_order="left"), {})


def _candidates(sources: pl.Series, demand: Demand, pages: Pages) -> tuple[Corpus, pl.DataFrame]:
    pairs = demand.pairs.filter(pl.col("source").is_in(sources.head(MOST_SOURCES).implode()))
    corpus = pages.corpus(pairs)
    return corpus, find_candidates(corpus, resolved(pairs, corpus))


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
