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

from benchmarks import made_up_borrower
from benchmarks.labelling.candidates import read_candidates
from benchmarks.made_up_wikipedia import MadeUpWikipedia
from benchmarks.measure import DESIRELINES, Bench, Result, measure
from benchmarks.suites.clickstream import full_month
from bot.wiki.live.cache import DAY
from bot.wiki.live.memory import KIND
from config.settings import InputSettings
from miner.pages.offline import open_offline
from miner.traces.clickstream.analytics import ANY_WIKI
from miner.traces.clickstream.month import Month, converted, month_cache
from miner.traces.demand import PAIR
from tests.mediawiki.server import MediaWiki, running_wiki

ROOT = Path(__file__).parents[2]
PACKAGES = ("bot", "config", "desirelines", "miner", "storage")
REAL_ARTICLES = "wikimedia/dumps/enwiki-2025-09-rock-musicians.xml.bz2"
SMALL_WIKI, BUSIEST_LINKS = "two-dates/gdwiki-2009-07.xml.bz2", 200_000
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
    yield from borrowing(bench, bench.data)


def borrowing(bench: Bench, data: Path) -> Iterator[Result]:
    """A small wiki with no traces, beside the large one. The figures count the requests to both."""
    month, dump = full_month(bench), data / SMALL_WIKI
    small, real = (
        open_offline(InputSettings(pages=(file,), cache_dir=bench.scratch / "real")).whole()
        for file in (dump, data / REAL_ARTICLES)
    )
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name, running_wiki() as wiki, running_wiki() as lender:
        folder, kept = Path(name), bench.scratch / "borrowing"
        options = ["--pages", str(dump), "--limit", "1000", "--format", "jsonl"]
        measure(DESIRELINES, "suggest", *options, cache=kept, output=folder / "candidates.jsonl")
        busiest = Month(converted(month, month_cache(kept), ANY_WIKI)).busiest_links(BUSIEST_LINKS)
        busiest = busiest.sort("clicks", *PAIR, descending=True)
        others = made_up_borrower.counterparts(small, read_candidates(folder / "candidates.jsonl"), busiest)
        made_up_borrower.serve(wiki, small, others)
        MadeUpWikipedia(real, busiest.select(PAIR)).serve(lender)

        variables = _toolforge(month, folder)
        section = f'wiki = "{lender.api_url}"\nclickstream_mount = "{variables.pop("DESIRELINES_CLICKSTREAM_MOUNT")}"'
        (folder / "tool/desirelines.toml").write_text(f'borrow = "large"\n[wikis.large]\n{section}\n')
        (folder / "tool/cache").mkdir()
        (folder / "tool/cache/encoders").symlink_to(kept / "encoders")
        checkout = _read_only_checkout(folder / "workspace")
        for what, limit in {
            "A small wiki that borrows, from nothing": 100,
            "Its next run, with 20 rows to add": 120,
        }.items():
            figures = _job(wiki, checkout, variables, limit, beside=lender)
            with closing(sqlite3.connect(folder / "tool/desirelines.sqlite")) as store:
                [[borrowed]] = store.execute("SELECT count(*) FROM proposals WHERE kind = 'borrowed'")
            yield Result(what, f"{figures}, {borrowed} of them by borrowed clicks")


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


def _job(
    wiki: MediaWiki,
    checkout: Path,
    variables: dict[str, str],
    limit: int,
    *,
    capped: bool = False,
    beside: MediaWiki | None = None,
) -> str:
    """`capped` has the kernel refuse more memory than jobs.yaml allows."""
    daily = (ROOT / "jobs.yaml").read_text().split("- name:")[1]
    job = dict(re.findall(r"(?m)^  (\w+): (?:true; exec )?(\S+)", daily))
    command = dict(re.findall(r"(?m)^(\w+): (.*)", (ROOT / "Procfile").read_text()))[job["command"]]
    allowed = float(job["mem"].removesuffix("Gi")) * 2**30 / 1e9
    own = {"DESIRELINES_LIMIT": limit, "DESIRELINES_CLICKSTREAM_URL": f"{wiki.url}/nothing-to-download/"}
    environment = [f"{name}={value}" for name, value in (wiki.env | variables | own).items()]
    files = sorted(checkout.rglob("*"))
    logs = [one.requests for one in (wiki, beside) if one]
    for log in logs:
        log.clear()
    surroundings = ["env", "-i", "-C", str(checkout), *environment, "setsid"]
    if capped:  # This limit counts addresses, so Polars' allocator must give back those that it no longer uses.
        surroundings += ["env", "_RJEM_MALLOC_CONF=retain:false", "prlimit", f"--data={allowed * 1e9:.0f}"]
    cost = measure(*surroundings, "sh", "-c", f"{command} < /dev/null", cache=checkout)
    if cost.gigabytes > allowed or files != sorted(checkout.rglob("*")):
        raise RuntimeError(f"the job took more memory than jobs.yaml allows, or wrote to the checkout: {cost}")
    requests = [request for log in logs for request in log]
    sent = sum(request.reply_bytes for request in requests) / 1e6
    read = sum(request.uncompressed_bytes for request in requests) / 1e6
    folder = checkout.parent
    rows = len(_pairs(folder, "export", "--db", folder / "tool/desirelines.sqlite", "--status=posted"))
    return f"{cost}; {len(requests):,} requests, {sent:,.0f} MB of replies ({read:,.0f} unpacked); {rows} rows"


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
