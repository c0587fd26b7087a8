"""Server logs: speed and memory at two sizes beside plain Python, and precision on real games replayed as a log."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from xopen import xopen

from benchmarks import log_peers
from benchmarks.made_up_log import planted_pairs, write_log
from benchmarks.measure import DESIRELINES, Bench, Cost, Result
from benchmarks.replayed_games import write_replay
from miner.pages.pairs import read_pairs

SMALL, LARGE = 1_000_000, 10_000_000
PEERS = {"pairs": "a Python regex loop that only counts pairs", "triangles": "the same loop, counting triangles too"}


def run(bench: Bench) -> Iterator[Result]:
    for lines in (SMALL, LARGE):
        log = _made_up(bench, lines)
        yield _mine(bench, f"{lines:,} lines, {log.stat().st_size / 1e9:.2f} GB: `mine`", log, lines)
    yield _mine(bench, f"{LARGE:,} lines, gzip: `mine`", _gzipped(log), LARGE)
    for peer, what in PEERS.items():
        cost = bench.cold(sys.executable, log_peers.__file__, peer, log)
        yield Result(f"{LARGE:,} lines: {what}", _speed(cost, LARGE))
    if bench.data:
        yield _replay(bench, bench.data / "wikispeedia")


def _made_up(bench: Bench, lines: int) -> Path:
    log, draft = bench.scratch / f"made-up-{lines}.log", bench.scratch / "draft.log"
    if not log.exists():
        write_log(draft, lines)
        draft.rename(log)
    return log


def _gzipped(log: Path) -> Path:
    packed, draft = log.with_suffix(".log.gz"), log.with_name("draft.log.gz")
    if not packed.exists():
        with log.open("rb") as plain, xopen(draft, "wb") as out:
            shutil.copyfileobj(plain, out)
        draft.rename(packed)
    return packed


def _mine(bench: Bench, what: str, log: Path, lines: int) -> Result:
    cost, pairs = _pairs(bench, "mine", "--logs", log)
    found, planted = set(pairs.rows()), planted_pairs()
    quality = f"{len(found & planted)} of {len(planted)} planted pairs and {len(found - planted)} others"
    return Result(what, f"{_speed(cost, lines)}; {quality}")


def _replay(bench: Bench, data: Path) -> Result:
    log = bench.scratch / "replayed-games.log"
    write_replay(log, [data / "paths_finished.tsv", data / "paths_unfinished.tsv"])
    _, pairs = _pairs(bench, "suggest", "--logs", log, "--pages", data / "as-wiki/pages-articles.xml.bz2")
    later = read_pairs(data / "later_links.tsv")
    targets = (data / "later_links_targets.txt").read_text(encoding="utf-8").splitlines()
    judged = pairs.join(later, on="source", how="semi").filter(pl.col("target").is_in(targets))
    right = judged.join(later, on=["source", "target"], how="semi")
    figure = f"{len(pairs)} suggestions; {len(right)} of the {len(judged)} that can be judged were linked later"
    return Result("Wikispeedia's games as a log, targets hidden", figure)


def _pairs(bench: Bench, *arguments: str | Path) -> tuple[Cost, pl.DataFrame]:
    output = bench.scratch / "log-pairs.jsonl"
    cost = bench.cold(DESIRELINES, *arguments, "--limit", "0", "--format", "jsonl", output=output)
    return cost, pl.read_ndjson(output, schema={"source": pl.String, "target": pl.String})


def _speed(cost: Cost, lines: int) -> str:
    return f"{cost}, {lines / cost.seconds:,.0f} lines/s"
