"""The job in jobs.yaml, as Toolforge would run it, on a full-size month and a real local MediaWiki.

It runs from a read-only checkout with no terminal, and its environment holds little but the settings and secrets.
CLICKSTREAM_MONTH names a file to use in place of the made-up month.
"""

import os
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.measure import DESIRELINES, Bench, Result, measure
from benchmarks.suites.clickstream import full_month
from tests.mediawiki.install import BOT
from tests.mediawiki.made_up import SYLLABLES
from tests.mediawiki.server import MediaWiki, running_wiki

ROOT = Path(__file__).parents[2]
PACKAGES = ("bot", "config", "miner", "storage")
SOURCES = 1000
SENTENCES = 600  # about 50 KB, the size of a much-read article


def run(bench: Bench) -> Iterator[Result]:
    job = dict(re.findall(r"(?m)^[- ] (\w+): (?:true; exec )?(\S+)", (ROOT / "jobs.yaml").read_text()))
    command = dict(re.findall(r"(?m)^(\w+): (.*)", (ROOT / "Procfile").read_text()))[job["command"]]
    allowed = float(job["mem"].removesuffix("Gi")) * 2**30 / 1e9
    month = full_month(bench)
    with running_wiki() as wiki, tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        folder = Path(name)
        _write_articles(wiki, month, folder)
        checkout = _read_only_checkout(folder / "workspace")
        files = sorted(checkout.rglob("*"))
        variables = [f"{name}={value}" for name, value in _environment(wiki, month, folder).items()]
        for day, limit in (("The first job of a month", 100), ("A later job, with 20 rows to add", 120)):
            surroundings = ["env", "-i", "-C", str(checkout), *variables, f"DESIRELINES_LIMIT={limit}", "setsid"]
            cost = measure(*surroundings, "sh", "-c", f"{command} < /dev/null", cache=folder)
            rows = (wiki.text(f"User:{BOT}/Worklist") or "").count('class="desirelines-row"')
            if cost.gigabytes > allowed or rows != limit or files != sorted(checkout.rglob("*")):
                raise RuntimeError(f"{day} took too much memory, left the list short or wrote to the checkout: {cost}")
            yield Result(day, f"{cost}, of the {allowed:.2f} GB in jobs.yaml; {rows} rows on the worklist")


def _write_articles(wiki: MediaWiki, month: Path, folder: Path) -> None:
    """The most wanted sources, each of which mentions its most wanted target."""
    mined = folder / "demand.csv"
    options = ["--limit", "100000", "--format", "csv"]
    measure(DESIRELINES, "mine", "--clickstream", month, *options, cache=folder / "set-up", output=mined)
    pairs = pl.read_csv(mined, infer_schema=False).unique("source", keep="first", maintain_order=True).head(SOURCES)
    chance = random.Random(1)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(50_000)]
    sentences = [" ".join(chance.choices(words, k=12)).capitalize() + "." for _ in range(20_000)]
    leads = dict.fromkeys(pairs["target"], "") | {
        source: f"It is near {target} today. " for source, target in pairs.select("source", "target").iter_rows()
    }
    texts = {
        title: f"'''{title}''' is made up. {lead}" + "\n\n".join(chance.choices(sentences, k=SENTENCES))
        for title, lead in leads.items()
    }
    wiki.add_pages(texts, links=False)
    wiki.claim_pages(64_000_000)


def _read_only_checkout(checkout: Path) -> Path:
    for package in PACKAGES:
        shutil.copytree(ROOT / package, checkout / package, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (checkout, *checkout.rglob("*")):
        path.chmod(0o555)
    return checkout


def _environment(wiki: MediaWiki, month: Path, folder: Path) -> dict[str, str]:
    mounted = folder / "dumps/2026-09/clickstream-localwiki-2026-09.tsv.gz"
    mounted.parent.mkdir(parents=True)
    mounted.symlink_to(month.absolute())
    (folder / "tool").mkdir()
    return wiki.env | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "PYTHONDONTWRITEBYTECODE": "1",  # permissions don't stop root
        "HOME": str(folder / "workspace"),
        "TOOL_DATA_DIR": str(folder / "tool"),
        "DESIRELINES_CLICKSTREAM_MOUNT": str(folder / "dumps"),
        "DESIRELINES_CLICKSTREAM_URL": f"{wiki.url}/nothing-to-download/",
    }
