"""What the wiki says about a pair, as numbers. A linked pair gets the numbers that it would have without its link.

Each signal is scaled (by a root, a logarithm or log-odds) so that a few extreme pairs don't decide a linear model.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from miner.ranking.graph import Ids, Values, cells, milne_witten, row_products
from miner.ranking.neighbourhood import Neighbourhood

Signals = Iterator[tuple[str, Values]]

PAIRS_AT_ONCE = 100_000
CLOSEST = 10


def wiki_signals(hood: Neighbourhood, sources: Ids, targets: Ids) -> pl.DataFrame:
    """One row for each pair of places in the neighbourhood."""
    parts = []
    for start in range(0, len(sources), PAIRS_AT_ONCE):
        s, t = sources[start : start + PAIRS_AT_ONCE], targets[start : start + PAIRS_AT_ONCE]
        signals = [signal for group in (_text, _graph, _habits, _pages) for signal in group(hood, s, t)]
        parts.append(pl.DataFrame(dict(signals)).cast(pl.Float32))
    return pl.concat(parts)


def _text(hood: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """How alike the two articles are."""
    corpus, source_ids, target_ids = hood.corpus, hood.pages[s], hood.pages[t]
    leads, openings = hood.skim.leads, hood.skim.openings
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
    yield "reverse_mentions", np.log1p(cells(hood.skim.mentions, t, s))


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
    """Whether other pages that name the target link it: all of them, and those that are like the source."""
    linked_names, named_by = hood.links.multiply(hood.named), hood.named.sum(axis=0)
    own = cells(hood.named, s, t)
    linking, naming = linked_names.sum(axis=0)[t] - own * cells(hood.links, s, t), named_by[t] - own
    overall = _rate(linking, naming, (linked_names.nnz + 1) / (hood.named.nnz + 2), 2)
    yield "target_link_rate", _log_odds(overall)
    yield "target_mentions", np.log1p(naming)
    yield "source_mentions", np.log1p(named_by[s])

    similar, weights = hood.similar.pages[s], hood.similar.similarity[s]
    links, names = cells(hood.links, similar, t[:, None]), cells(hood.named, similar, t[:, None])
    for name, count in (("closest", CLOSEST), ("similar", None)):
        linked, named, both, total = ((weights * of)[:, :count].sum(axis=1) for of in (links, names, links * names, 1))
        yield f"{name}_pages_link", np.sqrt(linked / (total + 0.01))
        yield f"{name}_pages_link_rate", _log_odds(_rate(both, named, overall, 0.2))


def _pages(hood: Neighbourhood, s: Ids, t: Ids) -> Signals:
    """What kind of page each is."""
    corpus, source_ids, title = hood.corpus, hood.pages[s], hood.skim.titles[t]
    links = corpus.link_counts[source_ids] - cells(hood.links, s, t)
    yield "source_length", np.log1p(corpus.lengths[source_ids])
    yield "target_length", np.log1p(corpus.lengths[hood.pages[t]])
    yield "source_link_density", np.log((links.clip(0) + 1) / (corpus.lengths[source_ids] + 1))
    yield "title_words", title["words"].log1p().to_numpy()
    yield "title_qualified", title["qualified"].to_numpy()
    yield "title_capitalised", ((title["capital"] + 0.5) / (title["capital"] + title["small"] + 1)).to_numpy()


def _rate(yes: Values, asked: Values, usual: Values | float, weight: float) -> Values:
    """Starts from `usual`, as if that had been seen `weight` times."""
    return (yes + weight * usual) / (asked + weight)


def _log_odds(rate: Values) -> Values:
    rate = rate.clip(0.01, 0.99)
    return np.asarray(np.log(rate / (1 - rate)))


def _sizes(matrix: csr_array, rows: Ids) -> Values:
    return np.asarray(np.diff(matrix.indptr)[rows], np.float64)
