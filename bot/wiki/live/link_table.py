"""Asks the wiki's link table, which also knows the links that templates make."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import polars as pl

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live.cache import DAY, LiveCache
from bot.wiki.live.catalogue import Article, Catalogue
from miner.pages.titles import normal_titles
from miner.progress import progress
from miner.records import Pair
from miner.site import TEMPLATE

# Up to this many batches of titles, everything is asked, and asked afresh.
FEW_BATCHES = 10
TRUSTED_SECONDS = 7 * DAY
LINKS_A_TITLE = 10  # a reply holds ten times as many links as a request holds titles
LINKS_A_TEMPLATE = 30  # a guess, used only to choose the cheaper way of asking

LINK = re.compile(r"\[\[([^\[\]{}|]+)")
LINK_OR_ARGUMENT = re.compile(r"(?:\[\[|[|=])([^\[\]{}|=<]+)")


class Question(NamedTuple):
    source: Article
    target: Article

    @property
    def key(self) -> str:
        """Changes with anything that can change the answer."""
        state = [self.source.title, self.source.sha1, self.source.touched, *self.target.names]
        return hashlib.sha1("|".join(state).encode(), usedforsecurity=False).hexdigest()


class Query(NamedTuple):
    sources: list[str]
    names: list[str] | None
    """The titles to look for among their links. None gives every link."""


class LinkTable:
    def __init__(self, wiki: Wiki, catalogue: Catalogue, cache: LiveCache) -> None:
        self._wiki = wiki
        self._catalogue = catalogue
        self._cache = cache

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        title = self._wiki.site.title
        sources = self._catalogue.sources(sorted({title(pair.source) for pair in pairs}))
        targets = self._catalogue.targets(sorted({title(pair.target) for pair in pairs}), text=False)
        questions = {
            pair: Question(source, target)
            for pair in pairs
            if (source := sources[title(pair.source)]) and (target := targets[title(pair.target)])
        }
        answers = self._answer({question.key: question for question in questions.values()})
        return {pair for pair, question in questions.items() if answers[question.key]}

    def _answer(self, questions: Mapping[str, Question]) -> dict[str, bool]:
        if sum(len(question.target.names) for question in questions.values()) <= FEW_BATCHES * self._wiki.batch_size:
            return self._ask(questions, _names_by_source(questions.values()))
        known: dict[str, bool] = self._cache.get("linked", questions, TRUSTED_SECONDS)
        new = {key: question for key, question in questions.items() if key not in known}
        answers = self._ask(new, self._likely_names(new.values()))
        self._cache.put("linked", answers)
        return known | answers

    def _likely_names(self, questions: Collection[Question]) -> dict[str, set[str]]:
        """Leaves out the titles that the source neither writes as a link nor is likely to get from a template."""
        sources = {question.source.title: question.source for question in questions}
        templated = {title for title, source in sources.items() if "{{" in self._catalogue.text(source)}
        targets = [question.target for question in questions if question.source.title in templated]
        from_templates = {target.title for target in targets} | self._used_by_templates(targets)
        likely = {}
        for title, names in _names_by_source(questions).items():
            text = self._catalogue.text(sources[title])
            written = LINK_OR_ARGUMENT if title in templated else LINK
            named = normal_titles(self._wiki.site, pl.Series(written.findall(text), dtype=pl.String))
            likely[title] = names.intersection(named) | (names & from_templates if title in templated else set())
        return likely

    def _used_by_templates(self, targets: Iterable[Article]) -> set[str]:
        """Their redirects that a page in the template namespace links to."""
        redirects = {"generator": "redirects", "grdnamespace": 0, "grdlimit": "max"}
        users = {"prop": "linkshere", "lhnamespace": TEMPLATE, "lhprop": "pageid", "lhlimit": "max"}
        return {
            title
            for batch in self._wiki.batches(target.title for target in targets if target.redirects)
            for title, page in merged_pages(self._wiki.query(titles=batch, **redirects, **users)).items()
            if page.get("linkshere")
        }

    def _ask(self, questions: Mapping[str, Question], names: Mapping[str, set[str]]) -> dict[str, bool]:
        links: dict[str, set[str]] = defaultdict(set)
        if plan := self._plan({question.source.title: question.source for question in questions.values()}, names):
            with progress("Checking the link table", len(plan)) as advance:
                for sources, only in plan:
                    pages = self._wiki.pages(sources, prop="links", plnamespace=0, pllimit="max", pltitles=only)
                    for title, page in pages.items():
                        links[title].update(link["title"] for link in page.get("links", ()))
                    advance(1)
        return {key: not links[source.title].isdisjoint(target.names) for key, (source, target) in questions.items()}

    def _plan(self, sources: Mapping[str, Article], names: Mapping[str, set[str]]) -> list[Query]:
        """Asks for the names alone, or for all of the sources' links if that takes fewer requests."""
        asked = sorted(title for title in names if names[title])
        by_name = _packed(((title, name) for title in asked for name in sorted(names[title])), self._wiki.batch_size)
        whole = [Query(batch, None) for batch in self._wiki.batches(asked)]
        texts = (self._catalogue.text(sources[title]) for title in asked)
        links = sum(text.count("[[") + LINKS_A_TEMPLATE * text.count("{{") for text in texts)
        return whole if len(whole) + links // (LINKS_A_TITLE * self._wiki.batch_size) < len(by_name) else by_name


def _packed(wanted: Iterable[tuple[str, str]], size: int) -> list[Query]:
    """A query takes a batch of sources and a batch of names."""
    groups: list[tuple[set[str], set[str]]] = []
    for source, name in wanted:
        if not groups or len(groups[-1][0] | {source}) > size or len(groups[-1][1] | {name}) > size:
            groups.append((set(), set()))
        groups[-1][0].add(source)
        groups[-1][1].add(name)
    return [Query(sorted(sources), sorted(names)) for sources, names in groups]


def _names_by_source(questions: Iterable[Question]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = defaultdict(set)
    for question in questions:
        names[question.source.title].update(question.target.names)
    return names
