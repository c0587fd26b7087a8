import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from config.settings import LogSettings
from miner.traces.logs.demand import beyond_chance, log_demand, tail_chance, triangle_demand
from tests.miner.traces.logs.traffic import Log


@pytest.mark.parametrize(
    ("counts", "suggested"),
    [
        ((10, 10, 10, 20), True),
        ((60, 400, 100, 2000), True),
        ((240, 2000, 400, 8000), False),  # sure, but only 7 points
        ((10, 20, 70, 200), False),  # 15 points, but could be luck
        ((50, 50, 50, 50), False),  # nobody to compare with
    ],
)
def test_a_margin_must_be_large_and_not_chance(counts, suggested):
    assert Log().triangle("Otter", "Sea", "Kelp", counts).wanted() == ({("Otter", "Kelp"): counts} if suggested else {})


def test_the_margin_is_a_setting():
    assert Log().triangle("Otter", "Sea", "Kelp", (240, 2000, 400, 8000)).wanted(triangle_margin=0.05)


def test_going_back_by_a_link_closes_no_triangle():
    assert Log().triangle("Otter", "Sea", "Otter").wanted() == {}


def test_a_pair_has_all_its_evidence_and_the_largest_triangle_first():
    log = Log().triangle("Otter", "Bay", "Kelp").triangle("Otter", "Sea", "Kelp", (40, 50, 40, 200))
    for reader in log.readers(11):
        reader.view("Otter").jump("Otter", "Kelp")
    (row,) = log_demand([log.write()], LogSettings(), None).pairs.iter_rows(named=True)
    assert (row["via"], row["triangle"], row["baseline_of"], row["searches"]) == (["Sea", "Bay"], 40, 200, 11)
    assert row["demand"] == pytest.approx(11 + (40 - 50 * 40 / 200) + (20 - 30 * 25 / 130), abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_aimless_readers_give_nothing(seed):
    chance, log = random.Random(seed), Log()
    titles = [
        f"{tree} {place}" for tree in ["Oak", "Elm", "Ash", "Fir", "Yew"] for place in ["wood", "lane", "hill", "park"]
    ]
    links = {title: chance.sample([other for other in titles if other != title], 3) for title in titles}
    for reader in log.readers(3000):
        reader.view(page := chance.choice(titles))
        while chance.random() < 0.7:
            before = page
            if chance.random() < 0.2:
                reader.jump(before, page := chance.choices(titles, [10, *[1] * 19])[0])
            else:
                reader.view(page := chance.choice(links[before]), before)
    found = log.browsing()
    assert len(found.triangles) > 100
    assert len(found.searches) > 10
    assert log.wanted() == {}


def test_visitors_who_leave_at_once_make_no_triangles():
    chance, titles = random.Random(1), [f"{tree} {place}" for tree in ["Oak", "Elm", "Ash"] for place in "bcdfghjk"]
    links = {title: chance.sample([other for other in titles if other != title], 3) for title in titles}
    steps = [[title] for title in titles for _ in range(300)]
    for _ in range(3000):
        steps.append(path := [chance.choice(titles)])
        while chance.random() < 0.7:
            path.append(chance.choice(links[path[-1]]))
    target = links["Oak b"][0]
    steps += [["Otter", "Oak b", target]] * 60 + [["Otter", "Oak b"]] * 40
    steps += [["Tern", "Sea", "Kelp"]] * 20 + [["Tern", "Sea"]] * 60 + [["Sea", "Kelp"]] * 50 + [["Sea"]] * 1000
    pairs = triangle_demand(pl.DataFrame({"steps": steps}), LogSettings(), None).pairs
    assert pairs.select("source", "target").rows() == [("Otter", target), ("Tern", "Kelp")]


def test_one_way_in_can_lead_to_two_targets():
    log = Log().walks(30, "Otter", "Sea", "Kelp").walks(30, "Otter", "Sea", "Salt").walks(500, "Sea")
    assert set(log.walks(30, "Sea", "Kelp").walks(30, "Sea", "Salt").wanted()) == {("Otter", "Kelp"), ("Otter", "Salt")}


@pytest.mark.parametrize("pairs", [["AT"], ["AT", "AU", "AV"], ["AT", "BT", "CT"]])
def test_searches_count_with_nothing_else_in_the_log(pairs):
    log = Log()
    for source, target in pairs:
        for reader in log.readers(12):
            reader.view(source).jump(source, target)
    assert log.wanted() == dict.fromkeys(map(tuple, pairs), 12)


def test_the_news_is_searched_for_from_everywhere():
    log = Log().walks(100, "Election")
    for source in "ABCDEFGH":
        for reader in log.walks(200, source).readers(15):
            reader.view(source).jump(source, "Election")
    assert log.wanted() == {}


def test_paths_without_targets_get_the_same_treatment():
    steps = [["Otter", "Sea", "Kelp"]] * 20 + [["Otter", "Sea"]] * 10 + [["Sea", "Wave"]] * 100
    pairs = triangle_demand(pl.DataFrame({"steps": steps}), LogSettings(), None).pairs
    assert pairs.select("source", "target", "triangle", "triangle_of", "baseline", "baseline_of").rows() == [
        ("Otter", "Kelp", 20, 30, 20, 130)
    ]


@given(st.integers(10, 500), st.integers(0, 2000), st.integers(0, 5000), st.integers(1, 100_000))
def test_the_tail_is_never_too_small_and_close_where_it_matters(hits, misses, other_hits, other_misses):
    other_misses += other_hits * misses // hits  # so that the group has the greater share
    size, all_hits = hits + misses, hits + other_hits
    everyone = size + other_hits + other_misses
    exact = hypergeom.sf(hits - 1, everyone, all_hits, size)
    (bound,) = tail_chance(*np.array([[hits], [size], [all_hits], [everyone]], dtype=float))
    assert bound >= exact * (1 - 1e-6) - 1e-300
    assert exact > 0.01 or bound <= exact * 1.15 + 1e-300


def test_more_tests_ask_for_more_evidence():
    counts = pl.DataFrame([(15, 20, 70, 200), (20, 20, 30, 200)], orient="row")
    assert beyond_chance(counts, tests=2).to_list() == [True, True]
    assert beyond_chance(counts, tests=1000).to_list() == [False, True]
