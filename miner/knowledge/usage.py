"""Counts what a wiki's editors do with words: link them, link a longer phrase, or leave them plain.

Every run of a few words is counted, whether or not it names an article. So the counts need no list of titles.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from miner.mentions.search import MOST_WORDS, Hashes, Places, WordReader, Words, chained, distinct, grouped
from miner.pages.columns import find_keys
from miner.records import Document
from miner.wikitext.links import Unlinked, without_links
from miner.wikitext.prose import read_prose
from miner.wikitext.site import Site, split_qualifier

LONGEST_RUN, WIDEST_GAP = 3, 2
"""In words, and in characters between two words. Longer phrases are counted only where they are links."""
WORD_COUNTS = (
    "all", "opens_link", "closes_link", "follows_in_link", "precedes_in_link", "before_mark", "after_mark",
    "before_link", "after_link",
)  # fmt: skip
FORM_BITS = np.uint64(4)
"""The last bits of a key tell the treatment, and whether the words begin with a capital."""

Counts = NDArray[np.float32]


class Treatment(IntEnum):
    PLAIN = 0
    """The page doesn't link these words anywhere."""
    LINKED = 1
    INSIDE = 2
    """They are part of a longer link."""
    OPENS = 3
    """A link begins after the first of them."""
    CLOSES = 4
    """A link ends before the last of them."""


class Usage(NamedTuple):
    phrases: Hashes
    """Sorted, with the form in their last bits. One page's plain use is not kept, since those are most of all runs."""
    pages: NDArray[np.uint16]
    """How many pages have each."""
    words: Hashes
    """In lower case, sorted."""
    word_counts: NDArray[np.int32]
    """WORD_COUNTS for each. They tell nouns from modifiers in any language."""

    @classmethod
    def of(cls, site: Site, reader: WordReader, batches: Sequence[Sequence[Document]], top: int) -> Self:
        """From the first `top` characters of each document."""
        uses, tallies = [np.empty(0, np.uint64)], [(np.empty(0, np.uint64), np.empty((0, len(WORD_COUNTS)), np.int32))]
        for documents in batches:
            hidden = [_unlinked(site, document, top) for document in documents]
            plain = documents[0].links is not None
            words = reader.read([read_prose(site, page.text, plain=plain).mask for page in hidden])
            links = link_of_each_word(words, hidden)
            uses.append(_uses(words, links))
            tallies.append(_summed(words.small, _word_counts(words, links)))
        every = np.concatenate(uses)
        uses.clear()
        every.sort()
        repeats = np.append(False, every[1:] == every[:-1])
        kept = repeats | np.roll(repeats, -1) | (every.astype(np.uint8) & 0b1110 != Treatment.PLAIN)
        phrases, pages = np.unique(every[kept[: len(every)]], return_counts=True)
        return cls(phrases, pages.astype(np.uint16), *_summed(*map(np.concatenate, zip(*tallies, strict=True))))

    def of_phrases(
        self, words: Words, first: Places, last: Places, counted: NDArray[np.bool_] | bool = False
    ) -> Counts:
        """How many pages treat each run of words in each way: by run, treatment, and small or capital first letter.

        `counted` says which of the runs are themselves among the counts, and are to be left out.
        """
        (keys, _, of_run), forms = distinct(_keys(words, first, last)), 2 * len(Treatment)
        starts, ends = self.phrases.searchsorted(keys), self.phrases.searchsorted(keys + np.uint64(forms))
        rows, steps = np.nonzero(np.arange(forms) < (ends - starts)[:, None])
        places, found = starts[rows] + steps, np.zeros((len(keys), forms), np.float32)
        found[rows, self.phrases[places] - keys[rows]] = self.pages[places]
        counts = found[of_run].reshape(len(first), len(Treatment), 2)
        if len(long := np.flatnonzero(last - first >= LONGEST_RUN)):
            opening = self.of_phrases(words, first[long], first[long] + LONGEST_RUN - 1)
            ending = self.of_phrases(words, last[long] - LONGEST_RUN + 1, last[long]).sum(axis=2, keepdims=True)
            counts[long, Treatment.PLAIN] = np.minimum(opening, ending)[:, Treatment.PLAIN]
        counts[np.arange(len(first)), Treatment.PLAIN, words.capitals(first)] -= counted
        counts[:, Treatment.PLAIN] *= counts[:, Treatment.PLAIN] > 1
        return counts

    def of_texts(self, reader: WordReader, phrases: Sequence[str]) -> Counts:
        """The same for some phrases, by phrase and treatment."""
        words = reader.read(phrases)
        texts, first, sizes = np.unique(words.texts, return_index=True, return_counts=True)
        counts = np.zeros((len(phrases), len(Treatment)), np.float32)
        counts[texts] = self.of_phrases(words, first, first + sizes - 1).sum(axis=2)
        return counts

    def of_words(self, small: Hashes) -> Counts:
        places, found = find_keys(self.words, small), np.zeros((len(small), len(WORD_COUNTS)), np.float32)
        found[places >= 0] = self.word_counts[places[places >= 0]]
        return found


