"""Numbers about a document and a target: how alike they are, and how the wiki's sample links their like.

Each is scaled (by a root or a logarithm) so that a few extreme pairs don't decide.
"""

from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from miner.knowledge.profiles import Profiles, title_columns, weighed
from miner.knowledge.questions import Survey
from miner.knowledge.sample import Sample
from miner.knowledge.similarity import Nearest, nearest
from miner.mentions.check import Batch
from miner.mentions.rejections import EVERYDAY, Rejection
from miner.mentions.targets import Target
from miner.numbers import Ids, Signals, by_rarity, cells, milne_witten, row_products, table_of
from miner.pages.columns import pair_key
from miner.pages.terms import count_words
from miner.wikitext.reading import paragraphs
from miner.wikitext.site import split_qualifier

SIMILAR_PAGES, CLOSEST = 40, 10
CONTEXT = 150
"""Characters on either side of the words that are compared with the target's article."""


class Side:
    """The sources of some pairs, or their targets."""

    def __init__(self, sample: Sample, profiles: Profiles, names: list[list[str]]) -> None:
        """Each page has its own title first, and then its redirects."""
        self.profiles, titles = profiles, [own for own, *_ in names]
        rows = pl.Series(np.repeat(np.arange(len(names)), list(map(len, names))))
        self.names = title_columns(rows, pl.Series([name for own in names for name in own]).hash(), len(names))
        self.inlinks: csr_array = (self.names @ sample.by_link).sign().sorted_indices()
        """The pages of the sample that link each."""
        words = count_words(pl.Series([split_qualifier(title)[0] for title in titles]))
        self.title_terms = weighed(words, len(titles), sample.weights)
        self.titles, self.sample_rows, self._sample = titles, sample.rows(titles), sample

    @cached_property
    def similar(self) -> Nearest:
        return nearest(self.profiles.keywords, self._sample.by_keyword, self.sample_rows, SIMILAR_PAGES)

    @cached_property
    def outlinks(self) -> csr_array:
        """The pages of the sample that each links."""
        return (self.profiles.links @ self._sample.by_title).sorted_indices()


class Sides(NamedTuple):
    """Some pairs: `s` and `t` have each one's row among the sources and among the targets."""

    sources: Side
    s: Ids
    targets: Side
    t: Ids

    @classmethod
    def of(cls, sample: Sample, batch: Batch, pairs: pl.DataFrame) -> Self:
        """The pairs have `text` and `target`, as the batch's hits do."""
        documents, corpus = batch.documents, batch.lexicon.corpus
        pages, places = np.unique(pairs["target"].to_numpy(), return_inverse=True)
        titles, lengths = [it.title for it in documents], np.array([len(it.text) for it in documents], np.int32)
        profiles = sample.profiles_of(corpus.site, titles, lengths, documents.__getitem__)
        sources = Side(sample, profiles, [[corpus.site.subject(title)] for title in titles])
        names = [[it.title, *it.redirects] for it in map(batch.lexicon.targets.__getitem__, pages.tolist())]
        profiles = sample.profiles_of(
            corpus.site, [own for own, *_ in names], corpus.lengths[pages], lambda row: corpus.document(int(pages[row]))
        )
        targets = Side(sample, profiles, names)
        return cls(sources, pairs["text"].to_numpy().astype(np.int32), targets, places.astype(np.int32))


def closeness_signals(sample: Sample, batch: Batch, mentions: pl.DataFrame) -> pl.DataFrame:
    """For the mentions that `check` found in the batch."""
    hits = batch.hits[mentions["hit"]]
    sides = Sides.of(sample, batch, hits)
    _, first, of_mention = np.unique(pair_key(sides.s, sides.t), return_index=True, return_inverse=True)
    pairs = table_of(_pair(sample, sides._replace(s=sides.s[first], t=sides.t[first])))
    return pairs[of_mention].hstack(table_of(_context(sample, batch, hits, sides.targets.profiles, sides.t)))


def connection_signals(sample: Sample, batch: Batch, sides: Sides) -> pl.DataFrame:
    """For pairs, whatever their words. With none to go by, it also matters how the pair looks from the target."""
    return table_of(_pair(sample, sides), _from_target(sample, *sides), _neighbours(*sides), _kinds(batch, sides))


def survey_signals(survey: Survey) -> Signals:
    backlinks, holders, routes = survey
    yield "wiki_backlinks", np.log1p(backlinks)
    yield "wiki_holders", np.log1p(holders)
    yield "wiki_link_rate", np.log((backlinks + 1) / (holders + 2))
    yield "wiki_routes", np.log1p(routes)
    yield "wiki_routes_share", np.sqrt(routes / (backlinks + 2))


