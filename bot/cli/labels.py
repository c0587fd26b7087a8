"""Opens the labels that `train` and `evaluate` are given."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from bot.inputs import open_pages, read_demand, with_traces
from config.errors import InputError, SettingsError
from config.settings import Settings
from miner.pages.pairs import read_pairs
from miner.studies.labels import Labelled, by_later_links, by_newer_dump, by_verdicts
from miner.traces.demand import NO_PAIRS, Demand


def later_labels(settings: Settings, later_links: Path | None, later_pages: Sequence[Path]) -> tuple[Labelled, Demand]:
    if later_links and later_pages:
        raise SettingsError("give one kind of labels: --later-links or --later-pages")
    pages = open_pages(settings)
    settings = with_traces(settings, pages, or_scan=False)
    if later_links:
        later = read_pairs(later_links)
        demand = read_demand(settings, pages)
        labelled = by_later_links(later, demand, pages)
    elif later_pages:
        newer = open_pages(settings.model_copy(update={"pages": tuple(later_pages), "links": None}))
        demand = read_demand(settings, pages)
        labelled = by_newer_dump(newer.corpus(NO_PAIRS), demand, pages)
    else:
        raise SettingsError("say which links were added later: --later-links for a list, or --later-pages for a dump")
    if not labelled.pairs["accepted"].any():
        raise InputError(
            later_links or later_pages[0],
            f"it has none of the {len(labelled.pairs):,} candidates from its sources as a link. "
            "Is it for this wiki, and are the pages from before its links were added?",
        )
    return labelled, demand


def verdict_labels(settings: Settings) -> tuple[Labelled, Demand]:
    from storage.opening import open_store
    from storage.outcomes import VERDICT_SCHEMA, verdicts
    from storage.overrides import stored_wiki

    with open_store(settings.db, "read") as database:
        rows = verdicts(stored_wiki(database, settings.wiki))
        if not rows:
            raise InputError(database.name, "no suggestion has been accepted or declined yet")
    pages = open_pages(settings)
    labelled = by_verdicts(pl.DataFrame(rows, VERDICT_SCHEMA, orient="row"), pages)
    if labelled.pairs.is_empty():
        raise InputError(database.name, "none of its verdicts is about a mention in these pages")
    # Without a dump the traces are the link graph, as they will be when the model is used.
    return labelled, Demand(NO_PAIRS) if settings.pages else read_demand(settings, pages)
