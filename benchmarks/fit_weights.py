"""Fits the weights that the learned ranker ships with, to the model-labelled suggestions in labels/.

    python -m benchmarks.fit_weights DATA_FOLDER

It prints figures that are cross-validated by target, and rewrites the two files of weights in miner/ranking.
"""

import json
import re
import sys
import zlib
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score

from config.settings import Settings
from miner.descent import MOST_IN_A_ROUND
from miner.mentions.check import Wanted, describe_all
from miner.pages.build import build_corpus
from miner.pages.corpus import IDS, Corpus, Page, between_articles
from miner.pages.offline import open_offline
from miner.ranking import learned
from miner.encoder.reading import FOR_ENGLISH, open_encoder
from miner.ranking.model import Model
from miner.ranking.part_model import SAMPLE_TOP, sample_of
from miner.ranking.rank import LEAST_CONFIDENCE, Ranker
from miner.studies.training import fit_model
from miner.traces.demand import NO_PAIRS, PAIR
from miner.wikitext.links import LINK

LABELS = Path(__file__).with_name("labels")
FAULTS = {"sense": ["sense"], "span": ["span", "place"], "need": ["overlink"]}
BOOSTED = {"n_estimators": 90, "learning_rate": 0.08, "max_depth": 3, "max_features": 0.15, "subsample": 0.6}
BOOSTED |= {"min_samples_leaf": 20, "random_state": 0}
INVISIBLE = "\u2060"
FOLDS = 5
# The same labels teach what to expect of other wikis: a small one, a tiny one, and one with few links.
# For each: how many there are, how many labelled sources each has, and the share of its links that it keeps.
EXTRACTS = {"small": (3, 150, 1.0), "tiny": (12, 12, 1.0), "few links": (2, 150, 0.1)}
# These depend on which other pages a part happens to hold.
OF_OTHER_PAGES = pl.selectors.matches(
    "^(anchor_(count|share)|link_probability|share_|cosine_for|cited|two_links|self_taught|examples|would_link)"
    "|^(spelling|phrase|target|with_before|with_after|before|after)_(seen|linked|elsewhere|in_link)$"
    "|with_words|(in|out)link|pages_link|link_rate|^(source|target)_mentions"
)
PAIR_SIGNALS = pl.selectors.matches("cosine|lead_in|shared|reverse|_length$|title_") - pl.selectors.by_name(
    "anchor_length"
)


def main(data: Path) -> None:
    every = pl.concat([part for file in sorted(LABELS.glob("*.tsv")) for part in examples(data, file)], how="diagonal")
    table = every.filter(pl.col("kind") != "part").drop(pl.selectors.starts_with("sampled_", "shared_links"))
    weights, unseen = fit(table, signals_of(table).columns)
    report(table, unseen)
    write(learned.FOR_A_WIKI, weights, signals_of(table))
    fit_for_parts(every)


def fit_for_parts(every: pl.DataFrame) -> None:
    """`self_taught` is estimated as the whole wiki would have taught it."""
    taught = every.filter(kind="whole").group_by("wiki", *PAIR).agg(pl.col("self_taught").first())
    table = every.filter(kind="part").drop("self_taught").join(taught, ["wiki", *PAIR], maintain_order="left")
    signals = signals_of(table).drop(OF_OTHER_PAGES)
    of_pairs = signals.select(PAIR_SIGNALS)
    line = Ridge().fit(of_pairs.to_numpy(), table["self_taught"])
    stand_in = Model.of(of_pairs.columns, line.coef_, line.intercept_, [])
    table = table.with_columns(self_taught=stand_in.log_odds(table))
    weights, unseen = fit(table, signals.columns)
    report(table, unseen)
    write(learned.FOR_A_PART, weights | {"self_taught": stand_in}, signals)


