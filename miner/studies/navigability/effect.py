"""Before and after: what a set of links does for people's paths and agents' searches, beside random links."""

import logging
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from miner.knowledge.whole import WholeWiki
from miner.mentions.check import Wanted, search
from miner.numbers import Ids, batches
from miner.pages.corpus import Corpus, with_ids
from miner.progress import tracked
from miner.proposing import first_mentions
from miner.studies.navigability.agents import GUIDED, SHORTEST, Agents
from miner.studies.navigability.study import Mission, Study, missions_towards
from miner.traces.demand import PAIR
from miner.traces.simulation.graph import Goal, Graph

log = logging.getLogger(__name__)

SAMPLED_PAGES = (5_000, 20_000, 80_000)
TRIES_A_LINK = 4


class Change(NamedTuple):
    searches: int
    before: float | None
    """The mean search time, over the searches that succeed both before and after."""
    after: float | None
    faster: int
    slower: int
    rescued: int
    """Of the faster searches, those that failed before."""

    @classmethod
    def between(cls, times_before: ArrayLike, times_after: ArrayLike) -> Self:
        before, after = np.asarray(times_before, float), np.asarray(times_after, float)
        both = np.isfinite(before + after)
        return cls(
            searches=len(before),
            before=float(before[both].mean()) if both.any() else None,
            after=float(after[both].mean()) if both.any() else None,
            faster=int(np.sum(after < before)),
            slower=int(np.sum(after > before)),
            rescued=int(np.sum(np.isinf(before) & np.isfinite(after))),
        )

    @property
    def saved(self) -> float | None:
        return None if self.before is None or self.after is None else self.before - self.after


class Effect(NamedTuple):
    links: int
    humans: Change | None
    """Over all finished games."""
    missions: dict[str, Change]
    towards_targets: dict[str, Change]
    """Searches from random pages for the pages that the links lead to."""


class BeforeAndAfter(NamedTuple):
    already_there: int
    """How many of the links the wiki has. They are taken out for "before"."""
    ours: Effect
    random: Effect


def link_matrix(sources: Ids, targets: Ids, pages: int) -> csr_array:
    return csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(pages, pages))


def without(graph: Graph, links: csr_array) -> Graph:
    """Relatedness stays as it was, so that searches differ only in the links that they can follow."""
    return replace(graph, links=graph.links > links)


def effect(
    before: Graph,
    links: csr_array,
    agents: Agents,
    missions: list[Mission],
    opened: list[list[int]],
    random: np.random.Generator,
) -> Effect:
    after = replace(before, links=before.links + links)
    towards = missions_towards(links.indices, after, len(missions), random)
    return Effect(
        links=int(links.nnz),
        humans=_replay(opened, links) if opened else None,
        missions=_play(before, after, agents, missions),
        towards_targets=_play(before, after, agents, towards),
    )


def shortened_time(pages: list[int], shortcuts: dict[int, set[int]]) -> int:
    """A game's search time if the player takes the new links that skip ahead to pages opened later."""
    time, soonest = 0, dict[int, int]()
    for page in pages:
        time = min(time + 1, soonest.get(page, time + 1))
        for target in shortcuts.get(page, ()):
            soonest[target] = min(time + 1, soonest.get(target, time + 1))
    return time


def _replay(opened: list[list[int]], links: csr_array) -> Change:
    shortcuts: dict[int, set[int]] = {}
    for source, target in np.column_stack(links.nonzero()).tolist():
        shortcuts.setdefault(source, set()).add(target)
    return Change.between(list(map(len, opened)), [shortened_time(pages, shortcuts) for pages in opened])


def _play(before: Graph, after: Graph, agents: Agents, missions: list[Mission]) -> dict[str, Change]:
    old, new = [], []
    for mission in tracked("Searching without and with the links", missions):
        goal = Goal.of(before, mission.goal)
        old.append(agents.times(GUIDED, mission.start, goal))
        new.append(agents.times(GUIDED, mission.start, replace(goal, graph=after)))
    return {
        name: Change.between([row[name] for row in old], [row[name] for row in new]) for name in (SHORTEST, *GUIDED)
    }


def known_links(pairs: pl.DataFrame, corpus: Corpus) -> csr_array:
    sources, targets = corpus.ids(pairs["source"]), corpus.ids(pairs["target"])
    known = (sources >= 0) & (targets >= 0) & (sources != targets)
    if known.any() and not known.all():
        log.warning("Left out %s of %s links, which don't join two of the articles", np.sum(~known), len(known))
    return link_matrix(sources[known], targets[known], len(corpus.titles))


def compare(links: csr_array, corpus: Corpus, study: Study, opened: list[list[int]]) -> BeforeAndAfter:
    before, random = without(study.graph, links), np.random.default_rng(0)
    ours, chance = (
        effect(before, added, study.agents, study.missions, opened, random)
        for added in (links, random_mentioned_links(corpus, links.nnz, random))
    )
    return BeforeAndAfter(study.shape.links - int(before.links.nnz), ours, chance)


def random_mentioned_links(corpus: Corpus, count: int, random: np.random.Generator) -> csr_array:
    """Drawn evenly from the mentions that pass the style rules, within a sample of pages. Fewer if they are rare."""
    wiki = WholeWiki(corpus)
    pages = random.permutation(len(corpus.titles)).astype(np.int32)
    for size in SAMPLED_PAGES:
        found = _draw(wiki, np.sort(pages[:size]), count, random)
        if len(found) == count or size >= len(pages):
            break
    return link_matrix(found["source_id"].to_numpy(), found["target_id"].to_numpy(), len(pages))


def _draw(wiki: WholeWiki, pages: Ids, count: int, random: np.random.Generator) -> pl.DataFrame:
    corpus, documents = wiki.corpus, list(map(wiki.corpus.document, pages.tolist()))
    titles, named = corpus.titles.gather(pages), [pl.DataFrame(schema=dict.fromkeys(PAIR, pl.String))]
    for part in batches(corpus.lengths[pages]):
        hits = search(
            wiki.every_name, documents[part], Wanted.anything_in(titles[part].to_list())._replace(among=titles)
        ).hits
        named.append(hits.select(source=titles[part].gather(hits["text"]), target=corpus.titles.gather(hits["target"])))
    pairs = pl.concat(named).unique(maintain_order=True)
    found = pairs.clear()
    for tried in pairs[random.permutation(len(pairs))].iter_slices(TRIES_A_LINK * count):
        passed = tried.join(first_mentions(wiki, documents, Wanted(tried)), PAIR, "semi", maintain_order="left")
        if len(found := pl.concat([found, passed])) >= count:
            break
    return with_ids(found.head(count), corpus)
