"""The steps of labelling. benchmarks/labels/README.md shows them in order."""

import re
import zlib
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.labelling import figures
from benchmarks.labelling.articles import Articles, dump_of, group_of
from benchmarks.labelling.candidates import MENTION, PAIR, read_candidates, scan
from benchmarks.labelling.desk import DRAW, Desk, labels_of
from benchmarks.labelling.files import LABELS, read_labels, write_labels
from benchmarks.labelling.rows import Rows
from benchmarks.labelling.sampling import DESIGNS, beyond, drawn
from benchmarks.measure import DESIRELINES

FILE, FOLDER = click.Path(exists=True, dir_okay=False, path_type=Path), click.Path(file_okay=False, path_type=Path)
with_data = click.option("--data", type=FOLDER, envvar="REAL_DATA", required=True, help="Holds WIKI.xml.bz2.")
with_desk = click.option("--desk", type=FOLDER, envvar="LABEL_DESK", required=True, help="For sheets and answers.")
with_labels = click.option("--labels", type=FOLDER, default=LABELS, help="In place of benchmarks/labels.")
with_group = click.argument("group", type=click.Choice(list(DESIGNS)))


@click.group()
def cli() -> None:
    pass


@cli.command()
@with_group
@click.argument("wiki")
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--articles", type=click.IntRange(1), help="So many random ones, in place of all of the group.")
@click.option("--seed", default=0)
@click.option("--command", default=DESIRELINES, help="Another release's.")
@with_data
def pool(group: str, wiki: str, output: Path, articles: int | None, seed: int, command: str, data: Path) -> None:
    """Write every candidate of a group's articles."""
    dump = dump_of(data, wiki)
    sources = np.random.default_rng(seed).permutation(Articles.read(dump).titles_in(group))[:articles].tolist()
    click.echo(f"{len(scan(command, dump, sources, output)):,} candidates in {len(sources):,} articles")


@cli.command()
@with_group
@click.argument("wiki")
@click.argument("name")
@click.argument("candidates", type=FILE)
@click.option("--rows", type=click.IntRange(1), required=True)
@click.option("--twice", default=0, help="How many of them a second labeller gets too.")
@click.option("--beyond", "earlier", type=FILE, multiple=True, help="An earlier pool: draw only what none of them had.")
@click.option("--without", type=FILE, multiple=True, help="A TSV file of sources and targets to leave out.")
@click.option("--per-source", type=click.IntRange(1), help="About the most rows from one article.")
@with_data
@with_desk
@with_labels
def draw(
    group: str,
    wiki: str,
    name: str,
    candidates: Path,
    rows: int,
    twice: int,
    earlier: tuple[Path, ...],
    without: tuple[Path, ...],
    per_source: int | None,
    data: Path,
    desk: Path,
    labels: Path,
) -> None:
    """Put a weighted sample of the group's candidates on sheets, without those that were drawn before."""
    keys = Desk(desk).keys().filter(group=group, wiki=wiki)
    before = pl.concat([rows.select(*MENTION, "draw") for rows in (keys, read_labels(labels / group / wiki))])
    _check_name(name, before)
    if group == "test" and len(before) and not earlier:
        raise click.UsageError("the test set's weights would count candidates twice: name its pools with --beyond")
    left = read_candidates(candidates).join(before, MENTION, "anti")
    left = left.filter(pl.col("source").is_in([title for title in left["source"].unique() if group_of(title) == group]))
    for file in without:
        left = left.join(_pairs(file), PAIR, "anti")
    if group == "training" and (held_out := labels / f"held-out/{wiki}.tsv").exists():
        left = left.join(_pairs(held_out), "source", "anti")
    strata = beyond(left, pl.concat(map(read_candidates, earlier))) if earlier else {"all": left}
    if not (size := sum(map(len, strata.values()))):
        raise click.ClickException(f"{candidates} has nothing left to draw for the {group} group")
    design, random = DESIGNS[group], _random(wiki, name)
    design = design._replace(per_source=per_source or design.per_source)
    sample = pl.concat(
        drawn(part, max(1, round(rows * len(part) / size)), design, random).with_columns(stratum=pl.lit(stratum))
        for stratum, part in strata.items()
    )
    click.echo(f"{wiki}: {len(sample):,} of {size:,} candidates, from {sample['source'].n_unique():,} articles")
    _hand_out(sample, (group, wiki, name), twice, data, Desk(desk))


@cli.command("list")
@click.argument("wiki")
@click.argument("name")
@click.argument("suggestions", type=FILE)
@click.option("--rows", type=click.IntRange(1), default=100, help="How many of the first.")
@with_data
@with_desk
def whole_list(wiki: str, name: str, suggestions: Path, rows: int, data: Path, desk: Path) -> None:
    """Put the first rows of any list on sheets."""
    _check_name(name, Desk(desk).keys().filter(group="lists", wiki=wiki))
    if (first := read_candidates(suggestions).head(rows)).is_empty():
        raise click.ClickException(f"{suggestions} has no suggestions")
    _hand_out(first.with_columns(weight=1.0, stratum=pl.lit("all")), ("lists", wiki, name), 0, data, Desk(desk))


@cli.command()
@click.argument("sheet")
@with_desk
def check(sheet: str, desk: Path) -> None:
    """Say whether a sheet's answers are complete."""
    rows = (desk / f"sheets/{sheet}.txt").read_text(encoding="utf-8").count("\n")
    click.echo(f"{sheet}: all {len(Desk(desk).codes(sheet, rows))} rows are answered")


@cli.command()
@with_desk
@with_labels
def collect(desk: Path, labels: Path) -> None:
    """Write the label files from the sheets that are complete, and fail if any is not."""
    answered, faults = Desk(desk).answered()
    for (group, wiki, name), rows in answered.group_by(DRAW, maintain_order=True):
        if len(found := labels_of(rows)):
            write_labels(labels / group / wiki, name, found)
            right, valuable = found.select(figures.IS_RIGHT.sum(), figures.IS_VALUABLE.sum()).row(0)
            click.echo(f"{group}/{wiki}/{name}: {len(found)} labels, {right} right, {valuable} worth a reader's while")
            for result in figures.agreement(found):
                click.echo(f"  {result.what}: {result.figure}")
    if faults:
        raise click.ClickException("\n".join(["these sheets were left out", *faults]))


def _check_name(name: str, before: pl.DataFrame) -> None:
    if not re.fullmatch(r"[\w-]+", name) or name in before["draw"]:
        raise click.UsageError("a draw needs a new name, of letters, digits and hyphens")


def _pairs(file: Path) -> pl.DataFrame:
    return pl.read_csv(file, separator="\t", quote_char=None, infer_schema=False, columns=PAIR)


def _random(*names: str) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(name.encode()) for name in names])


def _hand_out(sample: pl.DataFrame, draw: tuple[str, str, str], twice: int, data: Path, desk: Desk) -> None:
    articles, random = Articles.read(dump_of(data, draw[1])), _random(*draw)
    rows = Rows(articles)
    sample = sample.with_columns(pl.lit(value).alias(column) for column, value in zip(DRAW, draw, strict=True))
    for is_second, part in ((False, sample), (True, sample[random.permutation(len(sample))[:twice]])):
        if len(part):
            names = desk.hand_out(part.with_columns(is_second=is_second), rows, articles.site.language, random)
            click.echo(f"{'For a second labeller' if is_second else 'Sheets'}: {' '.join(names)}")
