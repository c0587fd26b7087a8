"""Matplotlib drawings as inline SVG, in the page's style and the same on every run."""

import io
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from bot.output.pages import Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, GREY = "#22302a", "#8b948f"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "grid.color": "#e9ece8",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.color": INK,
    "text.parse_math": False,  # a title may hold dollar signs
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
# Every drawing numbers its groups from 1 and brings a style sheet, and a page holds several drawings.
PAGE_WIDE = re.compile(r'(?<=<g) id="[^"]*"|<style.*?</style>', re.DOTALL)


def plot(title: str, meaning: str, draw: Callable[["Axes"], object], size: tuple[float, float] = (4.8, 3.4)) -> Plot:
    """The default size, in inches, is legible on a phone and in half of the page's width."""
    import matplotlib as mpl  # slow to import, and only pages have plots
    from matplotlib.figure import Figure

    drawing = io.StringIO()
    with mpl.rc_context(), warnings.catch_warnings():
        # The browser draws the text, so it doesn't matter which scripts Matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE | {"svg.hashsalt": title})
        figure = Figure(figsize=size, layout="constrained")
        axes = figure.add_subplot()
        axes.set_prop_cycle(color=COLOURS)
        draw(axes)
        _write_out_powers(axes)
        figure.savefig(drawing, format="svg", metadata=NO_METADATA, transparent=True)
    svg = drawing.getvalue()
    return Plot(title, meaning, Markup(PAGE_WIDE.sub("", svg[svg.index("<svg") :])))


def percent(share: float, _position: float) -> str:
    """Labels an axis of shares."""
    return f"{round(share * 100, 6):zg}%"


def _write_out_powers(axes: "Axes") -> None:
    from matplotlib.ticker import LogLocator

    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":
            low, high = sorted(axis.get_view_interval())
            if high < 100 * low:
                axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter(lambda value, _: f"{value:,.12f}".rstrip("0").rstrip("."))
            axis.set_minor_formatter("")
