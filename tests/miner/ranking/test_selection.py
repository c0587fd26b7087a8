import polars as pl

from miner.ranking.benefit import clickthrough, expected_clicks
from miner.ranking.clashes import without_clashes
from miner.ranking.verdicts import verdict_shifts
from miner.selection.order import READERS_WORTH, by_gain, few_for_each_article
from miner.traces.demand import PAIR, demand_table
from storage.outcomes import VERDICT_SCHEMA


def scored(*rows):
    found = pl.DataFrame(rows, [*PAIR, "demand", "source_views", "score"], orient="row")
    rows = demand_table(found).join(found.select(*PAIR, "score"), PAIR)
    return rows.with_columns(worth=READERS_WORTH, scanned=False, worthwhile=1.0, start=0, end=4)


def test_readers_order_links_that_are_as_sure_and_confidence_those_that_are_as_wanted():
    rows = scored(
        ("A", "T", 100, 1e4, 0.9), ("B", "T", 100, 1e4, 0.95), ("C", "T", 1, 1e4, 0.95), ("D", "T", 900, 1e4, 0.9)
    )
    assert by_gain(rows)["source"].to_list() == ["D", "B", "A", "C"]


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


def test_words_go_to_one_link_and_a_pair_falls_back_on_its_next_mention():
    rows = [
        ("A", "Salt marsh", 0, 10),
        ("A", "Marsh", 5, 10),
        ("A", "Marsh", 40, 45),
        ("A", "Marsh", 60, 65),
        ("A", "Bird", 11, 15),
        ("B", "Marsh", 5, 10),
    ]
    ordered = pl.DataFrame(rows, [*PAIR, "start", "end"], orient="row")
    assert without_clashes(ordered).rows() == [rows[0], rows[2], rows[4], rows[5]]
    spaced = ordered.with_columns(reach=pl.col("end") + 1)
    assert without_clashes(spaced, apart=True).drop("reach").rows() == [rows[0], rows[2], rows[5]]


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


def shifts(verdicts, *mentions):
    judged = pl.DataFrame(verdicts, VERDICT_SCHEMA, orient="row")
    return verdict_shifts(pl.DataFrame(mentions, [*PAIR, "anchor"], orient="row"), judged)


def test_verdicts_move_their_target_more_than_their_source():
    verdicts = [(source, "Liked", True, "x", None) for source in "AB"] + [
        (source, "Disliked", False, "y", None) for source in "CD"
    ]
    liked, disliked, other, from_c = shifts(
        verdicts, ("X", "Liked", "x"), ("X", "Disliked", "y"), ("X", "Y", "z"), ("C", "Y", "z")
    )
    assert disliked < from_c < other == 0 < liked
    assert not shifts([], ("X", "Y", "z")).any()


def test_a_wrong_sense_counts_against_those_words_and_an_everyday_word_against_the_target():
    mentions = ("X", "Gothic language", "gothic"), ("X", "Gothic language", "Gothic language")
    same_words, full_name = shifts([("A", "Gothic language", False, "Gothic", "sense")], *mentions)
    assert same_words < full_name == 0
    same_words, full_name = shifts([("A", "Gothic language", False, "Gothic", "everyday")], *mentions)
    assert same_words == full_name < 0
