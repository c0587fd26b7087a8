"""The `desirelines` command."""

import logging
import sys
from importlib import import_module

import click

from config.errors import DesirelinesError

# Command: its module in this package, which defines a click command of that name.
COMMANDS = {
    "demo": "demo",
    "mine": "mine",
    "suggest": "suggest",
    "run": "run",
    "train": "train",
    "evaluate": "evaluate",
    "patterns": "patterns",
    "navigability": "navigability",
    "doctor": "doctor",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"bot.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command


@click.group(cls=Commands)
def cli() -> None:
    """Finds the links that a wiki's readers looked for and didn't find."""


def main() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    for package in ("bot", "config", "miner", "storage"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        cli()
    except DesirelinesError as error:
        click.echo(f"desirelines: {error}", err=True)
        sys.exit(error.exit_code)
