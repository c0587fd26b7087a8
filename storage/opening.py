"""Opens a store, after making sure that it is one and that this version understands it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal

from sqlalchemy import inspect

from config.errors import StoreError
from storage.database import Database
from storage.schema import VERSION, metadata, proposals

Mode = Literal["read", "preview", "write", "create"]


@contextmanager
def open_store(location: str, mode: Mode) -> Iterator[Database]:
    """`read` and `write` need a store that exists. `preview` reads too, but takes a missing store for an empty one."""
    read_only = mode in ("read", "preview")
    database = Database.at(location, read_only=read_only)
    try:
        version = _version(database)
        if version is None and mode == "preview":
            database.engine.dispose()
            database = Database.in_memory()
            metadata.create_all(database.engine)
        elif version is None and mode != "create":
            raise StoreError(f"{database.name}: there is no store yet; `desirelines run` makes one")
        elif version != VERSION:
            _upgrade(database, version, read_only)
        yield database
    finally:
        database.engine.dispose()


def _version(database: Database) -> str | None:
    """None where a store may be made."""
    if database.file and not database.file.exists():
        return None
    if database.file and database.file.stat().st_size == 1:  # SQLite would take it for empty, and overwrite it.
        raise StoreError(f"{database.name}: file is not a database")
    with database.reading() as connection:
        tables = set(inspect(connection).get_table_names())
        version: str | None = None
        if "alembic_version" in tables:
            version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    unfinished = not tables or ("alembic_version" in tables and tables <= {"alembic_version", *metadata.tables})
    if not (proposals.name in tables if version else unfinished):
        raise StoreError(f"{database.name}: this database is not a desirelines store")
    return version


def _upgrade(database: Database, version: str | None, read_only: bool) -> None:
    from storage import migrations

    if version and version not in migrations.versions():
        raise StoreError(f"{database.name}: a newer version of desirelines wrote this store; upgrade desirelines")
    if read_only:
        raise StoreError(f"{database.name}: an older version wrote this store; `desirelines run` upgrades it")
    # In MariaDB, no transaction covers changes to tables.
    alone = nullcontext() if database.file else database.lock("the tables", wait=600)
    with alone, database.writing() as connection:
        migrations.upgrade(connection)
