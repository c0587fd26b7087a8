"""Precision against k, overall and per target."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bot.output.reports.plots import COLOURS, Plot, plot
from miner.studies.evaluation import Precision, Result


def precision_plots(results: Sequence[Result]) -> list[Plot]:
    return [
        plot(
            "Precision against k",
            "The share of a ranker's first k suggestions that editors added. Bands are 95% intervals.",
            partial(_draw, {result.ranker: result.curve for result in results}, "Suggestions", ""),
        ),
        plot(
            "Precision for each target",
            "The same for the first k articles that should link to a target, averaged over targets.",
            partial(_draw, {result.ranker: result.per_target for result in results}, "Sources for a target", "o"),
        ),
    ]


def _draw(curves: dict[str, list[Precision]], counted: str, marker: str, axes: Axes) -> None:
    for colour, (ranker, points) in zip(COLOURS, curves.items(), strict=False):
        if points:
            depths, precisions, lows, highs = zip(*points, strict=True)
            axes.plot(depths, precisions, color=colour, marker=marker, markersize=4, label=ranker)
            axes.fill_between(depths, lows, highs, color=colour, alpha=0.12, linewidth=0)
    axes.set(xlabel=f"{counted}, k", ylabel="Precision", ylim=(0, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
