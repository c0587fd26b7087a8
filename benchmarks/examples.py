"""The examples that the shipped weights are fitted to: labelled mentions, and mentions whose links were hidden.

Each comes as a dump shows it, and as a large live wiki does, which has only a sample of its articles to learn from.
"""

import random
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.labelling.articles import dump_of
from benchmarks.suites.backtest import first_paragraph
from config.settings import InputSettings
from miner.encoder.reading import open_encoder
from miner.knowledge.sample import Sample
from miner.knowledge.whole import WholeWiki, sampled
from miner.mentions.check import Wanted
from miner.pages.corpus import Corpus
from miner.pages.offline import open_offline
from miner.ranking.rank import Ranker, described
from miner.records import Document
from miner.traces.demand import PAIR
from miner.wikitext.links import LINK, Unlinked, link_trail, without_links

NEVER_FITTED = (0, 1)
"""Of ten parts of the articles: the backtest's and the test set's."""
SAMPLES = {"quarter": 4, "thirtieth": 30}
"""One article in so many."""
STRIPPED_SHARE, MOST_STRIPPED = 0.2, 12_000_000
"""Of a wiki's articles, and in characters."""
HIDDEN = {"opening": 0.0, "third": 1 / 3, "all": 1.0}
"""The share of an article's targets whose links are hidden. With none, those of its first paragraph are."""
MENTION = [*PAIR, "anchor", "start"]


def open_dump(data: Path, wiki: str, cache_dir: Path) -> Corpus:
    return open_offline(InputSettings(pages=(dump_of(data, wiki),), cache_dir=cache_dir)).whole()


def labelled(corpus: Corpus, labels: pl.DataFrame) -> pl.DataFrame:
    """The labelled mentions that are still found, with their signals, for each `view` of the wiki."""
    documents = [corpus.document(page) for page in np.unique(corpus.ids(labels["source"])).tolist() if page >= 0]
    wanted, pages = Wanted(labels.select(PAIR).unique()), sampled(corpus)
    whole = _signals(WholeWiki(corpus), documents, wanted).join(labels, MENTION)
    views = [whole.with_columns(view=pl.lit("whole"))]
    for view, step in SAMPLES.items():
        found = _signals(_with_sample(corpus, pages[::step].tolist()), documents, wanted).join(labels, MENTION)
        # Such a wiki surveys only some mentions, and then tells of all its articles.
        survey = whole.select(*MENTION, pl.selectors.starts_with("wiki_")).unique(MENTION).sort(MENTION).gather_every(2)
        views.append(
            found.drop(survey.drop(MENTION).columns).join(survey, MENTION, "left").with_columns(view=pl.lit(view))
        )
    return pl.concat(views, how="diagonal").sort("view", *MENTION)


def read(corpus: Corpus, labels: pl.DataFrame, cache_dir: Path) -> pl.DataFrame:
    """The labelled mentions as a dump shows them, once the shipped encoder has read their sentences."""

    def documents(titles: Collection[str]) -> dict[str, Document]:
        return {title: corpus.document(corpus.ids(pl.Series([title])).item()) for title in titles}

    wiki, sources = WholeWiki(corpus), list(documents(set(labels["source"])).values())
    parts = described(wiki, sources, Wanted(labels.select(PAIR).unique()))
    rows = pl.concat(found.with_columns(signals=signals.to_struct()) for found, signals in parts)
    rows = rows.with_columns(pl.col("start").cast(pl.Int64)).join(labels, MENTION).sort(MENTION)
    ranker = Ranker(wiki, open_encoder=lambda: open_encoder("auto", corpus.site.language, cache_dir))
    return ranker.closer(rows, documents).select(*labels.columns, pl.col("signals").struct.unnest())


def stripped(corpus: Corpus) -> pl.DataFrame:
    """Every mention in some articles whose links were hidden, with what editors had `done` with its words."""
    titles, chance = corpus.titles.to_list(), random.Random(0)
    usable = [page for page, title in enumerate(titles) if zlib.crc32(title.encode()) % 10 not in NEVER_FITTED]
    pages = chance.sample(usable, min(int(STRIPPED_SHARE * len(titles)), len(usable)))
    pages = pages[: int(np.searchsorted(np.cumsum(corpus.lengths[pages]), MOST_STRIPPED))]
    others, parts = sorted(set(sampled(corpus).tolist()) - set(pages)), []
    views = {"whole": 1, **SAMPLES}
    wikis = {view: _with_sample(corpus, others[::step]) for view, step in views.items()}
    for number, (hidden, share) in enumerate(HIDDEN.items()):
        for turn, (view, wiki) in enumerate(wikis.items()):
            mine = pages if view == "whole" else pages[(number + turn) % len(views) :: len(views)]
            texts = {titles[page]: _hide(corpus, corpus.text(page), share, chance) for page in mine}
            documents = [Document(title, page.text) for title, page in texts.items()]
            if len(found := _signals(wiki, documents, Wanted.anything_in(list(texts)))):
                found = found.with_columns(
                    done=pl.Series(_done(corpus, texts, found)), view=pl.lit(view), hidden=pl.lit(hidden)
                )
                parts.append(found if view == "whole" else found.drop(pl.selectors.starts_with("wiki_")))
    return pl.concat(parts, how="diagonal").filter(pl.col("done") != "unclear")


def _with_sample(corpus: Corpus, pages: list[int]) -> WholeWiki:
    return WholeWiki(corpus, Sample.of(corpus.site, corpus.lengths[pages], lambda row: corpus.document(pages[row])))


def _signals(wiki: WholeWiki, documents: Sequence[Document], wanted: Wanted) -> pl.DataFrame:
    parts = [found.hstack(signals) for found, signals in described(wiki, documents, wanted)]
    return pl.concat(parts).with_columns(pl.col("start").cast(pl.Int64)) if parts else pl.DataFrame()


def _hide(corpus: Corpus, text: str, share: float, chance: random.Random) -> Unlinked:
    site, opening = corpus.site, first_paragraph(text)
    looked_at = text if share else "" if opening is None else text.split("\n")[opening]
    titles = sorted({site.title(link[1]) for link in LINK.finditer(looked_at)})
    chosen = {title for title in titles if chance.random() < (share or 1)}
    return without_links(site, text, lambda written: site.title(written) in chosen)


def _done(corpus: Corpus, texts: dict[str, Unlinked], mentions: pl.DataFrame) -> Iterator[str]:
    trail, targets = link_trail(corpus.site), {}
    for title, page in texts.items():
        targets[title] = corpus.article_titles(pl.Series(page.written, dtype=pl.String)).to_list()
    for source, target, start, end in mentions.select(*PAIR, "start", "end").iter_rows():
        page = texts[source]
        link = bisect_right(page.edges, end - 1 - len(page.text[start:end].rpartition(" ")[2]) // 2)
        link = link if link % 2 else bisect_right(page.edges, start)
        if not link % 2:
            yield "unclear" if target in targets[source] else "plain"
            continue
        first, last = page.edges[link - 1 : link + 1]
        last = letters.end() if (letters := trail.match(page.text, last)) else last
        is_whole, is_own = (first, last) == (start, end), targets[source][link // 2] == target
        yield ("linked" if is_whole else "unclear") if is_own else "elsewhere" if is_whole else "longer"
