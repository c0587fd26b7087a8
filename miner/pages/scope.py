"""The part of a wiki that a command is about: which articles may get links, and which may be linked."""

import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import polars as pl

from config.errors import InputError
from config.settings import ScopeSettings
from miner.files.rows import read_lines, split
from miner.records import Document
from miner.wikitext.links import LINK
from miner.wikitext.site import CATEGORY, HOW_TO_ADD_A_NAMESPACE, NOT_IN_TITLES, PROJECT, TEMPLATE, Site

log = logging.getLogger(__name__)

GONE_TITLES_SHOWN = 5
GROUPS = (CATEGORY, TEMPLATE, PROJECT)

Titles = frozenset[str]
Warn = Callable[[str], object]
ANY: tuple[None, Titles] = None, frozenset()


@dataclass(frozen=True)
class Scope:
    """Titles are existing articles' own. None allows any article, and an empty set none."""

    sources: Titles | None = None
    targets: Titles | None = None
    named_sources: Titles = frozenset()
    """Those that were named one by one, and not through a category or a template."""
    named_targets: Titles = frozenset()
    source_redirects: Titles = frozenset()
    target_redirects: Titles = frozenset()
    neglected: bool = False
    """Whether it is confined to orphans, dead ends or new articles, of which traces say little."""
    drafts: tuple[Document, ...] = ()
    """More sources, which are no articles."""
    orphans: bool = False
    """Whether the targets are orphans, whose sources need not name them."""
    unmentioned: bool = False
    """Whether a source must not name its target."""

    @property
    def is_empty(self) -> bool:
        return frozenset() in (self.sources, self.targets)

    @property
    def names_every_source(self) -> bool:
        return self.sources == self.named_sources

    @property
    def source_names(self) -> Titles:
        """Every title that a trace may know a source by. Empty where any source will do."""
        return self.source_redirects.union(self.sources or ())

    @property
    def target_names(self) -> Titles:
        return self.target_redirects.union(self.targets or ())

    def keep(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The rows whose `source` and `target` are in the scope, under any of their titles."""
        if self.sources is not None:
            pairs = pairs.filter(pl.col("source").is_in(list(self.source_names)))
        return pairs if self.targets is None else pairs.filter(pl.col("target").is_in(list(self.target_names)))

    def always_scanned(self) -> "Scope | None":
        """The part whose mentions are candidates even where there are traces."""
        if self.neglected or (self.named_sources and self.named_targets):
            return self
        if self.named_sources:
            return replace(self, sources=self.named_sources)
        return replace(self, targets=self.named_targets) if self.named_targets else None


EVERYTHING = Scope()


class Directory(Protocol):
    """What a wiki can tell about its articles without their texts. Sets hold articles' own titles.

    A large wiki doesn't check the members of a large group, so some may be redirects or gone.
    """

    @property
    def site(self) -> Site: ...

    def article_titles(self, titles: pl.Series) -> pl.Series:
        """The own title of the existing article that each one leads to, or null."""

    def redirects_to(self, articles: Collection[str]) -> set[str]:
        """The titles of the redirects. A large wiki doesn't ask for those of very many articles."""

    def drafts(self, titles: Collection[str]) -> list[Document]:
        """The pages with these titles, which are no articles."""

    def in_category(self, title: str, depth: int) -> set[str]:
        """Also those in subcategories, down to that depth."""

    def with_template(self, title: str) -> set[str]:
        """On the article or on its talk page."""

    def orphans(self, among: Titles | None) -> set[str]:
        """Those that no article links. `among` says which are of interest."""

    def dead_ends(self) -> set[str]:
        """Those that link no article."""

    def created_within(self, days: int) -> set[str]: ...


def resolve_scope(settings: ScopeSettings, directory: Directory, warn: Warn = log.warning) -> Scope:
    """What is gone or empty is left out with a warning, so that a daily run goes on without it."""
    site, depth = directory.site, settings.category_depth
    named = _titles(site, settings.source)
    others = [title for title in named if _may_be_a_draft(title, directory)]
    drafts = directory.drafts(others) if others else []
    found = {site.namespace_and_name(draft.title) for draft in drafts}
    named = [title for title in named if site.namespace_and_name(title) not in found]
    sources, named_sources = _chosen(named, depth, directory, warn) if settings.source else ANY
    targets, named_targets = _chosen(_titles(site, settings.target), depth, directory, warn) if settings.target else ANY
    if settings.dead_ends:
        sources = _narrowed(sources, directory.dead_ends(), "is a dead end", warn)
    if days := settings.new_articles:
        sources = _narrowed(sources, directory.created_within(days), f"was created in the last {days} days", warn)
    if settings.orphans:
        targets = _narrowed(targets, directory.orphans(targets), "is an orphan", warn)
    return Scope(
        sources,
        targets,
        named_sources.intersection(sources or ()),
        named_targets.intersection(targets or ()),
        frozenset(directory.redirects_to(sources) if sources else ()),
        frozenset(directory.redirects_to(targets) if targets else ()),
        neglected=settings.orphans or settings.dead_ends or bool(settings.new_articles),
        drafts=tuple(drafts),
        orphans=settings.orphans,
        unmentioned=settings.unmentioned,
    )


def _may_be_a_draft(title: str, directory: Directory) -> bool:
    namespace, name = directory.site.namespace_and_name(title)
    if namespace == PROJECT:  # It holds the wiki's sandbox as well as WikiProjects.
        return not name.lower().startswith("wikiproj") and not _members(title, 0, directory)
    return not directory.site.is_article(title) and namespace not in GROUPS


def _narrowed(titles: Titles | None, kind: set[str], what: str, warn: Warn) -> Titles:
    left = frozenset(kind if titles is None else titles & kind)
    if not left and titles != frozenset():
        warn(f"No article {'' if titles is None else 'of those chosen '}{what}")
    return left


def _chosen(titles: list[str], depth: int, directory: Directory, warn: Warn) -> tuple[Titles | None, Titles]:
    """All the articles that the titles stand for, and those of them that are named one by one."""
    site = directory.site
    articles = directory.article_titles(pl.Series(titles, dtype=pl.String))
    members: set[str] = set()
    gone = []
    for title in (title for title, article in zip(titles, articles, strict=True) if article is None):
        found = _members(title, depth, directory)
        if not found and site.namespace(title) in GROUPS:
            warn(f"{title!r} leads to no article, and is left out")
        elif not found and not site.is_article(title):
            warn(f"{title!r} is no article, and is left out. {HOW_TO_ADD_A_NAMESPACE}")
        elif not found:
            gone.append(repr(title))
        members |= found
    if gone:
        more = f" or {len(gone) - GONE_TITLES_SHOWN:,} more" if len(gone) > GONE_TITLES_SHOWN else ""
        warn(f"There is no article called {', '.join(gone[:GONE_TITLES_SHOWN])}{more}: is it mistyped, or deleted?")
    named = frozenset(articles.drop_nulls())
    return named | members, named


def _members(title: str, depth: int, directory: Directory) -> set[str]:
    namespace, name = directory.site.namespace_and_name(title)
    if NOT_IN_TITLES.search(title) or title.endswith(":"):
        return set()
    if namespace == CATEGORY:
        return directory.in_category(f"Category:{name}", depth)
    # A WikiProject's banner has the name of its page.
    if namespace in (TEMPLATE, PROJECT):
        return directory.with_template(f"Template:{name}")
    return directory.with_template(f"Template:{title}") if title.lower().startswith("wikiproj") else set()


def _titles(site: Site, entries: Iterable[str]) -> list[str]:
    written = (title for entry in entries for title in (_titles_in(Path(entry[1:])) if entry[:1] == "@" else [entry]))
    return list(dict.fromkeys(map(site.title, written)))


def _titles_in(path: Path) -> list[str]:
    """One a line, bare or as a link, also as a spreadsheet saves them."""
    titles = []
    for number, text in read_lines(path.expanduser())[0]:
        cells = [cell for cell in split(text.strip().rstrip(",;"), "\t") if cell]
        if link := LINK.search(text):
            titles.append(link[1])
        elif len(cells) == 1:
            titles += cells
        else:
            raise InputError(path, f"line {number} has several columns: give one title a line")
    return titles
