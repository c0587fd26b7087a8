"""Indexing a bzip2 dump: speed and memory at two sizes, beside the usual way to read one in Python."""

import bz2
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.made_up_dump import ENGLISH_BYTES, MadeUpWiki
from benchmarks.measure import Bench, Result, measure

SIZES = {"1x": 3_500, "10x": 35_000}
REAL_DUMPS = ["wikimedia/dumps/enwiki-2025-09-rock-musicians.xml.bz2", "wikispeedia/as-wiki/pages-articles.xml.bz2"]

# It only lists the links: no redirects, anchors, terms or stored texts.
PEER = """
import bz2, sys, mwparserfromhell, mwxml
for page in mwxml.Dump.from_file(bz2.open(sys.argv[1])):
    for revision in page if page.namespace == 0 and not page.redirect else ():
        mwparserfromhell.parse(revision.text or "").filter_wikilinks()
"""
INDEX = """
import os, sys
from config.settings import InputSettings
from miner.pages.offline import open_offline
open_offline(InputSettings(pages=sys.argv[1:], cache_dir=os.environ["DESIRELINES_CACHE_DIR"])).whole()
"""


def run(bench: Bench) -> Iterator[Result]:
    for name, articles in SIZES.items():
        wiki, dump = MadeUpWiki(articles), bench.scratch / f"made-up-{articles}.xml.bz2"
        if not dump.exists():
            wiki.write(dump)
        yield from _index(bench, f"Made-up dump, {name}", dump, estimate=articles == max(SIZES.values()))
        if articles == min(SIZES.values()):
            cost = bench.cold(sys.executable, "-c", PEER, dump)
            yield Result(f"Made-up dump, {name}: mwxml and mwparserfromhell, links only", str(cost))
    if bench.data:
        for name in REAL_DUMPS:
            yield from _index(bench, name, bench.data / name, estimate=False)


def _index(bench: Bench, name: str, dump: Path, *, estimate: bool) -> Iterator[Result]:
    """Times whole processes. Opening a cached index costs only the start-up, which is nearly all imports."""
    with bz2.open(dump) as xml:
        xml_bytes = xml.seek(0, 2)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as cache:
        cold = measure(sys.executable, "-c", INDEX, dump, cache=Path(cache))
        warm = measure(sys.executable, "-c", INDEX, dump, cache=Path(cache))
        index_bytes = sum(file.stat().st_size for file in Path(cache).rglob("*"))
    speed = xml_bytes / cold.seconds
    rates = f"{speed / 1e6:.0f} MB/s, or {xml_bytes / (cold.seconds - warm.seconds) / 1e6:.0f} without the start-up"
    yield Result(f"{name}: index {xml_bytes / 1e6:.0f} MB of XML", f"{cold}; {rates}")
    yield Result(f"{name}: open the cached index of {index_bytes / 1e6:.0f} MB", str(warm))
    if estimate:
        yield Result("English Wikipedia's 100 GB at that speed", f"{ENGLISH_BYTES / speed / 60:.0f} minutes")