def _pair(sample: Sample, sides: Sides) -> Signals:
    sources, s, targets, t = sides
    yield from _text(*sides, sources.similar)
    yield from _graph(*sides, len(sample.titles))
    yield from _among_similar("pages_link", targets.inlinks, t, sources.similar, s)
    yield "similar_pages_alike", np.sqrt(sources.similar.similarity[s, :CLOSEST].sum(axis=1) / CLOSEST)
    yield from _pages(sources.profiles, s, targets.profiles, t, sample)


def _text(sources: Side, s: Ids, targets: Side, t: Ids, similar: Nearest) -> Signals:
    source, target = sources.profiles, targets.profiles
    keyword_cosine = row_products(source.keywords, s, target.keywords, t)
    closest = similar.similarity[:, :CLOSEST].sum(axis=1) / CLOSEST + 0.01
    yield "text_cosine", np.sqrt(row_products(source.terms, s, target.terms, t))
    yield "keyword_cosine", np.sqrt(keyword_cosine)
    yield "cosine_for_source", np.sqrt(keyword_cosine / closest[s])
    yield "lead_cosine", np.sqrt(row_products(source.leads, s, target.leads, t))
    yield "opening_cosine", np.sqrt(row_products(source.openings, s, target.openings, t))
    yield "source_lead_in_target", np.sqrt(row_products(target.terms, t, source.leads, s))
    yield "target_lead_in_source", np.sqrt(row_products(source.terms, s, target.leads, t))
    yield "source_title_in_target", np.sqrt(row_products(target.terms, t, sources.title_terms, s))
    yield "target_title_in_source", np.sqrt(row_products(source.terms, s, targets.title_terms, t))
    yield "title_cosine", row_products(sources.title_terms, s, targets.title_terms, t)
    yield "shared_categories", np.log1p(row_products(source.categories, s, target.categories, t))


def _context(sample: Sample, batch: Batch, hits: pl.DataFrame, targets: Profiles, t: Ids) -> Signals:
    words = batch.words
    tops, bottoms = (words.text_starts[hits["text"].to_numpy() + end] for end in (0, 1))
    starts, ends = words.starts[hits["first"].to_numpy()], words.ends[hits["last"].to_numpy()]
    spans = np.column_stack([(starts - CONTEXT).clip(tops), starts, ends, (ends + CONTEXT).clip(max=bottoms)]).tolist()
    around = count_words(pl.Series([f"{words.text[a:b]} {words.text[c:d]}" for a, b, c, d in spans]))
    contexts, places = weighed(around, len(spans), sample.weights), np.arange(len(spans), dtype=np.int32)
    yield "context_in_target", np.sqrt(row_products(targets.terms, t, contexts, places))


def _graph(sources: Side, s: Ids, targets: Side, t: Ids, pages: int) -> Signals:
    source, target = sources.profiles, targets.profiles
    in_s, in_t = np.diff(sources.inlinks.indptr)[s], np.diff(targets.inlinks.indptr)[t]
    out_s, out_t = np.diff(source.links.indptr)[s], np.diff(target.links.indptr)[t]
    shared_in = row_products(sources.inlinks, s, targets.inlinks, t)
    shared_out = row_products(source.links, s, target.links, t)
    yield "inlink_relatedness", milne_witten(shared_in, in_s, in_t, pages + 1)
    yield "inlink_cosine", np.sqrt(shared_in / np.sqrt((in_s + 1.0) * (in_t + 1)))
    yield "cited_with_source", np.sqrt(shared_in / (in_s + 2))
    yield "outlink_cosine", np.sqrt(shared_out / np.sqrt((out_s + 1.0) * (out_t + 1)))
    yield "shared_links_of_target", np.sqrt(shared_out / (out_t + 2))
    yield "reverse_link", row_products(sources.names, s, target.links, t).clip(max=1)
    yield "source_inlinks", np.log1p(in_s)
    yield "target_inlinks", np.log1p(in_t)
    yield "target_prominence", np.log((in_t + 0.5) / (pages + 1))


def _among_similar(what: str, pages: csr_array, rows: Ids, similar: Nearest, others: Ids) -> Signals:
    """How many of the pages that are like one side of a pair are among these pages of its other side."""
    similarity = similar.similarity[others]
    found = similarity * cells(pages, rows[:, None], similar.pages[others])
    for name, count in (("closest", CLOSEST), ("similar", None)):
        yield f"{name}_{what}", np.sqrt(found[:, :count].sum(axis=1) / (similarity[:, :count].sum(axis=1) + 0.01))