def link_of_each_word(words: Words, hidden: Sequence[Unlinked]) -> Places:
    """The number of the hidden link that each word was in, counted through all the texts, or -1."""
    edges = (np.array(page.edges, np.int64) + start for page, start in zip(hidden, words.text_starts, strict=False))
    starts, ends = np.concatenate([np.empty(0, np.int64), *edges]).reshape(-1, 2).T
    links = np.searchsorted(starts, words.ends) - 1
    return np.where(np.append(ends, 0)[links] > words.starts, links, -1)


def _unlinked(site: Site, document: Document, top: int) -> Unlinked:
    text = document.text[:top]
    if document.links is None:
        return without_links(site, text)
    # A plain text's links have no place, so each title's first mention stands for it.
    small, edges = text.lower(), [0]
    names = (split_qualifier(title)[0].lower() for title in document.links)
    for start, end in sorted((at + 1, at + 1 + len(name)) for name in names if (at := small.find(f" {name}")) >= 0):
        edges += [start, end] * (start >= edges[-1])
    return Unlinked(text, edges[1:], [])


def _keys(words: Words, first: Places, last: Places) -> Hashes:
    keys = words.keys[first]
    for step in range(1, min(int((last - first).max(initial=0)) + 1, MOST_WORDS)):
        longer = np.flatnonzero(first + step <= last)
        keys[longer] = chained(keys[longer], words.keys[first[longer] + step])
    return np.asarray(keys >> FORM_BITS << FORM_BITS)


def _uses(words: Words, links: Places) -> Hashes:
    """The key of each run with its form, once for each page."""
    padded, places = np.append(links, -1), np.arange(len(links))
    goes_on = np.append(words.starts[1:] - words.ends[:-1] <= WIDEST_GAP, False) & (
        words.texts == np.roll(words.texts, -1)
    )
    runs = [places]
    for step in range(LONGEST_RUN - 1):
        runs.append(runs[-1][goes_on[runs[-1] + step]])
    opens, closes = (np.flatnonzero((links >= 0) & (links != padded[places + side])) for side in (-1, 1))
    first = np.concatenate([*runs, opens[closes - opens >= LONGEST_RUN]])
    last = np.concatenate([*(run + step for step, run in enumerate(runs)), closes[closes - opens >= LONGEST_RUN]])
    inside = (links[first] >= 0) & (links[first] == links[last])
    cases = {
        Treatment.LINKED: inside & (padded[first - 1] != links[first]) & (padded[last + 1] != links[last]),
        Treatment.INSIDE: inside,
        Treatment.OPENS: links[last] >= 0,
        Treatment.CLOSES: links[first] >= 0,
    }
    treatments = np.select(list(cases.values()), list(cases), Treatment.PLAIN).astype(np.uint64)
    keys, pages = _keys(words, first, last), words.texts[first].astype(np.uint64)
    on_page = chained(pages + np.uint64(1), keys)
    linked_too = find_keys(np.sort(on_page[treatments == Treatment.LINKED]), on_page) >= 0
    forms = treatments << np.uint64(1) | words.capitals(places)[first]
    kept = np.flatnonzero((treatments != Treatment.PLAIN) | ~linked_too)
    _, order, bounds = grouped((on_page + forms)[kept])
    return np.asarray((keys | forms)[kept[order[bounds[:-1]]]])


def _word_counts(words: Words, links: Places) -> NDArray[np.bool_]:
    linked, joined = links >= 0, links == np.roll(links, -1)
    parted = np.abs(np.roll(words.starts, -1) - words.ends) > 1
    follows, after = np.roll(joined, 1), np.roll(parted, 1)
    opens, closes = linked & ~follows, linked & ~joined
    inner = [np.ones_like(linked), opens, closes, linked & follows, linked & joined]
    return np.column_stack([*inner, parted, after, np.roll(opens, -1) & ~parted, np.roll(closes, 1) & ~after])


def _summed(keys: Hashes, counts: np.ndarray) -> tuple[Hashes, NDArray[np.int32]]:
    """Adds up the rows of each key."""
    different, order, bounds = grouped(keys)
    rows_of_key = csr_array((np.ones(len(keys), np.int32), order, bounds), shape=(len(different), len(keys)))
    return different, rows_of_key @ counts
