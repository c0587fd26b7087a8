"""The commands that get someone started: demo, init, doctor and userscript."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options
from config.errors import SettingsError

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
    from bot.wiki.address import locate
    from config.settings_file import settings_file, settings_template

    if wiki:
        locate(wiki)
    path = settings_file(config)
    if path.exists():
        raise SettingsError(f"{path} exists already, and was left as it is")
    # Someone may put a password in it.
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(settings_template({"wiki": wiki, "contact": contact}), encoding="utf-8")
    click.echo(f"Wrote {path}. Edit it, then check it with `desirelines doctor`.")


@click.command()
@options.inputs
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
@options.wiki
@options.with_settings
def messages(settings: "Settings") -> None:
    """Print the messages that the wiki's language lacks, with their explanations, as JSON to translate.

    The wiki's admins keep the translations on User:<bot>/Messages.json.
    """
    from bot.wiki.client import connect
    from bot.wiki.credentials import configured_username
    from bot.wiki.editor import Editor
    from config.translations import template

    wiki = connect(settings, login=False)
    click.echo(template(Editor(wiki, settings, configured_username(settings)).language.code))


@click.command()
@click.option("--publish", metavar="LOGIN", help="Put it on the wiki with this bot password, such as You@script.")
@options.wiki
@options.with_settings
def userscript(settings: "Settings", publish: str | None) -> None:
    """Print or publish the script with which editors add and decline links.

    --publish asks for the password of a login other than the daily one, or reads it from standard input. The next run
    then shows editors the line that installs the script.
    """
    if publish is None:
        from bot.venues.userscript.script import script_text

        click.echo(script_text(settings.trusted_groups))
        return

    from pydantic import SecretStr

    from bot.venues.userscript.publishing import publish_script
    from bot.venues.userscript.script import install_code
    from bot.wiki.client import connect
    from bot.wiki.credentials import OAUTH_SETTINGS
    from bot.wiki.editor import Editor

    wiki = connect(settings, login=True)
    asked = f"The password of {publish}"
    password = click.prompt(asked, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline().strip()
    if not password:
        raise SettingsError(f"--publish needs the password of {publish} on standard input")
    login = {"username": publish, "password": SecretStr(password), **dict.fromkeys(OAUTH_SETTINGS)}
    publisher = Editor(connect(settings.model_copy(update=login), login=True), settings)
    bot = Editor(wiki, settings)  # Last, so that the translations are those on its page.
    title = publish_script(bot, publisher, settings.trusted_groups)
    click.echo(
        f"{title} is up to date. After the next run, the list sends editors there for this line:\n{install_code(title)}"
    )
