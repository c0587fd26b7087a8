"""The text check: finds where a source mentions a target, in words that an editor could link."""

import html
import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from miner.mentions.facts import MentionFacts, facts
from miner.mentions.page import Checked, Checks, Hit, SourcePage
from miner.mentions.phrases import Ids, Lexicon, Targets, batches
from miner.mentions.record import mention_at
from miner.mentions.rejections import DOUBTS, Rejection
from miner.mentions.search import Places, Words
from miner.mentions.spelling import Fit
from miner.mentions.targets import Origin, Phrase, Target, Traits
from miner.pages.columns import pair_key
from miner.pages.corpus import IDS, Corpus
from miner.records import Mention
from miner.wikitext.links import Unlinked, linked_titles, without_links
from miner.wikitext.prose import Prose, decode_in_place, read_prose
from miner.wikitext.site import NOT_IN_TITLES, Site

FACTS = MentionFacts._fields
"""The numeric columns of a mention."""
SCHEMA = pl.Schema(
    {"source_id": pl.Int32(), "target_id": pl.Int32(), "anchor": pl.String(), "start": pl.Int32(), "end": pl.Int32()}
    | {"hit": pl.Int32(), "rejections": pl.String()}
    | dict.fromkeys(FACTS, pl.Float32())
)
"""`hit` is the row among the batch's hits, and `rejections` has the names of the tolerated ones, with spaces."""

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


class Wanted(NamedTuple):
    """What to look for: in these sources, any of the targets, or only the given pairs."""

    sources: Ids
    targets: Ids | None = None
    pairs: pl.DataFrame | None = None

    @classmethod
    def of(cls, pairs: pl.DataFrame) -> "Wanted":
        sources, targets = (np.unique(pairs[side].to_numpy()).astype(np.int32) for side in IDS)
        return cls(sources, targets, pairs)


class Batch(NamedTuple):
    """Some sources, and where their prose names a target."""

    sources: Ids
    prose: list[Prose]
    words: Words
    hits: pl.DataFrame
    """As `Lexicon.hits` gives them."""
    hidden: list[Unlinked] | None
    """The links that were read as plain words, if any were."""


class _OpenPair(NamedTuple):
    target_id: int
    page: SourcePage
    target: Target
    untried: Iterator[tuple[int, Checked]]
    kept: list[tuple[int, Checked]]


def find_candidates(corpus: Corpus, pairs: pl.DataFrame) -> pl.DataFrame:
    """The rows of `pairs` (`source_id`, `target_id`) that have a mention that breaks no rule, with the first such."""
    mentions = first_mentions(corpus, Wanted.of(pairs)).cast({name: pairs.schema[name] for name in IDS})
    return pairs.join(mentions.drop("hit"), on=IDS, maintain_order="left")


def first_mentions(corpus: Corpus, wanted: Wanted) -> pl.DataFrame:
    """Each pair's first mention that breaks no rule, as SCHEMA."""
    lexicon = Lexicon.of(Targets(corpus), wanted.targets)
    return pl.concat([SCHEMA.to_frame(), *(check(lexicon, batch) for batch in search(lexicon, wanted))])


def search(lexicon: Lexicon, wanted: Wanted, *, hide_links: bool = False, top: int | None = None) -> Iterator[Batch]:
    """Looks for the wanted targets that each source doesn't link. `top` is how many characters of it to read.

    With `hide_links`, for learning, each link is read as its plain words, and linked targets are looked for too.
    Offsets then count in that text.
    """
    corpus, pairs = lexicon.corpus, wanted.pairs
    keys = None if pairs is None else np.sort(pair_key(*(pairs[side].to_numpy() for side in IDS)))

    def is_wanted(pages: Ids, texts: Places, targets: Ids) -> NDArray[np.bool_]:
        found, kept = pair_key(pages[texts], targets), pages[texts] != targets
        if wanted.targets is not None:
            kept &= np.isin(targets, wanted.targets)
        if keys is not None:
            kept[kept] = keys[np.searchsorted(keys, found[kept]).clip(max=len(keys) - 1)] == found[kept]
        if not hide_links:
            rows, linked = corpus.links[pages].nonzero()
            kept &= ~pl.Series(found).is_in(pl.Series(pair_key(pages[rows], linked)).implode()).to_numpy()
        return np.asarray(kept)

    for pages in batches(corpus, wanted.sources, top):
        texts = [corpus.text(page, top) for page in pages.tolist()]
        hidden = [without_links(corpus.site, text) for text in texts] if hide_links else None
        texts = [page.text for page in hidden] if hidden else texts
        prose = [read_prose(corpus.site, text, plain=corpus.plain) for text in texts]
        words = lexicon.reader.read([page.mask for page in prose])
        yield Batch(pages, prose, words, lexicon.hits(words, partial(is_wanted, pages)), hidden)


