"""The report as one HTML page."""

from pathlib import Path

from bot.output.reports.navigability import plots, tables
from bot.output.reports.page import render_page
from miner.studies.navigability.agents import BLIND, GUIDED, SHORTEST
from miner.studies.navigability.effect import Comparison
from miner.studies.navigability.study import HUMANS, Study

TEMPLATE = Path(__file__).with_name("navigability.html")


def navigability_page(wiki: str, study: Study, comparison: Comparison | None) -> str:
    yardstick = HUMANS if HUMANS in study.times else SHORTEST
    duels = [*((name, yardstick) for name in GUIDED), ("td", "ds"), *((name, "ds") for name in BLIND)]
    return render_page(
        TEMPLATE,
        wiki=wiki,
        overview=tables.overview(study),
        headlines=_headlines(study),
        search_times=tables.search_times(study),
        times=[plots.histogram(study), plots.found_within(study)],
        power_laws=tables.power_laws(study),
        tails=[plots.tail(study, name) for name in (yardstick, *GUIDED, *BLIND)],
        duels=[plots.duel(study, *names) for names in duels],
        causes=[plots.link_lengths(study), plots.convergence(study)],
        weights=tables.weights(study),
        comparison=comparison
        and {
            "links": tables.compared_links(comparison),
            "plots": plots.gains(comparison),
            "tables": tables.before_and_after(comparison),
        },
    )


def _headlines(study: Study) -> list[tuple[str, str]]:
    searches = {
        SHORTEST: "pages on the median shortest path",
        HUMANS: "pages in a person's median search",
        "best_first": "pages in the best-first agent's median search",
        "bfs": "pages in the median blind search",
    }
    return [(f"{study.performance(name).median:,g}", text) for name, text in searches.items() if name in study.times]
