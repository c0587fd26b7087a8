"""A daily run with 5,000 open suggestions and a million rows in the store, against a real local MediaWiki."""

import os
import random
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import product
from pathlib import Path
from unittest.mock import patch
from xml.sax.saxutils import escape

from benchmarks.made_up_store import WORKLIST, large_store
from benchmarks.measure import DESIRELINES, Bench, Result, measure
from bot.venues.worklist.sheet import rows_of
from tests.mediawiki.server import MediaWiki, running_wiki

OPEN = 5000
SOURCES, TARGETS, WANTED_EACH = 2000, 600, 3
EDITED, LINKED, DECLINED = 200, 70, 30
WORDS = ["".join(parts) for parts in product("bdfgklmnprstv", "aeiou", "lmnrst", ["", "a", "en", "ith", "or"])]


def run(bench: Bench) -> Iterator[Result]:
    rng = random.Random(1)
    targets = [f"{first.title()} {second.title()}" for first, second in (rng.sample(WORDS, 2) for _ in range(TARGETS))]
    wanted = {f"Place {number} Bay": rng.sample(targets, WANTED_EACH) for number in range(SOURCES)}
    texts = {source: article(rng, source, theirs, targets) for source, theirs in wanted.items()}
    with (
        running_wiki() as wiki,
        tempfile.TemporaryDirectory(dir=bench.scratch) as name,
        patch.dict(os.environ, wiki.env, DESIRELINES_LEAST_CONFIDENCE="0"),
    ):
        folder = Path(name)
        wiki.add_pages(texts | {title: f"'''{title}''' is a made-up thing." for title in targets}, links=False)
        flags = ["--db", _old_store(bench, wiki, folder), "--clickstream", _clickstream(rng, wanted, folder)]
        command = [DESIRELINES, "run", *flags, "--limit", str(OPEN)]
        yield timed(f"The first run, which posts {OPEN:,} suggestions", wiki, command, folder)
        yield timed("A run with nothing new", wiki, command, folder)
        _a_days_edits(rng, wiki, texts, folder)
        what = f"A daily run: {EDITED} articles edited, {LINKED} links added, {DECLINED} rows declined"
        yield timed(what, wiki, command, folder)


def timed(what: str, wiki: MediaWiki, command: list[str], folder: Path) -> Result:
    """The CPU time is the command's own, and so leaves out the wiki's."""
    wiki.requests.clear()
    cost = measure(*command, cache=folder / "cache", output=folder / "summary")
    summary = (folder / "summary").read_text().partition(": ")[2].strip()
    return Result(what, f"{cost}, {len(wiki.requests)} requests. {summary}")


def article(rng: random.Random, title: str, wanted: list[str], targets: list[str]) -> str:
    """About 10 kB, with links and references."""
    others = [target for target in targets if target not in wanted]
    sentences = [f"The {' '.join(rng.choices(WORDS, k=14))}." for _ in range(90)]
    sentences += [f"It lies by [[{target}]].<ref>A made-up book.</ref>" for target in rng.sample(others, 30)]
    sentences += [f"People come to see {target} in spring." for target in wanted]
    rng.shuffle(sentences)
    sections = [f"== Part {part} ==\n{' '.join(sentences[part::6])}" for part in range(6)]
    return "\n\n".join([f"'''{title}''' is a made-up place.", *sections])


def _clickstream(rng: random.Random, wanted: dict[str, list[str]], folder: Path) -> str:
    rows = [f"other-search\t{source}\texternal\t9000\n" for source in wanted]
    rows += [f"{source}\t{target}\tother\t{rng.randint(20, 400)}\n" for source in wanted for target in wanted[source]]
    file = folder / "clickstream-bench-2020-01.tsv"  # The store has counted this month's clicks.
    file.write_text("".join(rows).replace(" ", "_"))
    return str(file)


def _old_store(bench: Bench, wiki: MediaWiki, folder: Path) -> str:
    file = shutil.copy(large_store(bench.scratch), folder / "store.sqlite")
    with closing(sqlite3.connect(file)) as store, store:
        store.execute("UPDATE wikis SET token = 'bench', address = ?", [wiki.api_url.removeprefix("http://")])
    return str(file)


def _a_days_edits(rng: random.Random, wiki: MediaWiki, texts: dict[str, str], folder: Path) -> None:
    with closing(sqlite3.connect(folder / "store.sqlite")) as store:
        posted = store.execute("SELECT source, target FROM suggestions WHERE status = 'posted'").fetchall()
    edited = {source: f"{texts[source]} More was added." for source in rng.sample(sorted(texts), EDITED)}
    for source, target in rng.sample(posted[200:], LINKED):
        edited[source] = edited.get(source, texts[source]).replace(f"see {target}", f"see [[{target}]]")
    revision = "<timestamp>2021-01-01T00:00:00Z</timestamp><contributor><username>Human</username></contributor>"
    pages = "".join(
        f"<page><title>{title}</title><revision>{revision}<text>{escape(text)}</text></revision></page>"
        for title, text in edited.items()
    )
    wiki.import_dump(f'<mediawiki version="0.11">{pages}</mediawiki>'.encode(), links=False)
    text = wiki.text(WORKLIST) or ""
    for row in rows_of(text)[:DECLINED]:
        text = text.replace(row.own, row.own + " {{not done}} too common")
    wiki.human.edit(WORKLIST, text)
