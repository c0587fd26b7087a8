"""`desirelines decline`."""

from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.verdict
@options.with_settings
def decline(settings: "Settings", source_title: str, target_title: str, reason: str) -> None:
    """Decline a link for good, proposed yet or not."""
    from bot.cli.operator.verdicts import decline_pair

    click.echo(decline_pair(settings, source_title, target_title, reason))
