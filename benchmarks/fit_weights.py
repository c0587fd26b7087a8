"""Fits the scorer's weights to wikis' own links and to the model-labelled suggestions in labels/training.

    python -m benchmarks.fit_weights DATA_FOLDER WORK_FOLDER [--without WIKI] [--curve]

It rewrites miner/ranking/weights, and prints figures that are cross-validated by target, since other wikis have other
targets. The examples are kept in WORK_FOLDER: empty it when the signals or the labels change.
"""

import json
import zlib
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks import examples
from benchmarks.labelling.files import LABELS, read_labels, wikis_in
from miner.encoder.reading import reading_signals
from miner.ranking import scorer
from miner.ranking.network import Network
from miner.ranking.rank import LEAST_CONFIDENCE
from miner.ranking.scorer import RIGHT, STAGES, WORTHWHILE, with_outputs
from miner.studies.training import Effort, fit_network

READER = Path(__file__).with_name("reader")
FOLDS = 4
EXCERPTS = (
    "enwiki-2007-wikispeedia",
    "enwiki-2018-10-us-house",
    "enwiki-2025-09-rock-musicians",
    "enwiki-gensim-shortened",
)
"""Their links can't teach habits: too few lead to one another, or they are not on the editors' own words."""
EFFORTS = {
    "habits": Effort(units=128, members=1, passes=12, penalty=0.02),
    "judgement": Effort(units=64, members=3, passes=14, penalty=0.5, linear_share=0.15),
    "reading": Effort(units=16, members=2, passes=15, penalty=0.01),
    "confidence": Effort(units=48, members=2, passes=20, penalty=0.01),
    "worth": Effort(units=24, members=2, passes=8, penalty=0.5, linear_share=0.4),
}
LABEL, DONE = pl.col("label"), pl.col("done")
HABITS = {
    "would_link": DONE == "linked",
    "would_link_elsewhere": DONE == "elsewhere",
    "would_link_longer": DONE == "longer",
}
JUDGEMENT = {
    "judged_right": LABEL == "ok",
    "wrong_sense": LABEL == "sense",
    "wrong_span": LABEL.is_in(["span", "place"]),
    "not_needed": LABEL.is_in(["overlink", "linked"]),
}
NEGLECT = ["untouched", "paragraph_has_links", "page_has_links", "source_link_density", "source_density_share"]
"""Hiding links changes these, so they must not tell the habits which words were linked."""
CLOSENESS = ["source_lead_in_target", "cited_with_source", "outlink_cosine", "closest_pages_link"]
DRAFT_WEIGHT, MOST_WEIGHT = 2, 10
"""The labels have few openings and pages that nobody has linked yet, so the stripped ones count for more."""
SIGNALS = pl.selectors.by_dtype(pl.Float32)
READ_MENTION = ["wiki", "source", "target", "start"]
READINGS = pl.selectors.starts_with("read_")


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--without", multiple=True, help="Leave out this wiki, to measure how the weights carry over to it.")
@click.option("--curve", is_flag=True, help="Plot the learning curve instead of writing the weights.")
def main(data: Path, work: Path, without: tuple[str, ...], curve: bool) -> None:
    wikis = [wiki for wiki in wikis_in(LABELS / "training") if wiki not in without]
    labelled, stripped = (
        pl.concat((_kept(data, work, wiki, kind) for wiki in names), how="diagonal")
        for kind, names in (("labelled", wikis), ("stripped", [wiki for wiki in wikis if wiki not in EXCERPTS]))
    )
    habits = fit_habits(stripped)
    labelled, stripped = (
        with_outputs(labelled, [habits]).join(_readings(), READ_MENTION, "left", maintain_order="left"),
        with_outputs(stripped, [habits]),
    )
    if curve:
        plot(learning_curve(labelled))
        return
    at_random = pl.concat(_kept(data, work, wiki, "read") for wiki in wikis_in(LABELS / "backtest") if wiki in wikis)
    stages, unseen = fit(labelled, stripped, with_outputs(at_random, [habits]))
    report(unseen)
    for name, network in zip(STAGES, [habits, *stages], strict=True):
        short = json.loads(network.model_dump_json(), parse_float=lambda number: float(f"{float(number):.4g}"))
        text = json.dumps(short, separators=(",", ":"))
        (Path(scorer.__file__).with_name("weights") / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def _kept(data: Path, work: Path, wiki: str, kind: str) -> pl.DataFrame:
    if not (file := work / f"{wiki}.{kind}.parquet").exists():
        corpus = examples.open_dump(data, wiki, work / "cache")
        {
            "labelled": lambda: examples.labelled(corpus, read_labels(LABELS / "training" / wiki)),
            "read": lambda: examples.read(corpus, read_labels(LABELS / "backtest" / wiki), work / "cache"),
            "stripped": lambda: examples.stripped(corpus),
        }[kind]().write_parquet(file)
    table = pl.read_parquet(file)
    folds = [zlib.crc32(target.encode()) % FOLDS for target in table["target"]]
    return table.with_columns(wiki=pl.lit(wiki), fold=pl.Series(folds, dtype=pl.Int8))


def _readings() -> pl.DataFrame:
    """What the encoder said of some labelled sentences before it was trained on them."""
    parts = []
    for name, language in ("readings", "en"), ("readings-multilingual", "mul"):
        chances = pl.read_csv(READER / f"{name}.tsv", separator="\t")
        parts.append(chances.select(READ_MENTION).hstack(reading_signals(chances, language)))
    return pl.concat(parts).unique(READ_MENTION, keep="first", maintain_order=True)


def fit_habits(stripped: pl.DataFrame) -> Network:
    """Where only some links were hidden, the plain mentions count for as much less."""
    rows = stripped.filter(pl.col("hidden") != "opening")
    weights = rows.select(pl.when(DONE == "plain").then(pl.col("hidden").replace_strict(examples.HIDDEN)).otherwise(1))
    # The doubts about what else the source links go with the hidden links too.
    signals = rows.select(SIGNALS).drop(*NEGLECT, pl.selectors.matches("^doubt_(linked_n|glossed)"))
    return fit_network(signals, rows.select(**HABITS), EFFORTS["habits"], weights.to_series().to_numpy())


def fit_judgement(labelled: pl.DataFrame) -> Network:
    return fit_network(labelled.select(SIGNALS - READINGS), labelled.select(**JUDGEMENT), EFFORTS["judgement"])


def fit_reading(judged: pl.DataFrame) -> Network:
    """It has the same outputs as the judgement, and passes those on where nothing was read."""
    judged = judged.select(*JUDGEMENT, READINGS, "label")
    judged = pl.concat(
        [judged, judged.filter(pl.col("read_at_all") == 1).drop(READINGS).gather_every(2)], how="diagonal"
    )
    return fit_network(judged.select(SIGNALS), judged.select(**JUDGEMENT), EFFORTS["reading"])


def fit_confidence(labelled: pl.DataFrame, stripped: pl.DataFrame) -> Network:
    """Each label counts for the candidates that it stands for. Where links were hidden, the editors' own are right."""
    whole, drafts = labelled.filter(view="whole"), stripped.filter(untouched=1, view="whole")
    drafts = drafts.with_columns(label=DONE.replace("linked", "ok"), weight=pl.lit(DRAFT_WEIGHT, pl.Float64))
    rows = pl.concat([labelled, drafts], how="diagonal")
    # Every wiki counts by its labels, however many candidates they stand for.
    rows = rows.join(whole.group_by("wiki").agg(usual=pl.col("weight").mean()), "wiki", maintain_order="left")
    weights = (rows["weight"] / rows["usual"]).clip(0, MOST_WEIGHT).to_numpy()
    signals = rows.select(*JUDGEMENT, *HABITS, *NEGLECT, *CLOSENESS)
    return fit_network(signals, rows.select(**{RIGHT: LABEL == "ok"}), EFFORTS["confidence"], weights)


def calibrated(confidence: Network, *tables: pl.DataFrame) -> Network:
    """With the slope and the offset that suit the tables, each of which counts as much, as does each wiki in it."""
    weight = pl.col("weight").clip(0, MOST_WEIGHT * pl.col("weight").mean().over("wiki"))
    rows = pl.concat(
        with_outputs(table, [confidence]).select(RIGHT, ok=LABEL == "ok", weight=weight / weight.sum().over("wiki"))
        for table in tables
    )
    line = LogisticRegression(C=np.inf).fit(rows.select(RIGHT), rows["ok"], rows["weight"])
    direct, outer = (line.coef_[0, 0] * np.array(matrix) for matrix in (confidence.direct, confidence.outer))
    direct[-1] += line.intercept_
    return Network.model_validate(confidence.model_dump() | {"direct": direct.tolist(), "outer": outer.tolist()})


def fit_worth(labelled: pl.DataFrame) -> Network:
    right = labelled.filter(LABEL == "ok")
    labels = right.select(**{WORTHWHILE: pl.col("valuable") == "yes"})
    return fit_network(right.select(SIGNALS).drop(RIGHT, strict=False), labels, EFFORTS["worth"])


def fit(labelled: pl.DataFrame, stripped: pl.DataFrame, at_random: pl.DataFrame) -> tuple[list[Network], pl.DataFrame]:
    """The stages after the habits, and the labelled rows with outputs that no label of their target has shaped.

    Those rows are as on a wiki that the weights have never met. The rows `at_random` are from new articles of wikis
    that they know, and are right more often. The confidence is calibrated between the two.
    """
    judgement = fit_judgement(labelled)
    labelled, stripped = _unseen(fit_judgement, labelled, stripped)
    labelled = labelled.with_columns(unread=pl.col("judged_right").cast(pl.Float64))
    reading = fit_reading(labelled)
    labelled, stripped = with_outputs(labelled, [reading]), with_outputs(stripped, [reading])
    known = with_outputs(pl.concat([at_random, at_random.drop(READINGS)], how="diagonal"), [judgement, reading])
    new = labelled.filter(pl.col("wiki").is_in(at_random["wiki"].unique().to_list()), view="whole")
    confidence = calibrated(fit_confidence(labelled, stripped), new, known)
    return [judgement, reading, confidence, fit_worth(labelled)], with_outputs(labelled, [confidence])


def _unseen(
    fit_stage: Callable[[pl.DataFrame], Network], labelled: pl.DataFrame, *others: pl.DataFrame
) -> list[pl.DataFrame]:
    stages = [fit_stage(labelled.filter(pl.col("fold") != fold)) for fold in range(FOLDS)]
    return [
        pl.concat(with_outputs(table.filter(fold=fold), [stage]) for fold, stage in enumerate(stages))
        for table in (labelled, *others)
    ]


def learning_curve(labelled: pl.DataFrame) -> pl.DataFrame:
    """The judgement's AUC on one fold's targets, by how many of the other folds' labels it was fitted to."""
    held, known, points = labelled.filter(fold=0, view="whole"), labelled.filter(pl.col("fold") > 0), []
    is_english = held["wiki"].str.starts_with("enwiki")
    for step in (32, 16, 8, 4, 2, 1):
        part = known.filter(pl.col("source").hash() % step == 0)
        effort = EFFORTS["judgement"]._replace(passes=int(EFFORTS["judgement"].passes * step**0.5))
        network = fit_network(part.select(SIGNALS - READINGS), part.select(**JUDGEMENT), effort)
        scored = held.select(right=LABEL == "ok", score=network.log_odds(held)["judged_right"])
        english, others = (roc_auc_score(*scored.filter(rows)) for rows in (is_english, ~is_english))
        points.append({"labels": len(part.filter(view="whole")), "english": english, "others": others})
    return pl.DataFrame(points)


def plot(scorer_curve: pl.DataFrame) -> None:
    """Beside the encoder's own curve, which its training notes."""
    encoder_curve = pl.read_csv(READER / "curve.tsv", separator="\t").filter(after="labels")
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(encoder_curve["labels"], encoder_curve["auc"], "o-", label="The encoder alone, English, after one pass")
    for column, name in ("english", "English"), ("others", "other languages"):
        axes.plot(scorer_curve["labels"], scorer_curve[column], "o-", label=f"No encoder, {name}, on new targets")
    axes.set(xscale="log", xlabel="Model labels fitted to", ylabel="AUC")
    axes.legend(frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs/methods/learning-curve.png", dpi=110)
    print(scorer_curve)


def report(unseen: pl.DataFrame) -> None:
    rows = unseen.with_columns(ok=LABEL == "ok", score=expit(unseen[RIGHT].to_numpy())).filter(
        pl.len().over("wiki", "view") >= 100
    )
    weight, listed = pl.col("weight"), pl.col("score") >= LEAST_CONFIDENCE
    for (wiki, view), part in rows.sort("wiki", "view").group_by("wiki", "view", maintain_order=True):
        good = (weight * pl.col("ok") * listed).sum()
        precision, kept = part.select(good / (weight * listed).sum(), kept=good / (weight * pl.col("ok")).sum()).row(0)
        auc = roc_auc_score(part["ok"], part["score"])
        print(f"{wiki}, {view}, {len(part):,} labels: AUC {auc:.3f}, precision {precision:.2f}, kept {kept:.2f}")
    for (wiki,), read in rows.filter(read_at_all=1, view="whole").group_by("wiki", maintain_order=True):
        before, after = (roc_auc_score(read["ok"], read[name]) for name in ("unread", "judged_right"))
        print(f"{wiki}, reading {len(read):,} sentences: AUC {before:.3f} before and {after:.3f} after")
    means = ((pl.col("score", "ok") * weight).sum() / weight.sum(), pl.len())
    for _, confidence, right, count in (
        rows.group_by(band=(pl.col("score") * 10).floor()).agg(*means).sort("band").rows()
    ):
        print(f"Confidence {confidence:.2f}: {right:.2f} of {count:,} are right")


if __name__ == "__main__":
    main()
