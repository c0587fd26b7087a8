"""The text check: keeps the pairs whose source mentions the target, where an editor would link it, and doesn't yet."""

import html
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from miner.mentions.facts import Facts, facts
from miner.mentions.page import Checks, Passed, SourcePage
from miner.mentions.phrases import is_established, read_targets
from miner.mentions.record import mention_at
from miner.mentions.targets import Origin, Phrase, Target, Traits
from miner.pages.corpus import Corpus
from miner.records import Mention
from miner.wikitext.links import linked_titles, without_links
from miner.wikitext.prose import read_prose
from miner.wikitext.site import Site

FACTS = Facts._fields
"""The numeric columns that `find_candidates` adds."""
COLUMNS = pl.Schema(
    {"source_id": pl.Int32(), "target_id": pl.Int32(), "anchor": pl.String(), "start": pl.Int32(), "end": pl.Int32()}
    | dict.fromkeys(FACTS, pl.Float32())
)
TARGETS_AT_ONCE = 50_000
CHARACTERS_AT_ONCE = 4_000_000
ILLEGAL_IN_TITLE = re.compile(r"[#<>\[\]{}|\x00-\x1f]")
UNKNOWN_TARGET = (Traits(), Traits(is_person=True, is_name=True), Traits(style="quotation"))
"""What a target may be when its article is not at hand. Each has places that the others lack."""


class OpenPair(NamedTuple):
    source_id: int
    target_id: int
    page: SourcePage
    target: Target
    mentions: Iterator[Passed]
    mention_count: int
    own_anchors: set[str]
    """In lower case. Empty unless the source links the target."""


