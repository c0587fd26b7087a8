"""The miner, set up for the wiki that the settings name. The commands and the Python interface all use it."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bot.borrowing import with_borrowed
from bot.inputs import open_pages, read_demand
from config.errors import InputError, SettingsError
from config.rules import rules_for
from config.settings import LiveSettings, Settings
from miner.encoder.reading import Encoder, open_encoder
from miner.files.limits import MEGABYTE, PAGE_BYTES
from miner.files.opening import reading
from miner.knowledge.questions import Knowledge
from miner.knowledge.whole import WholeWiki
from miner.pages.corpus import Pages
from miner.pages.offline import OfflinePages
from miner.pages.scope import Scope, resolve_scope
from miner.ranking.classic import ClassicRanker
from miner.ranking.rank import Ranker
from miner.records import UNTITLED, Document, Selection, Suggestion
from miner.selection.reading import Memory, suggest
from miner.selection.shortlist import Terms
from miner.traces.demand import NO_PAIRS, Demand
from miner.wikitext.site import NOT_IN_TITLES

if TYPE_CHECKING:
    from bot.wiki.client import Wiki


class Miner:
    """What is slow is opened when it is first needed."""

    def __init__(
        self, settings: Settings, wiki: "Wiki | None" = None, is_public: Callable[[], bool] = lambda: False
    ) -> None:
        """`is_public` tells whether the suggestions are posted where it takes no login to read."""
        self._settings, self._wiki, self._is_public, self._trained = settings, wiki, is_public, None
        if settings.model and settings.ranker == "learned":  # A wrong one should not wait for the traces to be mined.
            from bot.rankers import read_model

            self._trained = read_model(settings.model)
        self.pages: Pages = open_pages(settings, wiki)

    @cached_property
    def scope(self) -> Scope:
        return resolve_scope(self._settings, self.pages)

    @cached_property
    def ranker(self) -> Ranker | ClassicRanker:
        settings, knowledge = self._settings, open_knowledge(self._settings, self.pages)
        if settings.ranker != "learned":
            if settings.unmentioned:
                raise SettingsError(f"--unmentioned needs the learned ranker: {settings.ranker} ranks only mentions")
            return ClassicRanker(settings.ranker, knowledge, self.pages)
        return Ranker(knowledge, self._trained, self._open_encoder, settings.least_confidence)

    def _open_encoder(self) -> Encoder | None:
        encoder = open_encoder(self._settings.encoder, self.pages.site.language, self._settings.cache_dir)
        if self._settings.pages or not encoder:
            return encoder
        from bot.wiki.live import LivePages, RememberingEncoder

        assert isinstance(self.pages, LivePages)
        return RememberingEncoder(encoder, self.pages.cache)

    def renewed(self) -> "Miner":
        """For another piece of work, with a budget of its own."""
        if self._settings.pages:
            return self
        from bot.wiki.live import LivePages

        assert isinstance(self.pages, LivePages)
        self.pages.wiki.budget.restart()
        return self if self.pages.whole() else Miner(self._settings, self.pages.wiki, self._is_public)

    def demand(self, scope: Scope | None = None) -> Demand:
        return self.with_borrowed(read_demand(self._settings, self.pages, scope or self.scope), scope or self.scope)

    def with_borrowed(self, demand: Demand, scope: Scope) -> Demand:
        return with_borrowed(demand, self._settings, self.pages, scope, self._wiki, self._is_public)

    def for_wiki(self) -> list[Suggestion]:
        return self.suggest(self.demand(), Terms(self._settings.limit), self.scope)

    def for_text(self, wikitext: str, title: str = "") -> list[Suggestion]:
        _check_text(wikitext)
        if NOT_IN_TITLES.search(title):
            raise SettingsError(f"{title!r} is not a valid title")
        # A byte order mark would hide a heading on the first line. A line break in its place keeps the offsets.
        draft = Document(self.pages.site.title(title) or UNTITLED, re.sub("^\ufeff", "\n", wikitext))
        scope = replace(self.scope, sources=frozenset(), named_sources=frozenset(), drafts=(draft,))
        return self.suggest(self.with_borrowed(Demand(NO_PAIRS, scan=True), scope), Terms(self._settings.limit), scope)

    def suggest(self, demand: Demand, terms: Terms, scope: Scope) -> Selection:
        if scope.is_empty and not scope.drafts:
            return Selection()
        memory = None if self.ranker.knowledge.is_whole else self._memory(terms)
        return suggest(
            demand, self.pages, self.ranker, terms, scope, sources_a_row=self._settings.sources_a_row, memory=memory
        )

    def _memory(self, terms: Terms) -> Memory:
        from bot.wiki.live import LivePages, PairMemory

        assert isinstance(self.pages, LivePages)
        ranking = self._settings.model_dump(
            include={"ranker", "model", "least_confidence", "encoder", "borrow", "unmentioned", "orphans"}
        )
        rules = rules_for(self.pages.site.language).version
        return PairMemory(self.pages.cache, [ranking, rules, terms.for_posting, bool(terms.limit)])


def open_knowledge(settings: LiveSettings, pages: Pages) -> Knowledge:
    if isinstance(pages, OfflinePages):
        return WholeWiki(pages.whole())
    from bot.wiki.live import LargeWiki, LivePages, SmallWiki

    assert isinstance(pages, LivePages)
    if corpus := pages.whole():
        return SmallWiki(corpus, pages)
    return LargeWiki(pages, settings.sample_articles, settings.scan_articles)


def read_text(path: Path) -> str:
    """With its line ends as they are, so that offsets count in the text as its owner has it."""
    file = sys.stdin.fileno() if str(path) == "-" else path
    with reading(path), open(file, encoding="utf-8-sig", newline="") as stream:  # noqa: PTH123 - it may be no path
        text = stream.read(PAGE_BYTES + 1)
    if not text:
        raise InputError(path, "the file is empty")
    return text


def _check_text(wikitext: str) -> None:
    try:
        size = len(wikitext.encode())
    except UnicodeEncodeError:
        raise InputError("the text", "it has half a character, so it was not read in its own encoding") from None
    if size > PAGE_BYTES:
        raise InputError("the text", f"this is too large: the limit for a page is {PAGE_BYTES // MEGABYTE} MB")
