"""`desirelines backup`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@click.argument("file", type=options.FILE)
@options.store
@options.with_settings
def backup(settings: "Settings", file: Path) -> None:
    """Copy the store to a new SQLite FILE, even during a run."""
    from storage.backup import back_up
    from storage.opening import open_store

    with open_store(settings.db, "read") as database:
        back_up(database, file)
    click.echo(f"Copied {database.name} to {file}")
