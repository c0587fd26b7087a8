"""A scan with no traces: its cost beside only parsing the dump, and how much of its default list is right."""

import bz2
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.labelling.files import LABELS
from benchmarks.measure import DESIRELINES, Bench, Cost, Result, measure
from benchmarks.suites.mentions import PEER
from miner.traces.demand import PAIR

DUMP = "two-dates/enwiki-2006-03.xml.bz2"
QUESTIONS = (["suggest", "--source", "Aardvark"], ["suggest", "--target", "Granite"], ["explain", "Abjad", "Diacritic"])


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        return
    dump = bench.data / DUMP
    alone = ("env", "DESIRELINES_ENCODER=none", DESIRELINES, "suggest", "--pages")
    peer = bench.cold(sys.executable, "-c", PEER, dump)
    yield Result("Peer: only parsing every article, with mwxml and mwparserfromhell", str(peer))
    every = bench.cold(*alone, dump, "--scan", "--limit", "0", "--format", "jsonl")
    yield Result("Judging every mention, cold, no encoder", _beside(every, peer, "the peer's"))
    default = bench.cold(*alone, dump)
    yield Result("A cold default scan, no encoder", str(default))
    yield Result("With `--unmentioned`", _beside(bench.cold(*alone, dump, "--unmentioned"), default, "the default's"))
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        cache = Path(name)
        yield Result(
            "The default scan with the encoder", str(measure(DESIRELINES, "suggest", "--pages", dump, cache=cache))
        )
        for question in QUESTIONS:
            yield Result(
                f"Then `{' '.join(question)}`", str(measure(DESIRELINES, *question, "--pages", dump, cache=cache))
            )
        for file in sorted(LABELS.glob("held-out/*.tsv")):
            yield Result(
                f"Held-out labels, {file.stem}",
                _acceptance(file, next(bench.data.rglob(f"{file.stem}.xml.bz2")), cache),
            )
    yield Result(
        "Ten copies of the dump under other titles, no encoder", str(bench.cold(*alone, _tenfold(dump, bench.scratch)))
    )


def _beside(cost: Cost, other: Cost, whose: str) -> str:
    return f"{cost}: {cost.cpu_seconds / other.cpu_seconds:.2f} times {whose} CPU time"


def _acceptance(file: Path, dump: Path, cache: Path) -> str:
    """A pair that was faulted for its words, and is now suggested in another place, can't be judged."""
    labels = pl.read_csv(file, separator="\t", quote_char=None)
    sources, output = cache / "sources.txt", cache / "list.jsonl"
    sources.write_text("\n".join(labels["source"].unique()), encoding="utf-8")
    options = "--source", f"@{sources}", "--limit", "100000", "--format", "jsonl"
    measure(DESIRELINES, "suggest", "--pages", dump, *options, cache=cache, output=output)
    listed = labels.join(pl.read_ndjson(output, schema=labels.drop("label").schema), PAIR)
    moved = (pl.col("anchor") != pl.col("anchor_right")) | (pl.col("start") != pl.col("start_right"))
    judged = listed.filter(~(moved & pl.col("label").is_in(["sense", "span", "place"])))
    right, good = len(judged.filter(label="ok")), len(labels.filter(label="ok"))
    return f"precision {right / len(judged):.2f} of {len(judged)}, keeping {right / good:.2f} of the good links"


def _tenfold(dump: Path, scratch: Path) -> Path:
    """The copies' links lead to the first's articles, whose titles then have ten times the mentions."""
    if not (file := scratch / "tenfold.xml.bz2").exists():
        head, _, pages = bz2.decompress(dump.read_bytes()).removesuffix(b"</mediawiki>\n").partition(b"<page>")
        draft = file.with_suffix(".part")
        with bz2.open(draft, "wb", compresslevel=1) as out:
            out.write(head + b"<page>" + pages)
            for copy in range(1, 10):
                out.write(b"<page>" + re.sub(rb"</title>", b" Copy%d</title>" % copy, pages))
            out.write(b"</mediawiki>\n")
        draft.rename(file)
    return file
