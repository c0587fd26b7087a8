"""Counts the real clicks on accepted links: in each new month of clickstream, or in the logs."""

import logging
from itertools import product

import polars as pl

from bot.wiki import articles
from bot.wiki.client import Wiki
from config.settings import Settings
from miner.records import Pair
from miner.traces.clickstream.analytics import WikiAddresses
from miner.traces.clickstream.month import link_clicks, month_of
from miner.traces.demand import PAIR
from miner.traces.logs.browsing import clicks_by_month
from storage.outcomes import accepted_pages, newest_counted_month, record_clicks, record_titles
from storage.wiki import WikiStore

log = logging.getLogger(__name__)


def count_clicks(wiki: Wiki, store: WikiStore, settings: Settings) -> None:
    """Only months later than all before count. In an earlier one, a click would be on some other, older link."""
    counted = newest_counted_month(store)
    files = {month: file for file in settings.clickstream if (month := month_of(file)) and month > counted}
    links = _under_every_title(wiki, store) if files else pl.DataFrame()
    addresses = WikiAddresses.of(settings, wiki.site)
    for month, file in sorted(files.items()):
        counts: list[tuple[int, int]] = []
        if len(links):
            room = settings.clickstream_cache_gigabytes
            found = link_clicks(file, links, cache_dir=settings.cache_dir, cache_gigabytes=room, wiki=addresses)
            counts = links.join(found, on=PAIR).group_by("id").agg(pl.sum("clicks")).rows()
            log.info("In %s readers clicked %s accepted links %s times", month, len(counts), found["clicks"].sum())
        record_clicks(store, month, counts)
    if settings.logs and not any(map(month_of, settings.clickstream)):
        _count_in_logs(wiki, store, settings)


def _count_in_logs(wiki: Wiki, store: WikiStore, settings: Settings) -> None:
    """Every run counts again, since the newest month is unfinished."""
    if len(links := _under_every_title(wiki, store)):
        found = links.join(clicks_by_month(settings.logs, settings, wiki.site, links), on=PAIR)
        for (month,), rows in found.partition_by("month", as_dict=True).items():
            record_clicks(store, month, rows.group_by("id").agg(pl.sum("clicks")).rows())


def _under_every_title(wiki: Wiki, store: WikiStore) -> pl.DataFrame:
    """`id`, `source` and `target`. A month knows a page by the title that it had then, which may be a redirect now."""
    accepted = accepted_pages(store)
    found = articles.by_id(
        wiki, {page: title for _, key, pair in accepted for page, title in zip(key, pair, strict=True)}
    )
    names = articles.spellings(wiki, {article.title for article in found.values()})
    moved, present, former = {}, [], []
    for link, key, stored in accepted:
        pair = Pair(*(found[page].title if page in found else title for page, title in zip(key, stored, strict=True)))
        if pair != stored:
            moved[link] = pair
        present.append((link, *pair))
        by_source = product(names.get(pair.source, ()), {pair.target, stored.target})
        by_target = product({pair.source, stored.source}, names.get(pair.target, ()))
        former += [(link, *titles) for titles in (*by_source, *by_target, stored)]
    record_titles(store, moved)
    return pl.DataFrame(present + former, ["id", *PAIR], orient="row").unique(PAIR, keep="first")
