"""`desirelines run`."""

from functools import partial
from typing import TYPE_CHECKING

import click

from bot.cli import options
from bot.cli.suggest import FORMATS

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.wiki
@options.traces
@options.simulate
@options.pages
@options.ranking
@options.store
@click.option("--worklist", metavar="TITLE", help="The worklist's page. [default: User:<the bot>/Worklist]")
@click.option("--talk/--no-talk", help="Post to each article's talk page instead of the worklist.")
@click.option("--dry-run", is_flag=True, help="Print what would be posted. Needs no login, and changes nothing.")
@options.formats(*FORMATS)
@options.with_settings
def run(settings: "Settings", dry_run: bool, output_format: str) -> None:
    """Read editors' verdicts, and post new suggestions.

    This is the daily job. --limit is how many suggestions are kept open on the wiki, so a run with nothing new makes
    no edit. --format is for --dry-run.
    """
    from bot.run.session import preview_job, run_job

    if dry_run:
        preview_job(settings, output_format, partial(click.echo, err=True))
    else:
        run_job(settings, click.echo)
