"""The text check: finds where a source mentions a target, in words that an editor could link."""

import html
import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.mentions.facts import MentionFacts, facts
from miner.mentions.page import CheckedHit, Checks, Hit, SourcePage
from miner.mentions.phrases import Ids, Lexicon
from miner.mentions.record import mention_at
from miner.mentions.rejections import DOUBTS, Rejection
from miner.mentions.search import Places, Words
from miner.mentions.spelling import Fit
from miner.mentions.targets import Origin, Phrase, Target, Traits
from miner.pages.columns import pair_key
from miner.pages.documents import Links, read_links
from miner.records import Document, Mention, Pair
from miner.wikitext.links import linked_titles
from miner.wikitext.prose import Prose, decode_in_place, read_prose
from miner.wikitext.site import Site

FACTS = MentionFacts._fields
"""The numeric columns of a mention."""
SCHEMA = pl.Schema(
    {"source": pl.String(), "target": pl.String(), "anchor": pl.String(), "start": pl.Int32(), "end": pl.Int32()}
    | {"hit": pl.Int32(), "link": pl.String(), "rejections": pl.String()}
    | dict.fromkeys(FACTS, pl.Float32())
)
"""`hit` is the row among the batch's hits, `rejections` has the names of the tolerated ones, with spaces, and `link`
is what `Target.link` gives."""

MOST_TRIES = 40
"""Mentions of one target to try on one page."""
UNKNOWN_TARGET = (
    Traits(),
    Traits(is_person=True, is_name=True),
    Traits(is_group=True, is_name=True),
    Traits(style="quotation"),
)
"""What a target may be when its article is not at hand. Each has places that the others lack."""
SAME_SENTENCE = 0.8


class Claims(Protocol):
    """Tells whether some words belong to another article."""

    def article_titles(self, titles: pl.Series) -> pl.Series:
        """The own title of the existing article that each one leads to, or null."""

    def linked_phrases(self, phrases: pl.Series) -> pl.DataFrame:
        """The `count` of articles that link each as a whole, in any case, and its commonest `target`, or null."""


class Wanted(NamedTuple):
    """What to look for."""

    pairs: pl.DataFrame
    """Has `source`, which is a document's title, and `target`. A null target is any."""
    among: Collection[str] | None = None
    """What such a null stands for, if not every article."""

    @classmethod
    def anything_in(cls, titles: Sequence[str]) -> "Wanted":
        return cls(pl.DataFrame({"source": titles, "target": None}, dict.fromkeys(Pair._fields, pl.String)))


class Batch(NamedTuple):
    """Some documents, and where their prose names a target."""

    lexicon: Lexicon
    documents: Sequence[Document]
    links: Links
    prose: list[Prose]
    words: Words
    hits: pl.DataFrame
    """As `Lexicon.hits` gives them."""


class _OpenPair(NamedTuple):
    target: Target
    untried: Iterator[tuple[int, CheckedHit]]
    kept: list[tuple[int, CheckedHit]]


def search(lexicon: Lexicon, documents: Sequence[Document], wanted: Wanted) -> Batch:
    """Looks for the wanted targets that each document doesn't link."""
    corpus, site = lexicon.corpus, lexicon.corpus.site
    titles = pl.Series([document.title for document in documents], dtype=pl.String)
    rows = pl.DataFrame({"source": titles}).with_row_index("row")
    pairs = rows.join(wanted.pairs.select("source", "target"), "source")
    named = pairs.drop_nulls("target")
    keys = pl.Series(pair_key(named["row"].to_numpy(), corpus.ids(named["target"]))).implode()
    scanned = pairs.filter(pl.col("target").is_null())["row"].to_numpy()
    among = None if wanted.among is None else corpus.ids(pl.Series(list(wanted.among), dtype=pl.String))

    links = read_links(site, documents)
    own = rows.select("row", title=pl.Series(map(site.subject, titles), dtype=pl.String))
    taken = pl.concat([links.to_articles.select("row", "title"), own])
    taken_keys = pl.Series(pair_key(taken["row"].to_numpy(), corpus.ids(taken["title"]))).implode()
    [main_page] = corpus.ids(pl.Series([site.main_page]))

    def is_wanted(texts: Places, targets: Ids) -> NDArray[np.bool_]:
        found = pl.Series(pair_key(texts, targets))
        kept = found.is_in(keys).to_numpy() | np.isin(texts, scanned) & (among is None or np.isin(targets, among))
        return np.asarray(kept & ~found.is_in(taken_keys).to_numpy() & (targets != main_page))

    prose = [read_prose(site, document.text, plain=document.links is not None) for document in documents]
    words = lexicon.reader.read([page.mask for page in prose])
    return Batch(lexicon, documents, links, prose, words, lexicon.hits(words, is_wanted))


