from dataclasses import replace
from datetime import datetime
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import SettingsError, StoreError
from miner.records import Pair
from storage import outcomes, overrides
from storage.records import JUDGED, OPEN, Act, FilterWarned, HeldUntil, Key, Status, now
from storage.reports import VIEW_COLUMNS, look_up, suggestion_rows
from storage.wiki import WikiStore
from tests.storage.samples import add, change, proposal, sql

ANN = Act("Ann", datetime(2027, 1, 2), 7)
POSTED = {"status": Status.POSTED, "posted_at": now()}
TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=255)


def test_any_text_comes_back_as_it_went_in(store):
    numbers = count()

    @given(TEXT, TEXT, TEXT)
    def check(source, target, words):
        new = proposal(next(numbers), source, target, anchor=words, reason=words, posted_at=now())
        new = replace(new, decline=Act(source, now(), 7, words, "sense"), text_obstacle=words)
        add(store, new)
        assert store.by_keys([new.key]) == {new.key: new}
        assert new.pair in store.pairs_from([source])

    check()


def test_titles_that_differ_in_case_or_accents_stay_apart(store):
    titles = ["Resume", "Résumé", "RESUME", "🦦", "🦫"]
    add(store, *(proposal(number, title, "Otter") for number, title in enumerate(titles)))
    assert [list(store.pairs_from([title])) for title in titles] == [[Pair(title, "Otter")] for title in titles]
    assert sql(store.database, "SELECT source FROM suggestions WHERE source = 'Resume'") == [("Resume",)]


def test_every_change_of_status_is_recorded_and_nothing_else(store):
    add(store, proposal())
    posted = change(store, proposal(), status=Status.POSTED)
    rechecked = change(store, posted, revision=7)
    change(store, rechecked, status=Status.DECLINED, reason="too common", changed_by="Ann")
    assert sql(store.database, "SELECT wiki, status, reason, changed_by FROM history ORDER BY id") == [
        ("enwiki", "queued", "", ""),
        ("enwiki", "posted", "", ""),
        ("enwiki", "declined", "too common", "Ann"),
    ]
    [(source, target, status, kind, time)] = sql(
        store.database, "SELECT source, target, status, kind, changed_at FROM suggestions"
    )
    assert (source, target, status, kind) == ("Salt marsh", "Otter 1", "declined", "clickstream")
    assert len(str(time)) == len("2027-01-02 12:00:00")


def test_a_pair_is_stored_once_whatever_its_titles(store):
    add(store, proposal(status=Status.DECLINED))
    add(store, proposal(source="Saltmarsh"))
    assert sql(store.database, "SELECT source, status FROM suggestions") == [("Salt marsh", "declined")]


def test_a_save_is_all_or_nothing(store):
    with pytest.raises(StoreError):
        store.save(run=12345, versions=[(None, proposal())])
    assert store.watched() == []


def test_more_rows_than_fit_in_one_query(store):
    many = [replace(proposal(number, f"Page {number}"), key=Key(number, 1)) for number in range(5003)]
    add(store, *many)
    assert (
        len(store.by_keys([one.key for one in many]))
        == len(store.pairs_from([one.pair.source for one in many]))
        == 5003
    )


def test_watched_are_the_open_the_lately_finished_and_the_older_ones_in_turn(store, monkeypatch):
    monkeypatch.setattr("storage.wiki.OLDER_A_RUN", 2)
    add(store, *(proposal(number, status=status, link=ANN) for number, status in enumerate(Status)))
    assert [found.status for found in store.watched()] == [*OPEN, *JUDGED, "expired"]
    with store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE proposals SET changed_at = '2020-01-01 00:00:00'")
    turns = [store.start_run() and [found.status for found in store.watched()[2:]] for _ in range(5)]
    assert sorted(turns) == [[], [], [], ["declined", "reverted"], ["expired"]]


