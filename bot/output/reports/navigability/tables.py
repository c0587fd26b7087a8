"""The report's tables, for the terminal and the page."""

from collections.abc import Mapping

import numpy as np

from bot.output.reports.table import Cell, Column, Table
from miner.studies.navigability.agents import FEATURES, SHORTEST
from miner.studies.navigability.effect import Change, Comparison
from miner.studies.navigability.powerlaw import LEAST_P
from miner.studies.navigability.study import HUMANS, Study

NAMES = {
    HUMANS: "humans",
    SHORTEST: "shortest path",
    "tf_idf_cosine": "TF-IDF cosine",
    **{feature: feature.replace("_", " ") for feature in FEATURES if feature != "tf_idf_cosine"},
}
GAMES_SHOWN = (0, 10, 20, 100, 200)


def label(name: str) -> str:
    return NAMES.get(name, name)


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


def before_and_after(comparison: Comparison) -> list[Table]:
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


def compared_links(comparison: Comparison) -> str:
    text = (
        f"Before and after {comparison.ours.links:,} links, beside {comparison.random.links:,} random mentioned links."
    )
    if comparison.already_there:
        text += f' The wiki has {comparison.already_there:,} of them already, which were taken out for "before".'
    return text


def _changes(title: str, ours: Mapping[str, Change], chance: Mapping[str, Change], note: str) -> Table:
    columns = [
        Column("Who"),
        Column("Links"),
        Column("Searches", ","),
        Column("Before", ",.3f"),
        Column("After", ",.3f"),
    ]
    columns += [Column("Faster", ","), Column("Slower", ","), Column("Rescued", ",")]
    rows: list[list[Cell]] = []
    for name in ours:
        rows += [[label(name), "these", *ours[name]], ["", "random", *chance[name]]]
    return Table(title, columns, rows, note)


def all_parts(study: Study, comparison: Comparison | None) -> list[Table | str]:
    parts: list[Table | str] = [overview(study), search_times(study), power_laws(study), slope(study), weights(study)]
    return [*parts, compared_links(comparison), *before_and_after(comparison)] if comparison else parts