def write(name: str, weights: dict[str, Model], signals: pl.DataFrame) -> None:
    shipped = learned.Weights(weights, signals.mean().row(0, named=True))
    text = json.dumps(
        json.loads(learned.WEIGHTS.dump_json(shipped), parse_float=lambda x: float(f"{float(x):.5g}")),
        separators=(",", ":"),
    )
    Path(learned.__file__).with_name(name).write_text(text + "\n", encoding="utf-8")


def read_labels(file: Path) -> pl.DataFrame:
    return pl.read_csv(file, separator="\t", quote_char=None, schema_overrides={"start": pl.Int32})


def examples(data: Path, file: Path) -> Iterator[pl.DataFrame]:
    labels = read_labels(file)
    corpus = open_offline(Settings(pages=(next(data.rglob(f"{file.stem}.xml.bz2")),))).corpus(NO_PAIRS)
    yield from _described(corpus, labels, file.stem, "whole")
    for fetched, labelled in _parts(corpus, labels):
        yield from _described(fetched, labelled, file.stem, "part")
    sources = cycle(labels["source"].unique().sort().shuffle(seed=0))
    for kind, (count, size, kept) in EXTRACTS.items() if len(labels) > 1_000 else ():
        for _ in range(count):
            part = labels.filter(pl.col("source").is_in(list(islice(sources, size))))
            yield from _described(_extract(corpus, part, kept), part, file.stem, kind)


def _parts(corpus: Corpus, labels: pl.DataFrame) -> Iterator[tuple[Corpus, pl.DataFrame]]:
    """As a large live wiki gives them: only the pairs have texts, and the sample is of prominent articles."""
    chosen = sample_of(np.argsort(-corpus.inlinks, kind="stable").tolist())
    tops = [Page(corpus.titles[page], corpus.text(page, SAMPLE_TOP)) for page in chosen]
    sample = build_corpus(corpus.site, tops, complete=False)
    redirects = [Page(title, "", corpus.titles[page]) for title, page in corpus.redirects.iter_rows()]
    for sources in labels["source"].unique().sort().shuffle(seed=0).to_frame().iter_slices(MOST_IN_A_ROUND):
        part = labels.join(sources, "source", "semi", maintain_order="left")
        read = set(corpus.ids(pl.concat([part["source"], part["target"]])).tolist())
        pages = [Page(title, corpus.text(page) if page in read else "") for page, title in enumerate(corpus.titles)]
        yield build_corpus(corpus.site, pages + redirects, complete=False, sample=sample), part


def _extract(corpus: Corpus, labels: pl.DataFrame, kept: float) -> Corpus:
    """The labelled articles alone. A dropped link leaves as many characters, so that the labels' offsets hold."""
    random = np.random.default_rng(0)

    def thinned(link: re.Match[str]) -> str:
        stays = ":" in link[1] or random.random() < kept
        return link[0] if stays else (link[2] or link[1]).rjust(len(link[0]), INVISIBLE)

    ids = np.unique(corpus.ids(pl.concat([labels["source"], labels["target"]]))).tolist()
    pages = [Page(corpus.titles[page], LINK.sub(thinned, corpus.text(page))) for page in ids]
    redirects = corpus.redirects.filter(pl.col("id").is_in(ids)).iter_rows()
    return build_corpus(
        corpus.site, [*pages, *(Page(title, "", corpus.titles[page]) for title, page in redirects)], complete=True
    )


def _described(corpus: Corpus, labels: pl.DataFrame, wiki: str, kind: str) -> Iterator[pl.DataFrame]:
    """The labelled mentions that the ranker finds, with their signals and, in English, the encoder's."""
    pairs = between_articles(labels.select(PAIR).unique(maintain_order=True), corpus)
    if not (described := Ranker(corpus, None, Settings()).describe(Wanted.of(pairs))):
        return
    found = described.mentions.select(*PAIR, *IDS, "anchor", "start", "end").hstack(described.signals)
    found = found.join(labels, [*PAIR, "anchor", "start"], maintain_order="left")
    is_read = kind in ("whole", "part") and corpus.site.language == "en"
    if is_read and (encoder := open_encoder(FOR_ENGLISH, "en", Settings().cache_dir)):
        readings = encoder.signals(corpus, found["target_id"].to_list(), describe_all(corpus, found))
        found = found.hstack(readings.select(pl.all().name.prefix("read:")))
    yield found.drop(*IDS, "start", "end").with_columns(wiki=pl.lit(wiki), kind=pl.lit(kind))


