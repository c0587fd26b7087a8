"""Makes the shipped adapters anew: `english multilingual` makes both."""

import json
import logging
from pathlib import Path

import click
import polars as pl
import torch

from benchmarks.labelling.cli import FOLDER, with_data
from benchmarks.labelling.files import LABELS, wikis_in
from benchmarks.measure import DESIRELINES
from benchmarks.reader.examples import Example
from benchmarks.reader.lessons import auc_of, is_held, teach
from benchmarks.reader.material import Material
from benchmarks.reader.training import Trainer
from miner.encoder.pretrained import ENGLISH, MULTILINGUAL, Pretrained, model_folder
from miner.encoder.tokens import Sentence

HERE = Path(__file__).parent
FOR_TESTS = HERE.parent.parent / "tests/miner/encoder/readings.json"
# The most examples from each wiki's own links.
OWN_IN_ENGLISH = {"enwiki-2006-03": 60_000}
OWN_IN_MANY = {"gdwiki-2009-07": 9_000, "papwiki-2022-07": 8_000, "ltgwiki-2017-09-pages-articles": 800}
LEFT_OUT = "vlswiki-2009-04"
"""It is read as a language that the reader has never met, and learned last."""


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
    wikis, _ = _by_language()
    taught, held = _split(material.labelled(wikis))
    lenient, _ = _split(material.lenient(wikis))
    trainer = Trainer(model_folder(ENGLISH, "auto", material.work))
    readings, curve = teach(trainer, material.own(OWN_IN_ENGLISH), lenient, taught, held)
    curve.write_csv(HERE / "curve.tsv", separator="\t", float_precision=3)
    _write(trainer, ENGLISH, material, readings, "readings.tsv")


@cli.command()
@click.pass_obj
def multilingual(material: Material) -> None:
    """Write the adapters for other languages, and their out-of-sample readings."""
    in_english, wikis = _by_language()
    taught, held = _split(material.labelled([wiki for wiki in wikis if wiki != LEFT_OUT]))
    own = material.own(OWN_IN_MANY) + material.own(OWN_IN_ENGLISH)[::5]
    trainer = Trainer(model_folder(MULTILINGUAL, "auto", material.work))
    readings, _ = teach(trainer, own, material.labelled(in_english), taught, held + material.labelled([LEFT_OUT]))
    _write(trainer, MULTILINGUAL, material, readings, "readings-multilingual.tsv")


def _by_language() -> tuple[list[str], list[str]]:
    """The English wikis, and the others."""
    wikis = wikis_in(LABELS / "training")
    in_english = [wiki for wiki in wikis if wiki.startswith("enwiki")]
    return in_english, [wiki for wiki in wikis if wiki not in in_english]


def _split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    return [example for example in examples if not is_held(example)], list(filter(is_held, examples))


def _write(trainer: Trainer, model: Pretrained, material: Material, readings: pl.DataFrame, name: str) -> None:
    trainer.save(model.adapters)
    readings.drop("kind").write_csv(HERE / name, separator="\t", float_precision=4)
    for (wiki,), part in readings.filter(pl.len().over("wiki") >= 100).group_by("wiki", maintain_order=True):
        click.echo(f"{wiki}, {len(part):,} labels that it had not learned: AUC {auc_of(part):.3f}")
    exact = Trainer(model_folder(model, "auto", material.work), torch.float32)
    exact.load(model.adapters)
    cases = json.loads(FOR_TESTS.read_text(encoding="utf-8"))
    read = exact.read([Example("", "", "", 0, "", Sentence(*case["sentence"])) for case in cases])
    cases = [case | {model.name: row} for case, row in zip(cases, read.astype(float).round(4).tolist(), strict=True)]
    lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
    FOR_TESTS.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    cli()
