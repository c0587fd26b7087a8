"""Triangles that come from how people browse, and not from a missing link."""

from functools import lru_cache, partial

import polars as pl

from miner.pages.protocol import Pages
from miner.studies.patterns.articles import corpus_with
from miner.studies.patterns.layout import Layout
from miner.studies.patterns.series import in_series
from miner.traces.logs.triangles import TRIANGLE
from miner.wikitext.site import Site

LIST, FIRST_LINKS = "list", "first links"
LAYOUTS_KEPT = 256


def with_habits(triangles: pl.DataFrame, pages: Pages | None) -> pl.DataFrame:
    """Adds `habit`: LIST, FIRST_LINKS or null. With no pages, only the lists that show in titles are found."""
    language = (pages.site if pages else Site()).language
    by_title = [LIST if in_series(trail, language) else None for trail in triangles.select(TRIANGLE).rows()]
    habits = pl.Series("habit", by_title, pl.String)
    if pages and habits.has_nulls():
        rest = habits.is_null().arg_true()
        habits.scatter(rest, _by_layout(triangles[rest], pages))
    return triangles.with_columns(habits)


def _by_layout(triangles: pl.DataFrame, pages: Pages) -> pl.Series:
    clicks = [triangles.select("source", target="middle"), triangles.select(source="middle", target="target")]
    corpus = corpus_with(pl.concat(clicks), pages)
    layout = lru_cache(LAYOUTS_KEPT)(partial(Layout, corpus))

    def habit(source: int, middle: int, target: int) -> str | None:
        if min(source, middle, target) < 0:
            return None
        # The same field twice, such as "predecessor", is a list whose titles don't show it.
        if (fields := layout(source).fields(middle)) and fields & layout(middle).fields(target):
            return LIST
        return FIRST_LINKS if middle in layout(source).first_links and target in layout(middle).first_links else None

    trails = list(zip(*(corpus.ids(triangles[page]).tolist() for page in TRIANGLE), strict=True))
    found = {trail: habit(*trail) for trail in sorted(trails)}  # Sorted, so that a source is parsed once.
    return pl.Series([found[trail] for trail in trails], dtype=pl.String)
