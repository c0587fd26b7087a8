"""Finds a wiki's newest published months: mounted, downloaded, or left in the cache by an earlier run."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

from config.errors import SettingsError, TemporaryError
from config.settings import Settings
from miner.traces.clickstream.cache import Cache
from miner.traces.clickstream.names import month_of, published_name
from miner.traces.clickstream.server import NotPublishedError, Server

log = logging.getLogger(__name__)

# A wiki that is missing from this many months, beyond those wanted, has no clickstream.
LATEST_MONTHS = 12
_ANY_MONTH = "[0-9][0-9][0-9][0-9]-[0-9][0-9]"


def published_months(wiki_name: str | None, settings: Settings) -> list[Path]:
    """Newest first. `wiki_name` is the database name, or None for a wiki that Wikimedia doesn't host."""
    if wiki_name is None or not re.fullmatch(r"[\w-]+", wiki_name):
        raise _no_clickstream("this wiki")
    files = _on_disk(settings.clickstream_mount, wiki_name)[: settings.months] or _fetched(wiki_name, settings)
    if not files:
        raise _no_clickstream(wiki_name)
    _report(_months(files), wiki_name, settings.months)
    return files


def _on_disk(folder: Path, wiki_name: str) -> list[Path]:
    return sorted(folder.glob(f"*/{published_name(wiki_name, _ANY_MONTH)}"), key=lambda file: file.name, reverse=True)


def _months(files: Iterable[Path]) -> list[str]:
    return [month for month in map(month_of, files) if month]


def _fetched(wiki_name: str, settings: Settings) -> list[Path]:
    cache, server = Cache(settings.cache_dir, settings.clickstream_cache_gigabytes), Server(settings)
    try:
        with server.session:
            span = settings.months + LATEST_MONTHS
            listed = server.months()[:span] or _calendar(span)
            months = sorted({*listed, *_months(_on_disk(cache.root, wiki_name))}, reverse=True)
            files = list(islice(_downloads(wiki_name, months, server, cache), settings.months))
    except TemporaryError as error:
        files = _on_disk(cache.root, wiki_name)[: settings.months]
        if not files:
            raise
        log.warning("%s. Using what is in the cache", error)
    cache.trim(keep=files)
    return files


def _downloads(wiki_name: str, months: Iterable[str], server: Server, cache: Cache) -> Iterator[Path]:
    for month in months:
        name = published_name(wiki_name, month)
        with suppress(NotPublishedError):
            yield cache.get(f"{wiki_name}-{month}", name, partial(server.download, f"{month}/{name}"))


def _calendar(count: int) -> list[str]:
    """The months that have ended, newest first."""
    today = datetime.now(UTC)
    last = today.year * 12 + today.month - 2
    return [f"{month // 12}-{month % 12 + 1:02}" for month in range(last, last - count, -1)]


def _report(months: list[str], wiki_name: str, wanted: int) -> None:
    [due], used = _calendar(1), ", ".join(months)
    if months[0] < due:
        log.warning("The clickstream of %s for %s is not available yet: falling back to %s", wiki_name, due, used)
    else:
        log.info("Using the clickstream of %s for %s", wiki_name, used)
    if len(months) < wanted:
        log.warning("Only %d of the %d months asked for are available", len(months), wanted)


def _no_clickstream(wiki_name: str) -> SettingsError:
    return SettingsError(
        f"No clickstream is published for {wiki_name}: Wikimedia makes one for about 40 Wikipedias only. "
        "Give it other traces: server logs with --logs, navigation paths with --paths, a clickstream file with "
        "--clickstream, or simulated readers with --simulate and --pages."
    )
