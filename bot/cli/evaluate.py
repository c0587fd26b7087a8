"""`desirelines evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options
from bot.cli.train import later_links, later_pages

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.wiki
@options.traces
@options.simulate
@options.pages
@later_links
@later_pages
@click.option("--judged-targets", type=options.FILE, metavar="F", help="Judge only links to these titles, one a line.")
@click.option("--model", type=options.FILE, metavar="F", help="Also score this ranker, on sources that it hasn't seen.")
@click.option("--cross-validate", is_flag=True, help="Also train on four fifths of the sources and score the rest.")
@options.formats("table", "json", "html")
@options.with_settings
def evaluate(
    settings: "Settings",
    later_links: Path | None,
    later_pages: tuple[Path, ...],
    judged_targets: Path | None,
    cross_validate: bool,
    output_format: str,
) -> None:
    """Score the rankers against links that editors added later."""
    from bot.cli.labels import later_labels
    from bot.output.reports.precision.report import print_comparison
    from miner.files.rows import decode_title, read_lines
    from miner.studies.comparison import compare_rankers

    targets = [decode_title(line.text) for line in read_lines(judged_targets)[0]] if judged_targets else None
    labelled, demand = later_labels(settings, later_links, later_pages)
    comparison = compare_rankers(
        labelled, demand, model_file=settings.model, cross_validate=cross_validate, targets=targets
    )
    print_comparison(comparison, output_format)
