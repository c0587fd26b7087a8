"""Reads the top of many pages, once. That is where an article says what it is about and links what matters most."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from miner.mentions.check import mention_counts
from miner.mentions.phrases import Lexicon, Targets
from miner.pages.corpus import Corpus
from miner.pages.terms import without_markup
from miner.progress import progress
from miner.ranking.graph import Ids
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import split_qualifier

TEXTS_AT_ONCE = 500
# In characters: of wikitext for the first two, which must get past an infobox, and of prose for the others.
TOP, INTRODUCTION, LEAD, OPENING = 20_000, 8_000, 1_500, 300


class Skim(NamedTuple):
    """One row a page."""

    mentions: csr_array
    """How often the row's page names the column's."""
    leads: csr_array
    """Like the rows of `Corpus.terms`, as are `openings`."""
    openings: csr_array
    titles: pl.DataFrame
    """Of each title: its `words`, whether it is `qualified`, and how often it has a `capital` or is `small`."""


def skim(corpus: Corpus, pages: Ids) -> Skim:
    leads, openings = [], []
    titles: list[tuple[int, int, int, int]] = []
    with progress("Seeing what the wiki links", len(pages)) as advance:
        for part in np.array_split(pages, len(pages) // TEXTS_AT_ONCE + 1):
            tops = [corpus.text(page)[:TOP] for page in part.tolist()]
            titles += map(_title_facts, corpus.titles.gather(part), tops)
            prose = without_markup(pl.Series([without_inert_parts(top[:INTRODUCTION]) for top in tops]))
            prose = prose.str.head(2 * LEAD).str.replace_all(r"\s\s+", " ")
            leads.append(corpus.vectorize(prose.str.head(LEAD)))
            openings.append(corpus.vectorize(prose.str.head(OPENING)))
            advance(len(part))
    facts = pl.DataFrame(titles, ["words", "qualified", "capital", "small"], orient="row")
    mentions = mention_counts(Lexicon.of(Targets(corpus), pages), pages, hide_links=True)[:, pages]
    return Skim(mentions, vstack(leads, "csr"), vstack(openings, "csr"), facts)


def _title_facts(title: str, own_text: str) -> tuple[int, int, int, int]:
    name, qualifier = split_qualifier(title)
    capital = own_text.count(f" {name}") - own_text.count(f". {name}")
    return len(name.split()), int(bool(qualifier)), capital, own_text.count(f" {name.lower()}")
