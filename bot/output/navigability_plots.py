"""The navigability report's plots, each with a sentence on what it means."""

from typing import TYPE_CHECKING

import numpy as np

from bot.output.pages import Plot
from bot.output.plots import BLUE, COLOURS, GREEN, GREY, INK, ORANGE, PINK, RED, percent, plot
from miner.studies.navigability.agents import BLIND, FEATURES, SHORTEST
from miner.studies.navigability.effect import BeforeAndAfter, Change
from miner.studies.navigability.powerlaw import LEAST_P
from miner.studies.navigability.study import HUMANS, Study
from miner.traces.simulation.graph import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMES = {feature: feature.replace("_", " ") for feature in FEATURES}
NAMES |= {HUMANS: "humans", SHORTEST: "shortest path", "tf_idf_cosine": "TF-IDF cosine"}
COLOUR = {HUMANS: INK, SHORTEST: GREY, "bfs": RED, "dfs": PINK, "ds": BLUE, "td": ORANGE, "best_first": GREEN}
TIME = "Search time (pages visited)"
LONGEST_BAR = 20


def label(name: str) -> str:
    return NAMES.get(name, name)


def histogram(study: Study) -> Plot:
    """People's games, or the best agent's searches where there are none, beside the shortest paths."""
    name = HUMANS if HUMANS in study.times else "best_first"
    times = _searches(study, name)
    shortest = np.repeat(study.times[SHORTEST], [len(mission.human_times) or 1 for mission in study.missions])

    def draw(axes: "Axes") -> None:
        for who, values, shift in [(SHORTEST, shortest, -0.2), (name, times, 0.2)]:
            lengths, counts = np.unique(values[values <= LONGEST_BAR], return_counts=True)
            axes.bar(lengths + shift, counts / len(values), 0.4, color=COLOUR[who], label=label(who))
        axes.set(xlabel=TIME, ylabel="Share of searches")
        axes.locator_params("x", nbins=10, integer=True, steps=[1, 2, 5])
        axes.yaxis.set_major_formatter(percent)
        axes.grid(axis="x", visible=False)
        axes.legend()

    meaning = (
        f"With no map of the wiki, the median search visits {np.median(times):g} pages, where the shortest path has "
        f"{np.median(shortest):g}."
    )
    if (times > LONGEST_BAR).any():
        meaning += f" {_long_searches(times)} They are not shown."
    return plot(f"{_subject(name)} and the shortest paths", meaning, draw)


def found_within(study: Study) -> Plot:
    def draw(axes: "Axes") -> None:
        longest = max(np.max(times, where=np.isfinite(times), initial=2) for times in study.times.values())
        steps = np.unique(np.geomspace(1, longest + 1, 300).round())
        for name, times in study.times.items():
            found = np.searchsorted(np.sort(times), steps, "right") / len(times)
            axes.semilogx(steps, found, color=COLOUR[name], label=label(name), ls=":" if name == SHORTEST else "-")
        axes.set(xlabel="Pages visited", ylabel="Missions solved")
        axes.yaxis.set_major_formatter(percent)
        axes.figure.legend(loc="outside upper center", ncols=4, columnspacing=1.2, handlelength=1.4)

    meaning = (
        "The further left a curve rises, the sooner goals are found. The gap between blind search (bfs, dfs) and the "
        "others is what a sense of meaning is worth on this wiki."
    )
    return plot("Missions solved within so many pages", meaning, draw)


def tail(study: Study, name: str) -> Plot:
    times, law = _searches(study, name), study.power_laws.get(name)
    lengths, counts = np.unique(times[np.isfinite(times)], return_counts=True)

    def draw(axes: "Axes") -> None:
        axes.loglog(lengths, counts, "o", ms=3.5, mew=0, color=COLOUR[name])
        if law:
            span = np.array([law.x_min, lengths[-1]], np.int64)
            axes.loglog(span, law.expected(span), "--", lw=1.2, color=GREY)
            axes.legend(axes.lines[-1:], [f"α = {law.alpha:.2f} from {law.x_min}"])
        axes.set(xlabel=TIME, ylabel="Searches", xlim=(1, max(lengths.max(initial=0) * 1.3, 10)))
        axes.set_ylim(0.7, max(counts.max(initial=0) * 2, 12))

    meaning = f"{_long_searches(times)} "
    if law and (law.p or 0) < LEAST_P:
        meaning += "The dashed line is the closest power law, and the test rejects it."
    elif law:
        meaning += f"In the tail, a search twice as long is about {2**law.alpha:.0f} times as rare."
    else:
        meaning += "No power law is fitted." if name in BLIND else "Too few are long to fit a power law."
    return plot(f"{_subject(name)}: the long searches", meaning, draw, (4.8, 2.9))


