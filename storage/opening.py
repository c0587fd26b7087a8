"""Opens or copies a store, after making sure that it is one and that this version understands it."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Literal

from sqlalchemy import URL, Connection, String, cast, column, insert, inspect, select, table

from config.errors import StoreError
from storage.database import Database, explained, file_url
from storage.schema import DROPPED_TABLES, VERSION, metadata, proposals

Mode = Literal["read", "preview", "write", "create"]
ROWS_AT_ONCE = 10_000


@contextmanager
def open_store(location: str | URL, mode: Mode) -> Iterator[Database]:
    """`read` and `write` need a store that exists. `preview` reads too, but takes a missing store for an empty one.

    Writers upgrade an older store. Readers leave it as it is, and get an upgraded copy.
    """
    read_only = mode in ("read", "preview")
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database.at(location, read_only=read_only)))
        version = _version(database, needed=mode in ("read", "write"))
        if version != VERSION and read_only:
            file = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="desirelines-")), "store.sqlite")
            if version:
                _copy(database, file, version)
            database = stack.enter_context(_stand_in(database, file))
        if version != VERSION:
            _upgrade(database, VERSION)
        yield database


def back_up(location: str, destination: Path) -> str:
    """Copies a store as it is into a new SQLite file. Returns the store's name."""
    with closing(Database.at(location, read_only=True)) as database:
        if destination.exists():
            raise StoreError(f"{destination}: this exists already; name a new file")
        write_copy(database, destination)
    return database.name


def write_copy(database: Database, file: Path) -> None:
    """The file appears whole and sound, or not at all."""
    version = _version(database, needed=True)
    with explained(str(file)), tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        unfinished = Path(folder, file.name)
        _copy(database, unfinished, str(version))
        with _stand_in(database, unfinished) as copy:
            copy.check_integrity()
        unfinished.replace(file)


def copy_rows(old: Connection, new: Connection) -> None:
    """Between stores of one version, of either kind."""
    for name in (one.name for one in metadata.sorted_tables if inspect(new).has_table(one.name)):
        plain = table(name, *(column(one["name"]) for one in inspect(new).get_columns(name)))
        as_text = select(*(cast(cell, String) if cell.name.endswith("_at") else cell for cell in plain.c))
        for rows in old.execute(as_text.execution_options(yield_per=ROWS_AT_ONCE)).partitions():
            new.execute(insert(plain), [dict(zip(plain.c.keys(), row, strict=True)) for row in rows])


def _copy(database: Database, file: Path, version: str) -> None:
    if database.file:
        with database.reading() as connection, closing(sqlite3.connect(file)) as pages:
            connection.connection.backup(pages)
        return
    with closing(Database.at(file_url(file), read_only=False)) as copy:
        _upgrade(copy, version)
        with copy.writing() as new, database.reading() as old:
            copy_rows(old, new)


def _stand_in(database: Database, file: Path) -> closing[Database]:
    """A copy's errors name the store, since nobody knows the temporary file."""
    copy = Database.at(file_url(file), read_only=False)
    copy.name = database.name
    return closing(copy)


def _version(database: Database, *, needed: bool) -> str | None:
    version = _stored_version(database)
    if version is None and needed:
        raise StoreError(f"{database.name}: there is no store yet; `desirelines run` makes one")
    if version not in (None, VERSION):
        from storage import migrations

        if version not in migrations.versions():
            raise StoreError(f"{database.name}: a newer version of desirelines wrote this store; upgrade desirelines")
    return version


def _stored_version(database: Database) -> str | None:
    """The store's version, or None where there is no store yet and one may be made."""
    if database.file and not database.file.exists():
        return None
    if database.file and database.file.stat().st_size == 1:  # SQLite would take it for empty, and overwrite it.
        raise StoreError(f"{database.name}: file is not a database")
    with database.reading() as connection:
        tables = set(inspect(connection).get_table_names())
        version: str | None = None
        if "alembic_version" in tables:
            version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    unfinished = not tables or (
        "alembic_version" in tables and tables <= {"alembic_version", *metadata.tables, *DROPPED_TABLES}
    )
    if not (proposals.name in tables if version else unfinished):
        raise StoreError(f"{database.name}: this database is not a desirelines store")
    return version


def _upgrade(database: Database, version: str) -> None:
    from storage import migrations

    # In MariaDB, no transaction covers changes to tables.
    alone = nullcontext() if database.file else database.lock("the tables", wait=600)
    with alone, database.writing() as connection:
        migrations.upgrade(connection, version)
