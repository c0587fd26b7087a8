"""The default list and the scores, against weighted model labels on random articles that nothing was fitted to."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.labelling.articles import Articles, dump_of
from benchmarks.labelling.candidates import ALL_OVER_THE_CUT, scan
from benchmarks.labelling.figures import agreement, judged, with_intervals
from benchmarks.labelling.files import LABELS, read_labels, wikis_in
from benchmarks.measure import DESIRELINES, Bench, Result


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        return
    for wiki in wikis_in(LABELS / "test"):
        for result in measured(DESIRELINES, dump_of(bench.data, wiki), read_labels(LABELS / "test" / wiki)):
            yield Result(f"{wiki}: {result.what}", result.figure)


def measured(command: str, dump: Path, labels: pl.DataFrame) -> Iterator[Result]:
    sources = Articles.read(dump).titles_in("test")
    with tempfile.TemporaryDirectory() as folder:
        candidates = scan(command, dump, sources, Path(folder, "candidates.jsonl"))
        listed = scan(command, dump, sources, Path(folder, "listed.jsonl"), ALL_OVER_THE_CUT)
    rows = judged(labels, candidates, listed)
    yield from with_intervals(rows)
    # Where the labels stand for far fewer rows than there are, the test set needs a top-up.
    for what, whole, sample in (
        ("Listed rows", listed, rows.filter("is_listed")),
        ("Candidates", candidates, rows.drop_nulls("score")),
    ):
        yield Result(
            what,
            f"{len(whole):,}, of which {len(whole) - len(sample):,} have no label; "
            f"the other {len(sample):,} stand for {sample['weight'].sum():,.0f}",
        )
    yield Result("Labels whose mention is no longer offered", f"{rows['score'].null_count():,} of {len(rows):,}")
    yield from agreement(labels)