def check(batch: Batch, claims: Claims, tolerated: Collection[Rejection] = (), most: int = 1) -> pl.DataFrame:
    """Each pair's first so many mentions that break none but the tolerated rules, as SCHEMA."""
    everything = waiting = list(_open_pairs(batch, claims, tolerated))
    more = 0
    # Longer titles are looked up in bulk, so the pairs take their turns together.
    while tries := [(pair, tried) for pair in waiting for tried in islice(pair.untried, most - len(pair.kept) + more)]:
        targets = pl.Series([pair.target.title for pair, _ in tries])
        others = _other_claims(claims, [checked for _, (_, checked) in tries], targets)
        for (pair, (row, checked)), is_title, is_linked in zip(tries, *others, strict=True):
            if is_title or is_linked:
                rejection = Rejection.OTHER_TITLE if is_title else Rejection.LINKED_AS_WHOLE
                # A link in the other script would lead to the article that has just that title.
                if rejection not in tolerated or (is_title and checked.fit.converted):
                    continue
                checked.rejections.append(rejection)
            pair.kept.append((row, checked))
        waiting, more = [pair for pair in waiting if len(pair.kept) < most], 4 * more + 2
    return _table(batch, [(pair, *kept) for pair in everything for kept in pair.kept[:most]])


def _other_claims(claims: Claims, mentions: list[CheckedHit], targets: pl.Series) -> tuple[list[int], list[int]]:
    """For each mention, how many of its rivals are another article's title, and how many are linked elsewhere."""

    def laid_out(lists: list[list[str]]) -> tuple[pl.Series, Places]:
        owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        return pl.Series(list(chain.from_iterable(lists)), dtype=pl.String), owners

    rivals, owners = laid_out([checked.rivals for checked in mentions])
    is_other = (claims.article_titles(rivals) != targets.gather(owners)).fill_null(False)
    titles = np.bincount(owners[is_other.to_numpy()], minlength=len(mentions))
    longer, owners = laid_out([checked.longer for checked in mentions])
    counts, articles = claims.linked_phrases(longer)
    is_other = (counts > 0) & articles.ne_missing(targets.gather(owners))
    return titles.tolist(), np.bincount(owners[is_other.to_numpy()], minlength=len(mentions)).tolist()


def _table(batch: Batch, kept: list[tuple[_OpenPair, int, CheckedHit]]) -> pl.DataFrame:
    if not kept:
        return SCHEMA.to_frame()
    pairs, rows, mentions = zip(*kept, strict=True)
    hits = batch.hits.with_columns(count=pl.len().over("text", "target"))[list(rows)]
    places = hits.select("text", "start", "end").rows()
    columns = {
        "source": pl.Series([document.title for document in batch.documents]).gather(hits["text"]),
        "target": [pair.target.title for pair in pairs],
        "anchor": [batch.prose[text].text[start:end] for text, start, end in places],
        "start": hits["start"],
        "end": hits["end"],
        "hit": rows,
        "link": [pair.target.link(it.fit.phrase) for pair, it in zip(pairs, mentions, strict=True)],
        "rejections": [_named(*it.rejections) for it in mentions],
    }
    numbers = facts(hits, batch.prose, batch.lexicon, [it.setting for it in mentions])
    return pl.DataFrame(columns | dict(zip(FACTS, np.array(numbers, np.float32), strict=True))).cast(SCHEMA)


