"""The store's suggestions as CSV or JSON lines."""

from collections.abc import Sequence

import polars as pl

from bot.output.frames import print_csv, print_jsonl
from config.errors import SettingsError
from config.settings import Settings
from storage.opening import open_store
from storage.overrides import stored_wiki
from storage.records import Status
from storage.reports import SUGGESTION_COLUMNS, suggestion_rows


def print_export(settings: Settings, statuses: Sequence[str], output_format: str) -> None:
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
