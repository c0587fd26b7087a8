"""The `desirelines` command."""

import atexit
import gc
import io
import logging
import os
import sys
import time

import click

from bot import __version__
from bot.cli import operator, starting, studies, suggesting
from config.errors import DesirelinesError

# In the order of --help.
COMMANDS = [
    starting.demo, suggesting.suggest, suggesting.explain, suggesting.run, suggesting.mine,
    studies.train, studies.evaluate, studies.patterns, studies.navigability,
    starting.init, starting.doctor,
    operator.status, operator.export, operator.decline, operator.withdraw, operator.reopen,
    operator.backup, operator.restore, starting.userscript, starting.messages,
]  # fmt: skip
PACKAGES = ("bot", "config", "miner", "storage")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__)
def cli() -> None:
    """Finds the links that a wiki's readers looked for and didn't find."""


def main() -> None:
    # Our matrices are too small for BLAS's threads, which spin while they wait, and a last collection frees nothing.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)
    gc.set_threshold(1_000_000)  # Checking a batch of mentions makes half as many objects, and no cycles.
    for stream in (sys.stdout, sys.stderr):
        # Titles come in every script, whatever locale cron has set.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    _start_logging()
    try:
        cli()
    except DesirelinesError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        # A full disk or a read-only folder, under a cache or the output.
        _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part), 1)


def _start_logging() -> None:
    """Lines have a time, in UTC, unless a person is watching."""
    formatter = logging.Formatter(
        "%(message)s" if sys.stderr.isatty() else "%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ"
    )
    formatter.converter = time.gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for package in PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def _fail(message: str, code: int) -> None:
    logging.getLogger(__name__).error("desirelines: %s", message)
    sys.exit(code)