def _from_target(sample: Sample, sources: Side, s: Ids, targets: Side, t: Ids) -> Signals:
    source, target = sources.profiles, targets.profiles
    closest = targets.similar.similarity[:, :CLOSEST].sum(axis=1) / CLOSEST + 0.01
    yield "cosine_for_target", np.sqrt(row_products(source.keywords, s, target.keywords, t) / closest[t])
    yield "pages_like_target_alike", np.sqrt(closest[t])
    yield "source_title_in_lead", np.sqrt(row_products(target.leads, t, sources.title_terms, s))
    yield "source_title_in_opening", np.sqrt(row_products(target.openings, t, sources.title_terms, s))
    yield "source_title_whole", row_products(target.terms.sign(), t, sources.title_terms.power(2), s)
    yield "target_title_whole", row_products(source.terms.sign(), s, targets.title_terms.power(2), t)
    yield "source_links", np.log1p(source.fact("link_count"))[s]
    yield "target_links", np.log1p(target.fact("link_count"))[t]
    rarity = by_rarity(source.categories, sample.by_category)
    yield "shared_small_categories", np.sqrt(row_products(rarity, s, target.categories, t))
    yield "filed_under_target", row_products(rarity, s, targets.names, t) ** 0.25
    rarity = by_rarity(target.categories, sample.by_category)
    yield "filed_under_source", row_products(rarity, t, sources.names, s) ** 0.25
    yield "target_link_density", np.log(target.density)[t]


def _kinds(batch: Batch, sides: Sides) -> Signals:
    """A year lists its births, and a country not its villages."""
    site, targets = batch.lexicon.corpus.site, batch.lexicon.targets
    source = [Target(site, site.subject(it.title), partial(str, it.text)).traits for it in batch.documents]
    target = [targets[page].traits for page in batch.lexicon.corpus.ids(pl.Series(sides.targets.titles)).tolist()]
    for side, traits, rows in (("source", source, sides.s), ("target", target, sides.t)):
        for name in ("is_person", "is_name", "is_common"):
            yield f"{side}_{name}", np.array([getattr(it, name) for it in traits])[rows]
        yield f"{side}_is_everyday", np.array([it.rejection in EVERYDAY for it in traits])[rows]
    yield "source_is_date", (is_date := np.array([it.rejection == Rejection.DATE for it in source])[sides.s])
    yield "date_and_person", is_date & np.array([it.is_person for it in target])[sides.t]
    items = [it.text.count("\n*") + it.text.count("\n#") + it.text.count("\n|-") for it in batch.documents]
    yield "source_items", np.log1p(items)[sides.s]
    running = [sum(end - start for start, end in paragraphs(it)) for it in batch.prose]
    yield "source_running_text", np.log1p(running)[sides.s]


def _neighbours(sources: Side, s: Ids, targets: Side, t: Ids) -> Signals:
    """A source that links the target's like, or most of what links it, has a place for the target too."""
    yield from _among_similar("linked_by_source", sources.outlinks, s, targets.similar, t)
    yield from _among_similar("link_source", sources.inlinks, s, targets.similar, t)
    yield from _among_similar("linked_by_target", targets.outlinks, t, sources.similar, s)
    mutual = sources.inlinks.multiply(sources.outlinks).tocsr()
    yield from _among_similar("link_both_ways", mutual, s, targets.similar, t)
    yield "source_links_back", np.sqrt(mutual.sum(axis=1) / (sources.inlinks.sum(axis=1) + 2))[s]
    for name, one, rows, other, columns in (("routes", sources, s, targets, t), ("back", targets, t, sources, s)):
        routes = row_products(one.outlinks, rows, other.inlinks, columns)
        yield f"{name}_of_outlinks", np.sqrt(routes / (np.diff(one.outlinks.indptr)[rows] + 2))
        yield f"{name}_of_inlinks", np.sqrt(routes / (np.diff(other.inlinks.indptr)[columns] + 2))


def _pages(sources: Profiles, s: Ids, targets: Profiles, t: Ids, sample: Sample) -> Signals:
    """What kind of page each is."""
    yield "source_length", np.log1p(sources.fact("length"))[s]
    yield "target_length", np.log1p(targets.fact("length"))[t]
    yield "source_link_density", np.log(sources.density)[s]
    yield "source_density_share", np.log(sources.density / sample.usual_density)[s]
    for name in ("title_words", "title_qualified", "title_capitalised"):
        yield name, targets.fact(name)[t]
