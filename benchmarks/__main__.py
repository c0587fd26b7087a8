"""Runs the named benchmarks, or all of them, one after another."""

import os
import pkgutil
from importlib import import_module
from pathlib import Path

import click
import platformdirs

from benchmarks import suites
from benchmarks.measure import Bench

NAMES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    data = os.environ.get("REAL_DATA")
    scratch = platformdirs.user_cache_path("desirelines-benchmarks", ensure_exists=True)
    bench = Bench(scratch, Path(data).resolve() if data else None)
    for name in names or NAMES:
        click.echo(f"\n## {name}\n\n| What | Measured |\n| --- | --- |")
        for result in import_module(f"benchmarks.suites.{name}").run(bench):
            click.echo(f"| {result.what} | {result.figure} |")


main()
