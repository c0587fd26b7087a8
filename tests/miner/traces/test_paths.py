import polars as pl

from miner.traces.demand import Demand, combine, demand_table
from miner.traces.games import SCHEMA
from miner.traces.paths import path_demand


def demand(*games):
    rows = [(steps.split(), target or steps.split()[-1], not target) for steps, target in games]
    pairs = path_demand(pl.DataFrame(rows, SCHEMA, orient="row")).pairs
    return {(row["source"], row["target"]): row for row in pairs.iter_rows(named=True)}


def test_every_page_between_the_start_and_the_target_is_a_candidate():
    pairs = demand(("S A B C T", None), ("S B D T", None), ("X Y T", None))
    assert {pair for pair, row in pairs.items() if row["paths"]} == {(source, "T") for source in "ABCDY"}
    assert ("S", "T") not in pairs
    row = pairs["B", "T"]
    assert (row["paths"], row["target_paths"], row["via"]) == (2, 3, ["C", "D"])
    assert row["position"] == round((2 / 4 + 1 / 3) / 2, 6)


def test_back_clicks_leave_the_path_and_count_on_their_own():
    pairs = demand(("S A B C < < D T", None))
    assert [(pairs[page, "T"]["paths"], pairs[page, "T"]["back_clicks"]) for page in "ABCD"] == [
        (1, None), (None, 1), (None, 1), (1, None),
    ]  # fmt: skip
    assert pairs["A", "T"]["position"] == round(1 / 3, 6)


def test_abandoned_games_and_later_pages_are_evidence():
    pairs = demand(("S A B C", "T"))
    assert pairs["A", "T"]["abandoned"] == pairs["A", "C"]["later"] == 1
    assert pairs["A", "T"]["paths"] is None


def test_two_click_flows_join_different_readers():
    pairs = demand(("S A M X", None), ("S A M X", None), ("R M T", None), ("R M T", None))
    assert (pairs["A", "T"]["two_click"], pairs["A", "T"]["via"]) == (2 * 2 / 4, ["M"])


def test_a_loop_counts_one_reader_and_a_clicked_pair_comes_last():
    pairs = demand(("S A B A B T", None))
    assert pairs["A", "T"]["paths"] == 1
    assert pairs["B", "T"]["demand"] == 0
    assert next(iter(pairs)) == ("A", "T")


def test_games_with_no_clicks_give_nothing():
    assert demand(("S", "T")) == {}


def test_kinds_of_trace_combine_into_one_row():
    def trace(**columns):
        return Demand(demand_table(pl.DataFrame([{"source": "A", "target": "T"} | columns])))

    [row] = combine([trace(demand=2, paths=2, via=["M"]), trace(demand=30, unlinked=30)]).pairs.to_dicts()
    assert {name: value for name, value in row.items() if value is not None} == {
        "source": "A", "target": "T", "demand": 32, "paths": 2, "unlinked": 30, "via": ["M"],
    }  # fmt: skip
