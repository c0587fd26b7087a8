"""Opens the wikis that the setting `borrow` names, or the default ones, and adds their evidence to the demand."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import polars as pl

from bot.inputs import has_traces, published_for
from bot.wiki.address import Address, locate
from config.errors import SettingsError, TemporaryError
from config.messages import locale, message, sources
from config.settings import PRIVACY_FLOOR, Settings
from config.settings_file import has_section, lender_settings
from config.wikimedia import is_wikimedia
from miner.files.opening import check_readable
from miner.knowledge.lenders import Lender, Lenders
from miner.pages.corpus import Pages
from miner.pages.languages import TABLE_NAME, prefix_of
from miner.pages.offline import DUMP_NAME, open_offline
from miner.pages.scope import Scope
from miner.traces.borrowed import borrowed_demand
from miner.traces.clickstream.analytics import WikiAddresses
from miner.traces.clickstream.month import Month, converted, month_cache, trim, wiki_of
from miner.traces.demand import PAIR, Demand, merge_pairs
from miner.wikitext.site import Site

if TYPE_CHECKING:
    from bot.wiki.client import Wiki

log = logging.getLogger(__name__)

NOBODY = "none"
NOT_IN_PUBLIC = "it needs a login to read, so what it lends can't go on a list that needs none"
KEPT_FOR_THE_OWN_WIKI = 0.3
"""Of the budget."""
EDITION = re.compile(r"https?://(?P<code>[a-z-]+)\.(?P<project>wik(?!imedia|idata|ifunctions)[a-z]+)\.org/")


def with_borrowed(
    demand: Demand, settings: Settings, pages: Pages, scope: Scope, wiki: "Wiki | None", is_public: Callable[[], bool]
) -> Demand:
    """`demand` is the wiki's own, for that scope. The other wikis share the budget of `wiki`, or else of the pages.

    `is_public` tells whether the result is posted where it takes no login to read.
    """
    is_default = not ("borrow" in settings.model_fields_set or has_traces(settings) or demand.traffic or scope.is_empty)
    opener, lenders, tables = _Opener(settings, pages, wiki or getattr(pages, "wiki", None)), [], []
    names = opener.defaults() if is_default else dict.fromkeys(settings.borrow)
    for lender, theirs in _with_their_months(list(filter(None, map(opener.named, names)))):
        # A fallback language is worth its requests only if it has clicks.
        if is_default and lender.site.language != "en" and not _months(lender, theirs):
            continue
        if (
            theirs.wiki
            and not is_wikimedia(locate(theirs.wiki).api_url)
            and is_public()
            and not opener.is_open(lender, theirs)
        ):
            lenders += [lender] * lender.is_down  # It lends nothing, but what it lent before is kept.
            continue
        opener.open(lender, theirs)
        lenders.append(lender)
        if lender.site.language and not scope.is_empty and (files := _months(lender, theirs)):
            tables.append(_clicks(lender, files, theirs, scope))
        if pages.whole() and lender.pages and lender.counterparts().is_empty() and not lender.is_down:
            log.warning("No language link joins this wiki and %s, so nothing can be borrowed", lender.name)
    if tables:  # A row names one wiki, so each pair takes the one where most readers go that way.
        borrowed = pl.concat(tables).sort("borrowed", descending=True, maintain_order=True).unique(PAIR, keep="first")
        demand = replace(demand, pairs=merge_pairs(pl.concat([demand.pairs, borrowed])))
    return replace(demand, lenders=Lenders(lenders) or None)


def _with_their_months(named: list[tuple[Lender, Settings]]) -> list[tuple[Lender, Settings]]:
    """A month that is named on its own joins the wiki of its language, whose language links and redirects it needs."""
    wikis = [(lender, theirs) for lender, theirs in named if theirs.wiki or theirs.pages]
    for lender, month in (it for it in named if not (it[1].wiki or it[1].pages)):
        for place, (other, theirs) in enumerate(wikis):
            if prefix_of(other.site) == prefix_of(lender.site):
                wikis[place] = other, theirs.model_copy(update={"clickstream": theirs.clickstream + month.clickstream})
                break
        else:
            wikis.append((lender, month))
    return wikis


def _months(lender: Lender, theirs: Settings) -> tuple[Path, ...]:
    try:
        return theirs.clickstream or published_for(theirs, lender.pages)
    except (TemporaryError, SettingsError) as error:
        log.warning("Going on without the clicks of %s: %s", lender.name, error)
        lender.is_down = True
        return ()


def _clicks(lender: Lender, files: tuple[Path, ...], theirs: Settings, scope: Scope) -> pl.DataFrame:
    cache, addresses = (
        month_cache(theirs.cache_dir),
        WikiAddresses.of(theirs, lender.site)._replace(floor=PRIVACY_FLOOR),
    )
    months = [Month(converted(file, cache, addresses)) for file in dict.fromkeys(files)]
    trim(cache, theirs.clickstream_cache_gigabytes, keep=[*files, *(month.folder for month in months)])
    known = lender.counterparts()
    # A clickstream has an article under its own title, while a language link may lead to a redirect.
    if lender.pages and not lender.is_mutual:
        with lender.asking():
            unheard = known["other"].filter(months[0].ids(known["other"]) < 0).unique()
            known = known.with_columns(pl.col("other").replace(unheard, lender.pages.article_titles(unheard)))
    sources, targets = (
        known.drop_nulls().filter(pl.col("title").is_in(list(names)) if names else True)
        for names in (scope.source_names, scope.target_names)
    )
    found = borrowed_demand(months, lender.name, sources, targets)
    log.info("Borrowing the clicks of %s for %s pairs of articles", lender.name, f"{len(found):,}")
    return found


class _Opener:
    def __init__(self, settings: Settings, pages: Pages, wiki: "Wiki | None") -> None:
        self._settings, self._own, self._wiki = settings, pages, wiki

    def defaults(self) -> list[str]:
        """English and the fallback languages, in the same project."""
        if not (own := self._settings.wiki and EDITION.match(locate(self._settings.wiki).api_url)):
            return []
        fallbacks = (self._wiki or self._own).site.fallbacks
        codes = dict.fromkeys(["en", *(code.partition("-")[0] for code in fallbacks)])
        return [code + own["project"].removesuffix("pedia") for code in codes if code != own["code"]]

    def named(self, name: str) -> tuple[Lender, Settings] | None:
        """With no request yet. None for the wiki itself, which a setting for several wikis may well name."""
        if name.strip().lower() in ("", NOBODY):
            return None
        theirs = settings_of(name, self._settings)
        if theirs.pages:
            pages = open_offline(theirs)
            lender = Lender(self._name(pages.site, name), pages.site, self._own, pages, sparing=self._sparing)
            return None if theirs.pages == self._settings.pages else (lender, theirs)
        address = locate(theirs.wiki or wiki_of(theirs.clickstream[0]))
        own = locate(self._settings.wiki) if self._settings.wiki else None
        if address == own or (address.name and address.name == self._own.site.name):
            return None
        site, is_mutual = _outline(address), bool(address.name and own and own.name and not self._settings.pages)
        return Lender(self._name(site, name), site, self._own, None, is_mutual, self._sparing), theirs

    def is_open(self, lender: Lender, theirs: Settings) -> bool:
        """Whether it is known to need no login. Its dump and its clicks are as private as it is."""
        from bot.wiki.client import connect

        with lender.asking():
            if not connect(theirs, login=False, beside=self._wiki).is_private():
                return True
            log.warning("Going on without %s: %s", lender.name, NOT_IN_PUBLIC)
        return False

    def open(self, lender: Lender, theirs: Settings) -> None:
        if lender.pages or not theirs.wiki:
            return
        from bot.wiki.client import connect
        from bot.wiki.live import LivePages

        with lender.asking():
            wiki = connect(theirs, login=False, beside=self._wiki)
            self._wiki, lender.site, lender.name = wiki, wiki.site, self._name(wiki.site, lender.name)
            lender.pages = pages = LivePages(wiki, theirs.cache_dir, theirs)
            lender.backlinks = pages.backlinks

    @contextmanager
    def _sparing(self) -> Iterator[None]:
        with ExitStack() as shares:
            if self._wiki:
                shares.enter_context(self._wiki.budget.at_most(1))
                shares.enter_context(self._wiki.budget.holding_back(KEPT_FOR_THE_OWN_WIKI))
            yield

    def _name(self, site: Site, given: str) -> str:
        language, key, edition = self._own.site.language, "evidence.wikipedia", EDITION.match(site.article_url)
        # An English sentence names the language in English.
        names = locale(sources(language, key)[0][0]).languages
        if edition and edition["project"] == "wikipedia" and edition["code"] in names:
            return message(language, key, names[edition["code"]])
        is_telling = site.sitename and site.sitename != self._own.site.sitename and not edition
        return site.sitename if is_telling else urlsplit(site.article_url).hostname or site.name or Path(given).name


def settings_of(name: str, settings: Settings) -> Settings:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - it never raises
    if has_section(settings, name) or "://" in name:
        return lender_settings(settings, name)
    if TABLE_NAME.search(name):
        raise SettingsError(f"borrow: {path.name} goes with the dump of its own wiki: name it with --pages")
    if wiki_of(path):
        check_readable(path)
        return lender_settings(settings, clickstream=(path,))
    is_dump = DUMP_NAME.search(name) or os.path.exists(path)  # noqa: PTH110 - it never raises
    return lender_settings(settings, pages=(path,)) if is_dump else lender_settings(settings, name)


def _outline(address: Address) -> Site:
    """What its address tells of a wiki. At Wikimedia that is enough to borrow its clicks while it is down."""
    site = Site(address.name or "", "", article_url=address.api_url)
    return replace(site, language=prefix_of(site))
