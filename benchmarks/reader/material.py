"""Gathers each wiki's examples, and keeps them in a folder, since they take minutes to make."""

import os
import pickle
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.labelling.articles import Articles, dump_of
from benchmarks.labelling.candidates import read_candidates, scan
from benchmarks.labelling.files import LABELS, SCHEMA, read_labels
from benchmarks.reader.examples import Example, labelled_examples, own_examples

SCANNED_ARTICLES = 2_000


@dataclass(frozen=True)
class Material:
    data: Path
    work: Path
    command: str

    def candidates(self, wiki: str) -> pl.DataFrame:
        """Of random articles, scored without the encoder."""
        if (file := self.work / f"{wiki}.jsonl").exists():
            return read_candidates(file)
        os.environ["DESIRELINES_ENCODER"] = "none"
        titles = self._articles(wiki).titles_in("training")
        sources = random.Random(0).sample(titles, min(len(titles), SCANNED_ARTICLES))
        return scan(self.command, dump_of(self.data, wiki), sources, file)

    def own(self, most: dict[str, int]) -> list[Example]:
        """From each wiki's own links, at most so many."""

        def make(wiki: str) -> list[Example]:
            return own_examples(wiki, self._articles(wiki), self.candidates(wiki), most[wiki])

        return [example for wiki in most for example in self._kept(wiki, "own", make)]

    def labelled(self, wikis: list[str]) -> list[Example]:
        def make(wiki: str) -> list[Example]:
            return labelled_examples(wiki, self._articles(wiki), read_labels(LABELS / "training" / wiki))

        return [example for wiki in wikis for example in self._kept(wiki, "labelled", make)]

    def lenient(self, wikis: list[str]) -> list[Example]:
        """The labels that were made without the guide."""

        def make(wiki: str) -> list[Example]:
            labels = pl.read_csv(LABELS / f"{wiki}.tsv", separator="\t", quote_char=None, schema_overrides=SCHEMA)
            return labelled_examples(wiki, self._articles(wiki), labels.with_columns(valuable=None))

        found = [wiki for wiki in wikis if (LABELS / f"{wiki}.tsv").exists()]
        return [example for wiki in found for example in self._kept(wiki, "lenient", make)]

    def _articles(self, wiki: str) -> Articles:
        return Articles.read(dump_of(self.data, wiki))

    def _kept(self, wiki: str, name: str, make: Callable[[str], list[Example]]) -> list[Example]:
        if not (file := self.work / f"{wiki}.{name}.pickle").exists():
            file.write_bytes(pickle.dumps(make(wiki)))
        examples: list[Example] = pickle.loads(file.read_bytes())
        return examples
