"""The groups of articles that a user can name: a category's, a template's, and the new ones."""

import logging
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.numbers import Ids
from miner.pages.columns import Columns, find_keys, title_keys
from miner.pages.corpus import Corpus
from miner.wikitext.markup import template_name
from miner.wikitext.site import CATEGORY, Site

log = logging.getLogger(__name__)

DAY = 86_400
# An imported page has an old date but a new number. One old page outweighs this many new ones.
OLD_PAGE_WEIGHT = 10


def category_keys(site: Site, titles: Sequence[str]) -> pl.Series:
    """With or without the namespace."""
    names = [title.partition(":")[2] if site.namespace(title) == CATEGORY else title for title in titles]
    return title_keys(site, pl.Series(names, dtype=pl.String))


def template_keys(site: Site, titles: Sequence[str]) -> pl.Series:
    return pl.Series([template_name(site, title) for title in titles], dtype=pl.String).hash()


def in_category(corpus: Corpus, title: str, depth: int) -> Ids:
    """The articles in the category, or in its subcategories down to that depth."""
    columns = corpus.columns
    keys = _with_children(columns, "subcategories", category_keys(corpus.site, [title]).to_numpy(), depth)
    cells = np.flatnonzero(np.isin(columns["categories.indices"], find_keys(columns["category_keys"], keys)))
    return np.unique(np.searchsorted(columns["categories.indptr"], cells, "right") - 1).astype(np.int32)


def with_template(corpus: Corpus, title: str) -> Ids:
    """The articles that use the template or a redirect to it, themselves or on their talk page."""
    columns, key = corpus.columns, template_keys(corpus.site, [title]).to_numpy()
    leads_to = columns["template_redirects.parent"][columns["template_redirects.child"] == key[0]]
    keys = _with_children(columns, "template_redirects", np.append(key, leads_to), depth=2)
    uses = pl.Series(columns["templates.key"]).is_in(pl.Series(keys).implode()).to_numpy()
    if not (uses.any() or columns.facts["talk_pages"]):
        log.warning("The dump has no talk pages, where a WikiProject's banner stands. pages-meta-current has them")
    return np.unique(columns["templates.row"][uses])


def _with_children(columns: Columns, tree: str, keys: NDArray[np.uint64], depth: int) -> NDArray[np.uint64]:
    parents, newest = pl.Series(columns[f"{tree}.parent"]), keys
    while depth > 0 and len(newest):
        children = columns[f"{tree}.child"][parents.is_in(pl.Series(newest).implode()).to_numpy()]
        newest = np.setdiff1d(children, keys)
        keys, depth = np.append(keys, newest), depth - 1
    return keys


def created_within(corpus: Corpus, days: float) -> Ids | None:
    """The articles created in the days before the dump's last edit. None if its dates and numbers can't tell.

    Most dumps have only each page's last edit. But MediaWiki numbers pages as they are created, so the new ones
    are those at the end among which none has an older date.
    """
    dates, articles = corpus.columns["by_age.first_saved"], corpus.columns["by_age.article"]
    if not len(dates) or dates.min() == corpus.columns.facts["last_saved"]:
        return None
    recent = dates >= corpus.columns.facts["last_saved"] - days * DAY
    gains = np.cumsum(np.where(recent, 1, -OLD_PAGE_WEIGHT)[::-1])
    last = slice(len(dates) - (int(gains.argmax()) + 1 if gains.max() > 0 else 0), None)
    return np.sort(articles[last][recent[last] & (articles[last] >= 0)])
