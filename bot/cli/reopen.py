"""`desirelines reopen`."""

from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.verdict
@options.with_settings
def reopen(settings: "Settings", source_title: str, target_title: str, reason: str) -> None:
    """Let a declined or finished link be proposed again."""
    from bot.cli.operator.verdicts import reopen_pair

    click.echo(reopen_pair(settings, source_title, target_title, reason))
