"""The navigability report and simulated readers: on Wikispeedia, and on made-up wikis of up to 500,000 pages."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.made_up_dump import HEADER
from benchmarks.measure import DESIRELINES, Bench, Result, measure

SIZES = (50_000, 500_000)
NEAR_LINKS, HUB_LINKS, WORDS = 14, 6, 30
PAGE = "<page><title>P{}</title><ns>0</ns><revision><text>{}.</text></revision></page>\n"


def run(bench: Bench) -> Iterator[Result]:
    if bench.data:
        yield from _wikispeedia(bench, bench.data / "wikispeedia")
    for pages in SIZES:
        dump = bench.scratch / f"ring-{pages}.xml"
        if not dump.exists():
            write_ring(dump, pages)
        report = bench.scratch / "navigability.json"
        cost = bench.cold(DESIRELINES, "navigability", "--pages", dump, "--format", "json", output=report)
        figures = json.loads(report.read_text())
        yield Result(f"Made-up wiki of {pages:,} pages and {figures['wiki']['links']:,} links, cold", str(cost))
        medians = ", ".join(f"{name} {agent['median']:,g}" for name, agent in figures["agents"].items())
        yield Result("Its median search times", f"shortest {figures['shortest']['median']:g}, {medians}")


def _wikispeedia(bench: Bench, data: Path) -> Iterator[Result]:
    pages: list[str | Path] = ["--pages", data / "as-wiki/pages-articles.xml.bz2"]
    command: list[str | Path] = [DESIRELINES, "navigability", *pages, "--paths", data / "paths_finished.tsv"]
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        cache, report = Path(folder), Path(folder, "report.json")
        cost = measure(*command, "--format", "json", cache=cache, output=report)
        yield Result("Wikispeedia: the whole report, cold, with training", str(cost))
        for name, agent in json.loads(report.read_text())["agents"].items():
            yield Result(f"{name}: missions no slower than the median human", f"{agent['no_slower_than_humans']:.1%}")
        cost = measure(DESIRELINES, "suggest", *pages, "--simulate", "--ranker", "frequency", cache=cache)
        yield Result("Wikispeedia: suggestions from simulated readers", str(cost))


def write_ring(path: Path, pages: int) -> None:
    """Pages on a ring. Words and most links come from nearby, with a chance of 1 / distance; some links go to hubs."""
    random = np.random.default_rng(0)

    def skewed(count: int) -> NDArray[np.int64]:
        return ((pages / 2) ** random.random((pages, count))).astype(np.int64)

    def near(count: int) -> NDArray[np.int64]:
        steps: NDArray[np.int64] = skewed(count) * random.choice([-1, 1], (pages, count))
        return (np.arange(pages)[:, None] + steps) % pages

    links = np.hstack([near(NEAR_LINKS), random.permutation(pages)[skewed(HUB_LINKS)]])
    words = near(WORDS) // 10
    letters = str.maketrans("0123456789", "bcdfghklmn")
    draft = path.with_suffix(".part")
    with draft.open("w") as file:
        file.write(HEADER)
        for page in range(pages):
            prose = " ".join(f"wo{word}" for word in words[page].tolist()).translate(letters)
            file.write(PAGE.format(page, prose + "".join(f" [[P{link}]]" for link in links[page].tolist())))
        file.write("</mediawiki>\n")
    draft.rename(path)
