"""Flags that several commands share, and the step from flags to settings."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

FILE = click.Path(path_type=Path)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _files(flag: str, text: str) -> Decorator:
    return click.option(flag, type=FILE, multiple=True, metavar="F", help=f"{text} May be repeated.")


wiki = together(
    click.option("--wiki", metavar="W", help="A database name such as enwiki, or the URL of a wiki's api.php."),
    click.option("--contact", metavar="TEXT", help="How to reach you: an email address, a URL, or User:Name."),
)
traces = together(
    _files("--paths", "Navigation paths."),
    _files("--clickstream", "A month of clickstream."),
    _files("--logs", "A web server's log."),
    click.option("--months", type=int, metavar="N", help="With no traces given: how many published months to use."),
)
pages = together(
    _files("--pages", "An XML dump, a part of one, or a folder of plain texts."),
    click.option("--links", type=FILE, metavar="F", help="The links between plain texts."),
)
simulate = click.option(
    "--simulate", is_flag=False, flag_value="auto", metavar="[N]", help="Use searches by simulated readers as traces."
)
limit = click.option("--limit", type=int, metavar="N", help="How many. 0 gives all.")
ranking = together(
    click.option("--scan/--no-scan", help="Take every plain mention as a candidate, whether or not a trace wants it."),
    click.option("--ranker", metavar="R", help="learned (the default), frequency, relatedness or svd."),
    click.option("--model", type=FILE, metavar="F", help="A ranker that train wrote."),
    limit,
)
inputs = together(wiki, traces, simulate, pages)
borrow = click.option(
    "--borrow",
    multiple=True,
    metavar="WIKI",
    help="Also go by another language's clicks and links: a database name, a URL, a section of the settings, a dump, "
    "or none. May be repeated.",
)
scope = together(
    click.option(
        "--source",
        multiple=True,
        metavar="X",
        help="Only links from this article, Category:Name, Template:Name or @FILE of titles. May be repeated.",
    ),
    click.option("--target", multiple=True, metavar="X", help="Only links to these, named in the same ways."),
    click.option("--category-depth", type=int, metavar="N", help="How many levels of subcategories count."),
    click.option("--lists-and-tables", is_flag=True, help="Also suggest links in list items and table cells."),
    click.option("--orphans", is_flag=True, help="Only links to articles that no article links."),
    click.option("--unmentioned", is_flag=True, help="Only links whose source doesn't name the target."),
    click.option("--dead-ends", is_flag=True, help="Only links from articles that link no article."),
    click.option(
        "--new-articles", type=int, metavar="DAYS", help="Only links from articles created in these last days."
    ),
)
mining = together(inputs, borrow, scope, ranking)

store = click.option("--db", metavar="X", help="The store: a SQLite file or a database URL.")
stored_wiki = click.option("--wiki", metavar="W", help="Which wiki, if the store has several.")


def formats(*names: str) -> Decorator:
    """The command gets `output_format`. The first name is the default."""
    choices = click.Choice(names, case_sensitive=False)
    return click.option("--format", "output_format", type=choices, default=names[0], show_default=True)


def typed(flag: str) -> bool:
    """Whether the flag stands on the command line."""
    return click.get_current_context().get_parameter_source(flag) is click.core.ParameterSource.COMMANDLINE


def with_settings(command: Command) -> Command:
    """Calls the command with the settings, then the flags that are not settings. Goes below the options."""

    @click.option("--config", type=FILE, metavar="F", help="The settings file. [default: desirelines.toml]")
    @wraps(command)
    def call(config: Path | None, **flags: Any) -> None:
        from config.own_files import use_own_files
        from config.settings import Settings
        from config.settings_file import load_settings

        mine = {name: flags.pop(name) for name in list(flags) if name in Settings.model_fields}
        settings = load_settings({name: value for name, value in mine.items() if typed(name)}, config)
        use_own_files(settings)
        command(settings, **flags)

    return call
