"""The commands that find links: suggest, explain, run and mine."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options
from config.errors import DesirelinesError, SettingsError

if TYPE_CHECKING:
    import polars as pl

    from config.settings import Settings

log = logging.getLogger(__name__)

FORMATS = ("table", "jsonl", "csv", "wikitext", "html")


@click.command()
@options.mining
@click.option(
    "--text", type=options.FILE, metavar="F", help="Suggest links for this wikitext instead. - is standard input."
)
@click.option("--title", metavar="T", default="", help="The title that --text has or will get.")
@options.formats(*FORMATS)
@options.with_settings
def suggest(settings: "Settings", text: Path | None, title: str, output_format: str) -> None:
    """Print ranked suggestions.

    Needs no login, and touches no store and no wiki.
    """
    from bot.mining import Miner, read_text
    from bot.output.suggestions import print_suggestions

    if title and not text:
        raise SettingsError("--title goes with --text. For a page that is on the wiki, use --source")
    if text and options.typed("source"):
        raise SettingsError("give the text in one way: --text or --source")
    wikitext, miner = read_text(text) if text else None, Miner(settings)
    print_suggestions(
        miner.for_wiki() if wikitext is None else miner.for_text(wikitext, title), miner.pages.site, output_format
    )


@click.command()
@click.argument("source_title", metavar="SOURCE")
@click.argument("target_title", metavar="TARGET")
@options.mining
@options.store
@options.formats("table", "json", "jsonl")
@options.with_settings
def explain(settings: "Settings", source_title: str, target_title: str, output_format: str) -> None:
    """Say why a link from SOURCE to TARGET is or is not suggested.

    It takes the options of suggest, and adds what the store knows of the pair.
    """
    from bot.mining import Miner
    from bot.output.suggestions import print_explanation
    from config.settings import ScopeSettings
    from miner.pages.scope import resolve_scope
    from miner.records import Pair
    from miner.studies.explanation import Fact, explain_pair

    pages = (miner := Miner(settings)).pages
    pair = Pair(pages.site.title(source_title), pages.site.title(target_title))
    one = resolve_scope(ScopeSettings(source=(pair.source,)), pages, warn=lambda _: None)
    found = explain_pair(pair, miner.demand(one), pages, miner.ranker, miner.scope, has_limit=bool(settings.limit))
    known = ""
    # Importing the store's libraries takes a third of the command's time.
    if "://" in settings.db or Path(settings.db).expanduser().exists():
        from storage.reports import look_up

        known = look_up(settings.db, settings.wiki, found.pair)
    found.facts.append(Fact("Store", known or "It holds nothing on this pair."))
    if known:
        found = found._replace(outcome=f"{found.outcome} `run` goes by the store, which has the pair already.")
    print_explanation(found, output_format)


@click.command()
@options.mining
@options.store
@click.option("--worklist", metavar="TITLE", help="The worklist's page. [default: User:<the bot>/Worklist]")
@click.option("--talk/--no-talk", help="Post to each article's talk page instead of the worklist.")
@click.option("--requests", is_flag=True, help="Only serve what editors have asked for. Cheap enough to run often.")
@click.option("--dry-run", is_flag=True, help="Print what would be posted. Needs no login, and changes nothing.")
@options.formats(*FORMATS)
@options.with_settings
def run(settings: "Settings", requests: bool, dry_run: bool, output_format: str) -> None:
    """Read editors' verdicts, and post new suggestions.

    This is the daily job. --limit is how many suggestions are kept open on the wiki, so a run with nothing new makes
    no edit. --format is for --dry-run.
    """
    if requests and not dry_run:
        from bot.run.polling import requests_job

        requests_job(settings, click.echo)
        return
    from bot.run.asking import serve
    from bot.run.run import run as daily
    from bot.run.session import preview_job, run_job

    if dry_run:
        preview_job(settings, output_format, partial(click.echo, err=True), serve if requests else daily)
    else:
        run_job(settings, click.echo)


@click.command()
@options.traces
@options.wiki
@options.pages
@options.borrow
@options.limit
@options.formats("table", "jsonl", "csv")
@options.with_settings
def mine(settings: "Settings", output_format: str) -> None:
    """Print what readers wanted, whether or not there are words to link.

    Traces alone don't show every link. With --pages or --wiki, the pairs that are linked already are left out.
    """
    from bot.inputs import read_demand
    from bot.output.suggestions import print_demand

    if settings.borrow:
        from bot.mining import Miner
        from miner.pages.scope import EVERYTHING

        pairs = _unlinked(Miner(settings).demand(EVERYTHING).pairs, settings)
    elif settings.pages or settings.wiki:
        pairs = _unlinked(read_demand(settings, None).pairs, settings)
    else:
        pairs = read_demand(settings, None, top=settings.limit).pairs
    print_demand(pairs.head(settings.limit or len(pairs)), output_format)


def _unlinked(pairs: "pl.DataFrame", settings: "Settings") -> "pl.DataFrame":
    from bot.inputs import open_pages
    from miner.traces.collect import without_linked

    if settings.pages:
        return without_linked(
            pairs, open_pages(settings), settings.limit, is_live=False, has_paths=bool(settings.paths)
        )
    try:
        wiki = open_pages(settings.model_copy(update={"retries": 0}))
        return without_linked(pairs, wiki, settings.limit, is_live=True, has_paths=bool(settings.paths))
    except DesirelinesError as error:  # A private wiki's logs can be mined without a login.
        log.warning("A pair may be linked already, since the wiki could not be asked: %s", error)
        return pairs
