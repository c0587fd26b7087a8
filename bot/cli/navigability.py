"""`desirelines navigability`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options
from config.errors import InputError, SettingsError

if TYPE_CHECKING:
    import polars as pl

    from config.settings import Settings
    from miner.studies.navigability.comparison import Comparison
    from miner.studies.navigability.study import Study


@click.command()
@options.pages
@click.option("--paths", type=options.FILE, multiple=True, metavar="F", help="People's games. May be repeated.")
@click.option("--suggestions", type=options.FILE, metavar="F", help="Try these links: suggest's jsonl or csv.")
@click.option("--accepted", is_flag=True, help="Try the links that editors accepted. --db implies this.")
@options.store
@options.stored_wiki
@click.option("--missions", type=int, metavar="N", help="How many missions to play.")
@click.option("--search-limit", type=int, metavar="N", help="After how many pages an agent gives up.")
@options.formats("table", "json", "html")
@options.with_settings
def navigability(settings: "Settings", suggestions: Path | None, accepted: bool, output_format: str) -> None:
    """Report how fast people and agents find pages, and what new links change.

    Needs the whole wiki, from --pages.
    """
    accepted |= click.get_current_context().get_parameter_source("db") is click.core.ParameterSource.COMMANDLINE
    if accepted and suggestions:
        raise SettingsError("try one set of links at a time: --suggestions, or the store's accepted links")
    if not settings.pages:
        raise SettingsError("agents need the whole wiki, which is too much to fetch live: add --pages with a dump")

    from bot.inputs import open_pages
    from miner.studies.navigability.comparison import compare, known_links
    from miner.studies.navigability.link_files import read_suggested
    from miner.studies.navigability.missions import opened_pages
    from miner.studies.navigability.study import study_wiki
    from miner.traces.demand import NO_PAIRS
    from miner.traces.games import read_games

    pairs = read_suggested(suggestions) if suggestions else _accepted_links(settings) if accepted else None
    games = read_games(settings.paths) if settings.paths else None
    corpus = open_pages(settings).corpus(NO_PAIRS)
    if not corpus.links.nnz:
        raise InputError(settings.pages[0], "no article links to another, so there is nothing to navigate")
    links = None if pairs is None else known_links(pairs, corpus)
    if links is not None and not links.nnz:
        raise InputError(suggestions or "the store", "no link here joins two of the articles. Is it for this wiki?")
    opened = [] if games is None else opened_pages(games, corpus)

    study = study_wiki(corpus, opened if settings.paths else None, settings)
    _print(corpus.site.name, study, None if links is None else compare(links, corpus, study, opened), output_format)


def _accepted_links(settings: "Settings") -> "pl.DataFrame":
    import polars as pl

    from storage.opening import open_store
    from storage.outcomes import accepted_links
    from storage.overrides import stored_wiki

    with open_store(settings.db, "read") as database:
        links = accepted_links(stored_wiki(database, settings.wiki))
        if not links:
            raise InputError(database.name, "no suggestion has been accepted yet")
    return pl.DataFrame(links, ["id", "source", "target"], orient="row")


def _print(wiki: str, study: "Study", comparison: "Comparison | None", output_format: str) -> None:
    if output_format == "json":
        from bot.output.reports.navigability.summary import summary

        print(json.dumps(summary(study, comparison), indent=2))
    elif output_format == "html":
        from bot.output.reports.navigability.page import navigability_page

        print(navigability_page(wiki, study, comparison))
    else:
        from bot.output.reports.navigability.tables import all_parts
        from bot.output.reports.table import print_report

        print_report(*all_parts(study, comparison))
