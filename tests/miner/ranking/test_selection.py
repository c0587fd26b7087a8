import polars as pl
import pytest

from miner.ranking.benefit import clickthrough, expected_clicks
from miner.ranking.selection import by_gain, few_for_each_article, without_doubtful
from miner.ranking.verdicts import verdict_shifts
from miner.traces.demand import PAIR, demand_table


def scored(*rows, **evidence):
    found = pl.DataFrame(rows, [*PAIR, "demand", "source_views", "score"], orient="row").with_columns(**evidence)
    return demand_table(found).join(found.select(*PAIR, "score"), PAIR)


def test_gain_weighs_readers_by_confidence():
    rows = scored(("A", "T", 100, 1e4, 0.4), ("B", "T", 100, 1e4, 0.9), ("C", "T", 1, 1e4, 1.0))
    assert by_gain(rows)["source"].to_list() == ["B", "A", "C"]


def test_a_second_link_on_a_page_gains_less_than_the_same_link_elsewhere():
    rows = scored(("A", "T", 300, 1e3, 1.0), ("A", "U", 290, 1e3, 1.0), ("B", "U", 280, 1e3, 1.0))
    assert by_gain(rows).select(PAIR).rows() == [("A", "T"), ("B", "U"), ("A", "U")]


def test_an_article_keeps_its_best_three():
    rows = scored(*[("A", target, 10, 1e3, 1.0) for target in "TUVW"], ("B", "T", 1, 1e3, 1.0))
    assert ["".join(pair) for pair in few_for_each_article(by_gain(rows)).select(PAIR).rows()] == [
        "AT",
        "AU",
        "AV",
        "BT",
    ]


def test_doubtful_links_go_unless_readers_insist():
    rows = scored(
        ("Sure", "T", 1, 1e3, 0.3), ("Few", "T", 9, 20, 0.1), ("Rare", "T", 40, 1e3, 0.1), ("Many", "T", 60, 1e3, 0.0)
    )
    assert sorted(without_doubtful(rows, 0.3)["source"]) == ["Many", "Sure"]
    assert len(without_doubtful(scored(("Tested", "T", 9, 1e4, 0.0), triangle=9), 0.3)) == 1


def test_clicks_are_expected_only_from_monthly_counts():
    rows = pl.DataFrame(
        {"unlinked": [60.0, 100, 100, None], "indirect": [40.0, None, None, None], "source_views": [1e4, 1e4, 200, 1e4]}
    )
    in_two_ways, in_one, from_a_quiet_page, from_other_traces = rows.select(expected_clicks()).to_series()
    # A link draws more readers than found their way without it, but never more than see the page.
    assert 100 < in_two_ways == in_one < 200
    assert 0 < from_a_quiet_page < 100
    assert from_other_traces is None


def test_expected_clickthrough_matches_real_new_links(real_data):
    file = real_data / "wikimedia/links-added-2015-02-clickthrough.tsv"
    links = pl.read_csv(file, separator="\t", quote_char=None, infer_schema_length=None)
    guess, real = clickthrough(pl.col("p_null") + pl.col("p_search")), pl.col("pst_groundtruth")
    # The random walk alone has 0.0060 and 0.53.
    assert links.select((guess - real).abs().mean()).item() < 0.006
    assert links.select(pl.corr(guess, real)).item() > 0.57


def test_verdicts_move_their_target_more_than_their_source():
    rows = [("A", "Liked", True), ("B", "Liked", True), ("C", "Disliked", False), ("D", "Disliked", False)]
    verdicts = pl.DataFrame(rows, [*PAIR, "accepted"], orient="row")
    pairs = pl.DataFrame([("X", "Liked"), ("X", "Disliked"), ("X", "Y"), ("C", "Y")], PAIR, orient="row")
    assert pl.Series(verdict_shifts(pairs, verdicts)).exp().to_list() == pytest.approx([3, 1 / 3, 1, 0.8])
    assert not verdict_shifts(pairs, verdicts.clear()).any()
