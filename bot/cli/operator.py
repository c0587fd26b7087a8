"""The operator's commands on the store: status, export, decline, reopen and backup."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options
from config.errors import SettingsError

if TYPE_CHECKING:
    from config.settings import Settings
    from miner.records import Pair
    from storage.reports import Overview
    from storage.wiki import WikiStore

one_pair = options.together(
    click.argument("source_title", metavar="SOURCE"),
    click.argument("target_title", metavar="TARGET"),
    click.option("--reason", default="", metavar="TEXT", help="Kept in the store."),
    options.store,
    options.stored_wiki,
)


@click.command()
@options.store
@options.stored_wiki
@options.formats("table", "json")
@options.with_settings
def status(settings: "Settings", output_format: str) -> None:
    """Show what the store holds, and the last runs."""
    from bot.output.tables import print_json
    from storage.opening import open_store
    from storage.overrides import stored_wiki
    from storage.reports import overviews

    with open_store(settings.db, "read") as database:
        wikis = overviews(database, stored_wiki(database, settings.wiki).wiki_id if settings.wiki else None)
    if output_format == "json":
        print_json({wiki.wiki: _as_json(wiki) for wiki in wikis})
    else:
        _print_tables(wikis)


def _as_json(wiki: "Overview") -> dict[str, object]:
    runs = [run._asdict() for run in wiki.runs]
    return {"statuses": wiki.statuses, "acceptance": wiki.acceptance, "clicks": wiki.clicks, "runs": runs}


def _print_tables(wikis: list["Overview"]) -> None:
    from bot.output.tables import Column, Table, print_report
    from storage.records import Status

    statuses = [Column(status.capitalize(), ",") for status in Status]
    suggestions = Table(
        "Suggestions",
        [Column("Wiki"), *statuses, Column("Acceptance", ".0%"), Column("Clicks gained", ",")],
        [(wiki.wiki, *wiki.statuses.values(), wiki.acceptance, wiki.clicks) for wiki in wikis],
    )
    runs = Table(
        "Last runs",
        [Column("Wiki"), Column("Started (UTC)"), Column("Exit code", "d"), Column("Summary")],
        [
            (wiki.wiki, str(run.started_at), run.exit_code, run.summary or "Still running, or killed")
            for wiki in wikis
            for run in wiki.runs
        ],
    )
    print_report(suggestions, runs)


@click.command()
@options.store
@options.stored_wiki
@click.option("--status", "statuses", multiple=True, metavar="S", help="Only this status. May be repeated.")
@options.formats("csv", "jsonl")
@options.with_settings
def export(settings: "Settings", statuses: tuple[str, ...], output_format: str) -> None:
    """Print the store's suggestions.

    The CSV is safe to open in a spreadsheet.
    """
    import polars as pl

    from bot.output.tables import print_csv, print_jsonl
    from storage.opening import open_store
    from storage.overrides import stored_wiki
    from storage.records import Status
    from storage.reports import SUGGESTION_COLUMNS, suggestion_rows

    wanted = [status.lower() for status in statuses]
    if not set(wanted) <= set(Status):
        raise SettingsError(f"--status must be one of: {', '.join(Status)}")
    with open_store(settings.db, "read") as database:
        wiki_id = stored_wiki(database, settings.wiki).wiki_id if settings.wiki else None
        if output_format == "csv":
            print_csv(pl.DataFrame(schema=SUGGESTION_COLUMNS))
        for rows in suggestion_rows(database, wiki_id, wanted):
            frame = pl.DataFrame(rows, SUGGESTION_COLUMNS, orient="row")
            if output_format == "csv":
                print_csv(frame, header=False)
            else:
                print_jsonl(frame)


@click.command()
@one_pair
@options.with_settings
def decline(settings: "Settings", source_title: str, target_title: str, reason: str) -> None:
    """Decline a link for good, proposed yet or not."""
    from storage import overrides
    from storage.opening import open_store
    from storage.records import Status

    with open_store(settings.db, "write") as database:
        store = overrides.stored_wiki(database, settings.wiki)
        pair = _as_stored(store, source_title, target_title)
        before = overrides.decline(store, pair, reason)
    link = " → ".join(pair)
    if before is None:
        click.echo(f"{link} was never proposed, and now never will be.")
    elif before == Status.DECLINED:
        click.echo(f"{link} was declined already.")
    else:
        click.echo(f"{link} was {before}, and is now declined.")


@click.command()
@one_pair
@options.with_settings
def reopen(settings: "Settings", source_title: str, target_title: str, reason: str) -> None:
    """Let a declined or finished link be proposed again."""
    from storage import overrides
    from storage.opening import open_store
    from storage.records import OPEN

    with open_store(settings.db, "write") as database:
        store = overrides.stored_wiki(database, settings.wiki)
        pair = _as_stored(store, source_title, target_title)
        before = overrides.reopen(store, pair, reason)
    link = " → ".join(pair)
    if before is None:
        raise SettingsError(f"{link} is not in the store")
    if before in OPEN:
        click.echo(f"{link} is open already: it is {before}.")
    else:
        click.echo(f"{link} was {before}, and the next run may propose it again.")


def _as_stored(store: "WikiStore", source: str, target: str) -> "Pair":
    """The store doesn't know if its wiki capitalises titles, so the pair as typed comes first."""
    from miner.records import Pair
    from miner.wikitext.site import Site
    from storage.reports import has_pair

    typed, capitalised = (
        Pair(site.title(source), site.title(target)) for site in (Site(capitalises=False), Site(capitalises=True))
    )
    if not all(typed):
        raise SettingsError("give the titles of the source and the target")
    return typed if has_pair(store, typed) else capitalised


@click.command()
@click.argument("file", type=options.FILE)
@options.store
@options.with_settings
def backup(settings: "Settings", file: Path) -> None:
    """Copy the store to a new SQLite FILE, even during a run."""
    from storage.backup import back_up
    from storage.opening import open_store

    with open_store(settings.db, "read") as database:
        back_up(database, file)
    click.echo(f"Copied {database.name} to {file}")
