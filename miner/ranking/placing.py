"""Which paragraph of a source fits a target that it doesn't name."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from miner.knowledge.profiles import MOST_TERMS, title_columns, weighed
from miner.knowledge.sample import Sample
from miner.knowledge.similarity import keywords
from miner.numbers import Ids, Signals, by_rarity, row_products, table_of
from miner.pages.columns import pair_key
from miner.pages.documents import read_links
from miner.pages.terms import count_words, without_markup
from miner.ranking.closeness import Side, Sides
from miner.ranking.scorer import weights_of
from miner.records import Document
from miner.wikitext.prose import BLOCK, Prose
from miner.wikitext.reading import paragraphs
from miner.wikitext.site import Site

PLACES = pl.Schema({"text": pl.Int32(), "start": pl.Int32(), "end": pl.Int32(), "section": pl.Int32()})
FULL_PARAGRAPH = 200
"""Characters. A shorter one is often a caption or the line before a list."""


def best_places(sample: Sample, site: Site, prose: Sequence[Prose], sides: Sides) -> Ids:
    """For each pair, the end of the paragraph. That of the text, if it has none."""
    ends = np.array([len(it.text.rstrip()) for it in prose], np.int32)[sides.s]
    if len(places := described_places(sample, site, prose, sides)):
        fits = weights_of("place").log_odds(places).to_series()
        best = places.select("pair", "end", fits=fits).group_by("pair").agg(pl.col("end").get(pl.col("fits").arg_max()))
        ends[best["pair"].to_numpy()] = best["end"]
    return ends


def described_places(sample: Sample, site: Site, prose: Sequence[Prose], sides: Sides) -> pl.DataFrame:
    """A row for each `pair` and each paragraph of its source, with PLACES and the signals."""
    spans = [(text, *span) for text in np.unique(sides.s).tolist() for span in paragraphs(prose[text])]
    places = pl.DataFrame([(*it, prose[it[0]].heading(it[1]).number) for it in spans], PLACES, orient="row")
    rows = pl.DataFrame({"text": sides.s}).with_row_index("pair")
    rows = rows.join(places.with_row_index("place"), "text", maintain_order="left_right")
    if rows.is_empty():
        return rows
    p, t = rows["place"].to_numpy().astype(np.int32), sides.t[rows["pair"].to_numpy()]
    texts = [Document("", prose[text].text[start:end]) for text, start, end in spans]
    likeness = table_of(_likeness(sample, site, texts, places["text"].to_numpy(), p, sides.targets, t))
    alike, order = pl.col(likeness.columns), pl.int_range(pl.len()).over("pair")
    return rows.hstack(likeness).with_columns(
        (alike / (alike.max().over("pair") + 0.01)).name.suffix("_of_best"),
        (alike - alike.mean().over("pair")).name.suffix("_over_usual"),
        (alike.mean().over("pair", "section") - alike.mean().over("pair")).name.suffix("_in_section"),
        *(
            value.cast(pl.Float32).alias(name)
            for name, value in {
                "order": order.log1p(),
                "position": order / pl.len().over("pair"),
                "paragraphs": pl.len().over("pair").log(),
                "fullness": (pl.col("end") - pl.col("start")).clip(1, FULL_PARAGRAPH).log(),
                "is_lead": pl.col("section") == 0,
                "is_item": pl.lit(pl.Series([prose[text].mask[start] == BLOCK for text, start, _ in spans])[p]),
            }.items()
        ),
    )


def _likeness(
    sample: Sample, site: Site, texts: list[Document], sources: Ids, p: Ids, targets: Side, t: Ids
) -> Signals:
    """Of the paragraphs `p` among the texts to the targets `t`, and to the pages that are like those."""
    target, used = targets.profiles, np.unique(t)
    like, u = targets.similar.matrix(len(sample.titles))[used], np.searchsorted(used, t).astype(np.int32)
    terms = weighed(count_words(without_markup(pl.Series([it.text for it in texts]))), len(texts), sample.weights)
    yield "length", np.log1p(sizes := np.diff(terms.indptr))[p]
    for name, rows in (("terms", target.terms), ("lead", target.leads), ("title", targets.title_terms)):
        yield name, np.sqrt(row_products(rows, t, terms, p))
    # A word that all of a source's paragraphs have tells nothing about which it is.
    words = pl.DataFrame({"word": pair_key(np.repeat(sources, sizes), terms.indices)})
    terms.data /= words.select(pl.len().over("word")).to_series().to_numpy()
    yield "telling_terms", np.sqrt(row_products(target.terms, t, terms, p))
    yield "telling_opening", np.sqrt(row_products(target.openings, t, terms, p))
    yield "similar_terms", np.sqrt(row_products(keywords(like @ sample.profiles.keywords, MOST_TERMS), u, terms, p))
    written = read_links(site, texts).to_articles
    links = title_columns(written["row"], written["key"], len(texts))
    yield "links", np.log1p(np.diff(links.indptr))[p]
    yield "routes", np.log1p(row_products(targets.inlinks, t, links @ sample.by_title, p))
    links = by_rarity(links, sample.by_link)
    yield "shared_links", np.sqrt(row_products(target.links, t, links, p))
    yield "similar_links", np.sqrt(row_products(like @ sample.profiles.links, u, links, p))
