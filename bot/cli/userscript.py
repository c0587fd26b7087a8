"""`desirelines userscript`."""

from importlib.resources import files

import click


@click.command()
def userscript() -> None:
    """Print the script that gives editors Add and Decline buttons.

    An editor pastes it into Special:MyPage/common.js on the wiki.
    """
    click.echo((files("bot.venues.userscript") / "desirelines.js").read_text(encoding="utf-8"), nl=False)
