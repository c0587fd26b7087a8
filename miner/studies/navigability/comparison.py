"""Sets the effect of some links beside that of as many random mentioned ones."""

import logging
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from miner.pages.corpus import Corpus
from miner.studies.navigability.chance import random_mentioned_links
from miner.studies.navigability.effect import Effect, effect, link_matrix, without
from miner.studies.navigability.study import Study

log = logging.getLogger(__name__)


class Comparison(NamedTuple):
    already_there: int
    """How many of the links the wiki has. They are taken out for "before"."""
    ours: Effect
    random: Effect


def known_links(pairs: pl.DataFrame, corpus: Corpus) -> csr_array:
    sources, targets = corpus.ids(pairs["source"]), corpus.ids(pairs["target"])
    known = (sources >= 0) & (targets >= 0) & (sources != targets)
    if known.any() and not known.all():
        log.warning("Left out %s of %s links, which don't join two of the articles", np.sum(~known), len(known))
    return link_matrix(sources[known], targets[known], len(corpus.titles))


def compare(links: csr_array, corpus: Corpus, study: Study, opened: list[list[int]]) -> Comparison:
    before, random = without(study.graph, links), np.random.default_rng(0)
    ours, chance = (
        effect(before, added, study.agents, study.missions, opened, random)
        for added in (links, random_mentioned_links(corpus, links.nnz, random))
    )
    return Comparison(study.shape.links - int(before.links.nnz), ours, chance)
