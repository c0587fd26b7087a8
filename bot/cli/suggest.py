"""`desirelines suggest`."""

from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings

FORMATS = ("table", "jsonl", "csv", "wikitext", "html")


@click.command()
@options.wiki
@options.traces
@options.simulate
@options.pages
@options.ranking
@options.formats(*FORMATS)
@options.with_settings
def suggest(settings: "Settings", output_format: str) -> None:
    """Print ranked suggestions.

    Needs no login, and touches no store and no wiki.
    """
    from bot.inputs import check_model, open_pages, read_demand
    from bot.output.suggestions import print_suggestions
    from miner.suggest import suggest

    check_model(settings)
    pages = open_pages(settings)
    print_suggestions(suggest(read_demand(settings, pages), pages, settings), pages.site, output_format)
