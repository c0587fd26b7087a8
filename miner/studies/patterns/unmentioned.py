"""Targets that readers want, but that the source never mentions."""

import numpy as np
import polars as pl

from miner.mentions.page import Checks
from miner.mentions.phrases import read_targets
from miner.pages.corpus import Corpus
from miner.pages.protocol import Pages
from miner.pages.resolving import first_between_articles
from miner.records import Pair
from miner.studies.patterns.articles import corpus_with
from miner.traces.demand import EVIDENCE, PAIR
from miner.traces.evidence import explain
from miner.wikitext.kinds import PageKind
from miner.wikitext.prose import decode_in_place

SCHEMA = pl.Schema({"source": pl.String(), "target": pl.String(), "readers": pl.Int64(), "why": pl.String()})


def should_mention(wanted: pl.DataFrame, pages: Pages, floor: int) -> pl.DataFrame:
    """The rows of a demand table that have neither a link nor words to link, in its order, as SCHEMA."""
    reasons = [
        explain({name: row[name] for name in EVIDENCE if row[name]}, row["target"], pages.site.language)
        for row in wanted.iter_rows(named=True)
    ]
    rows = [
        (*pair, round(reason.readers), reason.why) for pair, reason in zip(wanted[PAIR].rows(), reasons, strict=True)
    ]
    busy = pl.DataFrame(rows, SCHEMA, orient="row").filter(pl.col("readers") >= floor)
    corpus = corpus_with(busy, pages)
    pairs = first_between_articles(busy, corpus)
    silent = _never_mentioned(pairs, corpus)
    silent -= pages.linked(sorted(silent))
    return pairs.filter(pl.Series([pair in silent for pair in pairs[PAIR].rows()], dtype=pl.Boolean)).select(*SCHEMA)


def _never_mentioned(pairs: pl.DataFrame, corpus: Corpus) -> set[Pair]:
    searcher = Checks(corpus.site, plain=corpus.plain).searcher
    targets = read_targets(corpus, np.unique(pairs["target_id"].to_numpy()))
    silent = set()
    for source, page, target_ids in pairs.group_by("source", "source_id").agg("target_id").iter_rows():
        text = decode_in_place(corpus.text(page))
        kind = PageKind(corpus.site, source, text)
        if kind.is_disambiguation:
            continue
        linked = set(corpus.links[[page]].indices.tolist())
        unlinked = [targets[target] for target in target_ids if target not in linked]
        # Nothing is masked: a name in a table, an infobox or a reference is a mention too.
        places = searcher.places(text, unlinked)
        named = searcher.hits(places, text) if places else {}
        silent |= {
            Pair(source, target.title)
            for target in unlinked
            if target not in named and target.title not in kind.template_links and target.traits.linkable
        }
    return silent
