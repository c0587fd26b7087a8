"""How many of the best suggestions on Wikispeedia were later added by Wikipedia's editors, and expected clicks."""

import bz2
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import spearmanr

from benchmarks.measure import DESIRELINES, Bench, Result, measure
from bot.cli.labels import later_labels
from config.settings import Settings
from miner.pages.pairs import read_pairs
from miner.ranking.benefit import clickthrough
from miner.ranking.classic import NAMES, ClassicRanker
from miner.ranking.precedents import group_of
from miner.studies.evaluation import judge
from miner.studies.training import cross_validated
from miner.traces.demand import PAIR
from tests.mediawiki.server import running_wiki

DEPTH = 500
# The ranker was designed on three fifths of the labelled sources. The others are scored at the same depth a source.
GROUPS, DESIGN_GROUPS, HELD_OUT_DEPTH = 5, 3, 200
LONG_LIST = 3_000


@dataclass(frozen=True)
class Truth:
    later: pl.DataFrame
    targets: list[str]

    def judged(self, scored: pl.DataFrame) -> pl.DataFrame:
        pairs = scored.filter(
            pl.col("source").is_in(self.later["source"].implode()), pl.col("target").is_in(self.targets)
        )
        pairs = pairs.select(*PAIR, "score", "demand").join(self.later.with_columns(accepted=True), PAIR, "left")
        return pairs.with_columns(pl.col("accepted").fill_null(False))

    def figure(self, scored: pl.DataFrame, depth: int = DEPTH) -> str:
        judged = self.judged(scored)
        held_out = judged.filter(pl.Series([group_of(title, GROUPS) >= DESIGN_GROUPS for title in judged["source"]]))
        whole, held = _precision(judged, depth), _precision(held_out, depth * HELD_OUT_DEPTH // DEPTH)
        return f"{whole}; on held-out sources {held}"


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        return
    data = bench.data / "wikispeedia"
    targets = (data / "later_links_targets.txt").read_text(encoding="utf-8").splitlines()
    truth = Truth(read_pairs(data / "later_links.tsv"), targets)
    dump = data / "as-wiki/pages-articles.xml.bz2"
    traces = {
        "paths": [data / "paths_finished.tsv", data / "paths_unfinished.tsv"],
        "clickstream": [data / "as-wiki/clickstream.tsv.gz"],
    }
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        for kind, files in traces.items():
            cache, flags = Path(name, kind), [part for file in files for part in (f"--{kind}", str(file))]
            yield from _commands(kind, [*flags, "--pages", str(dump)], cache, truth)
            settings = Settings.model_validate({kind: files, "pages": [dump], "cache_dir": cache})
            yield from _other_rankers(kind, settings, data / "later_links.tsv", truth)
        with running_wiki() as wiki:
            wiki.import_dump(bz2.decompress(dump.read_bytes()), links=False)
            live = ["--clickstream", str(traces["clickstream"][0]), "--wiki", wiki.api_url]
            suggestions, _ = _suggest(live, Path(name, "clickstream"))
        yield Result("clickstream, learned, from a live wiki", truth.figure(suggestions))
    yield from _clicks(bench.data / "wikimedia/links-added-2015-02-clickthrough.tsv")


def _precision(judged: pl.DataFrame, depth: int) -> str:
    (point,) = judge("", judged, [depth], is_confidence=False).overall
    return f"p@{depth} {point.precision:.3f} ({point.low:.2f}–{point.high:.2f})"


def _suggest(flags: list[str], cache: Path, limit: int = 0) -> tuple[pl.DataFrame, str]:
    """The command's list, scored by its order, and what it cost."""
    output = cache.with_suffix(".jsonl")
    cost = measure(
        DESIRELINES, "suggest", *flags, "--limit", str(limit), "--format", "jsonl", cache=cache, output=output
    )
    rows = pl.read_ndjson(output, schema={"source": pl.String, "target": pl.String, "readers": pl.Float64})
    return rows.with_columns(score=-pl.int_range(pl.len()), demand="readers"), str(cost)


def _commands(kind: str, flags: list[str], cache: Path, truth: Truth) -> Iterator[Result]:
    suggestions, cost = _suggest(flags, cache)
    yield Result(f"{kind}, learned, `--limit 0`", f"{truth.figure(suggestions)}; cold: {cost}")
    listed = truth.judged(_suggest(flags, cache, LONG_LIST)[0])
    readers = listed.sort("score", descending=True)["demand"].head(DEPTH // 2).to_numpy().mean()
    yield Result(
        f"{kind}, learned, `--limit {LONG_LIST}`", f"{_precision(listed, DEPTH // 2)}, {readers:.1f} readers each"
    )


def _other_rankers(kind: str, settings: Settings, later_links: Path, truth: Truth) -> Iterator[Result]:
    labelled, demand, pages = later_labels(settings, later_links, ())
    rows = labelled.rows.drop("signals")
    trained = rows.with_columns(score=cross_validated(labelled))
    yield Result(f"{kind}, trained, cross-validated by source", truth.figure(trained))
    for ranker in NAMES:
        scored = ClassicRanker(ranker, labelled.ranker.knowledge, pages).scored(
            rows.filter(rejections=""), demand.traffic
        )
        yield Result(f"{kind}, {ranker}", f"{_precision(truth.judged(scored), DEPTH // 2)}, {truth.figure(scored)}")


def _clicks(file: Path) -> Iterator[Result]:
    """`p_null` is the random walk's estimate and `p_search` the share of searches, both a view of the source."""
    links = pl.read_csv(file, separator="\t", quote_char=None, infer_schema_length=None)
    real, views = links["pst_groundtruth"].to_numpy(), links["source_count_before"].to_numpy()
    wanted = pl.col("p_null") + pl.col("p_search")
    for name, estimate in (("Expected clickthrough", clickthrough(wanted)), ("The same before its curve", wanted)):
        guess = links.select(estimate).to_series().to_numpy()
        yield Result(
            f"{name}, {len(real):,} added links",
            f"mean absolute error {np.abs(guess - real).mean():.4f}, Pearson {np.corrcoef(guess, real)[0, 1]:.2f}, "
            f"Spearman {spearmanr(guess, real).statistic:.2f}, {guess @ views / (real @ views):.0%} of all clicks",
        )
