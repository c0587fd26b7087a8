"""Numbers about a mention's words and their place: what the style rules saw, and what the wiki does with such words."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.knowledge.sample import Sample
from miner.knowledge.usage import WORD_COUNTS, Treatment
from miner.mentions.check import FACTS, Batch
from miner.mentions.rejections import DOUBTS
from miner.mentions.search import Places, Words
from miner.mentions.targets import Origin
from miner.numbers import Signals, table_of
from miner.wikitext.prose import LINK

DOUBT_SIGNALS = {f"doubt_{doubt.name.lower()}": doubt.name for doubt in sorted(DOUBTS, key=lambda doubt: doubt.name)}


def wording_signals(sample: Sample, batch: Batch, mentions: pl.DataFrame) -> pl.DataFrame:
    """For the mentions that `check` found in the batch."""
    pair, different = ["text", "target"], batch.hits["fit"].unique()
    fits = [batch.lexicon.fits[number] for number in different]
    exact = [fit.phrase.origin < Origin.ANCHOR and not fit.phrase.qualifier and not fit.inflected for fit in fits]
    hits = batch.hits.with_columns(
        earlier=pl.int_range(pl.len()).over(pair),
        exact=pl.col("fit").is_in(different.filter(pl.Series(exact, dtype=pl.Boolean)).implode()).sum().over(pair),
        alike=pl.len().over("text", "fit"),
        first_start=pl.col("start").min().over("text", "fit"),
    )[mentions["hit"]]
    texts = hits["text"].to_numpy()
    lengths = pl.Series(np.array([len(document.text) for document in batch.documents])[texts])
    doubts = pl.col("rejections").str
    checked = mentions.with_columns(rejections=" " + pl.col("rejections") + " ").select(
        pl.col(FACTS).log1p(),
        mention_density=(pl.col("mention_count") / (lengths + 1)).log(),
        **{signal: doubts.contains(f" {name} ", literal=True) for signal, name in DOUBT_SIGNALS.items()},
    )
    # How much of each mention's document is itself in the sample's counts.
    counted = np.where(sample.rows([document.title for document in batch.documents]) >= 0, sample.top, 0)[texts]
    groups = _place(batch, hits), _phrase(batch, hits), _usage(sample, batch.words, hits, counted)
    return checked.cast(pl.Float32).hstack(table_of(*groups))


def _place(batch: Batch, hits: pl.DataFrame) -> Signals:
    words, first = batch.words, hits["first"].to_numpy()
    top = np.searchsorted(words.texts, hits["text"].to_numpy())
    openers = np.searchsorted(words.starts, np.flatnonzero(words.points == ord("\n")))
    openers = openers[np.diff(openers, prepend=-1) > 0]
    above = openers.searchsorted(first, "right") - openers.searchsorted(top, "right")
    yield "words_above", np.log1p(first - top)
    yield "paragraphs_above", np.log1p(above)
    yield "earlier_mentions", np.log1p(hits["earlier"].to_numpy())
    yield "exact_mentions", np.log1p(hits["exact"].to_numpy())
    yield "alike_mentions", np.log1p(hits["alike"].to_numpy())
    pages = [batch.prose[text] for text in hits["text"]]
    found = (page.mask.find(LINK, *page.paragraph(start)) for page, start in zip(pages, hits["start"], strict=True))
    near, anywhere = np.array([place >= 0 for place in found]), np.array([bool(page.links) for page in pages])
    yield "paragraph_has_links", near
    yield "page_has_links", anywhere
    # Elsewhere a plain mention is one that editors have passed over.
    yield "untouched", ~near & ((above == 0) | ~anywhere)


def _phrase(batch: Batch, hits: pl.DataFrame) -> Signals:
    """A dump's counts here are of the whole wiki, and not only of its sample."""
    fits, first, of_hit = np.unique(hits["fit"].to_numpy(), return_index=True, return_inverse=True)
    phrases = [batch.lexicon.fits[number].phrase for number in fits.tolist()]
    count, total, holding = np.array([(it.count, it.total, it.occurrences) for it in phrases]).reshape(-1, 3)[of_hit].T
    yield "links_with_words", np.log1p(count)
    yield "share_of_links", (count + 0.2) / (total + 0.5)
    yield "share_linked", np.sqrt((total + 0.1) / (holding + 1))
    yield "pages_with_words", np.log1p(holding)
    targets = [batch.lexicon.targets[target] for target in hits["target"].gather(first)]
    yield "target_introduces_subject", np.array([it.introduces_subject for it in targets])[of_hit]
    yield "target_is_person", np.array([it.traits.is_person for it in targets])[of_hit]
    yield "target_is_common", np.array([it.traits.is_common for it in targets])[of_hit]


def _usage(sample: Sample, words: Words, hits: pl.DataFrame, counted: Places) -> Signals:
    first, last, usage = hits["first"].to_numpy(), hits["last"].to_numpy(), sample.usage
    counts = usage.of_phrases(words, first, last, hits["first_start"].to_numpy() < counted)
    spelled, phrase = counts[range(len(first)), :, words.capitals(first)], counts.sum(axis=2)
    yield "sampled_pages", np.full(len(first), np.log1p(len(sample.titles)))
    yield "phrase_commonness", np.log((phrase.sum(axis=1) + 0.5) / (len(sample.titles) + 1))
    yield "phrase_capitalised", (counts[:, :, 1].sum(axis=1) + 0.5) / (phrase.sum(axis=1) + 1)
    for name, of in (("spelling", spelled), ("phrase", phrase)):
        yield from _shares(name, of.sum(axis=1), of[:, Treatment.LINKED], of[:, Treatment.INSIDE])

    before, after = _touching(words, first, last)
    yield "touches_word_before", before
    yield "touches_word_after", after
    is_counted = hits["start"].to_numpy() < counted
    for name, start, there, edge in (("before", first - 1, before, "OPENS"), ("after", last, after, "CLOSES")):
        start = np.where(there, start, first)
        of = usage.of_phrases(words, start, start + there, is_counted).sum(axis=2) * there[:, None]
        yield from _shares(f"with_{name}", of.sum(axis=1), of[:, Treatment[edge]], of[:, 1:3].sum(axis=1))
        yield f"with_{name}_share", np.sqrt(of.sum(axis=1) / (phrase.sum(axis=1) + 2)).clip(max=1.5)

    always = np.ones_like(before)
    sides = {
        "before": (first - 1, before),
        "first": (first, always),
        "last": (last, always),
        "after": (last + 1, after),
    }
    for name, (places, there) in sides.items():
        seen, *others = usage.of_words(words.small.take(places, mode="clip")).T * there
        yield f"{name}_word_seen", np.log((seen + 1) / (sample.word_count + 1))
        for kind, count in zip(WORD_COUNTS[1:], others, strict=True):
            yield f"{name}_word_{kind}", np.sqrt((count + 0.1) / (seen + 2))


def _shares(name: str, seen: np.ndarray, linked: np.ndarray, inside: np.ndarray) -> Signals:
    yield f"{name}_seen", np.log1p(seen)
    yield f"{name}_linked", np.sqrt((linked + 0.1) / (seen + 0.5))
    yield f"{name}_in_link", (inside + 0.1) / (linked + inside + 1)
    yield f"{name}_odds", np.log((linked + 0.3) / (seen - linked + 1))


def _touching(words: Words, first: Places, last: Places) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether a word stands right before the first, and right after the last, with at most one character between."""
    before = (first > 0) & (words.starts[first] - words.ends[first - 1] <= 1)
    return before, (last + 1 < len(words.starts)) & (words.starts.take(last + 1, mode="clip") - words.ends[last] <= 1)
