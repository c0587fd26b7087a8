"""Links whose words are not there yet: which pairs, for how many orphans, where, and how quickly."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import polars as pl

from benchmarks import connections
from benchmarks.examples import open_dump
from benchmarks.labelling.articles import dump_of, group_of
from benchmarks.labelling.candidates import ALL_OVER_THE_CUT
from benchmarks.measure import DESIRELINES, Bench, Result, measure
from benchmarks.placement import Placement
from miner.traces.demand import PAIR

ENGLISH, SMALL_WIKIS = "enwiki-2006-03", ("papwiki-2022-07", "gdwiki-2009-07", "vlswiki-2009-04")
LONG_LIST, DEPTH = 3_000, 250
ROWS = pl.Schema({"source": pl.String, "target": pl.String, "start": pl.Int64, "readers": pl.Float64})


def run(bench: Bench) -> Iterator[Result]:
    if bench.data:
        for part in (wanted, orphans, places, speed):
            yield from part(bench.data, bench.scratch / "unmentioned")


def wanted(data: Path, cache: Path) -> Iterator[Result]:
    """Half of the judged sources were not fitted to, so their first 125 rows stand for the first 250."""
    settings = connections.on_wikispeedia(data, cache)
    inputs = "--pages", str(settings.pages[0]), "--clickstream", str(settings.clickstream[0])
    rows = _suggest(cache, *inputs, "--unmentioned", "--limit", str(LONG_LIST))
    corpus = open_dump(data, connections.WIKISPEEDIA, cache)
    later = connections.later_links(corpus, data / connections.LATER[connections.WIKISPEEDIA])
    rows = rows.filter(pl.col("target").is_in(connections.judged_on_wikispeedia(data)))
    rows = rows.join(later.with_columns(right=True), PAIR, "left", maintain_order="left").fill_null(False)
    sources = set(later["source"])
    unseen = {source for source in sources if not connections.is_fitted(source)}
    for name, among, depth in (("sources not fitted to", unseen, DEPTH // 2), ("all judged sources", sources, DEPTH)):
        first = rows.filter(pl.col("source").is_in(among)).head(depth)
        figure = f"{first['right'].sum() / depth:.2f} added later, {mean(first['readers']):.1f} readers each"
        yield Result(f"Wikispeedia, the first {depth} rows of {name}", figure)


def orphans(data: Path, cache: Path) -> Iterator[Result]:
    lists, helped, count = [], 0, 0
    for wiki in SMALL_WIKIS:
        rows = _suggest(cache, "--pages", dump_of(data, wiki), "--orphans", "--limit", str(ALL_OVER_THE_CUT))
        own, all_ = rows["target"].n_unique(), int((open_dump(data, wiki, cache).inlinks == 0).sum())
        lists.append(rows.with_columns(wiki=pl.lit(wiki)))
        helped, count = helped + own, count + all_
        yield Result(f"{wiki}, orphans with a row", f"{own / all_:.0%} of {all_:,}")
    yield Result("All three", f"{helped / count:.0%} of {count:,}")
    listed = connections.labels("test").join(pl.concat(lists), ["wiki", *PAIR], "semi")
    yield Result("Model-labelled rows that an editor would add", f"{len(listed.filter(label='yes'))} of {len(listed)}")


def places(data: Path, cache: Path) -> Iterator[Result]:
    """A pair with no row counts as wrong."""
    placement = Placement(dump_of(data, ENGLISH))
    with tempfile.TemporaryDirectory() as folder:
        placement.write(pages := Path(folder, "pages.xml"), clicks := Path(folder, "clicks.tsv"))
        rows = _suggest(Path(folder), "--pages", pages, "--clickstream", clicks, "--unmentioned", "--limit", "0")
    tests, starts = placement.tests, {(source, target): start for source, target, start, _ in rows.iter_rows()}
    unseen = {source: test for source, test in tests.items() if group_of(source) != "training"}
    for name, chosen in (("all articles", tests), ("articles not fitted to", unseen)):
        right = mean(
            (source, it.target) in starts and "\n".join(it.lines).count("\n", 0, starts[source, it.target]) == it.right
            for source, it in chosen.items()
        )
        peer = mean(placement.by_bm25(it) == it.right for it in chosen.values())
        yield Result(f"The right paragraph, {len(chosen):,} tests in {name}", f"{right:.3f}, and BM25 {peer:.3f}")


def speed(data: Path, cache: Path) -> Iterator[Result]:
    scan = DESIRELINES, "suggest", "--pages", dump_of(data, ENGLISH)
    measure(*scan, cache=cache)
    yield Result(f"{ENGLISH}, a scan with a warm cache", str(measure(*scan, cache=cache)))
    yield Result("The same with `--unmentioned`", str(measure(*scan, "--unmentioned", cache=cache)))


def _suggest(cache: Path, *arguments: str | Path) -> pl.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        measure(DESIRELINES, "suggest", *arguments, "--format", "jsonl", cache=cache, output=Path(folder, "rows"))
        return pl.read_ndjson(Path(folder, "rows"), schema=ROWS)
