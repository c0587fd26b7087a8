"""Prints a comparison of rankers as tables, JSON or a page."""

import json
from collections.abc import Sequence
from pathlib import Path

from bot.output.reports.table import Cell, Column, Table, print_report
from miner.studies.comparison import Comparison
from miner.studies.evaluation import Precision, Result


def print_comparison(comparison: Comparison, output_format: str) -> None:
    if output_format == "json":
        print(json.dumps(_plain(comparison), indent=2))
    elif output_format == "html":
        from bot.output.reports.page import render_page
        from bot.output.reports.precision.plots import precision_plots

        plots = precision_plots(comparison.results)
        template = Path(__file__).with_name("precision.html")
        print(
            render_page(template, wiki=comparison.wiki, lead=_lead(comparison), plots=plots, tables=_tables(comparison))
        )
    else:
        print_report(_lead(comparison), *_tables(comparison))


def _plain(comparison: Comparison) -> dict[str, object]:
    def fields(result: Result) -> dict[str, object]:
        return {
            name: [row._asdict() for row in value] if isinstance(value, list) else value
            for name, value in vars(result).items()
        }

    return vars(comparison) | {"results": [fields(result) for result in comparison.results]}


def _lead(comparison: Comparison) -> str:
    return (
        f"Editors later added {comparison.right:,} of the {comparison.candidates:,} candidates "
        f"from {comparison.sources:,} articles ({comparison.right / comparison.candidates:.1%})."
    )


def _tables(comparison: Comparison) -> list[Table]:
    results = comparison.results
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
    calibration = Table(
        "What a confidence is worth",
        [
            Column("Ranker"),
            Column("Confidence"),
            Column("Candidates", ","),
            Column("Mean", ".2f"),
            Column("Added", ".2f"),
        ],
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