def check(
    lexicon: Lexicon,
    batch: Batch,
    tolerated: Collection[Rejection] = (),
    most: int = 1,
    only: NDArray[np.bool_] | None = None,
) -> pl.DataFrame:
    """Each pair's first so many mentions that break none but the tolerated rules, as SCHEMA.

    `only` says which of the hits to try.
    """
    everything = waiting = list(_open_pairs(lexicon, batch, tolerated, only))
    more = 0
    # Longer titles are looked up in bulk, so the pairs take their turns together.
    while tries := [(pair, tried) for pair in waiting for tried in islice(pair.untried, most - len(pair.kept) + more)]:
        targets = np.array([pair.target_id for pair, _ in tries])
        claims = _other_claims(lexicon.corpus, [checked for _, (_, checked) in tries], targets)
        for (pair, (row, checked)), is_title, is_linked in zip(tries, *claims, strict=True):
            if is_title or is_linked:
                rejection = Rejection.OTHER_TITLE if is_title else Rejection.LINKED_AS_WHOLE
                # A link in the other script would lead to the article that has just that title.
                if rejection not in tolerated or (is_title and checked.hit.fit.converted):
                    continue
                checked.rejections.append(rejection)
            pair.kept.append((row, checked))
        waiting, more = [pair for pair in waiting if len(pair.kept) < most], 4 * more + 2
    return _table(batch, [(pair, *kept) for pair in everything for kept in pair.kept[:most]])


def _other_claims(corpus: Corpus, mentions: list[Checked], targets: Ids) -> tuple[list[int], list[int]]:
    """For each mention, how many of its rivals are another article's title, and how many are linked elsewhere."""

    def laid_out(lists: list[list[str]]) -> tuple[pl.Series, Places]:
        owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        return pl.Series(list(chain.from_iterable(lists)), dtype=pl.String), owners

    rivals, owners = laid_out([checked.rivals for checked in mentions])
    articles = corpus.ids(rivals)
    titles = np.bincount(owners[(articles >= 0) & (articles != targets[owners])], minlength=len(mentions))
    longer, owners = laid_out([checked.longer for checked in mentions])
    counts, articles = (column.to_numpy() for column in corpus.linked_phrases(longer))
    links = np.bincount(owners[(counts > 0) & (articles != targets[owners])], minlength=len(mentions))
    return titles.tolist(), links.tolist()


def _table(batch: Batch, kept: list[tuple[_OpenPair, int, Checked]]) -> pl.DataFrame:
    if not kept:
        return SCHEMA.to_frame()
    pairs, rows, mentions = zip(*kept, strict=True)
    hits = batch.hits.with_columns(count=pl.len().over("text", "target"))[list(rows)]
    pages = [pair.page.prose for pair in pairs]
    columns = {
        "source_id": batch.sources[hits["text"].to_numpy()],
        "target_id": hits["target"],
        "anchor": [page.text[it.hit.start : it.hit.end] for page, it in zip(pages, mentions, strict=True)],
        "start": hits["start"],
        "end": hits["end"],
        "hit": rows,
        "rejections": [" ".join([rejection.name for rejection in it.rejections]) for it in mentions],
    }
    numbers = facts(hits, pages, [pair.target for pair in pairs], mentions)
    return pl.DataFrame(columns | dict(zip(FACTS, np.array(numbers, np.float32), strict=True))).cast(SCHEMA)


def mention_counts(lexicon: Lexicon, sources: Ids) -> csr_array:
    """How often the prose of each source, a row, names each article, before any rule is applied."""
    rows = [csr_array((0, len(lexicon.corpus.lengths)), dtype=np.float32)]
    for batch in search(lexicon, Wanted(sources)):
        cells = np.ones(len(batch.hits), np.float32), (batch.hits["text"].to_numpy(), batch.hits["target"].to_numpy())
        rows.append(csr_array(cells, shape=(len(batch.sources), rows[0].shape[1])))
    return vstack(rows, "csr")


