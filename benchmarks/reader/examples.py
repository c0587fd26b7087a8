"""Makes the examples to train on: from a wiki's own links, and from the model-labelled suggestions."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import polars as pl

from benchmarks.labelling.articles import Articles, group_of
from miner.encoder.tokens import Sentence
from miner.mentions.record import mention_at
from miner.wikitext.links import link_trail, without_links
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import short_description

# The classes that each kind of example may be of. A real link doesn't tell whether it is valuable.
CLASSES_OF = {
    "valuable": ("valuable",),
    "minor": ("minor",),
    "ok": ("valuable", "minor"),
    "sense": ("sense",),
    "span": ("span",),
    "place": ("span",),
    "overlink": ("overlink",),
    "linked": ("linked",),
    "plain": ("sense", "span", "overlink", "linked"),
}
KINDS = {("ok", "yes"): "valuable", ("ok", "no"): "minor"}
SHARES_OF_OWN = {"ok": 0.43, "plain": 0.35, "sense": 0.08, "span": 0.14}
LOW_SCORE = 0.15
MOST_OF_A_TARGET = 6
LONGEST_NAME = 6
DISAMBIGUATION = re.compile(r"\{\{\w*(?:disambig|dab|dis)\}\}|(?:may|can) (?:refer to|mean)[^.\n]{0,30}:")


class Example(NamedTuple):
    wiki: str
    source: str
    target: str
    start: int
    kind: str
    sentence: Sentence


class Place(NamedTuple):
    source: str
    target: str
    start: int
    end: int
    kind: str


def own_examples(wiki: str, articles: Articles, candidates: pl.DataFrame, most: int) -> list[Example]:
    """Real links, against candidates that score low, and against wrong senses and spans that links show."""
    low = candidates.filter(pl.col("score") < LOW_SCORE).select("source", "target", "start", "anchor").rows()
    places = [Place(source, target, start, start + len(anchor), "plain") for source, target, start, anchor in low]
    places = [place for place in (*_shown_by_links(articles), *places) if group_of(place.source) == "training"]
    shuffler, chosen = random.Random(0), []
    shuffler.shuffle(places)
    varied = {kind: _varied([place for place in places if place.kind == kind]) for kind in SHARES_OF_OWN}
    # A wiki with few negatives would teach that its style means yes.
    most = min(most, 5 * len(varied["plain"]))
    for kind, share in SHARES_OF_OWN.items():
        count = round(most * share)
        # Many links are in templates and lists.
        found = list(_examples(wiki, articles, varied[kind][: 2 * count], unlinked=kind != "plain"))
        chosen += shuffler.sample(found, min(len(found), count))
    return chosen


def labelled_examples(wiki: str, articles: Articles, labels: pl.DataFrame) -> list[Example]:
    """Only of the training group's sources."""
    columns = "source", "target", "start", "anchor", "label", "valuable"
    places = [
        Place(source, target, start, start + len(anchor), KINDS.get((label, valuable), label))
        for source, target, start, anchor, label, valuable in labels.select(columns).rows()
        if group_of(source) == "training" and target in articles.texts
    ]
    return list(_examples(wiki, articles, places, unlinked=False))


def _examples(wiki: str, articles: Articles, places: list[Place], *, unlinked: bool) -> Iterator[Example]:
    """`unlinked` places count in the text without its links, and are skipped if they are not in prose."""
    site = articles.site
    described = cache(lambda title: short_description(site, articles.texts[title], title))
    read = lru_cache(1)(lambda text: read_prose(site, without_links(site, text).text if unlinked else text))
    for source, target, start, end, kind in sorted(places):
        prose = read(articles.texts[source])
        if not unlinked or prose.mask[start:end] == prose.text[start:end]:
            around = mention_at(site, prose, start, end, target).around
            sentence = Sentence(site.bare_title(source), *around, site.bare_title(target), described(target))
            yield Example(wiki, source, target, start, kind, sentence)


def _varied(places: list[Place]) -> list[Place]:
    seen: Counter[str] = Counter()
    kept = []
    for place in places:
        seen[place.target] += 1
        if seen[place.target] <= MOST_OF_A_TARGET and place.source != place.target:
            kept.append(place)
    return kept


def _shown_by_links(articles: Articles) -> Iterator[Place]:
    resolved = cache(articles.resolved)
    vague = {title for title, text in articles.texts.items() if DISAMBIGUATION.search(text)}
    links = [
        (words, resolved(written), at) for words, written, at in _links(articles) if resolved(written) not in vague
    ]
    meanings = defaultdict(list)
    for (words, target), count in Counter(link[:2] for link in links if link[1] in articles.texts).items():
        if count > 1 or resolved(words) == target:
            meanings[words].append(target)
    for words, target, (source, start, end) in links:
        for meaning in meanings.get(words, ()):
            if meaning == target:
                yield Place(source, target, start, end, "ok")
            # A title that the dump lacks may redirect to the meaning, unless it adds a qualifier.
            elif target in articles.texts or target.startswith(f"{meaning} ("):
                yield Place(source, meaning, start, end, "sense")
        for first, last in _inner_spans(words):
            inner = words[first:last]
            if inner in meanings and resolved(inner) != target and resolved(inner) in meanings[inner]:
                yield Place(source, resolved(inner), start + first, start + last, "span")


def _links(articles: Articles) -> Iterator[tuple[str, str, tuple[str, int, int]]]:
    """Each link's words with their trail, its target as written, and its place in the text without links."""
    trail = link_trail(articles.site)
    for source, wikitext in articles.texts.items():
        text, edges, written = without_links(articles.site, wikitext)
        for start, end, target in zip(edges[::2], edges[1::2], written, strict=True):
            last = joined.end() if (joined := trail.match(text, end)) else end
            if "#" not in target:
                yield text[start:last], target, (source, start, last)


def _inner_spans(words: str) -> list[tuple[int, int]]:
    """None in "Paris, Texas" or "Mercury (planet)", whose parts may well be links."""
    spans = [] if "," in words or "(" in words else [word.span() for word in re.finditer(r"\S+", words)]
    if not 1 < len(spans) <= LONGEST_NAME:
        return []
    return [(a, b) for at, (a, _) in enumerate(spans) for _, b in spans[at:] if b - a < len(words)]
