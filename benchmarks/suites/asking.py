"""The job that serves editors' requests, on a small made-up wiki in a real local MediaWiki."""

import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import DESIRELINES, Bench, Result
from benchmarks.suites.daily import WORDS, article, timed
from tests.mediawiki.server import running_wiki

SOURCES, TARGETS, WANTED = 100, 100, 10


def run(bench: Bench) -> Iterator[Result]:
    rng = random.Random(1)
    targets = [f"{first.title()} {second.title()}" for first, second in (rng.sample(WORDS, 2) for _ in range(TARGETS))]
    sources = [f"Place {number} Bay" for number in range(SOURCES)]
    texts = {source: article(rng, source, rng.sample(targets, WANTED), targets) for source in sources}
    with (
        running_wiki() as wiki,
        tempfile.TemporaryDirectory(dir=bench.scratch) as name,
        patch.dict(os.environ, wiki.env, DESIRELINES_LEAST_CONFIDENCE="0"),
    ):
        folder = Path(name)
        wiki.add_pages(texts | {title: f"'''{title}''' is a made-up thing." for title in targets}, links=False)
        command = [DESIRELINES, "run", "--requests", "--db", str(folder / "store.sqlite")]
        yield timed("The first run, which creates the page", wiki, command, folder)
        yield timed("Nothing waiting", wiki, command, folder)
        wiki.human.append("User:TestBot/Requests", f"\n* [[{sources[0]}]] ~~~~")
        yield timed("One request, with an empty cache", wiki, command, folder)
