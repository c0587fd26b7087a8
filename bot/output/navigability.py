"""The report of `navigability`, as tables, as JSON and as a page."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bot.output import navigability_plots as plots
from bot.output.navigability_plots import label
from bot.output.pages import Content, Headlines, Subtitle, render_page
from bot.output.tables import Cell, Column, Table, print_json, print_report
from miner.studies.navigability.agents import BLIND, FEATURES, GUIDED, SHORTEST, Value
from miner.studies.navigability.effect import BeforeAndAfter, Change, Effect
from miner.studies.navigability.powerlaw import LEAST_P
from miner.studies.navigability.study import HUMANS, Study

GAMES_SHOWN = (0, 10, 20, 100, 200)
GAMES_BETWEEN_WEIGHTS = 10
HEADLINES = {
    SHORTEST: "pages on the median shortest path",
    HUMANS: "pages in a person's median search",
    "best_first": "pages in the best-first agent's median search",
    "bfs": "pages in the median blind search",
}
AGENTS = [
    ["bfs, dfs", "Search blindly, breadth first or depth first."],
    ["ds", "Takes the link to the page whose own links are most like the goal's."],
    ["td", "Takes the link that it has learned to value most, by seven features."],
    ["best_first", "Like td, but may go back to the best link that it has seen on any page."],
]


def print_navigability(wiki: str, study: Study, comparison: BeforeAndAfter | None, output_format: str) -> None:
    if output_format == "json":
        print_json(summary(study, comparison))
    elif output_format == "html":
        credit = "After Robert West, “Evaluating, Enabling, and Exploiting Wikipedia’s Navigability” (2010)."
        parts = list(_page_parts(study, comparison))
        print(render_page(f"How navigable is {wiki or 'this wiki'}?", overview(study), parts, credit))
    else:
        compared: list[Table | str] = [compared_links(comparison), *before_and_after(comparison)] if comparison else []
        print_report(overview(study), search_times(study), power_laws(study), slope(study), weights(study), *compared)


def _page_parts(study: Study, comparison: BeforeAndAfter | None) -> Iterator[Content]:
    yardstick = HUMANS if HUMANS in study.times else SHORTEST
    duels = [*((name, yardstick) for name in GUIDED), ("td", "ds"), *((name, "ds") for name in BLIND)]
    yield Headlines({HEADLINES[who]: f"{study.performance(who).median:,g}" for who in HEADLINES if who in study.times})
    yield Subtitle("Who finds the goal, and how fast")
    yield (
        "A mission is to get from one article to another by links alone. Five agents play each one. An agent sees "
        "only the goal, the page that it is on and the pages linked from there."
    )
    yield Table("", [Column("Agent"), Column("How it searches")], AGENTS)
    yield search_times(study)
    yield [plots.histogram(study), plots.found_within(study)]
    if comparison:
        yield Subtitle("What the links do")
        yield f"{compared_links(comparison)} A mentioned link is one whose target the source names without linking it."
        yield plots.gains(comparison)
        yield from before_and_after(comparison)
    yield Subtitle("When a search goes wrong")
    yield "How many searches took each number of pages. On these log scales a power law is a straight line."
    yield [plots.tail(study, name) for name in (yardstick, *GUIDED, *BLIND)]
    yield power_laws(study)
    yield Subtitle("Mission by mission")
    yield [plots.duel(study, *names) for names in duels]
    yield Subtitle("What guides a search")
    yield [plots.link_lengths(study, slope(study)), plots.convergence(study)]
    yield weights(study)


def overview(study: Study) -> str:
    shape, missions = study.shape, f"{len(study.missions):,}"
    played = f"the {missions} most played ({len(study.game_times):,} games)"
    return (
        f"{shape.pages:,} articles with {shape.links:,} links. {shape.core / shape.pages:.0%} can all be reached from "
        f"each other; {shape.orphans:,} have no link to them and {shape.dead_ends:,} have no link out. Missions: "
        f"{played if HUMANS in study.times else f'{missions} random pairs of articles with a path between them'}."
    )


def search_times(study: Study) -> Table:
    columns = [Column("Who"), Column("Median", ",g"), Column("Mean", ",.2f"), Column("Gave up", ",")]
    note = (
        "Pages visited, with the start, the goal and pages backed out of. "
        f"An agent gives up after {study.agents.limit:,} pages, and that search counts as {study.agents.limit:,}."
    )
    rows: list[list[Cell]] = [[label(name), *study.performance(name)] for name in study.times]
    if HUMANS not in study.times:
        return Table("Search time", columns, [row[: len(columns)] for row in rows], note)
    columns += [Column("No slower than humans", ".1%"), Column("Faster", ".1%")]
    rows[0] = ["humans, median of each mission", *rows[0][1:3], None, None, None]
    games: list[Cell] = ["humans, every game", float(np.median(study.game_times)), float(study.game_times.mean())]
    return Table("Search time", columns, [[*games, None, None, None], *rows], note + " Only finished games count.")


def power_laws(study: Study) -> Table:
    columns = [Column("Who"), Column("α", ".2f"), Column("From", ","), Column("Searches in the tail", ",")]
    columns += [Column("KS distance", ".3f"), Column("p", ".2f")]
    note = f"A larger α means fewer long searches. Where p is under {LEAST_P}, the tail is not really a power law."
    rows = [[label(name), *law] for name, law in study.power_laws.items()]
    return Table("Power laws", columns, rows, note if rows else "There are too few long searches to fit one.")


def slope(study: Study) -> str:
    if study.lengths.slope is None:
        return "There are too few links to tell how their lengths are spread."
    return (
        f"The chance of a link falls with the target's rank in relatedness, with slope {study.lengths.slope:.2f}. "
        "Greedy search works best near -1."
    )


def weights(study: Study) -> Table:
    training = study.agents.training
    shown = [*GAMES_SHOWN, len(training) - 1]
    values = [*(training[games] for games in shown), study.agents.tuned]
    headings = [*(f"{games:,}" for games in shown), "best_first"]
    return Table(
        "Weights of td, by games played",
        [Column("Feature"), *(Column(heading, "z.2f") for heading in headings)],
        [[label(name), *(value.weights[place] for value in values)] for place, name in enumerate(FEATURES)],
    )


def before_and_after(comparison: BeforeAndAfter) -> list[Table]:
    ours, chance = comparison.ours, comparison.random
    tables = []
    if ours.humans and chance.humans:
        note = (
            "Every finished game, replayed as if the player took each new link that skips ahead. That is the most that "
            "the links could save, and it flatters links that were mined from these same games."
        )
        tables.append(_changes("People's paths", {HUMANS: ours.humans}, {HUMANS: chance.humans}, note))
    note = "Means are over searches that succeed both times. A new link can also lure an agent the wrong way."
    tables.append(_changes("The missions", ours.missions, chance.missions, note))
    note = "From random pages to the pages that each set of links leads to. Rescued searches failed without the links."
    tables.append(_changes("Searches for the links' targets", ours.towards_targets, chance.towards_targets, note))
    return tables


def compared_links(comparison: BeforeAndAfter) -> str:
    text = (
        f"Before and after {comparison.ours.links:,} links, beside {comparison.random.links:,} random mentioned links."
    )
    if comparison.already_there:
        text += f' The wiki has {comparison.already_there:,} of them already, which were taken out for "before".'
    return text


def _changes(title: str, ours: Mapping[str, Change], chance: Mapping[str, Change], note: str) -> Table:
    numbers = {"Searches": ",", "Before": ",.3f", "After": ",.3f", "Faster": ",", "Slower": ",", "Rescued": ","}
    columns = [Column("Who"), Column("Links"), *(Column(*number) for number in numbers.items())]
    changes = ((name, links, of[name]) for name in ours for links, of in (("these", ours), ("random", chance)))
    rows = [[label(name), links, *change[: len(numbers)]] for name, links, change in changes]
    return Table(title, columns, rows, note)


def summary(study: Study, comparison: BeforeAndAfter | None) -> dict[str, Any]:
    training = study.agents.training
    return {
        "wiki": study.shape,
        "missions": len(study.missions),
        "search_limit": study.agents.limit,
        "humans": _humans(study) if HUMANS in study.times else None,
        "shortest": study.performance(SHORTEST),
        "agents": {name: study.performance(name) for name in BLIND + GUIDED},
        "power_laws": study.power_laws,
        "link_lengths": study.lengths,
        "weights": {"td": _weights(training[-1]), "best_first": _weights(study.agents.tuned)},
        "training": [
            {"games": games} | _weights(training[games]) for games in range(0, len(training), GAMES_BETWEEN_WEIGHTS)
        ],
        "before_and_after": comparison and _with_savings(comparison),
    }


def _humans(study: Study) -> dict[str, float]:
    missions = study.performance(HUMANS)
    return {
        "median": missions.median,
        "mean": missions.mean,
        "games": len(study.game_times),
        "game_median": float(np.median(study.game_times)),
        "game_mean": float(study.game_times.mean()),
    }


def _weights(value: Value) -> dict[str, float]:
    return dict(zip(FEATURES, value.weights.round(4).tolist(), strict=True))


def _with_savings(part: Any) -> object:
    if isinstance(part, Change):
        return part._asdict() | {"saved": part.saved}
    named = part._asdict() if isinstance(part, BeforeAndAfter | Effect) else part
    return {name: _with_savings(one) for name, one in named.items()} if isinstance(named, dict) else part
