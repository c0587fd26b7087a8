"""A full-size month, mined cold beside the peers. CLICKSTREAM_MONTH names a file to use in place of the made-up one."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import DESIRELINES, Bench, Result, measure

LIMIT = "200000"
MINE = (DESIRELINES, "mine", "--limit", LIMIT, "--format", "jsonl", "--clickstream")
PEERS = {
    "duckdb": "DuckDB, both kinds of demand, two clicks only",
    "pandas": "pandas, unlinked transitions only",
    "inflate": "Decompression alone",
}


def run(bench: Bench) -> Iterator[Result]:
    month = full_month(bench)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        cache = Path(folder)
        cold = measure(*MINE, month, cache=cache)
        yield Result(f"`mine --limit {LIMIT}` on {month.stat().st_size / 1e6:.0f} MB, cold", str(cold))
        yield Result("The same again, from the cache", str(measure(*MINE, month, cache=cache)))
        loss = subprocess.check_output([*_module("pruning_loss"), month, cache], text=True)
        yield Result("Share of the exact indirect flow that is found", loss.strip())
    yield Result("A made-up month of a tenth the size, cold", str(bench.cold(*MINE, _made_up(bench, 0.1))))
    for peer, what in PEERS.items():
        cost = bench.cold(*_module("clickstream_peers"), peer, month, LIMIT)
        yield Result(what, f"{cost}; `mine` takes {cold.seconds / cost.seconds:.2f} of that time")


def full_month(bench: Bench) -> Path:
    return Path(os.environ.get("CLICKSTREAM_MONTH") or _made_up(bench, 1))


def _made_up(bench: Bench, scale: float) -> Path:
    file = bench.scratch / f"month-{scale}.tsv.gz"
    if not file.exists():
        draft = file.with_suffix(".part")
        subprocess.run([*_module("made_up_month"), draft, str(scale)], check=True)
        draft.rename(file)
    return file


def _module(name: str) -> tuple[str, ...]:
    return sys.executable, "-m", f"benchmarks.{name}"
