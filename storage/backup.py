"""Copies a store, as it is at one moment, into a new SQLite file that is itself a store."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import insert, select

from config.errors import StoreError
from storage.database import Database
from storage.opening import open_store
from storage.schema import metadata

ROWS_AT_ONCE = 10_000


def back_up(database: Database, destination: Path) -> None:
    """The file appears whole or not at all, and never replaces another."""
    if destination.exists():
        raise StoreError(f"{destination}: this exists already; name a new file")
    try:
        with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".backup-") as folder:
            draft = Path(folder, destination.name)
            (_copy_pages if database.file else _copy_rows)(database, draft)
            draft.rename(destination)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"{destination}: {getattr(error, 'strerror', error)}") from None


def _copy_pages(database: Database, file: Path) -> None:
    with database.reading() as connection, closing(sqlite3.connect(file)) as copy:
        connection.connection.backup(copy)


def _copy_rows(database: Database, file: Path) -> None:
    with open_store(str(file), "create") as copy, copy.writing() as new, database.reading() as old:
        for table in metadata.sorted_tables:
            for rows in old.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE)).partitions():
                new.execute(insert(table), [row._asdict() for row in rows])