def test_a_change_that_is_undone_leaves_the_history(store):
    add(store, posted := proposal(**POSTED))
    accepted = change(store, posted, status=Status.ACCEPTED, link=ANN, changed_by="Ann")
    views = ("suggestions", "history", "verdicts")
    before = [sql(store.database, f"SELECT * FROM {view}") for view in views]
    reverted = change(store, accepted, status=Status.REVERTED, removal=Act("Vandal", now(), 8), changed_by="Vandal")
    assert sql(store.database, "SELECT changed_by, revision, linked_by FROM verdicts") == [("Vandal", 8, "Ann")]
    change(store, reverted, status=Status.ACCEPTED, removal=None, changed_by="Ann")
    assert [sql(store.database, f"SELECT * FROM {view}") for view in views] == before
    assert sql(store.database, "SELECT status FROM changes WHERE undone") == [("reverted",)]


def test_what_is_known_of_a_pair(store, location):
    act = Act("Ann", datetime(2027, 1, 2), 7, "too common")
    add(store, proposal(status=Status.DECLINED, decline=act, changed_by="Ann", reason=act.reason))
    assert look_up(location, None, proposal().pair).startswith(
        "It is declined since 2027-01-02, by Ann in revision 7: too"
    )
    assert look_up(location, None, Pair("No", "Such")) == look_up("none.sqlite", "enwiki", proposal().pair) == ""


def test_wikis_stay_apart_even_with_one_name(store):
    twin = WikiStore.register(store.database, "enwiki", "other.example/api.php")
    add(store, proposal(status=Status.ACCEPTED))
    store.set_bookmarks({"Talk:A": 5})
    assert (twin.pairs_from(["Salt marsh"]), twin.bookmarks(), outcomes.verdicts(twin)) == ({}, {}, [])
    add(twin, proposal())
    assert sorted(sql(store.database, "SELECT wiki FROM suggestions")) == [
        ("enwiki",),
        ("enwiki@other.example/api.php",),
    ]
    assert overrides.stored_wiki(store.database, "https://other.example/api.php").wiki_id == twin.wiki_id
    assert overrides.stored_wiki(store.database, "enwiki").wiki_id == store.wiki_id
    with pytest.raises(SettingsError, match="enwiki, enwiki@"):
        overrides.stored_wiki(store.database, None)


def test_wikis_on_one_host_are_told_apart_by_their_paths(store):
    english = WikiStore.register(store.database, "farm_en", "farm.example/en/api.php")
    with pytest.raises(SettingsError, match="farm_en"):
        overrides.stored_wiki(store.database, "https://farm.example/fr/api.php")
    french = WikiStore.register(store.database, "farm_fr", "farm.example/fr/api.php")
    assert overrides.stored_wiki(store.database, "https://farm.example/fr/api.php").wiki_id == french.wiki_id
    assert overrides.stored_wiki(store.database, "Farm.example/en/api.php/").wiki_id == english.wiki_id


def test_a_decline_takes_the_newest_proposal_with_those_titles(store):
    old, new = proposal(1, target="Otter", status=Status.EXPIRED), proposal(2, target="Otter", **POSTED)
    add(store, old, new)
    assert overrides.decline(store, new.pair) == Status.POSTED
    assert store.by_keys([new.key])[new.key].status == Status.DECLINED


def test_bookmarks_move(store):
    store.set_bookmarks({"Talk:A": 5, "Talk:B": 6})
    store.set_bookmarks({"Talk:A": 9})
    assert store.bookmarks() == {"Talk:A": 9, "Talk:B": 6}


def test_a_run_never_undoes_an_operators_decline(store):
    add(store, proposal())
    assert overrides.decline(store, proposal().pair, "no") == Status.QUEUED
    change(store, proposal(), status=Status.POSTED)
    assert sql(store.database, "SELECT status, reason FROM suggestions") == [("declined", "no")]


