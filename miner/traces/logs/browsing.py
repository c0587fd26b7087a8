"""Reads logs into counts of clients: sift the lines, survey the events, grow the trees, count, and name the pages."""

import logging
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from config.settings import LogSettings
from miner.files.blocks import ahead
from miner.pages.protocol import Pages
from miner.progress import Advance, progress
from miner.traces.demand import NO_PAIRS
from miner.traces.logs.counts import Browsing, count_clients
from miner.traces.logs.events import Dropped, page_key
from miner.traces.logs.files import log_files, read_events
from miner.traces.logs.partitions import Partitions
from miner.traces.logs.survey import Survey, is_among, survey
from miner.traces.logs.trees import SECOND, game_trees, grow_trees
from miner.wikitext.site import Site

log = logging.getLogger(__name__)

# More than a person reads in a day: a crawler that passes for a browser.
MOST_PAGES_A_DAY = 1000
DAY = 86_400 * SECOND


def browse_logs(
    files: Sequence[Path], settings: LogSettings, pages: Pages | None, starts: Sequence[str] = ()
) -> Browsing:
    """`starts` are the articles that reading lists are wanted for."""
    site = pages.site if pages else Site()
    dropped: Counter[Dropped] = Counter()
    with ExitStack() as temporary:
        events, names = Partitions("client", temporary), Partitions("page", temporary)
        kept = 0
        for batch in read_events(log_files(files), site, settings.article_path, secret=secrets.randbits(63)):
            line = (pl.int_range(pl.len()) + kept) % SECOND
            events.add(batch.events.with_columns(stamp=pl.col("time") * SECOND + line).drop("time"))
            names.add(batch.names)
            kept += len(batch.events)
            dropped += batch.dropped
        lines = kept + dropped.total()

        found = survey(events, site, settings)
        if pages:
            redirects = pl.concat([_known_redirects(pages, names), found.redirects])
            found = found._replace(redirects=redirects.unique("page", keep="first"))
        keys = pl.select(page_key(pl.lit(pl.Series(starts, dtype=pl.String)))).to_series()
        with (
            progress("Following readers", kept) as advance,
            ahead(_forests(events, found, dropped, advance)) as forests,
        ):
            browsing = count_clients(forests, settings.min_clients, keys)
        _report(lines, dropped, browsing, settings)
        return _with_titles(browsing, names)


def browse_games(games: pl.DataFrame, settings: LogSettings, starts: Sequence[str] = ()) -> Browsing:
    return count_clients([game_trees(games)], settings.min_clients, pl.Series(starts, dtype=pl.String))


def _known_redirects(pages: Pages, names: Partitions) -> pl.DataFrame:
    """A dump's redirects that the logs hold. Their articles' titles are added to `names`."""
    corpus = pages.corpus(NO_PAIRS)
    redirects = corpus.redirects.select("id", page=page_key(pl.col("title")))
    used = pl.concat(redirects.join(part, on="page", how="semi") for part in names)
    used = used.with_columns(title=corpus.titles.gather(used["id"])).with_columns(article=page_key(pl.col("title")))
    names.add(used.select(page="article", title="title"))
    return used.select("page", "article")


def _forests(events: Partitions, found: Survey, dropped: Counter[Dropped], advance: Advance) -> Iterator[pl.DataFrame]:
    for part in events:
        yield grow_trees(_of_readers(part, found, dropped).sort("stamp"))
        advance(len(part))


def _of_readers(events: pl.DataFrame, found: Survey, dropped: Counter[Dropped]) -> pl.DataFrame:
    """The events of people on this wiki, with redirects followed. The others are added to `dropped`."""
    ours = events.filter(is_among("host", found.hosts))
    client_day = pl.col("client") ^ (pl.col("stamp") // DAY).cast(pl.UInt64)
    busy = ours.filter(pl.len().over(client_day) > MOST_PAGES_A_DAY)
    crawlers = busy.filter(pl.col("page").n_unique().over(client_day) > MOST_PAGES_A_DAY)["client"].unique()
    people = ours.filter(~pl.col("client").is_in(crawlers.implode()))
    dropped.update({Dropped.OTHER_SITES: len(events) - len(ours), Dropped.CRAWLERS: len(ours) - len(people)})
    inside = is_among("referrer_host", found.referrer_hosts)
    return people.with_columns(pl.when(inside).then("referrer"), pl.col("from_search") & inside).with_columns(
        pl.col("page", "referrer").replace(found.redirects["page"], found.redirects["article"])
    )


def _with_titles(browsing: Browsing, names: Partitions) -> Browsing:
    wanted = browsing.pages().unique().implode()
    titles = pl.concat(part.filter(pl.col("page").is_in(wanted)).unique("page") for part in names)
    return browsing.renamed(lambda keys: keys.replace_strict(titles["page"], titles["title"], return_dtype=pl.String))


def _report(lines: int, dropped: Counter[Dropped], browsing: Browsing, settings: LogSettings) -> None:
    reasons = ", ".join(f"{dropped[reason]:,} {reason}" for reason in Dropped if dropped[reason]) or "none"
    kept = lines - dropped.total()
    log.info(
        "Read %s log lines, kept %s and dropped %s: %s", f"{lines:,}", f"{kept:,}", f"{dropped.total():,}", reasons
    )
    if not kept:
        log.warning("No line is a reader's view of an article. If the wiki's addresses are unusual, set article_path.")
    elif browsing.clicks.is_empty() and browsing.searches.is_empty():
        log.warning(
            "No step from one article to another was taken by %s clients. Give more logs, and check that they hold "
            "referrers and the readers' own addresses.",
            settings.min_clients,
        )