def duel(study: Study, name: str, rival: str) -> Plot:
    times = np.column_stack([study.times[rival], study.times[name]])
    points, counts = np.unique(times.clip(max=study.agents.limit), axis=0, return_counts=True)

    def draw(axes: "Axes") -> None:
        # A few sizes of dot keep the page small.
        sizes = np.floor(np.log2(counts))
        for size in np.unique(sizes):
            style = {"ms": 2.8 * 1.3**size, "mew": 0, "alpha": 0.55, "color": COLOUR[name]}
            axes.loglog(*points[sizes == size].T, "o", **style)
        ends = (1.5, max(points.max() * 1.4, 12))
        axes.plot(ends, ends, lw=1, color=GREY)
        axes.set(xlim=(ends[0], max(points[:, 0].max() * 1.4, 12)), ylim=ends)
        axes.set(xlabel=f"Pages visited: {label(rival)}", ylabel=f"Pages visited: {name}")

    no_slower = np.mean(np.isfinite(times[:, 1]) & (times[:, 1] <= times[:, 0]))
    meaning = f"A dot is a mission, and a larger dot many. On or under the line {name} is no slower: {no_slower:.1%}."
    return plot(f"{name} against {label(rival)}", meaning, draw, (4.8, 2.9))


def link_lengths(study: Study, slope: str) -> Plot:
    ranks, shares = np.array(study.lengths.ranks), np.array(study.lengths.shares)

    def draw(axes: "Axes") -> None:
        axes.loglog(ranks, shares, "o", ms=4, mew=0, color=BLUE, label="this wiki")
        middle = np.exp(np.log(ranks).mean()), np.exp(np.log(shares).mean())
        if (fitted := study.lengths.slope) is not None:
            for power, colour, line in [(fitted, BLUE, "-"), (-1, GREY, "--")]:
                heights = middle[1] * (ranks / middle[0]) ** power
                axes.loglog(ranks, heights, line, lw=1, color=colour, label=f"slope {power:.2f}")
        axes.set(xlabel="The target's rank in relatedness to the source", ylabel="Chance of a link")
        axes.set_ylim(top=1.2)
        axes.legend()

    return plot("Link lengths", f"{slope} A page then has about as many links at every scale of distance.", draw)


def convergence(study: Study) -> Plot:
    history = np.array([value.weights for value in study.agents.training])
    heaviest = np.argsort(-history[-1])

    def draw(axes: "Axes") -> None:
        for place in heaviest:
            axes.plot(history[:, place], color=[*COLOURS, GREY][place], label=label(FEATURES[place]))
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.set_xticks(ticks := [0, 1, 10, 100, 1000], [f"{tick:,}" for tick in ticks])
        axes.set(xlabel="Training games", ylabel="Weight", xlim=(0, len(history) - 1))
        axes.figure.legend(loc="outside upper center", ncols=3, columnspacing=0.8, handlelength=1, fontsize=8.5)

    first, second = (label(FEATURES[place]) for place in heaviest[:2])
    meaning = (
        "td starts with relatedness alone, as ds does, and learns from its own games what makes a link promising. "
        f"Here that is above all {first}, then {second}."
    )
    return plot("The weights as they converge", meaning, draw)


def gains(comparison: BeforeAndAfter) -> list[Plot]:
    ours, chance = comparison.ours, comparison.random
    played = [({HUMANS: each.humans} if each.humans else {}) | each.missions for each in (ours, chance)]
    meaning = "The share of searches that the links shorten, less the share that they lengthen."
    return [
        _net_gain("Games and missions", meaning, *played),
        _net_gain(
            "Searches for the links' targets",
            "The same, for readers who want a page that the links lead to.",
            ours.towards_targets,
            chance.towards_targets,
        ),
    ]


def _net_gain(title: str, meaning: str, ours: dict[str, Change], chance: dict[str, Change]) -> Plot:
    def draw(axes: "Axes") -> None:
        places = np.arange(len(ours))
        for who, changes, shift, colour in [("these links", ours, -0.2, GREEN), ("random links", chance, 0.2, GREY)]:
            net = [(change.faster - change.slower) / max(change.searches, 1) for change in changes.values()]
            bars = axes.barh(places + shift, net, 0.38, color=colour, label=who)
            axes.bar_label(bars, fmt="{:z.1%}", padding=3, fontsize=8.5)
        axes.axvline(0, lw=0.8, color=INK)
        axes.set_yticks(places, map(label, ours))
        axes.invert_yaxis()
        axes.use_sticky_edges = False
        axes.margins(x=0.15)
        axes.set_xlabel("Searches shortened, net")
        axes.locator_params("x", nbins=5, steps=[1, 2, 5])
        axes.xaxis.set_major_formatter(percent)
        axes.grid(axis="y", visible=False)
        axes.figure.legend(loc="outside upper center", ncols=2)

    return plot(title, meaning, draw)


def _searches(study: Study, name: str) -> Floats:
    return study.game_times.astype(np.float64) if name == HUMANS else study.times[name]


def _long_searches(times: np.ndarray) -> str:
    """As a count, since a share of a few would round to nothing."""
    long = int(np.sum(times > LONGEST_BAR))
    return f"{f'{long:,}' if long else 'None'} of the {len(times):,} searches took more than {LONGEST_BAR} pages."


def _subject(name: str) -> str:
    return label(name).capitalize() if name in (HUMANS, SHORTEST) else name
