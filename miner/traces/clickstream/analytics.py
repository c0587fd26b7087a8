"""Turns a table of referrers and pages, as Matomo and Google Analytics give it, into a clickstream's rows."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import polars as pl

from config.errors import InputError
from config.settings import PRIVACY_FLOOR, LogSettings
from miner.files.cache import CacheKey
from miner.traces.logs.urls import Addresses, wiki_host
from miner.wikitext.site import Site

log = logging.getLogger(__name__)

# Matomo leaves out the scheme. No title starts with a small letter.
BARE_HOST = r"^\s*((?:[a-z0-9-]+\.)+[a-z]{2,}(?::[0-9]+)?/)"
ADDRESS = rf"^\s*(?:/|(?i:https?)://)|{BARE_HOST}"
NO_REFERRER = r"^\(.*\)$|^-$|(?i)^direct"


class WikiAddresses(NamedTuple):
    """What is known beforehand of the addresses of a wiki's articles."""

    site: Site
    article_path: str | None = None
    hosts: tuple[str, ...] = ()
    floor: int = PRIVACY_FLOOR
    """A move between two of them that has fewer views is dropped."""

    @classmethod
    def of(cls, settings: LogSettings, site: Site) -> Self:
        return cls(site, settings.article_path, settings.log_hosts, settings.min_clients)

    def key(self) -> CacheKey:
        """All that decides which title an address stands for, and which moves are kept."""
        site = self.site
        names = sorted(site.namespaces.items()), sorted(site.content_namespaces)
        return site.article_url, site.main_page, site.language, site.capitalises, names, *self[1:]


ANY_WIKI = WikiAddresses(Site())


def titled_rows(path: Path, frames: Iterable[pl.DataFrame], wiki: WikiAddresses) -> Iterator[pl.DataFrame]:
    """A view of anything but an article is dropped. One that came from anything else counts as from outside."""
    addresses, hosts, rows, kept = None, list[str](), 0, 0
    for frame in frames:
        urls = frame.select(pl.col("source", "target").str.replace(BARE_HOST, "//${1}"))
        addresses = addresses or Addresses.of(wiki.site, wiki.article_path, urls["target"], urls["source"])
        before, here = (addresses.parse(column) for column in urls)
        before, here = (places.with_columns(wiki_host(places["host"])) for places in (before, here))
        hosts = hosts or _hosts(before, here, frame["clicks"], wiki)
        title = pl.when(pl.col("host").is_in(hosts).fill_null(True)).then(pl.col("title").str.replace_all(" ", "_"))
        direct = pl.col("source").str.contains(NO_REFERRER).fill_null(True)
        outside = pl.when(direct).then(pl.lit("other-empty")).otherwise(pl.lit("other-external"))
        source = before.select(title).to_series()
        titled = frame.with_columns(source=pl.coalesce(source, outside), target=here.select(title).to_series())
        rows, kept = rows + len(frame), kept + titled["target"].count()
        yield titled
    if not kept:
        raise InputError(path, "none of its pages is an article. If the wiki's addresses are unusual, set article_path")
    log.info("%s is a table of web addresses: %s of its %s rows are views of articles", path, f"{kept:,}", f"{rows:,}")


def _hosts(before: pl.DataFrame, here: pl.DataFrame, clicks: pl.Series, wiki: WikiAddresses) -> list[str]:
    """Those that are named, or the wiki's own if it is in use, or else the busiest."""
    if wiki.hosts:
        return wiki_host(pl.Series(wiki.hosts)).to_list()
    own = wiki_host(pl.Series([urlsplit(wiki.site.article_url).netloc])).to_list()
    if pl.concat([before["host"], here["host"]]).is_in(own).any():
        return own
    # Where pages are bare paths, the wiki is the host that sends readers on from the most of those pages.
    seen_here = pl.col("title").is_in(here["title"].implode()).fill_null(False)
    places = (here if here["host"].count() else before).with_columns(clicks).drop_nulls(["host", "title"])
    weights = places.group_by("host").agg(pages=pl.col("title").filter(seen_here).n_unique(), clicks=pl.sum("clicks"))
    return weights.sort("pages", "clicks", "host")["host"].tail(1).to_list()
