"""`desirelines mine`."""

from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@options.traces
@options.wiki
@options.limit
@options.formats("table", "jsonl", "csv")
@options.with_settings
def mine(settings: "Settings", output_format: str) -> None:
    """Print what readers wanted, from traces alone.

    No pages are read, so a pair may be linked already, or have no words to link.
    """
    from bot.inputs import read_demand
    from bot.output.demand import print_demand

    pairs = read_demand(settings, None, top=settings.limit).pairs
    print_demand(pairs.head(settings.limit or len(pairs)), output_format)
