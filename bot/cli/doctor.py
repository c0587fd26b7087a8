"""`desirelines doctor`."""

from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.wiki
@options.traces
@options.pages
@options.store
@click.option("--worklist", metavar="TITLE", help="The worklist's page.")
@click.option("--talk/--no-talk", help="Check for posting to talk pages.")
@options.with_settings
def doctor(settings: "Settings") -> None:
    """Check that `run` has what it needs, and say how to mend what it lacks.

    It tries the settings, the login, rights, blocks, the stop page, the data and the store, and changes none of them.
    """
    from bot.cli.checkup.examination import examine

    examine(settings)
