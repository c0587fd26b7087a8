"""Counts what a wiki's editors do with words: link them, link a longer phrase, link them elsewhere, or leave them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from miner.mentions.check import Batch
from miner.mentions.search import Hashes, Places, Words, chained, grouped
from miner.pages.columns import find_keys, pair_key
from miner.pages.corpus import Corpus
from miner.ranking.graph import Signals, cells


class Treatment(IntEnum):
    """What editors did with a mention."""

    PLAIN = 0
    """The page doesn't link the target at all."""
    LINKED = 1
    ELSEWHERE = 2
    """Just these words are linked, to another page."""
    ENDS_LINK = 3
    """They are the end of a longer link to another page."""
    IN_LINK = 4
    """Such a link goes on after them."""
    UNCLEAR = 5
    """As when the page links the target in another place."""


HOPELESS = 0.03
WORD_COUNTS = ("all", "opens_link", "closes_link", "follows_in_link", "precedes_in_link", "before_mark", "after_mark")


class Tally(NamedTuple):
    keys: Hashes
    """Sorted."""
    counts: NDArray[np.int32]
    """A row for each key."""

    @classmethod
    def of(cls, keys: Hashes, counts: NDArray[np.integer | np.bool_]) -> Self:
        """Adds up the rows of each key."""
        different, order, bounds = grouped(keys)
        rows_of_key = csr_array((np.ones(len(keys), np.int32), order, bounds), shape=(len(different), len(keys)))
        return cls(different, rows_of_key @ counts)

    @classmethod
    def total(cls, tallies: Sequence["Tally"]) -> Self:
        return cls.of(*map(np.concatenate, zip(*tallies, strict=True)))

    def without(self, part: "Tally") -> "Tally":
        counts = self.counts.copy()
        counts[np.searchsorted(self.keys, part.keys)] -= part.counts
        return Tally(self.keys, counts)

    def get(self, keys: Hashes) -> NDArray[np.float32]:
        places, found = find_keys(self.keys, keys), np.zeros((len(keys), self.counts.shape[1]), np.float32)
        found[places >= 0] = self.counts[places[places >= 0]]
        return found


class Usage(NamedTuple):
    mentions: Tally
    """For each way to describe a mention, how many pages had one with each treatment."""
    words: Tally
    """WORD_COUNTS for each word in lower case. They tell nouns from modifiers in any language."""

    @classmethod
    def of(cls, batch: Batch, treatments: NDArray[np.int8], links: Places) -> Self:
        """`links` is as `link_of_each_word` gives it."""
        clear = treatments != Treatment.UNCLEAR
        hits, treatments = batch.hits.filter(clear), treatments[clear]
        descriptions = list(_descriptions(batch.words, hits).values())
        keys, treatments = np.concatenate(descriptions), np.tile(treatments, len(descriptions))
        pages = np.tile(hits["text"].to_numpy(), len(descriptions))
        _, order, bounds = grouped(chained(keys, (pages * len(Treatment) + treatments).astype(np.uint64)))
        once = order[bounds[:-1]]
        mentions = Tally.of(keys[once], treatments[once, None] == np.arange(Treatment.UNCLEAR))
        linked, joined = links >= 0, links == np.roll(links, -1)
        parted = np.abs(np.roll(batch.words.starts, -1) - batch.words.ends) > 1
        follows, after = np.roll(joined, 1), np.roll(parted, 1)
        counts = [np.ones_like(linked), linked & ~follows, linked & ~joined, linked & follows, linked & joined]
        return cls(mentions, Tally.of(batch.words.small, np.column_stack([*counts, parted, after])))

    @classmethod
    def total(cls, parts: Sequence["Usage"]) -> Self:
        return cls(*map(Tally.total, zip(*parts, strict=True)))

    def without(self, part: "Usage") -> "Usage":
        return Usage(self.mentions.without(part.mentions), self.words.without(part.words))

    def are_hopeless(self, words: Words, hits: pl.DataFrame) -> NDArray[np.bool_]:
        """Whether the wiki has all but never linked each hit's words to its target, although it often could have."""
        counts = self.mentions.get(_descriptions(words, hits)["phrase"])
        return np.asarray(counts[:, Treatment.LINKED] + 0.3 < HOPELESS * counts.sum(axis=1))

    def signals(self, words: Words, hits: pl.DataFrame, counted: NDArray[np.int8]) -> Signals:
        """For rows of a batch's hits. `counted` says how each is itself in the counts: UNCLEAR if it is not."""
        own = counted[:, None] == np.arange(Treatment.UNCLEAR)
        for name, keys in _descriptions(words, hits).items():
            plain, linked, elsewhere, ends, inside = (self.mentions.get(keys) - own).clip(0).T
            seen = plain + linked + elsewhere + ends + inside
            yield f"{name}_seen", np.log1p(seen)
            yield f"{name}_linked", np.sqrt((linked + 0.1) / (seen + 0.5))
            yield f"{name}_elsewhere", (elsewhere + 0.1) / (linked + elsewhere + 1)
            yield f"{name}_in_link", (ends + inside + 0.1) / (linked + ends + inside + 1)
        first, last = hits["first"].to_numpy(), hits["last"].to_numpy()
        before, after = _touching(words, first, last)
        yield "touches_word_before", before
        yield "touches_word_after", after
        always = np.ones_like(before)
        sides = {
            "before": (first - 1, before),
            "first": (first, always),
            "last": (last, always),
            "after": (last + 1, after),
        }
        all_words = self.words.counts[:, 0].sum()
        for name, (places, there) in sides.items():
            seen, *counts = self.words.get(words.small.take(places, mode="clip")).T * there
            yield f"{name}_word_seen", np.log((seen + 1) / (all_words + 1))
            for kind, count in zip(WORD_COUNTS[1:], counts, strict=True):
                yield f"{name}_word_{kind}", np.sqrt((count + 0.1) / (seen + 2))