def signals_of(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(pl.selectors.float() - pl.selectors.starts_with("read:"))


def fit(table: pl.DataFrame, signals: list[str]) -> tuple[dict[str, Model], pl.DataFrame]:
    """The weights, and each row's confidence by weights that were fitted without its target."""
    folds = np.array([zlib.crc32(target.encode()) % FOLDS for target in table["target"]])
    parts = [
        learned.answers(table.filter(folds == fold), _questions(table.filter(folds != fold), signals))
        for fold in range(FOLDS)
    ]
    answers = pl.concat(parts)[np.argsort(np.argsort(folds, kind="stable"))]
    readings = table.select(pl.selectors.starts_with("read:").name.map(lambda name: name.removeprefix("read:")))
    is_read, with_encoder = readings.to_series().is_not_null().to_numpy(), learned.confidence(answers)
    for fold in range(FOLDS):
        known, held = is_read & (folds != fold), is_read & (folds == fold)
        revisions = _revisions(table.filter(known), answers.filter(known), readings.filter(known))
        with_encoder[held] = learned.confidence(learned.revised(answers.filter(held), readings.filter(held), revisions))
    weights = _questions(table, signals) | _revisions(
        table.filter(is_read), answers.filter(is_read), readings.filter(is_read)
    )
    return weights, pl.DataFrame({"alone": learned.confidence(answers), "with encoder": with_encoder})


def _asked(table: pl.DataFrame) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each question, the rows that passed those before it, and their answers."""
    rows = np.ones(len(table), np.bool_)
    for question in learned.QUESTIONS:
        passed = ~table["label"].is_in(FAULTS[question]).to_numpy()
        yield question, rows, passed[rows]
        rows = rows & passed


def _questions(table: pl.DataFrame, names: list[str]) -> dict[str, Model]:
    signals, targets = table.select(names), table["target"].to_numpy()
    return {
        question: fit_model(signals.filter(rows), yes, targets[rows], boosted=BOOSTED)
        for question, rows, yes in _asked(table)
    }


def _revisions(table: pl.DataFrame, answers: pl.DataFrame, readings: pl.DataFrame) -> dict[str, Model]:
    known, models = answers.select(learned.QUESTIONS).hstack(readings), {}
    for question, rows, yes in _asked(table):
        line = LogisticRegression(C=3, max_iter=1_000).fit(known.filter(rows).to_numpy(), yes)
        models[f"{question} read"] = Model.of(known.columns, line.coef_[0], line.intercept_[0], [])
    return models


def report(table: pl.DataFrame, unseen: pl.DataFrame) -> None:
    scored = table.select("wiki", "kind", ok=pl.col("label") == "ok").hstack(unseen)
    for (wiki, kind), rows in scored.group_by("wiki", "kind", maintain_order=True):
        figures = []
        for name in unseen.columns:
            kept = rows.filter(pl.col(name) >= LEAST_CONFIDENCE)["ok"].to_numpy()
            figures.append(
                f"{name}: AUC {roc_auc_score(rows['ok'], rows[name]):.3f}, "
                f"precision {kept.sum() / max(len(kept), 1):.2f}, kept {kept.sum() / rows['ok'].sum():.2f}"
            )
        print(f"{wiki}, {kind}, {len(rows):,} labels.", "; ".join(figures))
    bands = scored.filter(pl.col("kind").is_in(["whole", "part"])).group_by(band=(pl.col("with encoder") * 10).floor())
    for _, confidence, right, count in bands.agg(pl.col("with encoder", "ok").mean(), pl.len()).sort("band").rows():
        print(f"Confidence {confidence:.2f}: {right:.2f} of {count:,} are right")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
