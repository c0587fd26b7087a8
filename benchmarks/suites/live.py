"""API requests that an anonymous `suggest --limit 0` makes for 1,000 sources, against a real local MediaWiki."""

import bz2
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.measure import DESIRELINES, Bench, Result, measure
from miner.traces.games import read_games
from miner.traces.paths import path_demand
from tests.mediawiki import made_up
from tests.mediawiki.server import MediaWiki, running_wiki

SOURCES = 1000
PAIRS_A_SOURCE = 50
ENGLISH_WIKIPEDIA_PAGES = 64_000_000

Pairs = set[tuple[str, str]]


def run(bench: Bench) -> Iterator[Result]:
    with running_wiki() as wiki, tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        pairs, missing_links = made_up.fill(wiki, SOURCES)
        Path(name, "clickstream.tsv").write_text(made_up.clickstream(pairs), encoding="utf-8")
        yield from _count("Made-up wiki with navigation boxes", wiki, Path(name), missing_links)
    if bench.data:
        yield from _wikispeedia(bench, bench.data / "wikispeedia")


def _wikispeedia(bench: Bench, data: Path) -> Iterator[Result]:
    demand = path_demand(read_games([data / "paths_finished.tsv"])).pairs
    sources = demand["source"].unique(maintain_order=True).head(SOURCES)
    wanted = demand.filter(pl.col("source").is_in(sources.implode())).head(SOURCES * PAIRS_A_SOURCE)
    dump = data / "as-wiki/pages-articles.xml.bz2"
    with running_wiki() as wiki, tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        folder = Path(name)
        (folder / "clickstream.tsv").write_text(made_up.clickstream(wanted.select("source", "target").rows()), "utf-8")
        wiki.import_dump(bz2.decompress(dump.read_bytes()), links=False)
        yield from _count("Wikispeedia", wiki, folder, _suggest(folder, "dump", "--pages", str(dump)))


def _count(what: str, wiki: MediaWiki, folder: Path, expected: Pairs) -> Iterator[Result]:
    for mode in ("listed as a small wiki", "asked by title as a large wiki"):
        counts = []
        for _ in range(2):
            wiki.requests.clear()
            found = _suggest(folder, mode, "--wiki", wiki.api_url)
            counts.append(len(wiki.requests))
        agreement = (
            f"{len(found & expected):,} of the {len(expected):,} expected pairs, and {len(found - expected)} others"
        )
        yield Result(f"{what}, {mode}", f"{counts[0]} requests, and {counts[1]} in an unchanged rerun; {agreement}")
        wiki.claim_pages(ENGLISH_WIKIPEDIA_PAGES)


def _suggest(folder: Path, cache: str, *pages: str) -> Pairs:
    output = folder / "suggestions.jsonl"
    options: list[str | Path] = ["--clickstream", folder / "clickstream.tsv", "--limit", "0", "--format", "jsonl"]
    measure(DESIRELINES, "suggest", *pages, *options, cache=folder / cache, output=output)
    return set(pl.read_ndjson(output, infer_schema_length=None).select("source", "target").rows())
