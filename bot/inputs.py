"""Opens the pages and the traces that the settings name, or that the wiki has published."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from config.errors import SettingsError
from config.settings import PRIVACY_FLOOR, Settings
from miner.files.opening import check_readable
from miner.pages.corpus import Corpus, Pages
from miner.pages.scope import EVERYTHING, Scope
from miner.traces.collect import collect_demand
from miner.traces.demand import NO_PAIRS, Demand
from miner.wikitext.site import Site

if TYPE_CHECKING:
    from bot.wiki.client import Wiki

log = logging.getLogger(__name__)


def open_pages(settings: Settings, wiki: "Wiki | None" = None) -> Pages:
    """A dump or a folder of texts if there is one, or else the live wiki."""
    # A mistyped trace should not wait for a dump to be indexed.
    for path in (*settings.paths, *settings.clickstream):
        check_readable(path)
    if settings.pages:
        from miner.pages.offline import open_offline

        return open_offline(settings)
    if not settings.wiki:
        raise SettingsError("say where the articles are: --wiki for a live wiki, or --pages for a dump")
    from bot.wiki.client import connect
    from bot.wiki.live import LivePages

    return LivePages(wiki or connect(settings, login=False), settings.cache_dir, settings)


def check_floor(settings: Settings) -> None:
    """Small counts may be shown only where those who see them have an account."""
    if settings.min_clients >= PRIVACY_FLOOR:
        return
    from bot.wiki.session import Session

    rule = f"min_clients can be under {PRIVACY_FLOOR} only for a wiki that needs a login to read"
    if not settings.wiki:
        raise SettingsError(f"{rule}: name it with --wiki")
    if not Session(settings).is_private():
        raise SettingsError(f"{rule}, and this one asks for none")


def with_traces(settings: Settings, pages: Pages | None = None, *, or_scan: bool = True) -> Settings:
    """With no traces given, the wiki's newest published months become `clickstream`, or else `scan` is set."""
    check_floor(settings)
    if has_traces(settings):
        return settings
    if months := published_for(settings, pages):
        return settings.model_copy(update={"clickstream": months})
    if pages is None or not or_scan:
        raise SettingsError(
            "say which traces to read: --paths, --clickstream or --logs. "
            "With --wiki, a published clickstream is used, but Wikimedia makes one for about 40 Wikipedias only"
        )
    if not (settings.scan or settings.borrow):
        log.info("No traces are given or published, so the articles are scanned for mentions")
    return settings.model_copy(update={"scan": True})


def has_traces(settings: Settings) -> bool:
    return bool(settings.paths or settings.clickstream or settings.logs or settings.simulate)


def published_for(settings: Settings, pages: Pages | None) -> tuple[Path, ...]:
    if not settings.wiki:
        return ()
    from miner.traces.clickstream.published import published_months

    return tuple(published_months(published_as(settings, pages.site if pages else None), settings))


def published_as(settings: Settings, site: Site | None) -> str | None:
    """The name in the wiki's published months. A wiki off Wikimedia may publish its own."""
    from bot.wiki.address import locate

    has_own = settings.model_fields_set & {"clickstream_url", "clickstream_mount"}
    return locate(settings.wiki).name or (site.name if site and has_own else None) if settings.wiki else None


def read_demand(settings: Settings, pages: Pages | None, scope: Scope = EVERYTHING, *, top: int = 0) -> Demand:
    """It may hold pairs outside the scope, which only tells a large trace what it can skip."""
    if scope.is_empty:
        return Demand(NO_PAIRS)
    settings = with_traces(settings, pages)
    if not has_traces(settings):
        return Demand(NO_PAIRS, scan=True)
    if pages and settings.simulate:
        whole_corpus(settings, pages)
    demand = collect_demand(settings, pages, top=top, sources=scope.source_names, targets=scope.target_names)
    return replace(demand, scan=settings.scan)


def whole_corpus(settings: Settings, pages: Pages) -> Corpus:
    """All of the wiki's articles, which agents need since they may go anywhere. A large live wiki is refused."""
    if not (corpus := pages.whole()):
        raise SettingsError(
            f"agents need the whole wiki, and this one has more than {settings.whole_wiki_articles:,} articles: "
            "add --pages with a dump, or raise whole_wiki_articles"
        )
    return corpus
