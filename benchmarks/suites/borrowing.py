"""Gaelic with and without `--borrow` of English: the rows among the articles that both have, and how many are right.

Rows with no model label are written to a sheet, shuffled and without their score or origin.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.labelling.articles import Articles, dump_of
from benchmarks.labelling.candidates import ALL_OVER_THE_CUT, MENTION, read_candidates
from benchmarks.labelling.files import LABELS, read_labels
from benchmarks.labelling.rows import Rows
from benchmarks.measure import DESIRELINES, Bench, Result, measure
from bot.mining import Miner
from config.settings import Settings
from miner.knowledge.lenders import Lenders

MEASURED, LENDER = "gdwiki-2007-12", "enwiki-2006-03"
OWN_LABELS = LABELS / "borrowing"
LISTS = {"Every sure link": ALL_OVER_THE_CUT, "The default list": 100}


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        return
    cache, labels = bench.scratch / "borrowing", read_labels(OWN_LABELS / MEASURED).select(*MENTION, "label")
    shared = shared_articles(borrower(bench.data, MEASURED, cache))
    unlabelled = []
    alone = DESIRELINES, "suggest", "--pages", dump_of(bench.data, MEASURED), "--format", "jsonl"
    commands = {"alone": alone, "with `--borrow`": (*alone, "--borrow", dump_of(bench.data, LENDER))}
    for name, command in commands.items():
        for what, limit in LISTS.items():
            cost = measure(*command, "--limit", str(limit), cache=cache, output=cache / "list.jsonl")
            listed = read_candidates(cache / "list.jsonl")
            rows = listed.filter(pl.col("source").is_in(shared)).join(labels, MENTION, "left")
            unlabelled.append(rows.filter(pl.col("label").is_null()))
            yield Result(
                f"{what}, {name}",
                f"{len(rows)} of {len(listed)} rows are in the {len(shared)} shared articles; "
                f"{(rows['label'] == 'ok').sum()} of {rows['label'].count()} labelled are right; "
                f"{cost}",
            )
        with tempfile.TemporaryDirectory(dir=bench.scratch) as cold:
            Path(cold, "encoders").symlink_to(cache / "encoders")
            yield Result(f"The default list, {name}, with nothing indexed", str(measure(*command, cache=Path(cold))))
    if len(rows := pl.concat(unlabelled)):
        yield Result("To label", str(write_sheet(bench.data, MEASURED, rows, cache)))


def borrower(data: Path, wiki: str, cache: Path) -> Miner:
    return Miner(Settings(pages=(dump_of(data, wiki),), borrow=(str(dump_of(data, LENDER)),), cache_dir=cache))


def shared_articles(miner: Miner) -> list[str]:
    """Those whose counterpart is in the lender's dump."""
    lenders = miner.demand().lenders
    assert isinstance(lenders, Lenders) and lenders[0].pages
    known = lenders[0].counterparts()
    return sorted(known.filter(lenders[0].pages.article_titles(known["other"]).is_not_null())["title"])


def write_sheet(data: Path, wiki: str, rows: pl.DataFrame, folder: Path) -> Path:
    """Beside it go the keys, in the same order."""
    keys, lines = rows.select(MENTION).unique().sort(MENTION), Rows(Articles.read(dump_of(data, wiki)))
    keys = keys.sample(fraction=1, shuffle=True, seed=0)
    keys.write_csv(folder / f"{wiki}.keys.tsv", separator="\t")
    sheet = "".join(f"{number} {lines.line(*key)}\n" for number, key in enumerate(keys.iter_rows(), 1))
    (file := folder / f"{wiki}.txt").write_text(sheet, encoding="utf-8")
    return file
