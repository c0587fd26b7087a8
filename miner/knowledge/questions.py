"""The few questions that the miner asks about a wiki. A dump and a live wiki answer them alike, in batches."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from miner.knowledge.sample import Sample
from miner.mentions.check import Claims, Wanted
from miner.mentions.phrases import Lexicon, Targets
from miner.numbers import Values
from miner.pages.scope import Scope, Titles
from miner.records import Document
from miner.wikitext.site import Site

MOST_BACKLINKS = 500
"""One request tells of so many."""
HOPELESS = 0.03
TO_SCAN = pl.Schema({"source": pl.String(), "target": pl.String(), "inlinks": pl.Float64(), "density": pl.Float64()})
"""A null target is any. `density` is the source's links for its length, as a share of the usual. Null is unknown."""
OF_EACH_KIND, LARGEST_CATEGORY = 8, 200
"""So many related articles are taken from reverse links, from similar articles and from shared categories."""
RELATED = pl.Schema({"document": pl.String(), "article": pl.String()})


class Survey(NamedTuple):
    """What the whole wiki, and not only its sample, says of some mentions. NaN where it doesn't tell."""

    backlinks: Values
    """The articles that link the target, up to MOST_BACKLINKS."""
    holders: Values
    """The articles that hold the words."""
    routes: Values
    """The articles that the source links, and that link the target."""


class Knowledge(Claims, Protocol):
    @property
    def site(self) -> Site: ...

    @property
    def sample(self) -> Sample: ...

    @property
    def is_whole(self) -> bool:
        """Whether every article is at hand. If not, each answer costs requests."""

    def sift(self, documents: Sequence[Document], wanted: Wanted) -> Wanted:
        """Less what the documents surely don't name, where leaving that out saves fetching it."""

    def lexicon(self, wanted: Wanted) -> Lexicon:
        """One that has the wanted targets."""

    def survey(self, mentions: pl.DataFrame, links: pl.DataFrame) -> Survey:
        """The mentions have `source`, `target` and `anchor`. `links` has each `source` with every `title` it links."""

    def related(self, documents: Sequence[Document], among: Titles | None, *, as_targets: bool) -> pl.DataFrame:
        """Pairs, as RELATED, of each document and some articles that might belong with it. They may be linked."""

    def to_scan(self, scope: Scope) -> pl.DataFrame:
        """What a scan of the scope should read, as TO_SCAN, the most prominent first."""


def lexicon_with(targets: Targets, anchors: pl.DataFrame, sample: Sample, characters: int) -> Lexicon:
    """The anchors are as `Corpus.anchors` gives them, from articles with so many characters in all."""
    scale = characters / max(int(sample.lengths.clip(max=sample.top).sum()), 1)
    words = anchors["anchor"].unique()
    parts = (
        sample.usage.of_texts(targets.reader, part.to_series().to_list()) for part in words.to_frame().iter_slices()
    )
    holding = np.concatenate([np.empty(0), *(part.sum(axis=1) for part in parts)])
    # A single article in the sample is no sign of many more outside it.
    estimates = pl.DataFrame({"anchor": words, "occurrences": ((holding - 1).clip(0) * scale + 1).astype(np.int32)})
    sections = sample.links.drop_nulls("section")
    sections = sections.select("anchor", "section", target=targets.corpus.ids(sections["title"]))
    sections = sections.unique(["anchor", "target"], keep="first", maintain_order=True)
    anchors = anchors.join(sections, ["anchor", "target"], "left", maintain_order="left")
    return Lexicon.of(targets, anchors.join(estimates, "anchor", maintain_order="left"))


def are_hopeless(linked: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Whether the wiki has all but never linked some words, although it often could have."""
    return np.asarray(linked + 0.3 < HOPELESS * seen)
