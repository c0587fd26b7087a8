"""Links that are much used, but stand late in their article."""

from functools import lru_cache, partial

import polars as pl

from miner.pages.protocol import Pages
from miner.pages.resolving import first_between_articles
from miner.studies.patterns.articles import corpus_with
from miner.studies.patterns.layout import Layout
from miner.wikitext.kinds import PageKind
from miner.wikitext.reading import heading_words

SCHEMA = pl.Schema(
    {
        "source": pl.String(),
        "target": pl.String(),
        "clicks": pl.Int64(),
        "share": pl.Float64(),
        "position": pl.Float64(),
        "section": pl.String(),
    }
)
LEAST_SHARE = 0.1
LATE = 0.5
# In a stub, the second half is on the first screen.
LEAST_CHARACTERS = 500


def much_used(clicks: pl.DataFrame, floor: int) -> pl.DataFrame:
    """Takes `source`, `target`, `clicks` and the source's `all_clicks`, and adds `share`. Most clicks first."""
    shares = clicks.with_columns(share=(pl.col("clicks") / pl.col("all_clicks")).round(3))
    used = shares.filter(pl.col("clicks") >= floor, pl.col("share") >= LEAST_SHARE)
    return used.sort("clicks", "source", "target", descending=[True, False, False])


def late_links(used: pl.DataFrame, pages: Pages) -> pl.DataFrame:
    """The rows of `much_used` whose first link is late, as SCHEMA. `position` is the share of the text before it."""
    corpus = corpus_with(used, pages)
    pairs = first_between_articles(used, corpus)
    layouts = lru_cache(1)(partial(Layout, corpus))
    late = []
    for row in pairs.sort("source_id").iter_rows(named=True):
        layout = layouts(row["source_id"])
        if (start := layout.first_link_to(row["target_id"])) is None:
            continue
        before = layout.shown_before(start)
        position = before / max(layout.shown_before(len(layout.prose.text)), 1)
        if position < LATE or before < LEAST_CHARACTERS:
            continue
        kind = PageKind(corpus.site, row["source"], layout.prose.text)
        if not kind.is_disambiguation and row["target"] not in kind.template_links:
            late.append(row | {"position": round(position, 2), "section": heading_words(layout.prose, start)})
    return pl.DataFrame(late, SCHEMA).sort("clicks", "source", "target", descending=[True, False, False])
