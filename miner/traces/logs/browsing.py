"""Reads logs into counts of clients: finds the wiki's hosts and redirects, grows the trees, and counts."""

import logging
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import polars as pl

from config.settings import PRIVACY_FLOOR, LogSettings
from miner.files.spill import Partitions
from miner.pages.corpus import Pages
from miner.progress import Advance, progress
from miner.traces.demand import PAIR
from miner.traces.logs.counts import Browsing, count_clicks, count_clients
from miner.traces.logs.events import Dropped, host_keys, log_files, page_key, read_events
from miner.traces.logs.trees import BEFORE, CLIENT, HERE, LONGEST_READ, SECOND, STAMP, game_trees, grow_trees
from miner.wikitext.site import Site
from miner.workers import ahead

log = logging.getLogger(__name__)

# A redirect is itself the referrer for only the few readers without scripts.
REDIRECT_SHARE = 0.8

# More than a person reads in a day: a crawler that passes for a browser.
MOST_PAGES_A_DAY = 1000
DAY = 86_400 * SECOND


class WikiInLog(NamedTuple):
    """What a log doesn't state, and a first pass over its events shows."""

    hosts: list[int]
    """The keys of the hosts whose requests are the wiki's."""
    referrer_hosts: list[int]
    """The keys of the hosts that readers' browsers know the wiki by."""
    redirects: pl.DataFrame
    """Page keys: `page` leads to `article`."""
    main_page: int | None = None
    """Its key, if only the log tells."""


class Trails(NamedTuple):
    forests: Iterator[pl.DataFrame]
    """Tables of trees. No client is in two of them."""
    names: Partitions
    dropped: Counter[Dropped]
    """Complete once all the forests have been taken."""
    lines: int


@contextmanager
def _follow_readers(files: Sequence[Path], settings: LogSettings, site: Site, pages: Pages | None) -> Iterator[Trails]:
    dropped: Counter[Dropped] = Counter()
    with ExitStack() as temporary:
        events, names = Partitions("client", temporary), Partitions("page", temporary)
        kept, fronts = 0, Counter[int]()
        for batch in read_events(log_files(files), site, settings, secret=secrets.randbits(63)):
            line = (pl.int_range(pl.len()) + kept) % SECOND
            events.add(batch.events.with_columns(stamp=pl.col("time") * SECOND + line).drop("time"))
            names.add(batch.names)
            kept += len(batch.events)
            dropped += batch.dropped
            fronts += batch.fronts
        lines = kept + dropped.total()

        found = _find_wiki(map(_by_user, events), site, settings)
        if pages:
            redirects = pl.concat([_known_redirects(pages, names), found.redirects])
            found = found._replace(redirects=redirects.unique("page", keep="first"))
        if site == Site():
            found = found._replace(main_page=_main_page(fronts))
        advance = temporary.enter_context(progress("Following readers", kept))
        with ahead(_forests(map(_by_user, events), found, dropped, advance)) as forests:
            yield Trails(forests, names, dropped, lines)


def _main_page(fronts: Counter[int]) -> int | None:
    """Where the wiki's bare address led most of the clients who asked for it, and more than one."""
    return next((page for page, clients in fronts.most_common(1) if clients > max(1, fronts.total() / 2)), None)


def _by_user(events: pl.DataFrame) -> pl.DataFrame:
    """Behind one proxy, only their user names tell readers apart. A client with one name is one reader as it is."""
    user = pl.col("user")
    if events["user"].count():
        shared = user.min().over(CLIENT) != user.max().over(CLIENT)
        events = events.with_columns(client=pl.when(shared).then(CLIENT ^ user.fill_null(0)).otherwise(CLIENT))
    return events.drop("user")


def browse_logs(
    files: Sequence[Path], settings: LogSettings, pages: Pages | None, starts: Sequence[str] = ()
) -> Browsing:
    """`starts` are the articles that reading lists are wanted for."""
    keys = pl.select(page_key(pl.lit(pl.Series(starts, dtype=pl.String)))).to_series()
    with _follow_readers(files, settings, pages.site if pages else Site(), pages) as trails:
        browsing = count_clients(trails.forests, settings.min_clients, keys)
        _report(trails.lines, trails.dropped, browsing, settings)
        return browsing.with_titles(trails.names)


