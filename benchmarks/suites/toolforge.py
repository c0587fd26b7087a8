"""The job in jobs.yaml, as Toolforge would run it, on a full-size month and a wiki of that size.

It runs from a read-only checkout with no terminal, and its environment holds little but the settings and secrets.
CLICKSTREAM_MONTH names a file to use in place of the made-up month.
"""

import os
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl

from benchmarks.made_up_wikipedia import MadeUpWikipedia
from benchmarks.measure import DESIRELINES, Bench, Result, measure
from benchmarks.suites.clickstream import full_month
from bot.wiki.live.cache import DAY
from bot.wiki.live.memory import KIND
from config.settings import InputSettings
from miner.pages.offline import open_offline
from miner.traces.demand import PAIR
from tests.mediawiki.server import MediaWiki, running_wiki

ROOT = Path(__file__).parents[2]
PACKAGES = ("bot", "config", "desirelines", "miner", "storage")
REAL_ARTICLES = "wikimedia/dumps/enwiki-2025-09-rock-musicians.xml.bz2"
BEST_SOURCES, SURE_LIMIT = 1_200, 200
"""Only a source with a mention can give a row, and those after the first so many could not come near the list. With
that limit it is certain that reading goes on well past the 100th row."""


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        yield Result("The daily job", "skipped: it needs REAL_DATA for the articles' texts")
        return
    month = full_month(bench)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        folder = Path(name)
        mined = folder / "demand.csv"
        variables = _toolforge(month, folder)
        [mounted] = (folder / "dumps").glob("*/*")
        options = ["--limit", "0", "--format", "csv"]
        measure(DESIRELINES, "mine", "--clickstream", mounted, *options, cache=folder / "set-up", output=mined)
        real = open_offline(InputSettings(pages=(bench.data / REAL_ARTICLES,), cache_dir=bench.scratch / "real"))
        demand = pl.read_csv(mined, infer_schema=False, columns=PAIR)
        wikipedia = MadeUpWikipedia(real.whole(), demand)
        checkout = _read_only_checkout(folder / "workspace")

        with running_wiki() as wiki:
            wikipedia.serve(wiki)
            mining = variables | {"DESIRELINES_MAX_MINUTES": "1e-9"}
            yield Result("A run that mines the month, with no budget for reading", _job(wiki, checkout, mining, 100))
            yield Result("A first run, once the month is mined", _job(wiki, checkout, variables, 100))
            listed = _pairs(folder, "export", "--db", folder / "tool/desirelines.sqlite")
            with _changing_the_cache(folder / "tool") as facts:
                facts.execute("UPDATE facts SET saved = saved - ?", [DAY])
            yield Result("The next day's run, with 20 rows to add", _job(wiki, checkout, variables, 120))
            best = _from_every_source(wiki, wikipedia, mounted, folder)
            yield Result("The first run's rows among the 100 that every source gives", str(len(listed & best)))

        shutil.rmtree(folder / "tool")
        (folder / "tool").mkdir()
        with running_wiki() as wiki:
            wikipedia.serve(wiki)
            yield Result(
                "The whole job from nothing, with `--limit 500`", _job(wiki, checkout, variables, 500, capped=True)
            )


def _from_every_source(wiki: MediaWiki, wikipedia: MadeUpWikipedia, month: Path, folder: Path) -> set[tuple[str, str]]:
    """With no budget, and with nothing remembered of any pair."""
    with _changing_the_cache(folder / "tool") as facts:
        facts.execute("DELETE FROM facts WHERE kind = ?", [KIND])
    (sources := folder / "sources.txt").write_text("\n".join(wikipedia.mentioned["source"].head(BEST_SOURCES)), "utf-8")
    (settings := folder / "unlimited.toml").write_text("max_megabytes = 1e6\nmax_requests = 1_000_000\n")
    inputs = ["--config", str(settings), "--wiki", wiki.api_url, "--clickstream", str(month), "--source", f"@{sources}"]
    return _pairs(folder, "suggest", *inputs, "--limit", str(SURE_LIMIT), first=100)


@contextmanager
def _changing_the_cache(tool: Path) -> Iterator[sqlite3.Connection]:
    [file] = tool.glob("cache/live/*.sqlite")
    with closing(sqlite3.connect(file)) as facts, facts:
        yield facts


def _job(wiki: MediaWiki, checkout: Path, variables: dict[str, str], limit: int, *, capped: bool = False) -> str:
    """`capped` has the kernel refuse more memory than jobs.yaml allows."""
    daily = (ROOT / "jobs.yaml").read_text().split("- name:")[1]
    job = dict(re.findall(r"(?m)^  (\w+): (?:true; exec )?(\S+)", daily))
    command = dict(re.findall(r"(?m)^(\w+): (.*)", (ROOT / "Procfile").read_text()))[job["command"]]
    allowed = float(job["mem"].removesuffix("Gi")) * 2**30 / 1e9
    own = {"DESIRELINES_LIMIT": limit, "DESIRELINES_CLICKSTREAM_URL": f"{wiki.url}/nothing-to-download/"}
    environment = [f"{name}={value}" for name, value in (wiki.env | variables | own).items()]
    files = sorted(checkout.rglob("*"))
    wiki.requests.clear()
    surroundings = ["env", "-i", "-C", str(checkout), *environment, "setsid"]
    if capped:  # This limit counts addresses, so Polars' allocator must give back those that it no longer uses.
        surroundings += ["env", "_RJEM_MALLOC_CONF=retain:false", "prlimit", f"--data={allowed * 1e9:.0f}"]
    cost = measure(*surroundings, "sh", "-c", f"{command} < /dev/null", cache=checkout)
    if cost.gigabytes > allowed or files != sorted(checkout.rglob("*")):
        raise RuntimeError(f"the job took more memory than jobs.yaml allows, or wrote to the checkout: {cost}")
    sent = sum(request.reply_bytes for request in wiki.requests) / 1e6
    read = sum(request.uncompressed_bytes for request in wiki.requests) / 1e6
    folder = checkout.parent
    rows = len(_pairs(folder, "export", "--db", folder / "tool/desirelines.sqlite", "--status=posted"))
    return f"{cost}; {len(wiki.requests):,} requests, {sent:,.0f} MB of replies ({read:,.0f} unpacked); {rows} rows"


def _pairs(folder: Path, *arguments: str | Path, first: int | None = None) -> set[tuple[str, str]]:
    output = folder / "pairs.csv"
    measure(DESIRELINES, *arguments, "--format", "csv", cache=folder / "tool/cache", output=output)
    return set(pl.read_csv(output, infer_schema=False, n_rows=first).select(PAIR).rows())


def _read_only_checkout(checkout: Path) -> Path:
    for package in PACKAGES:
        shutil.copytree(ROOT / package, checkout / package, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (checkout, *checkout.rglob("*")):
        path.chmod(0o555)
    return checkout


def _toolforge(month: Path, folder: Path) -> dict[str, str]:
    mounted = folder / "dumps/2026-09/clickstream-localwiki-2026-09.tsv.gz"
    mounted.parent.mkdir(parents=True)
    mounted.symlink_to(month.absolute())
    (folder / "tool").mkdir()
    return {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "DESIRELINES_ENCODER": os.environ.get("DESIRELINES_ENCODER", "auto"),
        "PYTHONDONTWRITEBYTECODE": "1",  # permissions don't stop root
        "HOME": str(folder / "workspace"),
        "TOOL_DATA_DIR": str(folder / "tool"),
        "DESIRELINES_CLICKSTREAM_MOUNT": str(folder / "dumps"),
    }
