"""Dated backups, and the ways back from one."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import delete

from bot.cli.main import cli
from config.errors import StoreError, TemporaryError
from storage.backups import Backups
from storage.database import Database
from storage.opening import open_store
from storage.records import Status
from storage.schema import metadata
from storage.wiki import WikiStore
from tests.storage.samples import add, change, proposal, sql
from tests.storage.test_upgrade import old_store, views


@pytest.fixture
def backups(store):
    add(store, proposal(1, "Résumé 🦦"), proposal(2))
    change(store, proposal(2), status=Status.EXPIRED, reason='a "quoted" \\ word')
    return Backups(store.database, None)


def restore(location, *file):
    return CliRunner().invoke(cli, ["restore", *map(str, file), "--db", location], catch_exceptions=False).output


def test_each_day_has_one_and_the_oldest_go(backups, store, monkeypatch):
    backups.take(1)
    backups.files()[0].rename(kept := backups.folder / "mine-2020-01-01.sqlite")
    for hours in range(0, 120, 12):
        monkeypatch.setattr("storage.backups.now", lambda hours=hours: datetime(2030, 1, 1) + timedelta(hours=hours))
        add(store, proposal(10 + hours))
        backups.take(3)
    assert [file.stem[-10:] for file in backups.files()] == ["2030-01-05", "2030-01-04", "2030-01-03"]
    assert set(backups.folder.iterdir()) == {kept, *backups.files()} and backups.folder.stat().st_mode & 0o77 == 0
    with open_store(str(backups.files()[0]), "read") as newest:
        assert sql(newest, "SELECT COUNT(*) FROM suggestions") == [(12,)]


def test_restoring_brings_everything_back_and_can_be_undone(backups, store, location, monkeypatch):
    before, proposals = views(store.database), store.watched()
    backups.take(1)
    add(store, proposal(3))
    later = views(store.database)
    replaced = restore(location).split("What it held is in ")[1].strip()
    with open_store(location, "write") as database:
        restored = WikiStore(database, store.wiki_id)
        assert (views(database), restored.watched()) == (before, proposals)
        add(restored, proposal(4))
    monkeypatch.setattr("storage.backups.now", lambda: datetime(2030, 1, 1))
    restore(location, replaced)
    with open_store(location, "read") as database:
        assert views(database) == later


def test_a_first_releases_backup_can_be_restored(location):
    old_store("old.sqlite")
    assert "What it held" not in restore(location, "old.sqlite")
    with open_store(location, "read") as database:
        assert sql(database, "SELECT COUNT(*) FROM verdicts") == [(4,)]


def test_only_a_store_that_holds_nothing_starts_from_its_backup(backups, store):
    backups.take(1)
    add(store, proposal(3))
    backups.restore_if_lost()
    assert len(store.watched()) == 3
    with store.database.writing() as connection:
        for table in reversed(metadata.sorted_tables):
            connection.execute(delete(table))
    backups.restore_if_lost()
    assert len(store.watched()) == 2


def test_what_is_no_backup_or_comes_during_a_run_replaces_nothing(backups, store, location):
    before = views(store.database)
    with pytest.raises(StoreError, match="has no backup"):
        restore(location)
    Path("notes.txt").write_text("Not a store.\n" * 99)
    for file in ("notes.txt", "missing.sqlite"):
        with pytest.raises(StoreError, match=file):
            restore(location, file)
    backups.take(1)
    with store.database.lock("en.wiki.example/w/api.php"), pytest.raises(TemporaryError, match="another run"):
        restore(location)
    with open_store(location, "read") as database:
        assert views(database) == before


@pytest.mark.parametrize("location", ["store.sqlite"])
def test_a_damaged_store_spoils_no_backup_and_is_replaced(backups, location):
    backups.take(1)
    with closing(sqlite3.connect(location)) as file:
        [(page,)] = file.execute("SELECT rootpage FROM sqlite_master WHERE name = 'changes'")
        [(size,)] = file.execute("PRAGMA page_size")
    with Path(location).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with pytest.raises(StoreError, match=r"damaged|malformed"):
        Backups(Database.at(location, read_only=True), None).take(1)
    Path(location).write_text("Not even a database.")
    replaced = restore(location).split("What it held is in ")[1].strip()
    assert Path(replaced).read_text() == "Not even a database."
    with open_store(location, "read") as database:
        assert sql(database, "SELECT COUNT(*) FROM history") == [(3,)]


def test_stores_of_one_name_can_share_a_folder():
    for place in ("a/store.sqlite", "b/store.sqlite"):
        with open_store(place, "create") as database:
            backups = Backups(database, Path("shared"))
            assert backups.files() == []
            backups.take(1)
    assert len(list(Path("shared").iterdir())) == 2