def clicks_by_month(files: Sequence[Path], settings: LogSettings, site: Site, links: pl.DataFrame) -> pl.DataFrame:
    """`month`, `source`, `target` and `clicks`: how many clients clicked each of these links, if enough did."""
    keyed = links.select(PAIR).unique().with_columns(before=page_key(pl.col("source")), page=page_key(pl.col("target")))
    with _follow_readers(files, settings, site, None) as trails:
        return count_clicks(trails.forests, keyed, settings.min_clients)


def browse_games(games: pl.DataFrame, settings: LogSettings, starts: Sequence[str] = ()) -> Browsing:
    return count_clients([game_trees(games)], settings.min_clients, pl.Series(starts, dtype=pl.String))


def _find_wiki(parts: Iterable[pl.DataFrame], site: Site, settings: LogSettings) -> WikiInLog:
    with ExitStack() as files:
        host_counts, sequels = [], Partitions("page", files)
        for events in parts:
            views = events.filter(~pl.col("search")).with_columns(pl.when(~pl.col("from_search")).then("referrer"))
            views = _with_seen(views)
            host_counts.append(views.group_by("host", "referrer_host").agg(pl.col("seen").sum(), views=pl.len()))
            sequels.add(_sequels(views))
        hosts, referrer_hosts = _hosts(pl.concat(host_counts), site, settings)
        inside = is_among("referrer_host", referrer_hosts)
        redirects = pl.concat(_redirects(part.filter(inside), settings.min_clients) for part in sequels)
    return WikiInLog(hosts, referrer_hosts, redirects)


def is_among(column: str, hosts: Sequence[int]) -> pl.Expr:
    """Also true where the line names no host."""
    return pl.col(column).is_in(pl.Series(hosts, dtype=pl.UInt32).implode()).fill_null(True)


def _with_seen(views: pl.DataFrame) -> pl.DataFrame:
    """Adds `seen`: whether the client had requested the referrer by then. Null where there is none."""
    second = STAMP // SECOND
    firsts = views.group_by(key=HERE).agg(first=second.min())
    joined = views.with_columns(key=BEFORE).join(firsts, on="key", how="left")
    return joined.with_columns(seen=pl.when(BEFORE.is_not_null()).then((pl.col("first") <= second).fill_null(False)))


def _hosts(counts: pl.DataFrame, site: Site, settings: LogSettings) -> tuple[list[int], list[int]]:
    if named := _keys(settings.log_hosts):
        return named, named
    own = _keys([urlsplit(site.article_url).netloc])
    hosts = _choose(counts, "host", "views", own, settings.min_clients)
    # Another site's addresses can look like articles too, but it is ours that the same client was just seen on.
    counts = counts.filter(is_among("host", hosts))
    return hosts, _choose(counts, "referrer_host", "seen", own + hosts, settings.min_clients)


def _keys(hosts: Sequence[str]) -> list[int]:
    return host_keys(pl.Series(hosts, dtype=pl.String)).to_list()


def _choose(counts: pl.DataFrame, column: str, weight: str, preferred: list[int], enough: int) -> list[int]:
    """The first preferred host that is really in use, or else the busiest."""
    totals = dict(counts.drop_nulls(column).group_by(column).agg(pl.col(weight).sum()).sort(column).rows())
    in_use = [host for host in preferred if totals.get(host, 0) >= enough]
    return (in_use or sorted(totals, key=lambda host: -totals[host]))[:1]


def _sequels(views: pl.DataFrame) -> pl.DataFrame:
    """How often a view of `page` was followed by a click from that page, or from a `referrer` not yet requested."""
    strangers = views.filter(~pl.col("seen"))["client"].implode()
    trails = views.filter(CLIENT.is_in(strangers)).sort(CLIENT, STAMP)
    trails = trails.with_columns(
        page=pl.when(CLIENT.shift() == CLIENT, STAMP.diff() <= LONGEST_READ).then(pl.col("page").shift())
    )
    unexplained = trails.filter(~pl.col("seen")).drop_nulls("page").unique(["client", "page", "referrer"])
    explained = views.filter("seen").with_columns(page="referrer")
    return pl.concat([unexplained, explained]).group_by("page", "referrer", "referrer_host").len("clients")


