"""`desirelines train`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options
from config.errors import SettingsError

if TYPE_CHECKING:
    from config.settings import Settings

later_links = click.option(
    "--later-links", type=options.FILE, metavar="F", help="Links added since --pages, as source-tab-target lines."
)
later_pages = click.option(
    "--later-pages", type=options.FILE, multiple=True, metavar="F", help="A newer dump, or a part of one."
)


@click.command()
@options.wiki
@options.traces
@options.simulate
@options.pages
@later_links
@later_pages
@click.option("--verdicts", is_flag=True, help="Learn from the editors' verdicts in the store. --db implies this.")
@options.store
@click.option("--model", type=options.FILE, metavar="F", help="Where to write the ranker.")
@options.with_settings
def train(settings: "Settings", later_links: Path | None, later_pages: tuple[Path, ...], verdicts: bool) -> None:
    """Fit a ranker to links that editors added.

    The labels come from a list of later links, a newer dump, or the store. Use the result with `suggest --model`.
    """
    verdicts |= click.get_current_context().get_parameter_source("db") is click.core.ParameterSource.COMMANDLINE
    if not settings.model:
        raise SettingsError("say where to write the ranker: --model F")
    if verdicts == bool(later_links or later_pages):
        raise SettingsError("give one kind of labels: --later-links, --later-pages, or --verdicts for the store's")

    from bot.cli.labels import later_labels, verdict_labels
    from miner.ranking.learned import survey
    from miner.ranking.model import check_destination, write_model
    from miner.studies.training import train_model

    check_destination(settings.model)
    labelled, demand = verdict_labels(settings) if verdicts else later_labels(settings, later_links, later_pages)
    corpus, pairs, precedents = labelled
    write_model(train_model(survey(pairs, corpus, demand, precedents), precedents), settings.model)
    click.echo(
        f"Wrote {settings.model}, trained on {len(pairs):,} candidates from {pairs['source'].n_unique():,} articles. "
        f"Editors linked {pairs['accepted'].sum():,} of them."
    )
