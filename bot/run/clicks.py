"""Counts the real clicks on accepted links, once for each new month of clickstream."""

import logging

import polars as pl

from config.settings import Settings
from miner.traces.clickstream.month import link_clicks, month_of
from miner.traces.demand import PAIR
from storage.outcomes import accepted_links, newest_counted_month, record_clicks
from storage.wiki import WikiStore

log = logging.getLogger(__name__)


def count_clicks(store: WikiStore, settings: Settings) -> None:
    """Only months later than all before count. In an earlier one, a click would be on some other, older link."""
    counted = newest_counted_month(store)
    files = {month: file for file in settings.clickstream if (month := month_of(file)) and month > counted}
    links = pl.DataFrame(accepted_links(store) if files else [], ["id", *PAIR], orient="row")
    for month, file in sorted(files.items()):
        counts: list[tuple[int, int]] = []
        if len(links):
            found = link_clicks(
                file, links, cache_dir=settings.cache_dir, cache_gigabytes=settings.clickstream_cache_gigabytes
            )
            counts = links.unique(PAIR, keep="first").join(found, on=PAIR).select("id", "clicks").rows()
            log.info("In %s readers clicked %s accepted links %s times", month, len(counts), found["clicks"].sum())
        record_clicks(store, month, counts)
