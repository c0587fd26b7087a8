"""`desirelines status`."""

from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.store
@options.stored_wiki
@options.formats("table", "json")
@options.with_settings
def status(settings: "Settings", output_format: str) -> None:
    """Show what the store holds, and the last runs."""
    from bot.cli.operator.status import print_status

    print_status(settings, output_format)
