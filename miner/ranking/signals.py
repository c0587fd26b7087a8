"""What the wiki says about a pair, as numbers. A linked pair gets the numbers that it would have without its link.

Each signal is scaled (by a root, a logarithm or log-odds) so that a few extreme pairs don't decide a linear model.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from miner.mentions.check import FACTS
from miner.ranking.graph import Ids, Values, cells, milne_witten, row_products
from miner.ranking.neighbourhood import Neighbourhood

Signals = Iterator[tuple[str, Values]]

PAIRS_AT_ONCE = 100_000
CLOSEST = 10


def wiki_signals(pairs: pl.DataFrame, hood: Neighbourhood) -> pl.DataFrame:
    """One row for each of these rows of `find_candidates`."""
    return pl.concat(_signals(part, hood) for part in pairs.iter_slices(PAIRS_AT_ONCE))


def ends(pairs: pl.DataFrame, hood: Neighbourhood) -> tuple[Ids, Ids]:
    return hood.places(pairs["source_id"].to_numpy()), hood.places(pairs["target_id"].to_numpy())


def log_odds(yes: Values, asked: Values, usual: Values | float = 0.5, weight: float = 2) -> Values:
    """Of a rate that starts from `usual`, as if that had been seen `weight` times."""
    rate = ((yes + weight * usual) / (asked + weight)).clip(0.01, 0.99)
    return np.log(rate / (1 - rate))


def _signals(pairs: pl.DataFrame, hood: Neighbourhood) -> pl.DataFrame:
    sources, targets = ends(pairs, hood)
    groups = (group(hood, sources, targets) for group in (_text, _graph, _habits, _pages))
    columns = {name: values for group in (*groups, _mention(pairs, hood)) for name, values in group}
    return pl.DataFrame(columns).cast(pl.Float32)


def _text(hood: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """How alike the two articles are."""
    corpus, source_ids, target_ids = hood.corpus, hood.pages[s], hood.pages[t]
    leads, openings = hood.beginnings
    keyword_cosine = row_products(hood.keywords, s, hood.keywords, t)
    closest = hood.similar.similarity[:, :CLOSEST].mean(axis=1) + 0.01
    yield "text_cosine", np.sqrt(row_products(corpus.terms, source_ids, corpus.terms, target_ids))
    yield "keyword_cosine", np.sqrt(keyword_cosine)
    yield "cosine_for_source", np.sqrt(keyword_cosine / closest[s])
    yield "cosine_for_target", np.sqrt(keyword_cosine / closest[t])
    yield "lead_cosine", np.sqrt(row_products(leads, s, leads, t))
    yield "opening_cosine", np.sqrt(row_products(openings, s, openings, t))
    yield "source_lead_in_target", np.sqrt(row_products(leads, s, corpus.terms, target_ids))
    yield "target_lead_in_source", np.sqrt(row_products(leads, t, corpus.terms, source_ids))
    yield "shared_categories", np.log1p(row_products(corpus.categories, source_ids, corpus.categories, target_ids))
    yield "reverse_mentions", np.log1p(cells(hood.mentions, t, s))


def _graph(hood: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """How close the two are in the link graph."""
    inlinks, outlinks = hood.inlinks, hood.outlinks
    own = cells(outlinks, s, hood.nodes[t])
    in_s, in_t, out_s, out_t = (
        _sizes(inlinks, s),
        _sizes(inlinks, t) - own,
        _sizes(outlinks, s) - own,
        _sizes(outlinks, t),
    )
    shared_in, shared_out = row_products(inlinks, s, inlinks, t), row_products(outlinks, s, outlinks, t)
    yield "inlink_relatedness", milne_witten(shared_in, in_s, in_t, inlinks.shape[1])
    yield "outlink_relatedness", milne_witten(shared_out, out_s, out_t, inlinks.shape[1])
    yield "inlink_cosine", np.sqrt(shared_in / np.sqrt((in_s + 1) * (in_t + 1)))
    yield "outlink_cosine", np.sqrt(shared_out / np.sqrt((out_s + 1) * (out_t + 1)))
    yield "cited_with_source", np.sqrt(shared_in / (in_s + 2))
    yield "two_links_away", np.sqrt(row_products(outlinks, s, inlinks, t) / (out_s + 2))
    yield "reverse_link", cells(outlinks, t, hood.nodes[s])
    yield "source_inlinks", np.log1p(in_s)
    yield "target_inlinks", np.log1p(in_t)


def _habits(hood: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """Whether other pages that mention the target link it: all of them, and those that are like the source."""
    linking = hood.links.sum(axis=0)[t] - cells(hood.links, s, t)
    named_by = np.bincount(hood.mentions.indices, minlength=len(hood.pages))
    mentioning = named_by[t] - (cells(hood.mentions, s, t) > 0)
    usual = (hood.links.nnz + 1) / (hood.mentions.nnz + 2)
    yield "target_link_rate", log_odds(linking, mentioning, usual)
    yield "target_mentions", np.log1p(mentioning)
    yield "source_mentions", np.log1p(named_by[s])

    rate = (linking + 2 * usual) / (mentioning + 2)
    similar, weights = hood.similar.pages[s], hood.similar.similarity[s]
    links = weights * cells(hood.links, similar, t[:, None])
    mentions = weights * (cells(hood.mentions, similar, t[:, None]) > 0)
    for name, count in (("closest", CLOSEST), ("similar", None)):
        linked, mentioned, total = (values[:, :count].sum(axis=1) for values in (links, mentions, weights))
        yield f"{name}_pages_link", np.sqrt(linked / (total + 0.01))
        yield f"{name}_pages_link_rate", log_odds(linked, mentioned, rate, 0.2)


def _pages(hood: Neighbourhood, s: Ids, t: Ids) -> Signals:
    corpus, source_ids = hood.corpus, hood.pages[s]
    links = corpus.link_counts[source_ids] - cells(hood.links, s, t)
    yield "source_length", np.log1p(corpus.lengths[source_ids])
    yield "target_length", np.log1p(corpus.lengths[hood.pages[t]])
    yield "source_link_density", np.log((links.clip(0) + 1) / (corpus.lengths[source_ids] + 1))


def _mention(pairs: pl.DataFrame, hood: Neighbourhood) -> Signals:
    for name in FACTS:
        yield name, np.log1p(pairs[name].to_numpy())
    lengths = hood.corpus.lengths[pairs["source_id"].to_numpy()]
    yield "mention_density", np.log(pairs["mention_count"].to_numpy() / (lengths + 1))


def _sizes(matrix: csr_array, rows: Ids) -> Values:
    return np.diff(matrix.indptr)[rows].astype(np.float64)
