"""English Wikipedia of 2006 in a real local MediaWiki, read as a large wiki, beside what its dump gives."""

import random
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.examples import open_dump
from benchmarks.labelling.articles import dump_of
from benchmarks.labelling.candidates import ALL_OVER_THE_CUT, MENTION, PAIR, read_candidates
from benchmarks.labelling.files import LABELS, read_labels
from benchmarks.measure import DESIRELINES, Bench, Result, measure
from benchmarks.wiki_tables import add_page, add_redirect, fill_page, make_searchable, page_id
from miner.pages.corpus import Corpus
from miner.pages.documents import read_links
from miner.ranking.rank import LEAST_CONFIDENCE
from tests.mediawiki import made_up
from tests.mediawiki.server import MediaWiki, running_wiki

WIKI = "enwiki-2006-03"
SCANNED = 100


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        return
    corpus, labels = open_dump(bench.data, WIKI, bench.scratch / "real"), read_labels(LABELS / "test" / WIKI)
    with running_wiki() as wiki, tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        folder = Path(name)
        _load(corpus, wiki)
        (folder / "wanted.tsv").write_text(made_up.clickstream(labels.select(PAIR).unique().sort(PAIR).rows()), "utf-8")
        (folder / "sources.txt").write_text(
            "\n".join(random.Random(0).sample(corpus.titles.to_list(), SCANNED)), "utf-8"
        )
        wanted, scan = ["--clickstream", str(folder / "wanted.tsv")], ["--source", f"@{folder / 'sources.txt'}"]
        # Naming the sources of the wanted pairs would scan them. Without a limit they have no cap either.
        wanted, scan = [*wanted, "--limit", "0"], [*scan, "--limit", str(ALL_OVER_THE_CUT)]
        dump = ["--pages", str(dump_of(bench.data, WIKI))]
        by_dump, scanned = (_suggest(bench.scratch / "real", folder, *dump, *options) for options in (wanted, scan))
        good, precision = _good_links(by_dump.join(labels, MENTION), None)
        for what, size in ("the default sample", None), ("a quarter of the wiki", len(corpus.titles) // 4):
            (folder / "live.toml").write_text(f"sample_articles = {size}" if size else "")
            live, cache = ["--wiki", wiki.api_url, "--config", str(folder / "live.toml")], folder / what
            wiki.requests.clear()
            found, _ = _good_links(_suggest(cache, folder, *live, *wanted).join(labels, MENTION), precision)
            yield Result(
                f"Good links at the dump's precision of {precision:.2f}, as a share of the dump's, with {what}",
                f"{found / good:.2f}; {len(wiki.requests):,} requests with the sample",
            )
            wiki.requests.clear()
            rows = _suggest(cache, folder, *live, *scan)
            yield Result(
                f"Rows of a scan of {SCANNED} articles, as a share of the dump's {len(scanned)}, with {what}",
                f"{len(rows) / len(scanned):.2f}, and {len(rows.join(scanned, PAIR)) / len(scanned):.2f} are the same "
                f"pairs; {len(wiki.requests):,} requests",
            )


def _good_links(rows: pl.DataFrame, precision: float | None) -> tuple[float, float]:
    """How many the longest list with that precision has, or else the default list, and its precision."""
    rows = rows.sort("score", descending=True)
    good = (rows["weight"] * (rows["label"] == "ok")).cum_sum().to_numpy()
    shares = good / rows["weight"].cum_sum().to_numpy()
    last = np.flatnonzero(rows["score"] >= LEAST_CONFIDENCE if precision is None else shares >= precision)[-1]
    return good[last], shares[last]


def _suggest(cache: Path, folder: Path, *options: str) -> pl.DataFrame:
    measure(DESIRELINES, "suggest", *options, "--format", "jsonl", cache=cache, output=folder / "rows.jsonl")
    return read_candidates(folder / "rows.jsonl")


def _load(corpus: Corpus, wiki: MediaWiki) -> None:
    with closing(sqlite3.connect(wiki.database)) as tables, tables:
        for document in map(corpus.document, range(len(corpus.titles))):
            if not page_id(tables, document.title):
                page = add_page(tables, document.title, max(len(document.text.encode()), 1))
                fill_page(tables, page, document.text, read_links(corpus.site, [document]).to_articles["title"])
                make_searchable(tables, page, document.title, document.text)
        for title, target, _ in corpus.redirects.iter_rows():
            if not page_id(tables, title):
                add_redirect(tables, title, corpus.titles[target])
    wiki.claim_pages(1_000_000)
