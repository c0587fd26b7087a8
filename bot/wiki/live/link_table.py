"""Asks the wiki's link table, which also knows the links that templates make."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live.cache import WEEK, LiveCache
from bot.wiki.live.catalogue import Catalogue, Entry
from bot.wiki.replies import Json
from miner.progress import tracked
from miner.records import Pair
from miner.wikitext.links import linked_titles

# Up to this many batches of titles in one command, everything is asked, and asked afresh.
FEW_BATCHES = 10

Titles = dict[str, set[str]]
"""By the source's title."""


class Question(NamedTuple):
    source: Entry
    target: Entry

    @property
    def key(self) -> str:
        """Changes with anything that can change the answer."""
        state = [self.source.title, self.source.sha1, self.source.touched, *self.target.names]
        return hashlib.sha1("|".join(state).encode(), usedforsecurity=False).hexdigest()


class LinkTable:
    def __init__(self, wiki: Wiki, catalogue: Catalogue, cache: LiveCache) -> None:
        self._wiki = wiki
        self._catalogue = catalogue
        self._cache = cache
        self._links: Json = {"prop": "links", "plnamespace": list(wiki.site.content_namespaces), "pllimit": "max"}
        self._answered: dict[str, bool] = {}
        self._titles_asked = 0

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        title = self._wiki.site.title
        if 2 * len(pairs) <= self._wiki.batch_size:  # One request then serves for both.
            unchecked = self._catalogue.unchecked(title(one) for pair in pairs for one in pair)
            self._catalogue.look_up(unchecked, redirects=True)
        sources = self._catalogue.look_up({title(pair.source) for pair in pairs})
        targets = self._catalogue.look_up({title(pair.target) for pair in pairs}, redirects=True)
        questions = {
            pair: Question(source, target)
            for pair in pairs
            if (source := sources[title(pair.source)]) and (target := targets[title(pair.target)])
        }
        keys = {pair: question.key for pair, question in questions.items()}
        self._answered |= self._answer(
            {key: questions[pair] for pair, key in keys.items() if key not in self._answered}
        )
        return {pair for pair, key in keys.items() if self._answered[key]}

    def _answer(self, questions: Mapping[str, Question]) -> dict[str, bool]:
        self._titles_asked += sum(len(target.names) for _, target in questions.values())
        if self._titles_asked <= FEW_BATCHES * self._wiki.batch_size:
            return _answers(questions, self._links_among(_names_by_source(questions.values())))
        known: dict[str, bool] = self._cache.get("linked", questions, WEEK)
        new = {key: question for key, question in questions.items() if key not in known}
        answers = _answers(new, self._links_sparingly(new.values()))
        self._cache.put("linked", answers)
        return known | answers

    def _links_sparingly(self, questions: Collection[Question]) -> Titles:
        """A source without templates links only what its text does, so the other titles are left out."""
        names = _names_by_source(questions)
        templated = set()
        for title, source in self._catalogue.look_up(names, text=True).items():
            if "{{" in (text := self._catalogue.text(source) if source else ""):
                templated.add(title)
            else:
                names[title] &= linked_titles(self._wiki.site, text, title)
        complete = self._all_links([question for question in questions if question.source.title in templated])
        return complete | self._links_among({title: names[title] for title in names.keys() - complete.keys()})

    def _all_links(self, questions: Collection[Question]) -> Titles:
        """Lists whole sources for as long as that takes no more requests than asking for the targets would."""
        asked = sorted((source.title, target.title) for source, target in questions)
        batches = list(self._wiki.batches(source for source, _ in asked))
        links: Titles = {}
        by_target = len(_packed(asked, self._wiki.batch_size))
        for batch in batches:
            replies = self._wiki.query_within(by_target // len(batches), titles=batch, **self._links)
            if replies is None:
                break
            links |= {title: _linked_titles(page) for title, page in merged_pages(replies).items()}
        return links

    def _links_among(self, names: Titles) -> Titles:
        links: Titles = defaultdict(set)
        asked = sorted((source, name) for source in names for name in names[source])
        queries = _packed(asked, self._wiki.batch_size)
        for sources, titles in tracked("Checking the link table", queries) if queries else ():
            for source, page in self._wiki.pages(sorted(sources), pltitles=sorted(titles), **self._links).items():
                links[source] |= _linked_titles(page)
        return links


def _packed(asked: Iterable[tuple[str, str]], size: int) -> list[tuple[set[str], set[str]]]:
    """A query takes a batch of sources, and a batch of titles to look for among their links."""
    queries: list[tuple[set[str], set[str]]] = []
    for source, title in asked:
        if not queries or len(queries[-1][0] | {source}) > size or len(queries[-1][1] | {title}) > size:
            queries.append((set(), set()))
        queries[-1][0].add(source)
        queries[-1][1].add(title)
    return queries


def _names_by_source(questions: Iterable[Question]) -> Titles:
    names: Titles = defaultdict(set)
    for source, target in questions:
        names[source.title].update(target.names)
    return names


def _linked_titles(page: Json) -> set[str]:
    return {link["title"] for link in page.get("links", ())}


def _answers(questions: Mapping[str, Question], links: Titles) -> dict[str, bool]:
    return {
        key: not links.get(source.title, set()).isdisjoint(target.names) for key, (source, target) in questions.items()
    }
