"""The overview of a store."""

import json

from bot.output.reports.table import Column, Table, print_report
from config.settings import Settings
from storage.opening import open_store
from storage.overrides import stored_wiki
from storage.records import Status
from storage.reports import Overview, overviews


def print_status(settings: Settings, output_format: str) -> None:
    with open_store(settings.db, "read") as database:
        wikis = overviews(database, stored_wiki(database, settings.wiki).wiki_id if settings.wiki else None)
    if output_format == "json":
        print(json.dumps({wiki.wiki: _plain(wiki) for wiki in wikis}, indent=2, ensure_ascii=False, default=str))
    else:
        print_report(_suggestions(wikis), _runs(wikis))


def _plain(wiki: Overview) -> dict[str, object]:
    runs = [run._asdict() for run in wiki.runs]
    return {"statuses": wiki.statuses, "acceptance": wiki.acceptance, "clicks": wiki.clicks, "runs": runs}


def _suggestions(wikis: list[Overview]) -> Table:
    return Table(
        "Suggestions",
        [
            Column("Wiki"),
            *(Column(status.capitalize(), ",") for status in Status),
            Column("Acceptance", ".0%"),
            Column("Clicks gained", ","),
        ],
        [(wiki.wiki, *wiki.statuses.values(), wiki.acceptance, wiki.clicks) for wiki in wikis],
    )


def _runs(wikis: list[Overview]) -> Table:
    return Table(
        "Last runs",
        [Column("Wiki"), Column("Started (UTC)"), Column("Exit code", "d"), Column("Summary")],
        [
            (wiki.wiki, str(run.started_at), run.exit_code, run.summary or "Still running, or killed")
            for wiki in wikis
            for run in wiki.runs
        ],
    )
