"""`desirelines demo`."""

import tempfile
from pathlib import Path

import click

from bot.cli import options


@click.command()
@click.option("--keep", type=options.FILE, metavar="FOLDER", help="Keep the sample and the results in this new folder.")
def demo(keep: Path | None) -> None:
    """Do the whole job, offline, on a made-up sample wiki."""
    from bot.cli.tour.tour import take_tour

    with tempfile.TemporaryDirectory(prefix="desirelines-") as scratch:
        take_tour(keep or Path(scratch, "sample"), cache=Path(scratch, "cache"))
    if keep:
        click.echo(f"\nThe sample, the store, worklist.wiki and suggestions.html are in {keep}.")
    else:
        click.echo("\n`desirelines demo --keep sample` leaves the sample and the results in a folder.")
