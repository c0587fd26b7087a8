"""The commands that no other suite times: on the sample, on a store of a million rows, and on Wikispeedia."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.made_up_store import large_store
from benchmarks.measure import DESIRELINES, Bench, Result
from benchmarks.suites.scan import DUMP


def run(bench: Bench) -> Iterator[Result]:
    def timed(what: str, *arguments: str | Path) -> Result:
        return Result(what, str(bench.cold(DESIRELINES, *arguments)))

    yield Result("`--help`", f"{min(bench.cold(DESIRELINES, '--help').seconds for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        sample = Path(name, "sample")
        yield timed("`init`", "init", "--config", Path(name, "settings.toml"))
        yield timed("`demo`", "demo", "--keep", sample)
        inputs = ("--pages", sample / "pages.xml", "--paths", sample / "paths.txt")
        for command in ("suggest", "patterns", "navigability"):
            yield timed(f"`{command}`, the sample", command, *inputs)
        large = Path(shutil.copy(large_store(bench.scratch), name))
        for size, store in {"8 rows": sample / "desirelines.sqlite", "a million rows": large}.items():
            commands = [["status"], ["export"], ["decline", "A", "B"], ["backup", f"{store}.copy"]]
            for arguments in commands:
                yield timed(f"`{arguments[0]}`, {size}", *arguments, "--db", store)
        if bench.data:
            data = bench.data / "wikispeedia"
            inputs = ("--pages", data / "as-wiki/pages-articles.xml.bz2", "--paths", data / "paths_finished.tsv")
            labels = ("--later-links", data / "later_links.tsv")
            alone = ("env", "DESIRELINES_ENCODER=none", DESIRELINES, "suggest")
            yield Result("`suggest`, Wikispeedia, no encoder", str(bench.cold(*alone, *inputs)))
            simulated = bench.cold(*alone, "--pages", bench.data / DUMP, "--simulate", "auto")
            yield Result("`suggest --simulate auto`, English Wikipedia of 2006, no encoder", str(simulated))
            yield timed("`patterns`, Wikispeedia", "patterns", *inputs)
            yield timed("`train`, Wikispeedia", "train", *inputs, *labels, "--model", Path(name, "ranker.json"))
            yield timed("`evaluate`, Wikispeedia", "evaluate", *inputs, *labels)
