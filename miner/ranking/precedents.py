"""Signals from the links that editors added to other articles.

Editors link in families: an article that gains a link to one element, moon or battle gains links to its siblings.
"""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from miner.ranking.graph import Ids, Signals, Values, cells, row_products
from miner.ranking.signals import Neighbourhood
from miner.ranking.similarity import Nearest, nearest

Precedents = Mapping[str, Sequence[str]]
"""For each labelled source, all the targets that were added to it."""

GROUPS = 10
SIMILAR_SOURCES = 20


def group_of(title: str, groups: int) -> int:
    """Deals sources into groups, the same way on every run."""
    return zlib.crc32(title.encode()) % groups


def precedent_signals(pairs: pl.DataFrame, near: Neighbourhood, precedents: Precedents) -> pl.DataFrame:
    """A labelled source sees nothing of its own group's labels, so that it looks like any unlabelled one."""
    size = len(near.pages)
    labelled = _places(near, list(precedents))
    rows = np.repeat(labelled, [len(targets) for targets in precedents.values()])
    columns = _places(near, [target for targets in precedents.values() for target in targets])
    here = (rows >= 0) & (columns >= 0)
    added = csr_array((np.ones(here.sum(), bool), (rows[here], columns[here])), shape=(size, size)) > near.links.astype(
        bool
    )
    groups = np.full(size, -1)
    groups[labelled[labelled >= 0]] = np.array([group_of(title, GROUPS) for title in precedents])[labelled >= 0]
    s, t = near.ends(pairs)
    similar = nearest(
        near.profiles.keywords, np.flatnonzero(groups >= 0).astype(np.int32), SIMILAR_SOURCES, np.union1d(s, t)
    )

    parts = []
    for group in np.unique(groups[s]):
        mine = np.flatnonzero(groups[s] == group)
        known = (groups >= 0) & (groups != group)
        seen = diags_array(known.astype(np.float32)) @ added
        signals = [
            *_overall(near, seen, known, s[mine], t[mine]),
            *_alike(near, seen, known, similar, s[mine], t[mine]),
        ]
        parts.append(pl.DataFrame(dict(signals)).cast(pl.Float32).with_columns(row=mine))
    return pl.concat(parts).sort("row").drop("row")


def _places(near: Neighbourhood, titles: list[str]) -> Ids:
    return near.places(near.corpus.ids(pl.Series(titles, dtype=pl.String)))


def _overall(near: Neighbourhood, added: csr_array, known: np.ndarray, s: Ids, t: Ids) -> Signals:
    only_known = diags_array(known.astype(np.float32))
    before, plain = only_known @ near.links, only_known @ (near.named > near.links)
    gained, had, could = added.sum(axis=0), before.sum(axis=0), plain.sum(axis=0)
    scale = 1_000 / max(known.sum(), 1)
    for side, page in (("source", s), ("target", t)):
        yield f"added_to_{side}", np.log1p(scale * gained[page])
        yield f"growth_of_{side}", np.log((gained[page] + 1) / (had[page] + 2))
    yield "target_added_rate", np.log((added.multiply(plain).sum(axis=0)[t] + 0.3) / (could[t] + 2))
    yield "reverse_added", cells(added, t, s)
    yield "reverse_not_added", known[t] * (1 - cells(added + before, t, s))
    for name, links in (("added", added), ("linked", added + before)):
        inlinks = links.T.tocsr()
        together, counts = row_products(inlinks, s, inlinks, t), inlinks.sum(axis=1)
        yield f"{name}_together", np.log1p(together)
        yield f"{name}_together_cosine", np.sqrt(together / np.sqrt((counts[s] + 1) * (counts[t] + 1)))
        yield f"{name}_with_source", np.sqrt(together / (counts[s] + 1))


def _alike(near: Neighbourhood, added: csr_array, known: np.ndarray, similar: Nearest, s: Ids, t: Ids) -> Signals:
    for name, page, other in (("target", s, t[:, None]), ("source", t, s[:, None])):
        pages = similar.pages[page]
        weights = similar.similarity[page] ** 2 * known[pages]
        weights /= weights.max(axis=1, initial=1e-9, keepdims=True)
        new, old = cells(added, pages, other), cells(near.links, pages, other)
        plain = cells(near.named, pages, other) * (1 - old)
        kin = weights * (cells(added, pages, page[:, None]) + cells(near.links, pages, page[:, None]))
        yield f"similar_added_{name}", _share(weights * new, weights * (1 - old))
        yield f"similar_link_{name}", _share(weights * (new + old), weights)
        yield f"similar_naming_added_{name}", _share(weights * new * plain, weights * plain)
        yield f"kin_link_{name}", _share(kin * (new + old), kin)


def _share(part: Values, whole: Values) -> Values:
    return np.asarray(np.sqrt(part.sum(axis=1) / (whole.sum(axis=1) + 0.1)))
