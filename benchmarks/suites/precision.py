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
from miner.mentions.check import find_candidates, mention_counts
from miner.mentions.phrases import Lexicon, Targets
from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus, Page, with_ids
from miner.pages.pairs import read_pairs
from miner.ranking import classic, learned
from miner.ranking.benefit import clickthrough
from miner.ranking.graph import LinkGraph, Values
from miner.ranking.precedents import group_of
from miner.ranking.rank import rank
from miner.studies.evaluation import judge
from miner.studies.training import cross_validated
from miner.traces.demand import PAIR, Demand, demand_table
from tests.mediawiki.server import running_wiki

DEPTH = 500
# The ranker was designed on three fifths of the labelled sources. The others are scored at the same depth a source.
GROUPS, DESIGN_GROUPS, HELD_OUT_DEPTH = 5, 3, 200
SOURCES_AT_ONCE = 25
DEFAULT_LIST = 1_000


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
            yield from _ablation(kind, settings, data / "later_links.tsv", truth)
        with running_wiki() as wiki:
            wiki.import_dump(bz2.decompress(dump.read_bytes()), links=False)
            live = ["--clickstream", str(traces["clickstream"][0]), "--wiki", wiki.api_url]
            suggestions, _ = _suggest(live, Path(name, "clickstream"))
        yield Result("clickstream, learned, from a live wiki", truth.figure(suggestions))
    yield from _clicks(bench.data / "wikimedia/links-added-2015-02-clickthrough.tsv")


def _precision(judged: pl.DataFrame, depth: int) -> str:
    (point,) = judge("", judged, [depth], is_confidence=False).overall
    return f"p@{depth} {point.precision:.3f} ({point.low:.2f}–{point.high:.2f})"


def _suggest(flags: list[str], cache: Path) -> tuple[pl.DataFrame, str]:
    """The command's list, scored by its order, and what it cost."""
    output = cache.with_suffix(".jsonl")
    cost = measure(DESIRELINES, "suggest", *flags, "--limit", "0", "--format", "jsonl", cache=cache, output=output)
    rows = pl.read_ndjson(output, schema={"source": pl.String, "target": pl.String, "score": pl.Float64})
    return rows.with_columns(demand=-pl.int_range(pl.len())), str(cost)


def _commands(kind: str, flags: list[str], cache: Path, truth: Truth) -> Iterator[Result]:
    suggestions, cost = _suggest(flags, cache)
    yield Result(f"{kind}, learned", truth.figure(suggestions))
    same = suggestions.equals(_suggest(flags, cache)[0])
    yield Result(
        f"{kind}, a cold `suggest --limit 0`", f"{cost}; a second run gives {'the same' if same else 'ANOTHER'} list"
    )


def _ablation(kind: str, settings: Settings, later_links: Path, truth: Truth) -> Iterator[Result]:
    (corpus, pairs, precedents), demand = later_labels(settings, later_links, ())
    surveyed = learned.survey(pairs, corpus, demand, precedents)

    def result(what: str, scores: Values | pl.Series) -> Result:
        return Result(f"{kind}, {what}", truth.figure(pairs.with_columns(score=pl.Series(scores))))

    yield result("trained, cross-validated by source", cross_validated(surveyed, precedents))
    for ranker in classic.RANKERS:
        scored = classic.scored(ranker, pairs, LinkGraph(corpus.links))
        yield Result(f"{kind}, {ranker}", f"{_precision(truth.judged(scored), 250)}, {truth.figure(scored)}")
    yield result("the wide pool by its readers alone", pairs["demand"])
    yield result("the wide pool by text cosine alone", surveyed.signals["text_cosine"])
    unread = surveyed._replace(pairs=pairs.with_columns(demand=0.0))
    yield result("learned, without the readers' factor", learned.untrained(unread, demand))
    yield from _default_list(kind, pairs, corpus, demand, truth)
    if demand.traffic is not None:
        parts = _in_parts(pairs, corpus, demand)
        yield Result(f"{kind}, learned, seeing only {SOURCES_AT_ONCE} sources and their targets", truth.figure(parts))
    else:
        unwanted = _without_traces(pairs["source_id"].unique(), corpus)
        yield Result("No traces, learned, every mention", truth.figure(unwanted))
        top = unwanted.sort("score", descending=True).head(DEPTH).select(PAIR)
        readers = top.join(demand.pairs, PAIR, "left")["demand"].fill_null(0).to_numpy().mean()
        with_traces = pairs["demand"].to_numpy()[np.argsort(-learned.untrained(surveyed, demand))[:DEPTH]].mean()
        yield Result(
            f"Readers behind each of the first {DEPTH}", f"{with_traces:.1f}, and {readers:.1f} with no traces"
        )


def _default_list(kind: str, pairs: pl.DataFrame, corpus: Corpus, demand: Demand, truth: Truth) -> Iterator[Result]:
    chosen = rank(pairs, corpus, demand, Settings(limit=DEFAULT_LIST))
    ordered = truth.judged(chosen.with_columns(score=-pl.int_range(pl.len())))
    readers = chosen["demand"].head(100).to_numpy().mean()
    figure = (
        f"{_precision(ordered, 100)}, {_precision(ordered, DEPTH)}; {readers:.1f} readers behind each of the first 100"
    )
    yield Result(f"{kind}, learned, in the default list's order", figure)


def _scored(pairs: pl.DataFrame, corpus: Corpus, demand: Demand) -> pl.DataFrame:
    return pairs.with_columns(score=learned.confidence(pairs, corpus, demand, None, None).values)


def _without_traces(sources: pl.Series, corpus: Corpus) -> pl.DataFrame:
    named = mention_counts(Lexicon.of(Targets(corpus)), sources.to_numpy()).tocoo()
    titles = {"source": corpus.titles.gather(sources.gather(named.row)), "target": corpus.titles.gather(named.col)}
    demand = Demand(demand_table(pl.DataFrame(titles).with_columns(demand=0.0)))
    return _scored(find_candidates(corpus, with_ids(demand.pairs, corpus)), corpus, demand)


def _in_parts(pairs: pl.DataFrame, corpus: Corpus, demand: Demand) -> pl.DataFrame:
    """On a large live wiki, the fetched pages are a small part of the whole. Wikispeedia is too small to show that."""
    scored = []
    groups = pairs["source"].n_unique() // SOURCES_AT_ONCE
    for part in pairs.with_columns(group=pl.col("source").rank("dense") % groups).partition_by("group"):
        fetched = np.unique(np.concatenate([part["source_id"], part["target_id"]])).tolist()
        pages = (Page(corpus.titles[page], corpus.text(page)) for page in fetched)
        partial = build_corpus(corpus.site, pages, complete=False)
        scored.append(_scored(with_ids(part, partial), partial, demand))
    return pl.concat(scored)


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
