"""What the first release wrote carries on: its store, its worklist and its talk posts."""

import json
from pathlib import Path

import pytest
from sqlalchemy import column, insert, table

from bot.venues.worklist.render import FORMAT
from bot.venues.worklist.sheet import format_of, rows_of
from storage import migrations
from storage.database import Database
from storage.opening import back_up, open_store
from storage.overrides import stored_wiki
from tests.bot.run.harness import ARCHIVE, STATISTICS, WORKLIST, Bot
from tests.storage.samples import sql

RELEASE = list(map(json.loads, Path(__file__).with_name("release_0_1.jsonl").read_text(encoding="utf-8").splitlines()))
NEWER_ARCHIVE = f"{WORKLIST}/Archive 2"
VIEWS = ["suggestions", "history", "monthly_clicks", "run_log"]


def old_store(location):
    database = Database.at(location, read_only=False)
    with database.writing() as connection:
        migrations.upgrade(connection, "0001")
        for line in (line for line in RELEASE if "table" in line):
            connection.execute(insert(table(line["table"], *map(column, line["row"]))), line["row"])
    return database


def views(database):
    with database.reading() as connection:
        results = [connection.exec_driver_sql(f"SELECT * FROM {view}") for view in VIEWS]
        return [(list(result.keys()), sorted(tuple(map(str, row)) for row in result)) for result in results]


@pytest.mark.parametrize(("reached", "noted"), [("0001", "0001"), ("0002", "0002"), ("0003", "0001"), ("0003", "0002")])
def test_the_views_keep_their_columns_and_rows(location, reached, noted):
    """An upgrade that was interrupted has got further than it has noted."""
    old = old_store(location)
    before = views(old)
    with old.writing() as connection:
        migrations.upgrade(connection, reached)
        connection.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{noted}'")
    with open_store(location, "write") as database:
        assert views(database) == before
        [decline] = [one.decline for one in stored_wiki(database, None).watched() if one.decline]
        assert (decline.by, decline.reason) == ("Human", "too common")


def test_reading_and_copying_leave_an_old_store_as_it_is(location):
    old = old_store(location)
    back_up(location, Path("copy.sqlite"))
    for place in (location, "copy.sqlite"):
        with open_store(place, "read") as database:
            assert sql(database, "SELECT COUNT(*) FROM verdicts") == [(4,)]
            assert len(stored_wiki(database, None).watched()) == 10
        assert sql(Database.at(place, read_only=True), "SELECT * FROM alembic_version") == [("0001",)]
    old.engine.dispose()


def test_a_run_carries_on_and_corrects_the_record(mediawiki):
    bot = Bot(mediawiki, sources=6, limit=1, retire_days=0)
    for edit in (line["edit"] for line in RELEASE if "edit" in line):
        mediawiki.person(edit["user"]).edit(edit["title"], edit["text"], edit["summary"])
    assert mediawiki.history(edit["title"])[-1]["revid"] == edit["revision"]
    with old_store(str(bot.db)).writing() as connection:
        connection.exec_driver_sql(f"UPDATE wikis SET address = '{mediawiki.api_url.removeprefix('http://')}'")
    full = mediawiki.text(ARCHIVE)
    mediawiki.person("TestBot").edit(NEWER_ARCHIVE, full.partition("\n|- ")[0] + "\n|}")
    bot.write_on(bot.pairs[7], "{{not done}} wrong target")
    mediawiki.human.append(f"Talk:{bot.pairs[8][0]}", f"\n:Not done for {bot.pairs[8][1]}. ~~~~")
    bot.run()
    assert bot.sql("SELECT status, changed_by FROM suggestions ORDER BY id") == [
        ("accepted", "Human"),
        ("declined", "Human"),
        ("posted", ""),  # marked done, with no link
        ("posted", ""),
        ("posted", ""),  # its article was blanked and restored
        ("posted", ""),
        ("reverted", "Admin"),
        ("declined", "Human"),
        ("declined", "(operator)"),
        ("declined", "Human"),
        ("posted", ""),
    ]
    assert (sorted(bot.listed(WORKLIST)), len(bot.listed(ARCHIVE) + bot.listed(NEWER_ARCHIVE))) == (
        sorted(bot.pairs[2:6]),
        3,
    )
    converted = mediawiki.text(ARCHIVE)
    assert format_of(converted) == FORMAT and [row.key for row in rows_of(converted)] == [
        row.key for row in rows_of(full)
    ]
    assert "'''20%'''" in mediawiki.text(STATISTICS)
    bot.check(words=["too common", "Is this the right sense?", "wrong target"], revived=True)
    assert "0 edits" in bot.run()