def link_of_each_word(batch: Batch) -> Places:
    """The number of the hidden link that each word was in, counted through the batch, or -1."""
    words, none = batch.words, np.empty(0, np.int64)
    hidden = zip(batch.hidden or [], words.text_starts, strict=False)
    starts, ends = (
        np.concatenate([none, *(np.array(page.edges, np.int64) + start for page, start in hidden)]).reshape(-1, 2).T
    )
    links = np.searchsorted(starts, words.ends) - 1
    return np.where(np.append(ends, 0)[links] > words.starts, links, -1)


def treatments_of(corpus: Corpus, batch: Batch, links: Places) -> NDArray[np.int8]:
    """For each hit of a batch whose links are hidden."""
    texts, targets, first, last = (batch.hits[name].to_numpy() for name in ("text", "target", "first", "last"))
    page_links_it = cells(corpus.links[batch.sources], texts.copy(), targets.copy()) > 0
    if corpus.plain:  # Its links have no place, so the first mention stands for them.
        is_first = np.diff(pair_key(texts, targets), prepend=-1) > 0
        return np.select([~page_links_it, is_first], [Treatment.PLAIN, Treatment.LINKED], Treatment.UNCLEAR).astype(
            np.int8
        )
    link, padded = links[first], np.append(links, -1)
    inside = (link >= 0) & (link == links[last])
    goes_back, goes_on = padded[first - 1] == link, padded[last + 1] == link
    written = pl.Series([title for page in batch.hidden or [] for title in page.written], dtype=pl.String)
    to_target = inside.copy()
    to_target[inside] = corpus.ids(written.gather(link[inside])) == targets[inside]
    cases = {
        Treatment.LINKED: to_target & ~goes_back & ~goes_on,
        Treatment.IN_LINK: inside & ~to_target & goes_on,
        Treatment.ENDS_LINK: inside & ~to_target & goes_back,
        Treatment.ELSEWHERE: inside & ~to_target,
        Treatment.PLAIN: (link < 0) & (links[last] < 0) & ~page_links_it,
    }
    return np.select(list(cases.values()), list(cases), Treatment.UNCLEAR).astype(np.int8)


def _descriptions(words: Words, hits: pl.DataFrame) -> dict[str, Hashes]:
    """Keys for each mention, from the narrowest description to the widest."""
    first, last, target = hits["first"].to_numpy(), hits["last"].to_numpy(), hits["target"].to_numpy().astype(np.uint64)
    starts, ends = words.starts[first], words.ends[last]
    small = chained(chained(words.small[first], words.small[last]), (ends - starts).astype(np.uint64))
    touch_before, touch_after = _touching(words, first, last)
    before = np.where(touch_before, words.small[first - 1], words.spelling((starts - 2).clip(1), starts))
    after = np.where(touch_after, words.small.take(last + 1, mode="clip"), words.spelling(ends, ends + 1))
    keys = {
        "spelling": chained(words.spelling(starts, ends), target),
        "phrase": chained(small, target),
        "target": target,
        "with_before": chained(chained(before, words.keys[first]), target),
        "with_after": chained(chained(after, words.keys[last]), target),
        "before": before,
        "after": after,
    }
    return {name: chained(key, np.full(len(key), kind, np.uint64)) for kind, (name, key) in enumerate(keys.items())}


def _touching(words: Words, first: Places, last: Places) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether a word stands right before the first, and right after the last, with at most one character between."""
    before = (first > 0) & (words.starts[first] - words.ends[first - 1] <= 1)
    return before, (last + 1 < len(words.starts)) & (words.starts.take(last + 1, mode="clip") - words.ends[last] <= 1)
