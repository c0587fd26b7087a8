"""Makes the shipped adapters anew: `english multilingual` makes both."""

import copy
import json
import logging
from pathlib import Path

import click
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.labelling.cli import FOLDER, with_data
from benchmarks.labelling.files import LABELS, wikis_in
from benchmarks.measure import DESIRELINES
from benchmarks.reader import lessons
from benchmarks.reader.examples import Example
from benchmarks.reader.lessons import FIRST_HALF, HELD_OUT, SECOND_HALF, auc_of, in_parts, readings_of
from benchmarks.reader.material import Material
from benchmarks.reader.training import Trainer
from miner.encoder.pretrained import ENGLISH, MULTILINGUAL, Pretrained, model_folder
from miner.encoder.reading import READINGS
from miner.encoder.tokens import Sentence

HERE = Path(__file__).parent
FOR_TESTS = HERE.parent.parent / "tests/miner/ranking/readings.json"
# The most examples from each wiki's own links.
OWN_IN_ENGLISH = {
    "enwiki-2006-03": 26_000,
    "enwiki-2024-09-country-musicians": 900,
    "enwiki-2025-09-rock-musicians": 500,
}
OWN_IN_MANY = {
    "enwiki-2006-03": 4_000,
    "gdwiki-2009-07": 4_500,
    "papwiki-2022-07": 4_000,
    "ltgwiki-2017-09-pages-articles": 800,
}
LEFT_OUT = "vlswiki-2009-04"


@click.group(help=__doc__, chain=True)
@with_data
@click.option("--work", type=FOLDER, required=True, help="Keeps candidates and examples. Empty it after a change.")
@click.option("--command", default=DESIRELINES, help="The release that scores the candidates.")
@click.pass_context
def cli(context: click.Context, data: Path, work: Path, command: str) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)
    work.mkdir(parents=True, exist_ok=True)
    context.obj = Material(data, work, command)


@cli.command()
@click.pass_obj
def english(material: Material) -> None:
    """Write the adapters, out-of-sample readings and the learning curve. Fit the scorer again afterwards."""
    wikis = [wiki for wiki in wikis_in(LABELS / "training") if wiki.startswith("enwiki")]
    trainer = Trainer(model_folder(ENGLISH, "auto", material.work))
    lessons.own_links(trainer, material.own(OWN_IN_ENGLISH))
    labelled, lenient = material.labelled(wikis), material.lenient(wikis)
    on_new_targets = lessons.new_targets(copy.deepcopy(trainer), labelled, lenient)
    on_new_sources, curve = lessons.labels(trainer, labelled, lenient)
    trainer.save(ENGLISH.adapters)
    for name, readings in (("readings.tsv", on_new_sources), ("readings-new-targets.tsv", on_new_targets)):
        readings.drop("kind").write_csv(HERE / name, separator="\t", float_precision=5)
        click.echo(f"{name}: {beside_scores(material, readings)}")
    curve.write_csv(HERE / "curve.tsv", separator="\t", float_precision=3)
    write_for_tests(trainer, ENGLISH)


def write_for_tests(trainer: Trainer, model: Pretrained) -> None:
    trainer.load(model.adapters)
    cases = json.loads(FOR_TESTS.read_text(encoding="utf-8"))
    read = trainer.read([Example("", "", "", 0, "", Sentence(*case["sentence"])) for case in cases])
    cases = [case | {model.name: row} for case, row in zip(cases, read.astype(float).round(4).tolist(), strict=True)]
    lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
    FOR_TESTS.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


@cli.command()
@click.pass_obj
def multilingual(material: Material) -> None:
    """Write the adapters for other languages, and their out-of-sample readings. One language is left out."""
    wikis = [wiki for wiki in wikis_in(LABELS / "training") if wiki != LEFT_OUT]
    english = material.labelled([wiki for wiki in wikis if wiki.startswith("enwiki")])
    others = material.labelled([wiki for wiki in wikis if not wiki.startswith("enwiki")])
    trainer = Trainer(model_folder(MULTILINGUAL, "auto", material.work))
    taught = in_parts(others, *FIRST_HALF, *SECOND_HALF[:-1])
    lessons.own_links(trainer, material.own(OWN_IN_MANY))
    trainer.learn(taught + in_parts(english, *FIRST_HALF), 1e-3, 8e-4)
    trainer.learn(taught + in_parts(english, *FIRST_HALF[:2]), 8e-4, 2e-4)
    trainer.save(MULTILINGUAL.adapters)
    write_for_tests(trainer, MULTILINGUAL)
    held = material.labelled([LEFT_OUT]), in_parts(others, HELD_OUT), in_parts(english, HELD_OUT)
    read = [readings_of(trainer, examples) for examples in held]
    pl.concat(read[:2]).drop("kind").write_csv(HERE / "readings-multilingual.tsv", separator="\t", float_precision=5)
    for name, readings in zip((LEFT_OUT, "The other languages", "English"), read, strict=True):
        click.echo(f"{name}: {beside_scores(material, readings)}")


def beside_scores(material: Material, readings: pl.DataFrame) -> str:
    """Of the rows that are among the scanned candidates."""
    scored = [material.candidates(wiki).with_columns(wiki=pl.lit(wiki)) for wiki in readings["wiki"].unique()]
    rows = readings.join(pl.concat(scored), ["wiki", "source", "target", "start"], maintain_order="left")
    score = pl.col("score").clip(1e-4, 1 - 1e-4)
    inputs = rows.select(pl.col(READINGS).clip(1e-5).log(), (score / (1 - score)).log()).to_numpy()
    is_right, sources = rows.select(lessons.IS_RIGHT, "source").iter_columns()
    model = LogisticRegression(max_iter=1_000)
    both = cross_val_predict(model, inputs, is_right, groups=sources, cv=GroupKFold(), method="decision_function")
    figures = auc_of(rows, score), auc_of(rows), auc_of(rows, pl.lit(pl.Series(both)))
    return "{:,} rows, the score {:.3f}, the reader {:.3f}, both {:.3f}".format(len(rows), *figures)


if __name__ == "__main__":
    cli()
