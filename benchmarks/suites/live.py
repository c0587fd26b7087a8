"""API requests that `suggest` makes for 1,000 sources, anonymously, against a real local MediaWiki."""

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
ENGLISH_WIKIPEDIA_PAGES = 64_000_000


def run(bench: Bench) -> Iterator[Result]:
    with running_wiki() as wiki:
        pairs = made_up.fill(wiki, SOURCES).pairs
        yield from _count("Made-up wiki, small enough to list", wiki, pairs)
        wiki.claim_pages(ENGLISH_WIKIPEDIA_PAGES)
        yield from _count("The same, read title by title as a large wiki is", wiki, pairs)
    if bench.data:
        folder = bench.data / "wikispeedia"
        demand = path_demand(read_games([folder / "paths_finished.tsv"])).pairs
        sources = demand["source"].unique(maintain_order=True).head(SOURCES)
        pairs = demand.filter(pl.col("source").is_in(sources.implode())).select("source", "target").head(50_000).rows()
        with running_wiki() as wiki:
            wiki.import_dump(bz2.decompress((folder / "as-wiki/pages-articles.xml.bz2").read_bytes()), links=False)
            yield from _count("Wikispeedia's articles and paths", wiki, pairs)


def _count(what: str, wiki: MediaWiki, pairs: list[tuple[str, str]]) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        traces, output = folder / "clickstream.tsv", folder / "suggestions.jsonl"
        traces.write_text(made_up.clickstream(pairs), encoding="utf-8")
        options = ["--wiki", wiki.api_url, "--limit", "0", "--format", "jsonl"]
        for kind, bar in (("first run", 150), ("unchanged rerun", 40)):
            wiki.requests.clear()
            cost = measure(DESIRELINES, "suggest", "--clickstream", traces, *options, cache=folder, output=output)
            found = len(output.read_bytes().splitlines())
            size = f"{len({source for source, _ in pairs}):,} sources, {len(pairs):,} pairs"
            figure = f"{len(wiki.requests)} requests (at most {bar}), {found:,} suggestions; {cost}"
            yield Result(f"{what}: {size}, {kind}", figure)
