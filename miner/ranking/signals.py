"""What the wiki says about a pair of articles, as numbers: how alike they are, and how their like are linked.

Each signal is scaled (by a root, a logarithm or log-odds) so that a few extreme pairs don't decide a linear model.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, vstack

from miner.pages.corpus import IDS, Corpus
from miner.pages.terms import without_markup
from miner.ranking.graph import Ids, LinkGraph, Signals, Values, cells, log_odds, milne_witten, row_products, table_of
from miner.ranking.similarity import Nearest, keywords, nearest
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import split_qualifier

PAIRS_AT_ONCE = 100_000
TEXTS_AT_ONCE = 1_000
KEYWORDS = 128
SIMILAR_PAGES, CLOSEST = 40, 10
# In characters: of wikitext for the first two, which must get past an infobox, and of prose for the others.
TOP, INTRODUCTION, LEAD, OPENING = 20_000, 8_000, 1_500, 300


class Profiles(NamedTuple):
    """What some articles are about, one row each."""

    pages: Ids
    """Sorted."""
    keywords: csr_array
    """Like the rows of `Corpus.terms`, as are the next two."""
    leads: csr_array
    openings: csr_array
    titles: np.ndarray
    """The title's words, whether it has a qualifier, and how often its own article writes it with a capital."""

    @classmethod
    def of(cls, corpus: Corpus, pages: Ids) -> Self:
        leads, openings = [], []
        titles: list[tuple[float, float, float]] = []
        for part in np.array_split(pages, len(pages) // TEXTS_AT_ONCE + 1):
            tops = [corpus.text(page, TOP) for page in part.tolist()]
            titles += map(_title_facts, corpus.titles.gather(part), tops)
            prose = without_markup(
                pl.Series([without_inert_parts(top[:INTRODUCTION]) for top in tops], dtype=pl.String)
            )
            prose = prose.str.head(2 * LEAD).str.replace_all(r"\s\s+", " ")
            leads.append(corpus.vectorize(prose.str.head(LEAD)))
            openings.append(corpus.vectorize(prose.str.head(OPENING)))
        vectors = keywords(corpus.terms[pages], KEYWORDS), vstack(leads, "csr"), vstack(openings, "csr")
        return cls(pages, *vectors, np.array(titles, np.float32).reshape(-1, 3))

    def including(self, corpus: Corpus, pages: Ids) -> "Profiles":
        if not len(missing := np.setdiff1d(pages, self.pages)):
            return self
        more = Profiles.of(corpus, missing)
        order = np.argsort(joined := np.concatenate([self.pages, missing]))
        strongest, leads, openings = (vstack(both, "csr")[order] for both in zip(self[1:4], more[1:4], strict=True))
        return Profiles(joined[order], strongest, leads, openings, np.concatenate([self.titles, more.titles])[order])


@dataclass(frozen=True)
class Neighbourhood:
    """Some pages among a sample of the wiki. A page's place in `pages` is its row, and its column where it has one."""

    corpus: Corpus
    profiles: Profiles
    links: csr_array
    mentions: csr_array
    """How often the row's page names the column's, with or without a link. Only the sample's rows are filled."""
    named: csr_array
    """The same as 1 or 0, without the hidden pages' rows."""
    outlinks: csr_array
    """The columns of this and of `inlinks` are all the pages of the link graph."""
    inlinks: csr_array
    nodes: Ids
    """Each page's own column there."""
    similar: Nearest
    """Pages of the sample. Only the rows of the pages that were asked for are filled."""

    @classmethod
    def around(
        cls, pages: Ids, sample: Profiles, mentions: csr_array, corpus: Corpus, graph: LinkGraph, hidden: Ids
    ) -> Self:
        """`mentions` is by id. The links of the `hidden` pages count for no other page, so they can be labels."""
        profiles = sample.including(corpus, pages)
        every, nodes = profiles.pages, graph.rows(profiles.pages)
        shown, shown_nodes = ~np.isin(every, hidden), np.ones(graph.size, np.float32)
        shown_nodes[graph.rows(hidden)] = 0
        mentions = mentions[every][:, every].sorted_indices()
        among = np.flatnonzero(shown & np.isin(every, sample.pages)).astype(np.int32)
        return cls(
            corpus=corpus,
            profiles=profiles,
            links=(diags_array(shown.astype(np.float32)) @ corpus.links[every][:, every]).sorted_indices(),
            mentions=mentions,
            named=(diags_array(shown.astype(np.float32)) @ mentions.sign()).sorted_indices(),
            outlinks=graph.links[nodes].sorted_indices(),
            inlinks=(graph.inlinks(nodes) @ diags_array(shown_nodes)).sorted_indices(),
            nodes=nodes,
            similar=nearest(profiles.keywords, among, SIMILAR_PAGES, np.searchsorted(every, np.unique(pages))),
        )

    @property
    def pages(self) -> Ids:
        return self.profiles.pages

    def places(self, ids: Ids) -> Ids:
        """-1 for a page that is not here."""
        places = np.searchsorted(self.pages, ids).clip(max=len(self.pages) - 1)
        return np.where(self.pages[places] == ids, places, -1).astype(np.int32)

    def ends(self, pairs: pl.DataFrame) -> tuple[Ids, Ids]:
        """The places of these pairs' sources and targets."""
        return self.places(pairs["source_id"].to_numpy()), self.places(pairs["target_id"].to_numpy())


def pair_signals(near: Neighbourhood, pairs: pl.DataFrame) -> pl.DataFrame:
    """One row for each row of `pairs`."""
    different, parts = pairs.select(IDS).unique(maintain_order=True), []
    for part in different.iter_slices(PAIRS_AT_ONCE):
        groups = (group(near, *near.ends(part)) for group in (_text, _graph, _habits, _pages))
        parts.append(part.hstack(table_of(*groups)))
    return pairs.select(IDS).join(pl.concat(parts), IDS, "left", maintain_order="left").drop(IDS)


def _text(near: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """How alike the two articles are."""
    corpus, source_ids, target_ids = near.corpus, near.pages[s], near.pages[t]
    _, strongest, leads, openings, _ = near.profiles
    keyword_cosine = row_products(strongest, s, strongest, t)
    closest = near.similar.similarity[:, :CLOSEST].sum(axis=1) / CLOSEST + 0.01
    yield "text_cosine", np.sqrt(row_products(corpus.terms, source_ids, corpus.terms, target_ids))
    yield "keyword_cosine", np.sqrt(keyword_cosine)
    yield "cosine_for_source", np.sqrt(keyword_cosine / closest[s])
    yield "cosine_for_target", np.sqrt(keyword_cosine / closest[t])
    yield "lead_cosine", np.sqrt(row_products(leads, s, leads, t))
    yield "opening_cosine", np.sqrt(row_products(openings, s, openings, t))
    yield "source_lead_in_target", np.sqrt(row_products(corpus.terms, target_ids, leads, s))
    yield "target_lead_in_source", np.sqrt(row_products(corpus.terms, source_ids, leads, t))
    yield "shared_categories", np.log1p(row_products(corpus.categories, source_ids, corpus.categories, target_ids))
    yield "reverse_mentions", np.log1p(cells(near.mentions, t, s))


def _graph(near: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """How close the two are in the link graph."""
    inlinks, outlinks = near.inlinks, near.outlinks
    in_s, in_t, out_s, out_t = (_sizes(links, pages) for links in (inlinks, outlinks) for pages in (s, t))
    shared_in, shared_out = row_products(inlinks, t, inlinks, s), row_products(outlinks, s, outlinks, t)
    yield "inlink_relatedness", milne_witten(shared_in, in_s, in_t, inlinks.shape[1])
    yield "outlink_relatedness", milne_witten(shared_out, out_s, out_t, inlinks.shape[1])
    yield "inlink_cosine", np.sqrt(shared_in / np.sqrt((in_s + 1) * (in_t + 1)))
    yield "outlink_cosine", np.sqrt(shared_out / np.sqrt((out_s + 1) * (out_t + 1)))
    yield "cited_with_source", np.sqrt(shared_in / (in_s + 2))
    yield "two_links_away", np.sqrt(row_products(inlinks, t, outlinks, s) / (out_s + 2))
    yield "reverse_link", cells(outlinks, t, near.nodes[s])
    yield "source_inlinks", np.log1p(in_s)
    yield "target_inlinks", np.log1p(in_t)


def _habits(near: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """Whether other pages that name the target link it: all of them, and those that are like the source."""
    linked_names, named_by = near.links.multiply(near.named), near.named.sum(axis=0)
    linking, naming = linked_names.sum(axis=0)[t], named_by[t] - cells(near.named, s, t)
    overall = _rate(linking, naming, (linked_names.nnz + 1) / (near.named.nnz + 2), 2)
    yield "target_link_rate", log_odds(overall, 0.01)
    yield "target_mentions", np.log1p(naming)
    yield "source_mentions", np.log1p(named_by[s])
    similar, weights = near.similar.pages[s], near.similar.similarity[s]
    links, names = cells(near.links, similar, t[:, None]), cells(near.named, similar, t[:, None])
    for name, count in (("closest", CLOSEST), ("similar", None)):
        linked, named, both, total = ((weights * of)[:, :count].sum(axis=1) for of in (links, names, links * names, 1))
        yield f"{name}_pages_link", np.sqrt(linked / (total + 0.01))
        yield f"{name}_pages_link_rate", log_odds(_rate(both, named, overall, 0.2), 0.01)


def _pages(near: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """What kind of page each is."""
    corpus, source_ids = near.corpus, near.pages[s]
    yield "source_length", np.log1p(corpus.lengths[source_ids])
    yield "target_length", np.log1p(corpus.lengths[near.pages[t]])
    yield "source_link_density", np.log((corpus.link_counts[source_ids] + 1) / (corpus.lengths[source_ids] + 1))
    yield from zip(("title_words", "title_qualified", "title_capitalised"), near.profiles.titles[t].T, strict=True)


def _title_facts(title: str, own_text: str) -> tuple[float, float, float]:
    name, qualifier = split_qualifier(title)
    capital = own_text.count(f" {name}") - own_text.count(f". {name}")
    return (
        math.log1p(len(name.split())),
        bool(qualifier),
        (capital + 0.5) / (capital + own_text.count(f" {name.lower()}") + 1),
    )


def _rate(yes: Values, asked: Values, usual: Values | float, weight: float) -> Values:
    """Starts from `usual`, as if that had been seen `weight` times."""
    return (yes + weight * usual) / (asked + weight)


def _sizes(matrix: csr_array, rows: Ids) -> Values:
    return np.asarray(np.diff(matrix.indptr)[rows], np.float64)