def _open_pairs(
    lexicon: Lexicon, batch: Batch, tolerated: Collection[Rejection], only: NDArray[np.bool_] | None = None
) -> Iterator[_OpenPair]:
    corpus, hits = lexicon.corpus, batch.hits.with_row_index("row").filter(True if only is None else only)
    checks, titles = Checks(corpus.site, plain=corpus.plain), corpus.titles.gather(batch.sources)
    pages = [SourcePage(checks, title, prose) for title, prose in zip(titles, batch.prose, strict=True)]
    keys = pair_key(hits["text"].to_numpy(), hits["target"].to_numpy())
    rows, texts, targets, starts, ends, fits = map(
        pl.Series.to_list, hits.select("row", "text", "target", "start", "end", "fit")
    )

    def mentions(
        page: SourcePage, target: Target, places: range, rejections: list[Rejection]
    ) -> Iterator[tuple[int, Checked]]:
        for at in places[:MOST_TRIES]:
            if checked := page.check(target, Hit(starts[at], ends[at], lexicon.fits[fits[at]]), tolerated):
                checked.rejections.extend(rejections)
                yield rows[at], checked

    for first, end in pairwise([*np.flatnonzero(np.diff(keys, prepend=-1)).tolist(), len(hits)]):
        page, target = pages[texts[first]], lexicon.targets[targets[first]]
        rejections = list(page.pair_rejections(target, hide_links=bool(batch.hidden)))
        if all(rejection in tolerated for rejection in rejections):
            untried = mentions(page, target, range(first, end), rejections)
            yield _OpenPair(targets[first], page, target, untried, [])


def describe_all(corpus: Corpus, rows: pl.DataFrame) -> list[Mention]:
    """The full records for rows of mentions, in their order. Each source is parsed once."""
    places = rows.select("source_id", "start", "end", target=corpus.titles.gather(rows["target_id"])).with_row_index()
    mentions = {}
    for source_id, group in groupby(places.sort("source_id").iter_rows(), key=lambda row: row[1]):
        prose = read_prose(corpus.site, corpus.text(source_id), plain=corpus.plain)
        for index, _, start, end, target in group:
            mentions[index] = mention_at(corpus.site, prose, start, end, target)
    return [mentions[index] for index in range(len(rows))]


def longer_titles(corpus: Corpus, pairs: pl.DataFrame, most: int) -> list[str]:
    """The titles that would take these pairs' first mentions away, as "Salt marsh" takes "marsh", if they existed.

    A corpus that holds only part of a wiki should be given those that do.
    """
    wanted = Wanted.of(pairs)
    lexicon = Lexicon.of(Targets(corpus), wanted.targets)
    return sorted(
        {
            corpus.site.title(rival)
            for batch in search(lexicon, wanted)
            for pair in _open_pairs(lexicon, batch, DOUBTS)
            for _, checked in islice(pair.untried, most)
            for rival in checked.rivals
            if "#" not in rival and not NOT_IN_TITLES.search(rival)
        }
    )


def relocate(site: Site, source: str, text: str, target: str, anchor: str, context: str = "") -> Mention | None:
    """Places the same words again in a source that may have changed. None if they are gone, or linked by now.

    Of several places, the one whose sentence is most like `context` wins, and else the first. A doubt about the
    words counts only in another sentence, since the ranker has weighed it in this one.
    """
    prose, wanted = read_prose(site, text), Target(site, target, read=str)
    page = SourcePage(Checks(site), source, prose)
    if target in linked_titles(site, text):
        return None
    fit = Fit(Phrase(html.unescape(anchor), Origin.TITLE), inflected=False, exact_case=True)
    hits = [Hit(*found.span(), fit) for found in re.finditer(re.escape(anchor), text)]
    hits = [hit for hit in hits if prose.mask[hit.start : hit.end] == decode_in_place(anchor)][:MOST_TRIES]
    places = []
    for traits in UNKNOWN_TARGET:
        wanted.traits = traits
        for hit in () if any(page.pair_rejections(wanted)) else hits:
            if checked := page.check(wanted, hit, DOUBTS):
                mention = mention_at(site, prose, hit.start, hit.end, target)
                likeness = SequenceMatcher(a=context, b=mention.context).ratio()
                if likeness >= SAME_SENTENCE or not checked.rejections:
                    places.append((likeness, not checked.rejections, mention))
    return max(places, key=lambda place: place[:2])[2] if places else None