def test_reopening_queues_again(store):
    add(store, proposal(status=Status.DECLINED, revision=4))
    assert overrides.reopen(store, overrides.Selection(targets=["Otter 1"])) == [Status.DECLINED]
    assert [(found.status, found.revision) for found in store.watched()] == [(Status.QUEUED, 0)]
    assert overrides.reopen(store, overrides.Selection(sources=["No such"])) == []


def test_a_pair_can_be_declined_before_it_is_proposed(store):
    pair = Pair("Salt marsh", "Water")
    assert overrides.decline(store, pair) is None
    assert (store.pairs_from([pair.source]), store.watched()) == ({pair: "declined"}, [])
    assert outcomes.verdicts(store) == [] and not outcomes.statistics(store).months
    assert overrides.reopen(store, overrides.Selection(users=["(operator)"])) == [Status.DECLINED]
    assert store.pairs_from([pair.source]) == {}


def test_finished_pairs_are_counted_by_month(store):
    times = ["2025-12-31 23:59:59", "2026-01-01 00:00:00", "2026-01-31 23:59:59", "2026-03-01 00:00:00"]
    add(store, *(proposal(number, status=Status.DECLINED, posted_at=now()) for number in range(4)))
    with store.database.writing() as connection:
        for number, time in enumerate(times):
            connection.exec_driver_sql(f"UPDATE proposals SET changed_at = '{time}' WHERE target_page = {number}")
    counts = {month: one.finished.total() for (_, month), one in outcomes.statistics(store).months.items()}
    assert counts == {"2025-12": 1, "2026-01": 2, "2026-03": 1}


def test_verdicts_and_statistics(store):
    add(store, *(proposal(number, status=status, posted_at=now()) for number, status in enumerate(Status)))
    assert [verdict[1:3] for verdict in outcomes.verdicts(store)] == [
        ("Otter 2", True),
        ("Otter 3", False),
        ("Otter 4", False),
    ]
    [(link, _, _)] = outcomes.accepted_links(store)
    outcomes.record_clicks(store, "2027-02", [(link, 30)])
    outcomes.record_clicks(store, "2027-03", [(link, 45)])
    figures = outcomes.statistics(store)
    assert sorted(status for month in figures.months.values() for status in month.finished) == [
        "accepted",
        "declined",
        "expired",
        "retired",
        "reverted",
    ]
    gained = {month: one.clicks for (_, month), one in figures.months.items() if one.clicks}
    assert (gained, figures.best) == ({"2027-02": 30, "2027-03": 45}, [("Salt marsh", "Otter 2", 45)])
    assert outcomes.newest_counted_month(store) == "2027-03"
    assert sql(store.database, "SELECT clicks FROM suggestions WHERE status = 'accepted'") == [(75,)]


@pytest.mark.parametrize(
    ("fields", "stored"),
    [
        ({"hold": HeldUntil(ANN.at)}, "2027-01-02 00:00:00"),
        ({"hold": FilterWarned()}, "9999-01-01 00:00:00"),
        ({"status": Status.WITHDRAWN, "takedown_owed_since": ANN.at}, "2027-01-02 00:00:00"),
        ({}, "None"),
    ],
)
def test_holds_and_owed_takedowns_are_stored_as_earlier_releases_did(store, fields, stored):
    add(store, new := proposal(**fields))
    assert str(sql(store.database, "SELECT retry_at FROM proposals")[0][0]) == stored
    assert store.by_keys([new.key]) == {new.key: new}


def test_export_has_an_edit_only_where_its_revision_is_known_to_hold_the_words(store):
    checked = {"revision": 7, "size": 90}
    unsure = [{"revision": 7}, checked | {"revision": 0}, checked | {"text_obstacle": "the article links it already"}]
    add(store, *(proposal(number, **fields) for number, fields in enumerate([checked, *unsure], 1)))
    overrides.decline(store, Pair("Never", "Proposed"))
    edits = [row[len(VIEW_COLUMNS) :][:4] for rows in suggestion_rows(store.database, None, []) for row in rows]
    assert edits == [(6, 12, "[[otters]]", 7), *[(None,) * 4] * 4]
