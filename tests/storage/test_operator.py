"""The operator's commands and the documented SQL, on every kind of store."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot.cli.main import cli
from config.errors import SettingsError
from miner.records import Pair
from storage import overrides, reports
from storage.opening import open_store
from storage.outcomes import accepted_links, record_clicks, statistics
from storage.records import Status, now
from storage.wiki import WikiStore
from tests.storage.samples import add, change, proposal, sql

DOCS = Path(__file__).parents[2] / "docs"
VIEWS = ["suggestions", "verdicts", "history", "monthly_clicks", "run_log"]
FORMULA = '=HYPERLINK("https://example.org","é")'


@pytest.fixture
def filled(store):
    posted = {"status": Status.POSTED, "posted_at": now()}
    basalt, otter, other = (
        proposal(1, "Organ Cliffs", "Basalt", **posted),
        proposal(2, "River Linn", "Otter", **posted),
        proposal(3, "+44 (band)", "Otter", **posted),
    )
    add(store, basalt, otter, other, proposal(4, "Tide", "Moon", reason="The talk page is protected"))
    change(store, basalt, status=Status.ACCEPTED)
    change(store, otter, status=Status.DECLINED, changed_by="Human", reason="Everyone knows it")
    change(store, other, status=Status.DECLINED, reason=FORMULA)
    record_clicks(store, "2026-12", [(accepted_links(store)[0][0], 55)])
    for run in range(1, 5):
        store.finish_run(run, 75 if run == 4 else 0, f"Run {run}")
    return store


def test_each_recipe_gives_the_right_rows(filled):
    recipes = dict(re.findall(r"(?ms)^-- (.*?)\n(.*?);$", (DOCS / "sql-and-python.md").read_text()))
    found = {name: sql(filled.database, query) for name, query in recipes.items()}
    assert [row[1] for row in found.pop("What became of a pair")] == ["posted", "accepted"]
    assert [row[2:] for row in found.pop("Failed runs")] == [(75, "Run 4")]
    assert found == {
        "Acceptance by month": [("enwiki", f"{now():%Y-%m}", 3, 33)],
        "Acceptance by kind of evidence": [("enwiki", "clickstream", 3, 33)],
        "The most declined targets": [("enwiki", "Otter", 2)],
        "Clicks gained": [("enwiki", "2026-12", 1, 55, pytest.approx(40.5, abs=0.5))],
        "Why a pair was proposed": [("312 readers.", 0.8, "otters", "accepted", "")],
        "Why a pair wasn't proposed": [("Tide", "Moon", "queued", "The talk page is protected")],
    }


@pytest.mark.parametrize("view", VIEWS)
def test_the_docs_list_each_views_columns(database, view):
    [documented] = re.findall(rf"(?m)^\| `{view}` \|.*?\|(.*)\|$", (DOCS / "reference/store.md").read_text())
    with database.reading() as connection:
        columns = list(connection.exec_driver_sql(f"SELECT * FROM {view}").keys())
    assert columns == ["wiki", *re.findall(r"`(\w+)`", documented)]


def test_status(filled, location, desirelines):
    overview = json.loads(desirelines("status", "--db", location, "--format", "json").stdout)["enwiki"]
    assert (overview["statuses"]["declined"], overview["acceptance"], overview["clicks"]) == (2, 1 / 3, 55)
    table = desirelines("status", "--db", location).stdout
    assert re.search(r"enwiki +1 +0 +1 +2 +0 +0 +0 +0 +33% +55", table)
    assert re.search(r"75 +Run 4", table)


def test_export_keeps_formulas_as_text(filled, location, desirelines):
    rows = list(csv.DictReader(io.StringIO(desirelines("export", "--db", location, "--status", "Declined").stdout)))
    assert [(row["source"], row["reason"]) for row in rows] == [
        ("River Linn", "Everyone knows it"),
        ("'+44 (band)", f"'{FORMULA}"),
    ]
    lines = list(map(json.loads, desirelines("export", "--db", location, "--format", "jsonl").stdout.splitlines()))
    assert [line["clicks"] for line in lines] == [55, 0, 0, 0]
    assert lines[2]["reason"] == FORMULA
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", lines[0]["posted_at"])


def test_export_batches_miss_no_row_and_keep_wikis_apart(filled, monkeypatch):
    monkeypatch.setattr(reports, "ROWS_AT_ONCE", 2)
    add(WikiStore.register(filled.database, "dewiki", "de.wiki.example"), proposal())
    for wiki, ids in [(None, [1, 2, 3, 4, 5]), (filled.wiki_id, [1, 2, 3, 4])]:
        assert [row[0] for rows in reports.suggestion_rows(filled.database, wiki, []) for row in rows] == ids


def test_decline_and_reopen_take_titles_as_typed(filled, location, desirelines):
    assert "was queued" in desirelines("decline", "tide", "Moon_", "--reason", "Far", "--db", location).stdout
    assert "was declined" in desirelines("reopen", "river_Linn", "otter", "--db", location).stdout
    assert "not in the store" in desirelines("reopen", "A", "B", "--db", location, code=2).stderr
    assert sql(
        filled.database, "SELECT source, status FROM suggestions WHERE changed_by = '(operator)' ORDER BY 1"
    ) == [
        ("River Linn", "queued"),
        ("Tide", "declined"),
    ]


def test_withdraw_and_reopen_take_filters(filled, location):
    def said(*arguments):
        return CliRunner().invoke(cli, [*arguments, "--db", location], catch_exceptions=False).output

    def having(status):
        return [
            row[0] for row in sql(filled.database, f"SELECT id FROM suggestions WHERE status = '{status}' ORDER BY id")
        ]

    add(filled, proposal(5, "Tide", "Sun"), proposal(6, "Ebb", "Sun", venue="talk"))
    for command in ("withdraw", "reopen"):
        with pytest.raises(SettingsError, match="say which"):
            said(command)
    for filters, ids in {
        "--run 5": [5, 6],
        "--source tide": [4, 5],
        "--all --target Sun --source Ebb --source Flood": [6],
        "--worklist talk": [6],
        "--all": [4, 5, 6],
    }.items():
        assert f"Withdrew {len(ids)} that" in said("withdraw", *filters.split())
        assert having("withdrawn") == ids
        said("reopen", *filters.split())
        assert (having("queued"), having("declined")) == ([4, 5, 6], [2, 3])
    assert "No suggestion matches" in said("withdraw", "--target", "Otter")
    assert "Reopened 1 that was declined" in said("reopen", "--user", "human")
    assert (having("declined"), having("accepted")) == ([3], [1])


def test_the_operators_declines_are_in_no_rate(filled):
    add(filled, proposal(5, status=Status.POSTED, posted_at=now()))
    for pair in (proposal(5).pair, Pair("Mistyped", "Title")):
        overrides.decline(filled, pair)
    assert reports.overviews(filled.database, None)[0].acceptance == 1 / 3
    finished = sum(month.finished.total() for month in statistics(filled).months.values())
    assert finished == len(sql(filled.database, "SELECT * FROM verdicts")) == 3


def test_a_backup_is_a_whole_store_and_replaces_no_file(filled, location, desirelines):
    desirelines("backup", "copy.sqlite", "--db", location)
    with open_store("copy.sqlite", "read") as copy:
        for view in VIEWS:
            query = f"SELECT COUNT(*), MAX(wiki) FROM {view}"
            assert sql(copy, query) == sql(filled.database, query)
    exports = [desirelines("export", "--db", db).stdout for db in ("copy.sqlite", location)]
    assert exports[0] == exports[1]
    assert "exists already" in desirelines("backup", "copy.sqlite", "--db", location, code=5).stderr


def test_looking_at_a_missing_store_makes_none(desirelines):
    assert "no store yet" in desirelines("status", code=5).stderr
    assert not list(Path().glob("*.sqlite*"))
