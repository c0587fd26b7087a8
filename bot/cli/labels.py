"""Opens the labels that `train` and `evaluate` are given."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from bot.inputs import open_pages, read_demand, with_traces
from bot.mining import open_knowledge
from config.errors import InputError, SettingsError
from config.settings import Settings
from miner.pages.corpus import Pages
from miner.pages.pairs import read_pairs
from miner.studies.labels import Labelled, by_later_links, by_newer_dump, by_verdicts
from miner.traces.demand import Demand


def later_labels(
    settings: Settings, later_links: Path | None, later_pages: Sequence[Path]
) -> tuple[Labelled, Demand, Pages]:
    if later_links and later_pages:
        raise SettingsError("give one kind of labels: --later-links or --later-pages")
    pages = open_pages(settings)
    settings = with_traces(settings, pages, or_scan=False)
    if later_links:
        later = read_pairs(later_links)
        demand = read_demand(settings, pages)
        labelled = by_later_links(later, demand, pages, open_knowledge(settings, pages))
    elif later_pages:
        newer = open_pages(settings.model_copy(update={"pages": tuple(later_pages), "links": None}))
        demand = read_demand(settings, pages)
        labelled = by_newer_dump(newer.corpus([]), demand, pages, open_knowledge(settings, pages))
    else:
        raise SettingsError("say which links were added later: --later-links for a list, or --later-pages for a dump")
    if not labelled.rows["accepted"].any():
        raise InputError(
            later_links or later_pages[0],
            f"it has none of the {len(labelled.rows):,} candidates from its sources as a link. "
            "Is it for this wiki, and are the pages from before its links were added?",
        )
    return labelled, demand, pages


def verdict_labels(settings: Settings) -> Labelled:
    from storage.outcomes import VERDICT_SCHEMA, verdicts
    from storage.overrides import open_wiki

    with open_wiki(settings.db, settings.wiki, "read") as store:
        if not (rows := verdicts(store)):
            raise InputError(store.database.name, "no suggestion has been accepted or declined yet")
    pages = open_pages(settings)
    return by_verdicts(pl.DataFrame(rows, VERDICT_SCHEMA, orient="row"), pages, open_knowledge(settings, pages))
