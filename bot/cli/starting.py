"""The commands that get someone started: demo, init, doctor and userscript."""

import tempfile
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options

if TYPE_CHECKING:
    from config.settings import Settings


@click.command()
@click.option("--keep", type=options.FILE, metavar="FOLDER", help="Keep the sample and the results in this new folder.")
def demo(keep: Path | None) -> None:
    """Do the whole job, offline, on a made-up sample wiki."""
    from bot.cli.tour import take_tour

    with tempfile.TemporaryDirectory(prefix="desirelines-") as scratch:
        take_tour(keep or Path(scratch, "sample"), cache=Path(scratch, "cache"))
    if keep:
        click.echo(f"\nThe sample, the store, worklist.wiki and suggestions.html are in {keep}.")
    else:
        click.echo("\n`desirelines demo --keep sample` leaves the sample and the results in a folder.")


@click.command()
@options.wiki
@click.option("--config", type=options.FILE, metavar="F", help="The file to write. [default: desirelines.toml]")
def init(wiki: str | None, contact: str | None, config: Path | None) -> None:
    """Write a settings file that explains every setting."""
    from config.errors import SettingsError
    from config.settings_file import settings_file, settings_template

    path = settings_file(config)
    if path.exists():
        raise SettingsError(f"{path} exists already, and was left as it is")
    # Someone may put a password in it.
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(settings_template({"wiki": wiki, "contact": contact}), encoding="utf-8")
    click.echo(f"Wrote {path}. Edit it, then check it with `desirelines doctor`.")


@click.command()
@options.wiki
@options.traces
@options.simulate
@options.pages
@options.scope
@options.store
@click.option("--worklist", metavar="TITLE", help="The worklist's page.")
@click.option("--talk/--no-talk", help="Check for posting to talk pages.")
@options.with_settings
def doctor(settings: "Settings") -> None:
    """Check that `run` has what it needs, and say how to mend what it lacks.

    It tries the settings, the login, rights, blocks, the stop page, the data and the store, and changes none of them.
    """
    from bot.cli.checkup import examine

    examine(settings)


@click.command()
def userscript() -> None:
    """Print the script that gives editors Add and Decline buttons.

    An editor pastes it into Special:MyPage/common.js on the wiki.
    """
    click.echo((files("bot.venues.userscript") / "desirelines.js").read_text(encoding="utf-8"), nl=False)