@lru_cache(maxsize=4096)
def _named(*rejections: Rejection) -> str:
    return " ".join(rejection.name for rejection in rejections)


def translated_targets(batch: Batch, rows: pl.DataFrame, claims: Claims) -> set[tuple[int, int]]:
    """The `text` and `target` of the rows whose target is in another language, and exists in the text's own too."""
    site, targets = batch.lexicon.corpus.site, batch.lexicon.targets
    suffixes = [site.translated(document.title)[1] for document in batch.documents]
    pairs = [] if site.is_wikipedia else rows.select("text", "target").unique(maintain_order=True).rows()
    pairs = [(text, page) for text, page in pairs if targets[page].translated[1] != suffixes[text]]
    if not pairs:
        return set()
    own = claims.article_titles(pl.Series([targets[page].translated[0] + suffixes[text] for text, page in pairs]))
    return {pair for pair, title in zip(pairs, own, strict=True) if title not in (None, targets[pair[1]].title)}


def _open_pairs(batch: Batch, claims: Claims, tolerated: Collection[Rejection]) -> Iterator[_OpenPair]:
    lexicon, hits, site = batch.lexicon, batch.hits, batch.lexicon.corpus.site
    checks = Checks(site, plain=batch.documents[0].links is not None)
    pages = [
        SourcePage(checks, site.subject(it.title), prose)
        for it, prose in zip(batch.documents, batch.prose, strict=True)
    ]
    keys = pair_key(hits["text"].to_numpy(), hits["target"].to_numpy())
    texts, targets, starts, ends, fits = map(pl.Series.to_list, hits.select("text", "target", "start", "end", "fit"))

    def mentions(
        page: SourcePage, target: Target, places: range, rejections: list[Rejection]
    ) -> Iterator[tuple[int, CheckedHit]]:
        for at in places[:MOST_TRIES]:
            if checked := page.check(target, Hit(starts[at], ends[at], lexicon.fits[fits[at]]), tolerated):
                checked.rejections.extend(rejections)
                yield at, checked

    translated = translated_targets(batch, hits, claims)
    for first, end in pairwise([*np.flatnonzero(np.diff(keys, prepend=-1)).tolist(), len(hits)]):
        page, target = pages[texts[first]], lexicon.targets[targets[first]]
        rejections = list(page.pair_rejections(target))
        if (texts[first], targets[first]) in translated:
            rejections.append(Rejection.TRANSLATED)
        if all(rejection in tolerated for rejection in rejections):
            yield _OpenPair(target, mentions(page, target, range(first, end), rejections), [])


def relocate(
    site: Site, source: str, text: str, target: str, anchor: str, context: str = "", link: str = ""
) -> Mention | None:
    """Places the same words again in a source that may have changed. None if they are gone, or linked by now.

    Of several places, the one whose sentence is most like `context` wins, and else the first. A doubt about the
    words counts only in another sentence, since the ranker has weighed it in this one. `link` is the way to the
    target, if not its title.
    """
    prose, wanted = read_prose(site, text), Target(site, target, read=str)
    page = SourcePage(Checks(site), source, prose)
    if target in linked_titles(site, text, source):
        return None
    fit = Fit(Phrase(html.unescape(anchor), Origin.TITLE), inflected=False, exact_case=True)
    hits = [Hit(*found.span(), fit) for found in re.finditer(re.escape(anchor), text)]
    hits = [hit for hit in hits if prose.mask[hit.start : hit.end] == decode_in_place(anchor)][:MOST_TRIES]
    places = []
    for traits in UNKNOWN_TARGET:
        wanted.traits = traits
        for hit in () if any(page.pair_rejections(wanted)) else hits:
            if checked := page.check(wanted, hit, DOUBTS):
                mention = mention_at(site, prose, hit.start, hit.end, link or target)
                likeness = SequenceMatcher(a=context, b=mention.context).ratio()
                if likeness >= SAME_SENTENCE or not checked.rejections:
                    places.append((likeness, not checked.rejections, mention))
    return max(places, key=lambda place: place[:2])[2] if places else None
