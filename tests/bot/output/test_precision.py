import lxml.html
import polars as pl
import pytest

from bot.output.plots import COLOURS
from bot.output.precision import print_comparison
from miner.studies.comparison import Comparison
from miner.studies.evaluation import depths_for, judge

RANKERS = ["frequency", "relatedness", "svd", "learned"]


def plots_of_rankers_that_agree(count, capsys):
    pairs = [(f"S{number}", f"T{number}", 1 / (number + 1), 1.0, True) for number in range(count)]
    scored = pl.DataFrame(pairs, ["source", "target", "score", "demand", "accepted"], orient="row")
    results = [judge(name, scored, depths_for(count), is_confidence=False) for name in RANKERS]
    print_comparison(Comparison("", count, count, count, results), "html")
    return lxml.html.fromstring(capsys.readouterr().out).xpath("//svg")


@pytest.mark.parametrize(("count", "ticks"), [(1, ["1"]), (2, ["1", "2"])])
def test_a_few_points_are_all_seen_on_an_axis_of_whole_numbers(capsys, count, ticks):
    overall, _ = plots_of_rankers_that_agree(count, capsys)
    labels = overall.xpath(".//text/text()")
    assert labels[: labels.index("Suggestions, k")] == ticks
    points = [(use.get("x"), use.get("y")) for use in overall.xpath(".//g[@clip-path]/use")]
    assert len(set(points)) == len(RANKERS) * count


def test_long_curves_that_agree_show_each_other(capsys):
    overall, _ = plots_of_rankers_that_agree(60, capsys)
    lines = [overall.xpath(f".//path[@clip-path][contains(@style, 'stroke: {colour}')]/@style") for colour in COLOURS]
    styles = [dict(part.split(": ") for part in line[0].split("; ")) for line in lines if line]
    widths = [float(style.get("stroke-width", 1)) for style in styles]
    assert len(widths) == len(RANKERS) and widths == sorted(set(widths), reverse=True)
