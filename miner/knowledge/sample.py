"""What a sample of a wiki's articles shows of how the wiki writes and links. A dump and a live wiki each give one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, load_npz, save_npz

from config.rules import rules_for
from miner.files.cache import CacheKey
from miner.knowledge.profiles import Counted, Profiles, Weights, title_columns, word_weights
from miner.knowledge.usage import Usage
from miner.mentions.inflection import keys_version
from miner.mentions.search import reader_for
from miner.numbers import Ids, batches
from miner.pages.columns import hashing
from miner.pages.corpus import Corpus
from miner.pages.documents import read_links
from miner.progress import progress
from miner.records import Document
from miner.wikitext.site import Site

# Raise it whenever the same articles would give another sample.
VERSION = 2
MOST_CHARACTERS, MOST_PAGES = 48_000_000, 20_000
LEAST_TOP = 8_000
"""How much of an article's text is counted, where there are many. Editors link most carefully at the top."""


def sample_version(site: Site) -> CacheKey:
    return VERSION, hashing(), keys_version(rules_for(site.language))


@dataclass(frozen=True)
class Sample:
    titles: pl.Series
    usage: Usage
    weights: Weights
    profiles: Profiles
    links: pl.DataFrame
    """For each `anchor` and `title`, the `count` of pages that link it so, the `total` that link those words, and
    the `section` that most of them name, if any."""
    top: int
    """How many characters of each article `usage` counts."""

    @classmethod
    def of(cls, site: Site, lengths: Sequence[int] | Ids, read: Callable[[int], Document]) -> Self:
        """`read` gives the article that has each of the lengths."""
        titles, counted, links, parts = list[str](), [], [], batches(lengths) or [slice(0, 0)]
        top, tops = max(LEAST_TOP, MOST_CHARACTERS // max(len(lengths), 1)), []

        def documents(part: slice) -> list[Document]:
            return list(map(read, range(part.start, part.stop)))

        with progress("Learning from the wiki's links", 2 * len(parts)) as advance:
            for batch in map(documents, parts):
                titles += [document.title for document in batch]
                counted.append(Counted.of(batch))
                links.append(read_links(site, batch))
                tops += [[it._replace(text=it.text[:top]) for it in batch]] * bool(batch)
                advance(1)
            weights, profiles = word_weights(counted, len(titles)), []
            for part, words, linked in zip(parts, counted, links, strict=True):
                profiles.append(Profiles.of(documents(part), words, linked, weights))
                advance(1)
            counted.clear()
            usage = Usage.of(site, reader_for(rules_for(site.language)), tops, top)
        written = pl.concat(
            it.to_articles.with_columns(pl.col("row") + at.start) for it, at in zip(links, parts, strict=True)
        )
        return cls(
            pl.Series(titles, dtype=pl.String), usage, weights, Profiles.joined(profiles), counted_links(written), top
        )

    def save(self, folder: Path) -> None:
        for name, array in {"weights": self.weights, **self.usage._asdict()}.items():
            np.save(folder / f"{name}.npy", array)
        for name, matrix in self.profiles._asdict().items():
            save_npz(folder / f"{name}.npz", matrix, compressed=False)
        self.links.write_ipc(folder / "links.arrow")
        (folder / "sample.json").write_text(json.dumps([self.titles.to_list(), self.top]), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        titles, top = json.loads((folder / "sample.json").read_text("utf-8"))
        weights, *usage = (np.asarray(np.load(folder / f"{name}.npy", "r")) for name in ("weights", *Usage._fields))
        profiles = Profiles(*(load_npz(folder / f"{name}.npz") for name in Profiles._fields))
        links = pl.read_ipc(folder / "links.arrow")
        return cls(pl.Series(titles, dtype=pl.String), Usage(*usage), weights, profiles, links, top)

    def rows(self, titles: Sequence[str]) -> Ids:
        """-1 for a page that is not in the sample."""
        return np.array([self._rows.get(title, -1) for title in titles], np.int32)

    def profiles_of(self, site: Site, titles: Sequence[str], lengths: Ids, read: Callable[[int], Document]) -> Profiles:
        """Those that are in the sample, and as long as they were then, are not read again."""
        rows = self.rows(titles)
        new = np.flatnonzero(np.append(self.lengths, -1)[rows] != lengths)
        if not len(new):
            return self.profiles.only(rows)
        known = np.setdiff1d(np.arange(len(rows)), new)
        parts = [self.profiles.only(rows[known])]
        for documents in (list(map(read, new[part].tolist())) for part in batches(lengths[new])):
            parts.append(Profiles.of(documents, Counted.of(documents), read_links(site, documents), self.weights))
        return Profiles.joined(parts).only(np.argsort(np.concatenate([known, new])).astype(np.int32))

    def linked_phrases(self, phrases: pl.Series) -> pl.DataFrame:
        """The `count` of pages that link each as a whole, in any case, and its commonest `target` as it is written."""
        found = phrases.str.to_lowercase().to_frame("words").join(self._phrases, "words", "left", maintain_order="left")
        return found.select(pl.col("count").fill_null(0), "target")

    @cached_property
    def lengths(self) -> Ids:
        return self.profiles.fact("length").astype(np.int32)

    @cached_property
    def usual_density(self) -> float:
        return float(np.median(self.profiles.density)) if len(self.titles) else 1.0

    @cached_property
    def word_count(self) -> int:
        return int(self.usage.word_counts[:, 0].sum())

    @cached_property
    def by_keyword(self) -> csr_array:
        return self.profiles.keywords.T.tocsr()

    @cached_property
    def by_link(self) -> csr_array:
        return self.profiles.links.T.tocsr()

    @cached_property
    def by_category(self) -> csr_array:
        return self.profiles.categories.T.tocsr()

    @cached_property
    def by_title(self) -> csr_array:
        size = len(self.titles)
        return title_columns(pl.int_range(size, eager=True), self.titles.hash(), size).T.tocsr()

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {title: row for row, title in enumerate(self.titles)}

    @cached_property
    def _phrases(self) -> pl.DataFrame:
        shown = self.links.select("count", target="title", words=pl.col("anchor").str.to_lowercase())
        title = pl.col("target").str.to_lowercase()
        titles = shown.filter(title != pl.col("words")).with_columns(words=title)
        return pl.concat([shown, titles]).group_by("words").agg(pl.col("count").sum(), pl.col("target").first())


def anchors_to(corpus: Corpus, links: pl.DataFrame) -> pl.DataFrame:
    """As `Corpus.anchors` gives them for all of its articles, from a table like `Sample.links`."""
    links = links.with_columns(target=corpus.ids(links["title"])).filter(pl.col("target") >= 0)
    return links.group_by("target", "anchor", maintain_order=True).agg(pl.col("count").sum(), pl.col("total").max())


def counted_links(links: pl.DataFrame) -> pl.DataFrame:
    """A table like `Sample.links`, the commonest first, from links to articles as `read_links` gives them."""
    links = links.filter(pl.col("anchor") != "")

    def pages(name: str, *keys: str) -> pl.DataFrame:
        uses = links.drop_nulls(keys).filter(pl.struct("row", *keys).hash().is_first_distinct())
        return uses.group_by(keys).agg(pl.len().cast(pl.Int32).alias(name))

    counts = pages("count", "anchor", "title").join(pages("total", "anchor"), "anchor")
    sections = pages("naming", "anchor", "title", "section")
    sections = sections.sort("naming", "section").unique(["anchor", "title"], keep="last")
    counts = counts.join(sections, ["anchor", "title"], "left")
    counts = counts.with_columns(section=pl.when(2 * pl.col("naming") > pl.col("count")).then("section")).drop("naming")
    return counts.sort("count", "title", "anchor", descending=[True, False, False])