def find_candidates(corpus: Corpus, pairs: pl.DataFrame, *, hide_links: bool = False) -> pl.DataFrame:
    """The rows of `pairs` (`source_id`, `target_id`) that pass every hard rule, with `anchor`, `start`, `end`, FACTS.

    With `hide_links`, for training, every link is read as its plain words and linked pairs are kept, so that they look
    as they would without their link. Offsets then count in that text.
    """
    ids = _with_links(corpus, pairs).filter(hide_links | ~pl.col("linked"))
    # Phrases are Python objects, so a very long list is checked in parts.
    parts = ids["target_id"].n_unique() // TARGETS_AT_ONCE + 1
    found = [pl.DataFrame(schema=COLUMNS)]
    for part in ids.sort("source_id", "target_id").iter_slices(len(ids) // parts + 1):
        for batch in _open_pairs(corpus, part, hide_links):
            found.append(pl.DataFrame(list(_settle(corpus, batch, hide_links)), COLUMNS, orient="row"))
    keys = pl.concat(found).cast({name: pairs.schema[name] for name in ("source_id", "target_id")})
    return pairs.join(keys, on=["source_id", "target_id"], maintain_order="left")


def _with_links(corpus: Corpus, pairs: pl.DataFrame) -> pl.DataFrame:
    ids = pairs.select(pl.col("source_id", "target_id").cast(pl.Int32))
    # SciPy refuses index arrays whose memory is Polars's.
    linked = corpus.links[tuple(column.to_numpy().copy() for column in ids)] if len(ids) else []
    return ids.with_columns(linked=pl.Series(linked, dtype=pl.Boolean))


def _open_pairs(corpus: Corpus, pairs: pl.DataFrame, hide_links: bool) -> Iterator[list[OpenPair]]:
    """The pairs whose source names the target in prose, a few megabytes of sources at a time."""
    checks = Checks(corpus.site, plain=corpus.plain)
    targets = read_targets(corpus, np.unique(pairs["target_id"].to_numpy()))
    ids = {target: target_id for target_id, target in targets.items()}
    sources = pairs.group_by("source_id", maintain_order=True).agg(
        "target_id", linked=pl.col("target_id").filter("linked")
    )
    titles = corpus.titles.gather(sources["source_id"]).to_list()
    batch: list[OpenPair] = []
    size = 0
    for title, (source_id, target_ids, linked) in zip(titles, sources.iter_rows(), strict=True):
        text, anchors = corpus.text(source_id), set[str]()
        if hide_links and corpus.plain:
            anchors = {targets[target_id].title.lower() for target_id in linked}
        elif hide_links:
            text, anchors = without_links(corpus.site, text)
        if not (page := checks.search(title, text, [targets[target_id] for target_id in target_ids])):
            continue
        for target, hits in page.hits.items():
            own = anchors if ids[target] in linked else set()
            if own:
                hits = [hit for hit in hits if is_established(hit.fit.phrase, hit.fit.phrase.text.lower() in own)]
            if target.traits.linkable:
                batch.append(
                    OpenPair(source_id, ids[target], page, target, page.mentions(target, hits), len(hits), own)
                )
        size += len(text)
        if size > CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _settle(corpus: Corpus, pairs: list[OpenPair], hide_links: bool) -> Iterator[tuple[Any, ...]]:
    """Gives each pair its first mention that is no part of another title. Titles are looked up in bulk."""
    while tries := [(pair, passed) for pair in pairs if (passed := next(pair.mentions, None))]:
        rivals = pl.Series([rival for _, passed in tries for rival in passed.rivals], dtype=pl.String)
        articles = iter(corpus.ids(rivals).tolist())
        pairs = []
        for pair, passed in tries:
            if {next(articles) for _ in passed.rivals} - {-1, pair.target_id}:
                pairs.append(pair)
            elif pair.page.may_link(pair.target, hide_links=hide_links):
                yield _row(pair, passed)


def _row(pair: OpenPair, passed: Passed) -> tuple[Any, ...]:
    (start, end, fit), prose = passed.hit, pair.page.prose
    own_links = fit.phrase.text.lower() in pair.own_anchors
    numbers = facts(prose, pair.target, passed, count=pair.mention_count, own_links=own_links)
    return pair.source_id, pair.target_id, prose.text[start:end], start, end, *map(float, numbers)


def describe_all(corpus: Corpus, rows: pl.DataFrame) -> list[Mention]:
    """The full records for rows of `find_candidates`, in their order. Each source is parsed once."""
    places = rows.select("source_id", "start", "end", target=corpus.titles.gather(rows["target_id"])).with_row_index()
    mentions = {}
    for source_id, group in groupby(places.sort("source_id").iter_rows(), key=lambda row: row[1]):
        prose = read_prose(corpus.site, corpus.text(source_id), plain=corpus.plain)
        for index, _, start, end, target in group:
            mentions[index] = mention_at(corpus.site, prose, start, end, target)
    return [mentions[index] for index in range(len(rows))]


def longer_titles(corpus: Corpus, pairs: pl.DataFrame) -> list[str]:
    """The titles that would take these pairs' first mentions away, as "Salt marsh" takes "marsh", if they existed.

    A corpus that holds only part of a wiki should be given those that do.
    """
    return sorted(
        {
            corpus.site.title(rival)
            for batch in _open_pairs(corpus, _with_links(corpus, pairs).filter(~pl.col("linked")), hide_links=False)
            for pair in batch
            for passed in islice(pair.mentions, 2)
            for rival in passed.rivals
            if not ILLEGAL_IN_TITLE.search(rival)
        }
    )


def relocate(site: Site, source: str, text: str, target: str, anchor: str, context: str = "") -> Mention | None:
    """Places the same words again in a source that may have changed. None if they are gone, or linked by now.

    Of several places, the one whose sentence is most like `context` wins, and else the first.
    """
    wanted = Target(site, target, read=str, phrases=[Phrase(html.unescape(anchor), Origin.TITLE)])
    page = Checks(site).search(source, text, [wanted])
    if not page or not page.may_link(wanted):
        return None
    if target in linked_titles(site, text):
        return None
    hits = [hit for hit in page.hits[wanted] if text[hit.start : hit.end] == anchor]
    mentions = []
    for traits in UNKNOWN_TARGET:
        wanted.traits = traits
        mentions += [mention_at(site, page.prose, *passed.hit[:2], target) for passed in page.mentions(wanted, hits)]
    return max(mentions, key=lambda mention: SequenceMatcher(a=context, b=mention.context).ratio(), default=None)
