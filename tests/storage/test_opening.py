import logging
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from config.errors import DesirelinesError, StoreError, TemporaryError
from storage import migrations, schema
from storage.database import Database
from storage.opening import open_store
from storage.wiki import WikiStore
from tests.storage.conftest import PASSWORD
from tests.storage.samples import add, proposal, sql

MODES = ["read", "preview", "write", "create"]


def execute(location, *statements):
    database = Database.at(location, read_only=False)
    with database.writing() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
        tables = inspect(connection).get_table_names()
    database.engine.dispose()
    return tables


def test_the_migrations_build_the_schema(database):
    assert migrations.versions()[0] == schema.VERSION
    # MariaDB reports JSON as the text that it is stored as.
    options = {"compare_type": bool(database.file)}
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), schema.metadata) == []


def test_an_interrupted_first_migration_is_finished(database, location):
    execute(location, "DELETE FROM alembic_version", "DROP TABLE bookmarks")
    with open_store(location, "create") as again:
        assert WikiStore.register(again, "w", "w").bookmarks() == {}


@pytest.mark.parametrize("mode", MODES)
def test_a_newer_store_is_refused_untouched(database, location, mode):
    execute(location, "UPDATE alembic_version SET version_num = '9999'")
    before = database.file and database.file.read_bytes()
    with pytest.raises(StoreError, match="newer version"), open_store(location, mode):
        pass
    assert before == (database.file and database.file.read_bytes())
    assert sql(database, "SELECT * FROM alembic_version") == [("9999",)]


@pytest.mark.parametrize("table", ["recipes", "runs", "alembic_version"])
def test_another_programs_database_is_refused_untouched(location, table):
    execute(location, f"CREATE TABLE {table} (version_num TEXT)", f"INSERT INTO {table} VALUES ('0001')")
    with pytest.raises(StoreError, match="not a desirelines store"), open_store(location, "create"):
        pass
    assert execute(location) == [table]


@pytest.mark.parametrize("content", [b"source\ttarget\n" * 100, b"x"])
def test_a_file_that_is_no_database_is_refused_untouched(tmp_path, content):
    (tmp_path / "notes.txt").write_bytes(content)
    with pytest.raises(StoreError, match=r"notes\.txt: .*not a"), open_store("notes.txt", "create"):
        pass
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]


def test_a_missing_folder_is_made():
    with open_store("new/x.sqlite", "create"):
        assert Path("new/x.sqlite").is_file()


def test_reading_creates_nothing(location, tmp_path):
    with open_store(location, "preview") as database:
        assert WikiStore.find(database, "anywhere").watched() == []
    for mode in ("read", "write"):
        with pytest.raises(StoreError, match="no store yet"), open_store(location, mode):
            pass
    assert list(tmp_path.iterdir()) == []
    assert execute(location) == []


def test_a_reader_cannot_write(store, location):
    with open_store(location, "read") as database, pytest.raises(StoreError, match=r"(?i)read.?only"):
        WikiStore(database, store.wiki_id).start_run()


@pytest.mark.parametrize(
    "url",
    [
        "mysql://tool:{0}@localhost/db?unix_socket=/no/such/socket",
        "mysql://tool@localhost/db?unix_socket=/no/such/socket&password={0}",
        "mysql://tool:x@{0}@localhost/db",
        "mysql://tool:{0}/db",
        "mysql://tool:{0}@localhost",
        "postgresql://tool:{0}@localhost/db",
        "mysql:/tool:{0}@localhost/db",
        "my-tool:{0}@localhost/db",
        "/from/a/settings/file/my.tool:{0}@localhost/db",
        " mysql://tool:{0}@localhost/db",
        "'mysql://tool:{0}@localhost/db'",
        "mysql//tool:{0}@localhost/db",
        "t:{0}@localhost/db",
        "my-tool:{0}/db",
        "host=localhost;password={0}",
        "sqlite://tool:{0}@localhost/db",
        "mysql://{0}@localhost/db?unix_socket=/no/such/socket",
        "mysql://tool;{0}@localhost/db?unix_socket=/no/such/socket",
        "mysql://tool@localhost/{0}?unix_socket=/no/such/socket",
        "mysql://tool@localhost/db?unix_socket=/no/such/socket&{0}=1",
        "mysql://tool@localhost/db?unix_socket=/no/such/socket&connect_timeout={0}",
        "mysql://tool@localhost/db&password={0}",
    ],
)
def test_no_error_shows_a_password(url):
    with pytest.raises(DesirelinesError) as caught, open_store(url.format(PASSWORD), "create"):
        pass
    assert PASSWORD not in str(caught.value) and list(Path().iterdir()) == []


def test_the_servers_own_words_show_no_misplaced_password(mariadb):
    with (
        pytest.raises(StoreError, match="name or password") as caught,
        open_store(mariadb().replace("l:o", "lo"), "read"),
    ):
        pass
    assert PASSWORD not in str(caught.value)


def test_one_run_at_a_time_for_each_wiki(database, location):
    with open_store(location, "create") as other:
        with database.lock("enwiki"), other.lock("dewiki"), pytest.raises(TemporaryError, match="another run"):
            other.lock("enwiki").__enter__()
        with other.lock("enwiki", wait=5):
            pass


def test_a_run_leaves_only_the_store_and_one_hidden_lock(tmp_path):
    with open_store(str(tmp_path / "store.sqlite"), "create") as database, database.lock("enwiki"):
        pass
    lock, store = sorted(file.name for file in tmp_path.iterdir())
    assert store == "store.sqlite"
    assert lock.startswith(".store.sqlite.")


def test_a_long_query_delays_a_run_at_most(store, location, caplog):
    caplog.set_level(logging.INFO)
    with open_store(location, "read") as reader:
        writer = threading.Thread(target=add, args=[store, proposal()])
        with reader.reading() as query:
            assert query.exec_driver_sql("SELECT COUNT(*) FROM suggestions").scalar() == 0
            writer.start()
            while writer.is_alive() and "Waiting for another program" not in caplog.text:
                writer.join(0.05)
        writer.join()
        assert sql(reader, "SELECT COUNT(*) FROM suggestions") == [(1,)]


def test_patience_has_an_end():
    with open_store("s.sqlite", "create") as database, closing(sqlite3.connect("s.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        database.patience_seconds = 0
        with pytest.raises(TemporaryError, match="locked for too long"):
            WikiStore.find(database, "w")


def test_a_writer_killed_in_mid_transaction_leaves_a_readable_store():
    with open_store("s.sqlite", "create") as database:
        add(WikiStore.register(database, "w", "w"), proposal())
    spill = "PRAGMA cache_size = 1; BEGIN; UPDATE proposals SET status = 'x', why = hex(randomblob(1000000));"
    script = f"import os, sqlite3; c = sqlite3.connect('s.sqlite'); c.executescript({spill!r}); os._exit(1)"
    subprocess.run([sys.executable, "-c", script], check=False)
    assert Path("s.sqlite-journal").exists()  # and so not WAL, which NFS would corrupt
    with open_store("s.sqlite", "read") as database:
        assert sql(database, "SELECT status FROM suggestions") == [("queued",)]


@pytest.mark.parametrize("path", ["ann@work/store.sqlite", "at 12:00.db", "sqlite:///a=b"])
def test_an_unusual_path_is_still_a_path(path):
    with open_store(path, "create") as database:
        assert database.file.is_file()
