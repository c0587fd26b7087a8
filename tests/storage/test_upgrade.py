"""What each release wrote carries on: its store, its worklist, its talk posts and its journal."""

import json
from pathlib import Path

import pytest
from sqlalchemy import column, insert, inspect, table

from bot.run.session import preview_job
from bot.venues.worklist.render import FORMAT
from bot.venues.worklist.sheet import format_of, rows_of
from storage import migrations
from storage.database import Database
from storage.opening import back_up, open_store
from storage.outcomes import statistics
from storage.overrides import stored_wiki
from tests.bot.run.harness import ARCHIVE, STATISTICS, WORKLIST, Bot
from tests.storage.samples import sql

pytestmark = pytest.mark.in_memory

RELEASE, SECOND_RELEASE = (
    list(map(json.loads, Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()))
    for name in ("release_0_1.jsonl", "release_0_2.jsonl")
)
JOURNAL = "User:TestBot/Journal"
NEWER_ARCHIVE = f"{WORKLIST}/Archive 2"
VIEWS = ["suggestions", "history", "monthly_clicks", "run_log"]


def old_store(location, release=RELEASE, version="0001", kind="table"):
    database = Database.at(location, read_only=False)
    with database.writing() as connection:
        migrations.upgrade(connection, version)
        for line in (line for line in release if kind in line):
            connection.execute(insert(table(line[kind], *map(column, line["row"]))), line["row"])
    return database


def replay(release, wiki):
    for edit in (line["edit"] for line in release if "edit" in line):
        wiki.person(edit["user"]).edit(edit["title"], edit["text"], edit["summary"])
    assert wiki.history(edit["title"])[-1]["revid"] == edit["revision"]


def move_to(wiki, database):
    with database.writing() as connection:
        connection.exec_driver_sql(f"UPDATE wikis SET address = '{wiki.api_url.removeprefix('http://')}'")


def views(database):
    with database.reading() as connection:
        results = [connection.exec_driver_sql(f"SELECT * FROM {view}") for view in VIEWS]
        return [(list(result.keys()), sorted(tuple(map(str, row)) for row in result)) for result in results]


@pytest.mark.parametrize(
    ("reached", "noted"), [("0001", "0001"), ("0002", "0002"), ("0003", "0001"), ("0003", "0002"), ("0005", "0002")]
)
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


def test_the_clicks_that_were_counted_go_to_their_list(location):
    old_store(location, SECOND_RELEASE, "0003")
    with open_store(location, "write") as database:
        assert statistics(stored_wiki(database, None)).months[WORKLIST, "2020-02"].clicks == 70


def test_reading_and_copying_leave_an_old_store_as_it_is(location):
    old = old_store(location)
    back_up(location, Path("copy.sqlite"))
    for place in (location, "copy.sqlite"):
        with open_store(place, "read") as database:
            assert sql(database, "SELECT COUNT(*) FROM verdicts") == [(4,)]
            assert len(stored_wiki(database, None).watched()) == 10
        assert sql(Database.at(place, read_only=True), "SELECT * FROM alembic_version") == [("0001",)]
    old.engine.dispose()


def test_a_run_carries_on_and_corrects_the_record(some_wiki):
    bot = Bot(some_wiki, sources=6, limit=1, retire_days=0)
    replay(RELEASE, some_wiki)
    move_to(some_wiki, old_store(str(bot.db)))
    full = some_wiki.text(ARCHIVE)
    some_wiki.person("TestBot").edit(NEWER_ARCHIVE, full.partition("\n|- ")[0] + "\n|}")
    bot.write_on(bot.pairs[7], "{{not done}} wrong target")
    some_wiki.human.append(f"Talk:{bot.pairs[8][0]}", f"\n:Not done for {bot.pairs[8][1]}. ~~~~")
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
    converted = some_wiki.text(ARCHIVE)
    assert format_of(converted) == FORMAT and [row.key for row in rows_of(converted)] == [
        row.key for row in rows_of(full)
    ]
    assert "'''20%'''" in some_wiki.text(STATISTICS)
    bot.check(words=["too common", "Is this the right sense?", "wrong target"], revived=True)
    assert "0 edits" in bot.run()


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_second_releases_store_loses_only_its_queue(location, interrupted):
    old = old_store(location, SECOND_RELEASE, "0003")
    before = views(old)
    assert sql(old, "SELECT COUNT(*) FROM journal_queue") == [(1,)]
    with old.writing() as connection:
        connection.exec_driver_sql(f"INSERT INTO sealed_pairs VALUES (1, '{'a' * 32}')")
        if interrupted:
            connection.exec_driver_sql("DROP TABLE journal_queue")
    with open_store(location, "write") as database:
        assert views(database) == before and not inspect(database.engine).has_table("journal_queue")
        assert sql(database, "SELECT seal FROM sealed_pairs") == [("a" * 32,)]


@pytest.fixture
def upgraded(some_wiki):
    bot = Bot(some_wiki, limit=1)
    replay(SECOND_RELEASE, some_wiki)
    return bot


@pytest.mark.parametrize("store", ["table", "backup", None], ids=["whole", "old backup", "lost"])
def test_the_journal_is_read_and_never_written(upgraded, store, capsys):
    bot, wiki = upgraded, upgraded.wiki
    if store:
        move_to(wiki, old_store(str(bot.db), SECOND_RELEASE, "0003", store))
    wiki.anonymous.edit(JOURNAL, wiki.text(JOURNAL).replace('"withdrawn"', '"posted"'))
    history, statistics = wiki.history(JOURNAL), wiki.text(STATISTICS)
    # The operator declined the last pair after the last run, so only the store itself knows.
    new = [bot.pairs[5], *[bot.pairs[7]] * (store != "table")]
    preview_job(bot.settings(limit=0), "csv", print)
    shown = capsys.readouterr().out
    assert [pair for pair in bot.pairs if pair[1] in shown] == new
    bot.run(limit=0)
    assert [bot.verdict(pair)[::2] for pair in bot.pairs[:7]] == [
        ("accepted", "Human"),
        ("declined", "Human"),
        ("declined", "(operator)"),
        ("withdrawn", "(operator)"),
        ("posted", ""),
        ("posted", ""),
        ("declined", "(operator)"),
    ]
    assert bot.verdict(bot.pairs[1])[1] == "too common" and bot.listed() == [bot.pairs[4], *new]
    assert bot.sql("SELECT month, clicks FROM monthly_clicks") == [("2020-02", 70)]
    assert (wiki.history(JOURNAL), wiki.text(f"{STATISTICS} 2")) == (history, None)
    assert "'''70''' times" in statistics and "'''70''' times" in wiki.text(STATISTICS)
    wiki.admin.delete(JOURNAL)
    assert "0 edits" in bot.run(limit=0) and bot.sql("SELECT * FROM sealed_pairs") == []


def test_a_pair_that_is_known_only_by_its_seal_can_be_reopened(upgraded):
    upgraded.run()
    assert "was declined" in upgraded.operator("reopen", *upgraded.pairs[6])
    upgraded.run(limit=0)
    assert upgraded.listed() == upgraded.pairs[4:]


def test_a_journal_that_is_out_of_date_is_caught_up_with(upgraded):
    bot = upgraded
    bot.run(limit=2)
    bot.operator("withdraw", "--all")
    bot.run()
    bot.wiki.human.move(JOURNAL, "Project:Elsewhere")
    bot.lose_store()
    bot.run(limit=0)
    assert (bot.having("withdrawn"), bot.listed()) == (sorted(bot.pairs[3:6]), [bot.pairs[7]])
