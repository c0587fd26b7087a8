"""Connections, transactions and locks, for SQLite and MariaDB alike."""

import json
import logging
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from config.errors import SettingsError, StoreError, TemporaryError

log = logging.getLogger(__name__)

URL_FORM = "mysql://user:password@host/database"
URL_LIKE = re.compile(r":.*@|(?:(?<!^[A-Za-z]):|@|=)(?!.*\.(?:sqlite3?|db)$)", re.DOTALL)
CONNECTION_FAULTS: dict[object, str] = {
    1044: "MariaDB denies this user access to that database",
    1045: "MariaDB refused the user's name or password",
    1049: "MariaDB has no database of that name: create it first",
    2003: "no MariaDB server answers at that address",
}

POSTING = "{}, posting"
"""With a wiki's address, the lock that every run holds. The daily one first takes that of the address alone."""

_to_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


class Database:
    def __init__(self, engine: Engine, name: str, file: Path | None = None) -> None:
        self.engine = engine
        self.name = name
        """Fit to print: it holds no password."""
        self.file = file
        """None for a database on a server."""
        self.patience_seconds = 1800
        """How long to wait for another program's query or transaction."""

    @classmethod
    def at(cls, location: str | URL, *, read_only: bool) -> "Database":
        url = location if isinstance(location, URL) else _parse(location)
        if url.get_backend_name() == "sqlite":
            file = Path(url.database or "").expanduser()
            engine = create_engine(url, creator=partial(_connect, file, read_only), json_serializer=_to_json)
            return cls(engine, str(file), file)
        try:
            engine = create_engine(
                url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"}),
                connect_args={"init_command": "SET SESSION TRANSACTION READ ONLY"} if read_only else {},
                pool_pre_ping=True,
                json_serializer=_to_json,
            )
            engine.connect().close()
        except (DBAPIError, OSError, TypeError, ValueError) as error:
            # Until the server accepts them, any part of the URL may be a misplaced password, and errors quote them.
            code = error.orig.args[0] if isinstance(error, DBAPIError) and error.orig else None
            raise StoreError(f"db: {CONNECTION_FAULTS.get(code, 'MariaDB cannot be opened with this URL')}") from None
        return cls(engine, f"the MariaDB database {url.database}")

    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view. Keep it short: in SQLite, writers wait for it."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing. SQLite's lock is taken first, so that no reader can make the commit fail."""
        return self._transaction("BEGIN EXCLUSIVE")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def lock(self, purpose: str, *, wait: int = 0) -> Iterator[None]:
        """Keeps out other processes with the same purpose. It ends with the process, however that ends."""
        name = sha256(f"{self.engine.url.database if not self.file else ''}/{purpose}".encode()).hexdigest()[:12]
        busy = TemporaryError(f"{self.name}: another run is at work on {purpose}")
        with ExitStack() as held:
            with explained(self.name):
                if self.file:
                    # The file stays, since removing it could let two runs in.
                    store = self.file.resolve()
                    try:
                        held.enter_context(FileLock(store.with_name(f".{store.name}.{name}.lock"), timeout=wait))
                    except Timeout:
                        raise busy from None
                else:
                    connection = held.enter_context(self.engine.connect())
                    held.callback(connection.invalidate)  # Closing the connection frees its lock.
                    connection.exec_driver_sql("SET SESSION wait_timeout = 86400")
                    if not connection.scalar(select(func.get_lock(f"desirelines-{name}", wait))):
                        raise busy
                    connection.commit()
            yield

    def check_integrity(self) -> None:
        """For a SQLite file, whose damaged pages are copied without complaint."""
        with self.reading() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise StoreError(f"{self.name}: the file is damaged")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with explained(self.name), self.engine.begin() as connection:
            if self.file:
                self._wait_for_turn(connection, begin)
            yield connection

    def _wait_for_turn(self, connection: Connection, begin: str) -> None:
        """Waits in short spells, because SQLite's own waiting is deaf to signals."""
        deadline, warned = time.monotonic() + self.patience_seconds, False
        while True:
            try:
                connection.exec_driver_sql(begin)
                connection.exec_driver_sql("PRAGMA schema_version").close()  # A plain BEGIN locks at its first read.
                return
            except OperationalError as error:
                if getattr(error.orig, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                    raise
            connection.connection.rollback()
            if time.monotonic() > deadline:
                raise TemporaryError(f"{self.name}: another program has kept the store locked for too long")
            if not warned:
                log.info("Waiting for another program to finish with %s", self.name)
                warned = True


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turns the failures of a database or a file into errors that name it."""
    try:
        yield
    except DBAPIError as error:
        cause = error.orig.args[-1] if error.orig and error.orig.args else "the database failed"
        raise StoreError(f"{name}: {cause}") from None
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"{name}: {getattr(error, 'strerror', error)}") from None


def file_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def _parse(location: str) -> URL:
    """No message quotes the value. What could be a mistyped URL is never taken for a path, which would be shown."""
    if not re.match(r"[\w+]{2,}://", location):
        if URL_LIKE.search(location):
            raise SettingsError(f"db: write a URL as {URL_FORM}, or an unusual path as sqlite:///path")
        return URL.create("sqlite", database=location)
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise SettingsError(f"db: this is neither a file's path nor a URL such as {URL_FORM}") from None
    if url.get_backend_name() == "sqlite" and url.database and not (url.host or url.username or url.query):
        return url
    if url.get_backend_name() not in ("mysql", "mariadb"):
        raise SettingsError("db: the store must be a SQLite file or a MariaDB database")
    if location.count("@") > 1 or not re.fullmatch(r"[\w$-]+", url.database or ""):
        raise SettingsError(f"db: write it as {URL_FORM}, with %40 for an @ in the password")
    return url


def _connect(file: Path, read_only: bool) -> sqlite3.Connection:
    if not read_only:
        file.parent.mkdir(parents=True, exist_ok=True)
    # The default rollback journal is kept, since WAL is unsafe on NFS. Readers open the file "rw", which never
    # creates it, so that they can roll back what a killed writer left.
    address = f"{file.absolute().as_uri()}?mode={'rw' if read_only else 'rwc'}"
    connection = sqlite3.connect(address, uri=True, timeout=2, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute(f"PRAGMA query_only = {read_only}")
    return connection
