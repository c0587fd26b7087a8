"""The examples for links whose words are not there yet: links that editors added later, and sentences taken out."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.labelling.articles import PARTS, group_of, part_of
from benchmarks.labelling.files import LABELS
from bot.mining import Miner
from config.settings import Settings
from miner.knowledge.sample import Sample
from miner.knowledge.whole import WholeWiki, sampled
from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus, Page
from miner.ranking.closeness import connection_signals
from miner.ranking.connecting import described_pairs
from miner.ranking.placing import described_places
from miner.records import Document
from miner.selection.order import few_for_each_article
from miner.traces.demand import PAIR
from miner.wikitext.links import LINK
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import SENTENCE_END, paragraphs

ITEM, ITEMS_TAKEN = re.compile(r"(?m)^\*[^\n{}<>]*\n"), 0.2
SPARSE = 20
"""A large live wiki learns from a sample, for which one article in so many stands."""
SOURCES_AT_ONCE = 500
WIKISPEEDIA = "pages-articles"
LATER = {
    "papwiki-2015-12": "papwiki-2022-07",
    "gdwiki-2007-12": "gdwiki-2009-07",
    "vlswiki-2007-06": "vlswiki-2009-04",
    "enwiki-2006-03": "two-dates/enwiki-2006-03-later-links.tsv",
    WIKISPEEDIA: "wikispeedia/later_links.tsv",
}
WANTED_A_SOURCE, STRAYS_A_SOURCE = 60, 4


def is_fitted(title: str) -> bool:
    """Half of the articles. Later links are learned only from such sources, and labels only for such targets."""
    return part_of(title) >= PARTS // 2


def labels(group: str) -> pl.DataFrame:
    """`wiki`, `source`, `target`, and the `label` yes or no."""
    return pl.read_csv(LABELS / "orphans" / f"{group}.tsv", separator="\t", quote_char=None, infer_schema=False)


def on_wikispeedia(data: Path, cache_dir: Path) -> Settings:
    folder = data / "wikispeedia/as-wiki"
    pages, clicks = folder / "pages-articles.xml.bz2", folder / "clickstream.tsv.gz"
    return Settings(pages=(pages,), clickstream=(clicks,), cache_dir=cache_dir)


def wanted_on_wikispeedia(data: Path, cache_dir: Path) -> pl.DataFrame:
    return few_for_each_article(Miner(on_wikispeedia(data, cache_dir)).demand().pairs, WANTED_A_SOURCE)


def judged_on_wikispeedia(data: Path) -> set[str]:
    """The targets of which its later links can tell."""
    return set((data / "wikispeedia/later_links_targets.txt").read_text("utf-8").splitlines())


def views(corpus: Corpus) -> tuple[WholeWiki, WholeWiki]:
    """As a dump shows it, and as a large live wiki does."""
    few = sampled(corpus)[::SPARSE].tolist()
    sample = Sample.of(corpus.site, corpus.lengths[few], lambda row: corpus.document(few[row]))
    return WholeWiki(corpus), WholeWiki(corpus, sample)


def later_links(old: Corpus, later: Corpus | Path) -> pl.DataFrame:
    """Between the old articles, from a later dump or a list of links."""
    if isinstance(later, Path):
        links = pl.read_csv(later, separator="\t", has_header=False, new_columns=PAIR, quote_char=None)
    else:
        links = pl.DataFrame([later.titles.gather(ids) for ids in later.links.nonzero()], PAIR)
    ids = np.array([old.ids(links[side]) for side in PAIR])
    ids = ids[:, ids.min(axis=0) >= 0]
    return pl.DataFrame([old.titles.gather(side) for side in ids[:, ~old.links[ids[0], ids[1]]]], PAIR).unique()


def shortened(corpus: Corpus, share: float, seed: int = 0) -> tuple[list[Document], pl.DataFrame]:
    """A share of the articles, with a sentence less in each paragraph, and fewer items in their lists.

    Also gives the links that went with those, each with the `place` where it stood. That of an item is null.
    """
    chance, titles = random.Random(seed), corpus.titles.to_list()
    usable = [page for page, title in enumerate(titles) if group_of(title) == "training"]
    documents, gone = [], list[tuple[str, str, int | None]]()
    for title, text, _ in map(corpus.document, chance.sample(usable, int(share * len(usable)))):
        items = [(*item.span(), False) for item in ITEM.finditer(text) if chance.random() < ITEMS_TAKEN]
        kept, done = "", 0
        for start, end, is_sentence in sorted([*items, *_sentences(corpus, text, chance)]):
            if start >= done:
                kept, done = kept + text[done:start], end
                gone += [(title, it[1], len(kept) if is_sentence else None) for it in LINK.finditer(text, start, end)]
        documents.append(Document(title, kept + text[done:]))
    links = pl.DataFrame(gone, {"source": pl.String, "target": pl.String, "place": pl.Int32}, orient="row")
    links = links.with_columns(target=corpus.article_titles(links["target"])).drop_nulls("target")
    return documents, links.unique(PAIR, keep="first", maintain_order=True)


def edited(corpus: Corpus, documents: Sequence[Document]) -> Corpus:
    titles, texts = corpus.titles.to_list(), {document.title: document.text for document in documents}
    pages = [Page(title, texts.get(title) or corpus.text(page)) for page, title in enumerate(titles)]
    redirects = [Page(title, "", titles[page]) for title, page in corpus.redirects.select("title", "id").iter_rows()]
    return build_corpus(corpus.site, pages + redirects)


def proposed(wiki: WholeWiki, sources: Sequence[str]) -> pl.DataFrame:
    """The pairs that a scan of these sources would judge, those from them to the articles with fewest links, and some
    at random, which stand for the day's news.
    """
    corpus, strays = wiki.corpus, [*sources] * STRAYS_A_SOURCE
    parts = [pl.DataFrame([strays, corpus.titles.sample(len(strays), with_replacement=True, seed=0)], PAIR)]
    for pages, as_targets in ((corpus.ids(pl.Series(sources)), False), (np.flatnonzero(corpus.inlinks <= 1), True)):
        for part in np.array_split(pages, len(pages) // SOURCES_AT_ONCE + 1):
            found = wiki.related(list(map(corpus.document, part.tolist())), None, as_targets=as_targets)
            parts.append(found.rename(dict(zip(found.columns, PAIR[:: -1 if as_targets else 1], strict=True)))[PAIR])
    return pl.concat(parts).filter(pl.col("source").is_in(list(sources))).unique(maintain_order=True)


def with_signals(wiki: WholeWiki, pairs: pl.DataFrame) -> pl.DataFrame:
    """Those whose source doesn't name the target."""
    documents = list(map(wiki.corpus.document, np.unique(wiki.corpus.ids(pairs["source"])).tolist()))
    parts = described_pairs(wiki, documents, pairs)
    rows = pl.concat(found.hstack(connection_signals(wiki.sample, batch, sides)) for batch, found, sides in parts)
    return rows.join(pairs, PAIR, maintain_order="left")


def with_paragraphs(wiki: WholeWiki, documents: Sequence[Document], links: pl.DataFrame) -> pl.DataFrame:
    """Each paragraph for each of these links, with its signals, and whether it `held` the link."""
    parts = []
    for batch, found, sides in described_pairs(wiki, documents, links):
        if len(places := described_places(wiki.sample, wiki.site, batch.prose, sides)):
            parts.append(places.drop("place").hstack(found[places["pair"]]).join(links, PAIR, maintain_order="left"))
    return pl.concat(parts).with_columns(held=pl.col("place").is_between("start", "end"))


def _sentences(corpus: Corpus, text: str, chance: random.Random) -> Iterator[tuple[int, int, bool]]:
    """One of each paragraph that has several, so that a paragraph's length gives nothing away."""
    prose = read_prose(corpus.site, text)
    for start, end in paragraphs(prose):
        edges = sorted({start, end, *(stop.end() for stop in SENTENCE_END.finditer(prose.mask, start, end))})
        if len(edges) > 2:
            yield *chance.choice(list(pairwise(edges))), True
