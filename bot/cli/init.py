"""`desirelines init`."""

from pathlib import Path

import click

from bot.cli import options


@click.command()
@options.wiki
@click.option("--config", type=options.FILE, metavar="F", help="The file to write. [default: desirelines.toml]")
def init(wiki: str | None, contact: str | None, config: Path | None) -> None:
    """Write a settings file that explains every setting."""
    from config.errors import SettingsError
    from config.settings.loading import settings_file
    from config.settings.template import settings_template

    path = settings_file(config)
    if path.exists():
        raise SettingsError(f"{path} exists already, and was left as it is")
    # Someone may put a password in it.
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(settings_template({"wiki": wiki, "contact": contact}), encoding="utf-8")
    click.echo(f"Wrote {path}. Edit it, then check it with `desirelines doctor`.")