def _redirects(sequels: pl.DataFrame, floor: int) -> pl.DataFrame:
    """MediaWiki shows a redirect's article without a second request, and a script then changes the address bar.
    So the reader's next click comes from a page that the log never saw them ask for."""
    clients = pl.col("clients")
    totals = sequels.group_by("page", article="referrer").agg(clients.sum())
    return totals.filter(
        pl.col("page") != pl.col("article"),
        clients >= floor,
        clients >= REDIRECT_SHARE * clients.sum().over("page"),
    ).select("page", "article")


def _known_redirects(pages: Pages, names: Partitions) -> pl.DataFrame:
    """A dump's redirects that the logs hold. Their articles' titles are added to `names`."""
    corpus = pages.corpus([])
    redirects = corpus.redirects.select("id", page=page_key(pl.col("title")))
    used = pl.concat(redirects.join(part, on="page", how="semi") for part in names)
    used = used.with_columns(title=corpus.titles.gather(used["id"])).with_columns(article=page_key(pl.col("title")))
    names.add(used.select(page="article", title="title"))
    return used.select("page", "article")


def _forests(
    events: Iterable[pl.DataFrame], found: WikiInLog, dropped: Counter[Dropped], advance: Advance
) -> Iterator[pl.DataFrame]:
    for part in events:
        yield grow_trees(_of_readers(part, found, dropped).sort("stamp"))
        advance(len(part))


def _of_readers(events: pl.DataFrame, found: WikiInLog, dropped: Counter[Dropped]) -> pl.DataFrame:
    """The events of people on this wiki, with redirects followed. The others are added to `dropped`."""
    ours = events.filter(is_among("host", found.hosts))
    client_day = pl.col("client") ^ (pl.col("stamp") // DAY).cast(pl.UInt64)
    busy = ours.filter(pl.len().over(client_day) > MOST_PAGES_A_DAY)
    crawlers = busy.filter(pl.col("page").n_unique().over(client_day) > MOST_PAGES_A_DAY)["client"].unique()
    people = ours.filter(~pl.col("client").is_in(crawlers.implode()))
    dropped.update({Dropped.OTHER_SITES: len(events) - len(ours), Dropped.CRAWLERS: len(ours) - len(people)})
    main_page = pl.lit(found.main_page, pl.UInt64)
    views = people.filter(pl.col("page").ne_missing(main_page))
    dropped[Dropped.NOT_ARTICLES] += len(people) - len(views)
    inside = is_among("referrer_host", found.referrer_hosts)
    from_article = inside & pl.col("referrer").ne_missing(main_page)
    return views.with_columns(pl.when(from_article).then("referrer"), pl.col("from_search") & inside).with_columns(
        pl.col("page", "referrer").replace(found.redirects["page"], found.redirects["article"])
    )


def _report(lines: int, dropped: Counter[Dropped], browsing: Browsing, settings: LogSettings) -> None:
    reasons = ", ".join(f"{dropped[reason]:,} {reason}" for reason in Dropped if dropped[reason]) or "none"
    kept = lines - dropped.total()
    log.info(
        "Read %s log lines, kept %s and dropped %s: %s", f"{lines:,}", f"{kept:,}", f"{dropped.total():,}", reasons
    )
    if browsing.hidden_searches or browsing.hidden_detours:
        log.info(
            "The privacy floor hid %s pairs that fewer than %s clients searched for, and %s joined by detours",
            *(f"{count:,}" for count in (browsing.hidden_searches, settings.min_clients, browsing.hidden_detours)),
        )
    if not kept:
        log.warning("No line is a reader's view of an article. If the wiki's addresses are unusual, set article_path.")
    elif browsing.clicks.is_empty() and browsing.searches.is_empty():
        log.warning(
            "No step from one article to another was taken by %s clients. Give more logs, and check that they hold "
            "referrers and the readers' own addresses.%s",
            settings.min_clients,
            " A wiki that needs a login to read may lower min_clients to 3." * (settings.min_clients >= PRIVACY_FLOOR),
        )
