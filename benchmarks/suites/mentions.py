"""The text check: its speed, its cost on pages built to stall it, and a real MediaWiki's verdict on its suggestions."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from mwparserfromhell.parser import CTokenizer

from benchmarks.measure import DESIRELINES, Bench, Result
from config.settings import InputSettings
from miner.knowledge.whole import WholeWiki
from miner.mentions.check import Wanted
from miner.pages.corpus import Corpus
from miner.pages.offline import open_offline
from miner.proposing import first_mentions
from miner.wikitext.prose import read_prose
from tests.mediawiki.server import running_wiki
from tests.miner.mentions.finding import mentions_of
from tests.miner.mentions.hostile import HOSTILE, hostile_wiki
from tests.miner.mentions.oracle import DUMPS, judge, with_linked_titles

ROCK = "wikimedia/dumps/enwiki-2025-09-rock-musicians.xml.bz2"
CHECKED = {
    "rock musicians": ROCK,
    "country musicians": "wikimedia/dumps/enwiki-2024-09-country-musicians.xml.bz2",
    "Wikispeedia": "wikispeedia/as-wiki/pages-articles.xml.bz2",
}
TARGETS_A_SOURCE = 100
PEER = """
import bz2, sys, mwparserfromhell, mwxml
for page in mwxml.Dump.from_file(bz2.open(sys.argv[1], "rt", encoding="utf-8")):
    for revision in page:
        mwparserfromhell.parse(revision.text or "")
"""
# For each language, how many articles to read, and the step between those that are rendered.
ORACLE = {"en": (60, 2), "ja": (40, 3), "ltg": (900, 5)}


def run(bench: Bench) -> Iterator[Result]:
    if bench.data:
        yield from _on_real_articles(bench, bench.data)
    yield _hostile_pages()


def _on_real_articles(bench: Bench, data: Path) -> Iterator[Result]:
    yield from _whole_process(bench, data / ROCK)
    for name, dump in CHECKED.items():
        yield _speed(name, _open(bench, data / dump))
    yield _parsers(_open(bench, data / ROCK))
    for language, (articles, step) in ORACLE.items():
        corpus, count = with_linked_titles(data / "wikimedia/dumps" / DUMPS[language], articles)
        with running_wiki() as wiki:
            verdict = judge(wiki, corpus, range(0, count, step))
        figure = f"{verdict.suggestions:,} suggestions, {len(verdict.wrong_pages)} pages with a wrong one"
        yield Result(f"Rendered by MediaWiki, {language}", figure)


def _open(bench: Bench, dump: Path) -> Corpus:
    return open_offline(InputSettings(pages=(dump,), cache_dir=bench.scratch / "mentions")).whole()


def _wanted_pairs(corpus: Corpus) -> pl.DataFrame:
    """Made-up demand from every page. Much-linked targets are drawn more often, and so are often mentioned."""
    size = len(corpus.titles)
    weights = np.bincount(corpus.links.indices, minlength=size) + 1
    targets = np.random.default_rng(0).choice(size, size * TARGETS_A_SOURCE, p=weights / weights.sum())
    pairs = pl.DataFrame({"source_id": np.arange(size).repeat(TARGETS_A_SOURCE), "target_id": targets})
    return pairs.unique(maintain_order=True).filter(pl.col("source_id") != pl.col("target_id"))


def _speed(name: str, corpus: Corpus) -> Result:
    pairs, megabytes = _wanted_pairs(corpus), corpus.lengths.sum() / 1e6
    wanted = Wanted(pl.DataFrame({side: corpus.titles.gather(pairs[f"{side}_id"]) for side in ("source", "target")}))
    knowledge = WholeWiki(corpus)
    knowledge.lexicon(wanted)  # It is learned once for a dump, and kept.
    started = time.process_time()
    found = first_mentions(knowledge, list(map(corpus.document, range(len(corpus.titles)))), wanted)
    rate = megabytes / (time.process_time() - started)
    return Result(
        f"Text check, {name}: {megabytes:.0f} MB, {len(pairs):,} pairs, {len(found):,} kept", f"{rate:.0f} MB per CPU s"
    )


def _parsers(corpus: Corpus) -> Result:
    texts = [corpus.text(page) for page in range(0, len(corpus.titles), 4)]
    rates = []
    for parse in (partial(read_prose, corpus.site), CTokenizer().tokenize):
        started = time.process_time()
        for text in texts:
            parse(text)
        rates.append(sum(map(len, texts)) / 1e6 / (time.process_time() - started))
    return Result(
        "Telling prose from markup; mwparserfromhell's C tokenizer", "{:.0f}; {:.0f} MB per CPU s".format(*rates)
    )


def _whole_process(bench: Bench, dump: Path) -> Iterator[Result]:
    corpus, clicks = _open(bench, dump), bench.scratch / "rock-clickstream.tsv"
    pairs = _wanted_pairs(corpus)
    pairs = pairs.filter(~corpus.links.toarray()[pairs["source_id"], pairs["target_id"]])
    titles = corpus.titles.str.replace_all(" ", "_")
    rows = [f"other-search\t{title}\texternal\t50000\n" for title in titles]
    rows += [f"{titles[source]}\t{titles[target]}\tother\t{10 + target % 90}\n" for source, target in pairs.iter_rows()]
    clicks.write_text("".join(rows), encoding="utf-8")
    peer = bench.cold(sys.executable, "-c", PEER, dump)
    yield Result("Rock musicians, only read with mwxml and mwparserfromhell.parse", str(peer))
    for ranker in ("frequency", "learned"):
        ours = bench.cold(
            DESIRELINES, "suggest", "--clickstream", clicks, "--pages", dump, "--ranker", ranker, "--limit", "0"
        )
        yield Result(
            f"Rock musicians, cold `suggest --ranker {ranker}`",
            f"{ours}; {ours.cpu_seconds / peer.cpu_seconds:.3f} of the reader's CPU time",
        )


def _hostile_pages() -> Result:
    seconds = {}
    for name, piece in HOSTILE.items():
        corpus, pairs = hostile_wiki(piece, size=2 << 20)
        started = time.process_time()
        mentions_of(corpus, pairs)
        seconds[name] = time.process_time() - started
    worst = max(seconds, key=seconds.__getitem__)
    return Result(f"The slowest of {len(seconds)} hostile pages of 2 MiB ({worst})", f"{seconds[worst]:.1f} CPU s")
