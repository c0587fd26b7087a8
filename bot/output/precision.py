"""The report of `evaluate`: each ranker's precision against k, overall and per target."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bot.output.pages import Plot, on_wiki, render_page
from bot.output.plots import COLOURS, plot
from bot.output.tables import Cell, Column, Table, print_json, print_report
from miner.studies.comparison import Comparison
from miner.studies.evaluation import Precision, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS = 8
MARKERS = "osD^vP"


def print_comparison(comparison: Comparison, output_format: str) -> None:
    results = comparison.results
    lead = (
        f"Editors later added {comparison.right:,} of the {comparison.candidates:,} candidates "
        f"from {comparison.sources:,} articles ({comparison.right / comparison.candidates:.1%})."
    )
    if output_format == "json":
        print_json(comparison)
    elif output_format == "html":
        title = on_wiki("Precision of the rankers", comparison.wiki)
        print(render_page(title, lead, [_plots(results), *_tables(results)]))
    else:
        print_report(lead, *_tables(results))


def _tables(results: Sequence[Result]) -> list[Table]:
    overall = Table(
        "Precision of the first k suggestions",
        [Column("Ranker"), Column("Judged", ","), Column("Right", ","), *_depths(results[0].overall)],
        [[result.ranker, result.judged, result.right, *map(_cell, result.overall)] for result in results],
        "With 95% intervals. A list shorter than k counts its missing places as wrong.",
    )
    deepest = max((result.per_target for result in results), key=len)
    per_target = Table(
        "Precision of the first k sources for a target",
        [Column("Ranker"), *_depths(deepest)],
        [[result.ranker, *_cells(result.per_target, len(deepest))] for result in results],
        "Averaged over the targets for which the ranker has k sources.",
    )
    shares = [Column("Mean", ".2f"), Column("Added", ".2f")]
    calibration = Table(
        "What a confidence is worth",
        [Column("Ranker"), Column("Confidence"), Column("Candidates", ","), *shares],
        [
            [result.ranker, f"{band.least:.1f}–{band.most:.1f}", band.candidates, band.confidence, band.precision]
            for result in results
            for band in result.calibration
        ],
        "A ranker is calibrated where the share that editors added equals its mean confidence.",
    )
    return [overall, per_target, calibration]


def _depths(points: Sequence[Precision]) -> list[Column]:
    return [Column(f"p@{point.k}", "") for point in points]


def _cells(points: Sequence[Precision], count: int) -> list[Cell]:
    return [*map(_cell, points), *[None] * (count - len(points))]


def _cell(point: Precision) -> str:
    return f"{point.precision:.2f} ({point.low:.2f}–{point.high:.2f})"


def _plots(results: Sequence[Result]) -> list[Plot]:
    return [
        plot(
            "Precision against k",
            "The share of a ranker's first k suggestions that editors added, with 95% intervals.",
            partial(_draw, {result.ranker: result.curve for result in results}, "Suggestions"),
        ),
        plot(
            "Precision for each target",
            "The same for the first k articles that should link to a target, averaged over targets.",
            partial(_draw, {result.ranker: result.per_target for result in results}, "Sources for a target"),
        ),
    ]


def _draw(curves: dict[str, list[Precision]], counted: str, axes: "Axes") -> None:
    """Rankers often agree. So a few points stand side by side, and each long curve is thinner than the one below."""
    deepest = max((point.k for points in curves.values() for point in points), default=1)
    for place, (ranker, points) in enumerate(curves.items()):
        depths, precisions, lows, highs = np.array(points).reshape(-1, 4).T
        colour, behind = COLOURS[place], len(curves) - 1 - place
        if deepest <= MOST_POINTS:
            depths += (place - behind) * 0.3 / len(curves)
            axes.vlines(depths, lows, highs, color=colour, alpha=0.5, linewidth=1.2)
            axes.plot(depths, precisions, MARKERS[place], color=colour, markersize=5, label=ranker)
        else:
            axes.fill_between(depths, lows, highs, color=colour, alpha=0.1, linewidth=0)
            axes.plot(depths, precisions, color=colour, linewidth=1 + 0.9 * behind, label=ranker)
    axes.set(xlabel=f"{counted}, k", ylabel="Precision", xlim=(0.5, deepest + 0.5), ylim=(-0.04, 1.04))
    axes.locator_params("x", nbins=6, integer=True, min_n_ticks=1)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
