"""A small wiki that borrows from the made-up month: real articles, with made-up language links to its busiest pages."""

import re
import sqlite3
from contextlib import closing

import polars as pl

from benchmarks.wiki_tables import add_page, add_redirect, fill_page
from miner.pages.corpus import Corpus
from miner.traces.demand import PAIR
from tests.mediawiki.server import MediaWiki

IN_ENGLISH = re.compile(r"\[\[en:[^\]]*\]\]")


def counterparts(corpus: Corpus, candidates: pl.DataFrame, busiest: pl.DataFrame) -> dict[str, str]:
    """Every article gets one. Those of the candidates are the two ends of a link, where neither has one yet."""
    found: dict[str, str] = {}
    links = busiest.filter(pl.col("source").is_first_distinct(), pl.col("target").is_first_distinct())
    ends = links.filter(~pl.col("source").is_in(links["target"].implode())).select(PAIR).iter_rows()
    for pair in candidates.select(PAIR).iter_rows():
        if found.keys().isdisjoint(pair):
            found.update(zip(pair, next(ends), strict=True))
    taken = set(found.values())
    others = (title for pair in busiest.select(PAIR).iter_rows() for title in pair if title not in taken)
    return found | dict(zip([it for it in corpus.titles if it not in found], dict.fromkeys(others), strict=False))


def serve(wiki: MediaWiki, corpus: Corpus, others: dict[str, str]) -> None:
    wiki.configure(f"$wgLanguageCode = '{corpus.site.language}';")
    wiki.claim_pages(len(corpus.titles))
    with closing(sqlite3.connect(wiki.database)) as tables, tables:
        for number, title in enumerate(corpus.titles):
            if title != "Main Page" and (text := IN_ENGLISH.sub("", corpus.text(number))):
                page = add_page(tables, title, len(text.encode()))
                fill_page(tables, page, text, corpus.titles.gather(corpus.links[[number]].indices))
                row = [page, others[title]]
                tables.execute("INSERT INTO langlinks (ll_from, ll_lang, ll_title) VALUES (?, 'en', ?)", row)
        for title, number in corpus.redirects["title", "id"].iter_rows():
            if title != "Main Page":
                add_redirect(tables, title, corpus.titles[number])
