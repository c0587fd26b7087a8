"""The operator's commands on the store: status, export, decline, withdraw, reopen, backup and restore."""

from collections import Counter
from dataclasses import replace
from itertools import product, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli import options
from config.errors import SettingsError, StoreError
from miner.records import Pair
from storage.records import FINAL, OPEN, Status

if TYPE_CHECKING:
    from config.settings import Settings
    from storage.overrides import Selection
    from storage.reports import Overview
    from storage.wiki import WikiStore

NO_MATCH = "No suggestion matches. Give titles as `desirelines export` shows them."

changing = options.together(
    click.option("--reason", default="", metavar="TEXT", help="Kept in the store."), options.store, options.stored_wiki
)
filters = options.together(
    click.option(
        "--all", "everything", is_flag=True, help="All of them. The filters, which may be repeated, narrow it."
    ),
    click.option(
        "--run", "runs", type=int, multiple=True, metavar="N", help="Only those of this run, as status numbers it."
    ),
    click.option("--source", "sources", multiple=True, metavar="X", help="Only links from X, as for run."),
    click.option("--target", "targets", multiple=True, metavar="X", help="Only links to X."),
    click.option("--worklist", "venues", multiple=True, metavar="TITLE", help="Only those of this list, or of: talk."),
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
        print_json({wiki.wiki: dict(zip(wiki._fields[1:], wiki[1:], strict=True)) for wiki in wikis})
    else:
        _print_tables(wikis)


def _print_tables(wikis: list["Overview"]) -> None:
    from bot.output.tables import Column, Table, print_report

    statuses = [Column(status.capitalize(), ",") for status in Status]
    suggestions = Table(
        "Suggestions",
        [Column("Wiki"), *statuses, Column("Acceptance", ".0%"), Column("Clicks gained", ",")],
        [(wiki.wiki, *wiki.statuses.values(), wiki.acceptance, wiki.clicks) for wiki in wikis],
    )
    runs = Table(
        "Last runs",
        [Column("Wiki"), Column("Run", "d"), Column("Started (UTC)"), Column("Exit code", "d"), Column("Summary")],
        [
            (wiki.wiki, run.id, str(run.started_at), run.exit_code, run.summary or "Still running, or killed")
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
    from storage.reports import SUGGESTION_COLUMNS, suggestion_rows

    wanted = _statuses(statuses)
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
@click.argument("source_title", metavar="SOURCE")
@click.argument("target_title", metavar="TARGET")
@changing
@options.with_settings
def decline(settings: "Settings", source_title: str, target_title: str, reason: str) -> None:
    """Decline a link for good, proposed yet or not."""
    from storage import overrides

    with overrides.open_wiki(settings.db, settings.wiki, "write") as store:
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
@filters
@changing
@options.with_settings
def withdraw(settings: "Settings", everything: bool, reason: str, **given: tuple[Any, ...]) -> None:
    """Take back open suggestions.

    The next run removes their rows, or strikes them out on talk pages. `reopen` undoes it.
    """
    from storage import overrides

    selection = _selection(settings, everything, given)
    with overrides.open_wiki(settings.db, settings.wiki, "write") as store:
        before = overrides.withdraw(store, selection, reason)
    click.echo(f"Withdrew {_counted(before)}. The next run takes them off the wiki." if before else NO_MATCH)


@click.command()
@click.argument("titles", nargs=-1, metavar="[SOURCE TARGET]")
@filters
@click.option("--user", "users", multiple=True, metavar="NAME", help="Only what this editor declined or reverted.")
@click.option("--status", "statuses", multiple=True, metavar="S", help="Only those with this status.")
@changing
@options.with_settings
def reopen(
    settings: "Settings", titles: tuple[str, ...], everything: bool, reason: str, **given: tuple[Any, ...]
) -> None:
    """Let finished suggestions be proposed again: one pair, or all that pass the filters.

    --all, --run and --worklist alone leave declined and reverted ones as they are.
    """
    from bot.legacy.seals import unseal
    from storage import overrides

    if len(titles) not in (0, 2) or (titles and (everything or any(given.values()))):
        raise SettingsError("give either a source and a target, or filters such as --target")
    selection = _selection(settings, everything or bool(titles), given)
    with overrides.open_wiki(settings.db, settings.wiki, "write") as store:
        if titles:
            pair = _as_stored(store, *titles)
            selection = replace(selection, sources=[pair.source], targets=[pair.target], venues=[])
        elif not selection.statuses:
            verdicts = (
                [Status.DECLINED, Status.REVERTED] if selection.users or selection.sources or selection.targets else []
            )
            selection = replace(selection, statuses=[*FINAL, Status.EXPIRED, *verdicts])
        unseal(store, starmap(Pair, product(selection.sources, selection.targets)))
        before = overrides.reopen(store, selection, reason)
    if not titles:
        left = "" if Status.DECLINED in selection.statuses else " Declined ones stay, unless you add --status declined."
        click.echo(
            (f"Reopened {_counted(before)}. The next run rechecks and posts them." if before else NO_MATCH) + left
        )
    elif not before:
        raise SettingsError(f"{' → '.join(pair)} is not in the store")
    elif before[0] in OPEN:
        click.echo(f"{' → '.join(pair)} is open already: it is {before[0]}.")
    else:
        click.echo(f"{' → '.join(pair)} was {before[0]}, and the next run may propose it again.")


def _selection(settings: "Settings", everything: bool, given: dict[str, tuple[Any, ...]]) -> "Selection":
    from storage.overrides import Selection

    if not everything and not any(given.values()):
        raise SettingsError("say which suggestions: --run, --source, --target, --worklist or --all")
    names_a_section = click.get_current_context().params["wiki"] not in (None, settings.wiki)
    if names_a_section and settings.worklist and not settings.talk and not given["venues"]:
        given = given | {"venues": (settings.worklist,)}
    spelt: dict[str, Any] = {
        name: [spelling for title in given.get(name, ()) for spelling in _spellings(title)]
        for name in ("sources", "targets", "venues", "users")
    }
    for side in ("source", "target"):
        if any(entry.startswith("@") or ":" in entry for entry in given[f"{side}s"]):
            spelt[f"{side}s"] += _members(settings, side, given[f"{side}s"])
    return Selection(_statuses(given.get("statuses", ())), given["runs"], **spelt)


def _members(settings: "Settings", side: str, entries: tuple[str, ...]) -> list[str]:
    """The articles of any category, template or file among the entries. Only the wiki or a dump can tell them."""
    from bot.inputs import open_pages
    from config.settings import ScopeSettings
    from miner.pages.scope import resolve_scope
    from miner.wikitext.site import Site

    if not (settings.wiki or settings.pages):
        if any(entry.startswith("@") or Site().namespace(entry) for entry in entries):
            raise SettingsError("a category, a template or a file needs --wiki, to look up its articles")
        return []
    chosen = ScopeSettings.model_validate({side: entries, "category_depth": settings.category_depth})
    scope = resolve_scope(chosen, open_pages(settings))
    return sorted(scope.source_names | scope.target_names)


def _statuses(typed: tuple[str, ...]) -> list[str]:
    if not {status.lower() for status in typed} <= set(Status):
        raise SettingsError(f"--status must be one of: {', '.join(Status)}")
    return [status.lower() for status in typed]


def _counted(statuses: list[Status]) -> str:
    return ", ".join(
        f"{count:,} that {'was' if count == 1 else 'were'} {one}" for one, count in Counter(statuses).items()
    )


def _spellings(title: str) -> list[str]:
    """As typed, and with a capital. The store doesn't know if its wiki capitalises titles."""
    from miner.wikitext.site import Site

    return [Site(capitalises=capitalises).title(title) for capitalises in (False, True)]


def _as_stored(store: "WikiStore", source: str, target: str) -> Pair:
    typed, capitalised = map(Pair, _spellings(source), _spellings(target))
    if not all(typed):
        raise SettingsError("give the titles of the source and the target")
    return typed if typed in store.pairs_from([typed.source]) else capitalised


@click.command()
@click.argument("file", type=options.FILE)
@options.store
@options.with_settings
def backup(settings: "Settings", file: Path) -> None:
    """Copy the store to a new SQLite FILE, even during a run."""
    from storage.opening import back_up

    click.echo(f"Copied {back_up(settings.db, file)} to {file}")


@click.command()
@click.argument("file", type=options.FILE, required=False)
@options.store
@options.with_settings
def restore(settings: "Settings", file: Path | None) -> None:
    """Put a backup in the store's place: FILE, or else the newest.

    The store that it replaces is kept. The next run catches up from the wiki.
    """
    from storage.backups import Backups
    from storage.database import Database

    database = Database.at(settings.db, read_only=True)
    backups = Backups(database, settings.backup_dir)
    if not (file := file or next(iter(backups.files()), None)):
        raise StoreError(f"{backups.folder} has no backup of {database.name}: name a file")
    replaced = backups.restore(file)
    click.echo(f"Restored {database.name} from {file}" + (f". What it held is in {replaced}" if replaced else ""))
