import json
import logging

import polars as pl
import pytest

from config.errors import InputError
from miner.traces.clickstream import demand
from miner.traces.clickstream.demand import clickstream_demand
from miner.traces.clickstream.month import link_clicks

ROCKS = [
    "other-search Cliff external 900",
    "other-empty Cliff external 100",
    "other-search Lava external 300",
    "Cliff Lava link 100",
    "Cliff Rock link 50",
    "Lava Basalt link 200",
    "Rock Basalt link 10",
    "Basalt Olivine link 25",
    "Cliff Basalt other 40",
]


def test_both_kinds_of_demand(write, mined):
    pairs = mined(write(ROCKS))
    assert {name: value for name, value in pairs["Cliff", "Basalt"].items() if value is not None} == {
        "source": "Cliff",
        "target": "Basalt",
        "demand": 100,
        "unlinked": 40,
        "indirect": 100 * 200 / 400 + 50 * 10 / 50,
        "source_views": 1000,
        "target_views": 250,
        "months": 1,
        "via": ["Lava", "Rock"],
    }
    assert list(pairs) == [("Cliff", "Basalt"), ("Lava", "Olivine"), ("Cliff", "Olivine"), ("Rock", "Olivine")]
    three_clicks = pairs["Cliff", "Olivine"]
    assert (three_clicks["indirect"], three_clicks["via"]) == (6, ["Basalt", "Lava", "Rock"])


def test_the_command_prints_the_top(write, desirelines):
    lines = desirelines("mine", "--clickstream", write(ROCKS), "--limit", 2, "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["source"] for line in lines] == ["Cliff", "Lava"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["other-search A external 10"], {}),
        (["A B link 10"], {}),
        (["A A other 10"], {}),
        (["A B other 0", "A C other 1"], {("A", "C"): 1}),
        (["A B other 10", "A B other 5"], {("A", "B"): 15}),
        (["A B other 10", "A B link 5"], {}),
        (["A B link 10", "B A link 10"], {}),
        (["A B link 10", "B C link 9000"], {("A", "C"): 10}),
        (["A B link 10", "B C link 10", "A C link 1"], {}),
    ],
)
def test_odd_little_files(write, mined, rows, expected):
    pairs = mined(write(rows))
    assert {pair: row["demand"] for pair, row in pairs.items()} == expected
    assert all(row["demand"] <= row["source_views"] for row in pairs.values())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sources": ["Rock"]}, [("Rock", "Olivine")]),
        ({"targets": ["Basalt"]}, [("Cliff", "Basalt")]),
        ({"sources": ["Cliff", "Lava"], "targets": ["Olivine"]}, [("Lava", "Olivine"), ("Cliff", "Olivine")]),
        ({"targets": ["Nowhere"]}, []),
        ({"top": 1}, [("Cliff", "Basalt")]),
    ],
)
def test_a_part_has_the_figures_of_the_whole(write, mined, options, expected):
    file = write(ROCKS)
    whole = mined(file)
    assert list(mined(file, **options).values()) == [whole[pair] for pair in expected]


def test_lasting_demand_outranks_a_spike_and_months_do_not_add_up(write, mined):
    pairs = mined(write(["A B other 100", "C D other 3000"]), write(["A B other 100"]), write(["A B other 100"]))
    assert [(row["unlinked"], row["months"], row["indirect"]) for row in pairs.values()] == [
        (100, 3, None),
        (1000, 1, None),
    ]
    assert pairs["A", "B"]["demand"] == 100


def test_the_way_comes_from_the_newest_month_that_has_one(write, mined):
    oldest = write(["A Old link 30", "Old C link 30"], "2024-01.tsv")
    middle = write(["A New link 30", "New C link 30"], "2024-02.tsv")
    pair = mined(oldest, write(["A C other 30"], "2024-03.tsv"), middle)["A", "C"]
    assert (pair["unlinked"], pair["indirect"], pair["via"]) == (10, 20, ["New"])


def test_a_link_added_since_ends_the_demand_and_one_removed_since_does_not(write, mined):
    before = write(["A Added other 50", "A Removed link 50"], "clickstream-enwiki-2024-01.tsv")
    after = write(["A Added link 50", "A Removed other 50"], "clickstream-enwiki-2024-02.tsv")
    assert list(mined(before, after)) == list(mined(after, before)) == [("A", "Removed")]


def test_a_file_given_twice_is_one_month(write, mined):
    file = write(ROCKS)
    assert mined(file, file) == mined(file)


def test_two_wikis_do_not_combine(write, mined):
    with pytest.raises(InputError, match="another wiki"):
        mined(write(ROCKS, "clickstream-enwiki-2024-01.tsv"), write(ROCKS, "clickstream-dewiki-2024-01.tsv"))


def test_a_month_is_read_and_mined_once_until_it_changes(write, mined, monkeypatch, caplog):
    file = write(ROCKS)
    first = mined(file)
    with monkeypatch.context() as patch, caplog.at_level(logging.INFO):
        caplog.clear()
        patch.delattr(demand, "mine")
        assert mined(file) == first
        assert not caplog.messages
    assert list(mined(write(["A B other 10"], file.name))) == [("A", "B")]


def test_the_main_page_is_mined_again_only_if_it_changes_the_pairs(write, mined, monkeypatch):
    file = write(ROCKS)
    first = mined(file)
    assert ("Cliff", "Olivine") not in mined(file, main_page="Basalt")
    monkeypatch.delattr(demand, "mine")
    assert mined(file, main_page="Main Page") == first
    assert ("Cliff", "Olivine") in first


def test_months_are_combined_once_until_one_changes(write, mined, monkeypatch):
    files = write(["A B other 10"]), write(["A B other 30"])
    first = mined(*files)
    with monkeypatch.context() as patch:
        patch.delattr(demand, "lasting")
        assert mined(*files) == first
    write(["A B other 500"], files[1].name)
    assert mined(*files)["A", "B"]["unlinked"] == 255


@pytest.mark.parametrize("empty", [["A B link 10"], ["other-search Cliff external 10"]])
def test_a_month_without_demand_combines_too(write, mined, empty):
    assert mined(write(empty), write(ROCKS), targets=["Basalt"])["Cliff", "Basalt"]["unlinked"] == 20
    assert not mined(write(empty), write(empty))


def test_the_link_rows_are_the_traffic(write, tmp_path):
    traffic = clickstream_demand([write([*ROCKS, "Lava Lava_lamp link 7"])], cache_dir=tmp_path).traffic
    lava, lamp, unknown, again = traffic.ids(pl.Series(["Lava", "Lava lamp", "other-search", "Lava"]))
    assert (traffic.clicks[lava, lamp], traffic.clicks.sum(), unknown, again) == (7, 392, -1, lava)


def test_clicks_on_links(write, tmp_path):
    file = write(ROCKS)
    asked = pl.DataFrame({"source": ["Rock", "Cliff", "Moon", "Cliff"], "target": ["Basalt", "Basalt", "Lava", "Lava"]})
    assert link_clicks(file, asked, cache_dir=tmp_path).rows() == [("Cliff", "Lava", 100), ("Rock", "Basalt", 10)]
    assert link_clicks(file, asked.clear(), cache_dir=tmp_path).is_empty()
    busiest = clickstream_demand([file], cache_dir=tmp_path).traffic.busiest_links(2)
    assert sorted(busiest.rows()) == [("Cliff", "Lava", 100, 150), ("Lava", "Basalt", 200, 200)]
