"""`desirelines export`."""

from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.store
@options.stored_wiki
@click.option("--status", "statuses", multiple=True, metavar="S", help="Only this status. May be repeated.")
@options.formats("csv", "jsonl")
@options.with_settings
def export(settings: "Settings", statuses: tuple[str, ...], output_format: str) -> None:
    """Print the store's suggestions.

    The CSV is safe to open in a spreadsheet.
    """
    from bot.cli.operator.export import print_export

    print_export(settings, statuses, output_format)
