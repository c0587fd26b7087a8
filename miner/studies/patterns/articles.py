"""The patterns that take the articles' texts: much used links that stand late, and targets that go unmentioned."""

from functools import lru_cache, partial

import polars as pl

from miner.pages.corpus import IDS, Pages, between_articles
from miner.pages.link_places import LinkPlaces
from miner.ranking.rank import Ranker
from miner.records import Pair
from miner.selection.order import READERS_WORTH, by_gain
from miner.traces.demand import PAIR
from miner.traces.evidence import explain
from miner.traces.privacy import only_articles
from miner.wikitext.kinds import PageKind
from miner.wikitext.reading import heading_words

LATE_LINKS = pl.Schema(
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

SHOULD_MENTION = pl.Schema({"source": pl.String(), "target": pl.String(), "readers": pl.Int64(), "why": pl.String()})


def much_used(clicks: pl.DataFrame, floor: int) -> pl.DataFrame:
    """Takes `source`, `target`, `clicks` and the source's `all_clicks`, and adds `share`. Most clicks first."""
    shares = clicks.with_columns(share=(pl.col("clicks") / pl.col("all_clicks")).round(3))
    used = shares.filter(pl.col("clicks") >= floor, pl.col("share") >= LEAST_SHARE)
    return used.sort("clicks", "source", "target", descending=[True, False, False])


def late_links(used: pl.DataFrame, pages: Pages) -> pl.DataFrame:
    """The rows of `much_used` whose first link is late. `position` is the share of the text before it."""
    corpus = pages.corpus([*used["source"], *used["target"]])
    pairs = between_articles(used, corpus).unique(IDS, keep="first", maintain_order=True)
    places_in = lru_cache(1)(partial(LinkPlaces, corpus))
    late = []
    for row in pairs.sort("source_id").iter_rows(named=True):
        places = places_in(row["source_id"])
        if (start := places.first_link_to(row["target_id"])) is None:
            continue
        before = places.shown_before(start)
        position = before / max(places.shown_before(len(places.prose.text)), 1)
        if position < LATE or before < LEAST_CHARACTERS:
            continue
        kind = PageKind(corpus.site, row["source"], places.prose.text)
        if not kind.is_disambiguation and row["target"] not in kind.template_links:
            late.append(
                row | {"position": round(position, 2), "section": heading_words(corpus.site, places.prose, start)}
            )
    return pl.DataFrame(late, LATE_LINKS).sort("clicks", "source", "target", descending=[True, False, False])


def should_mention(wanted: pl.DataFrame, pages: Pages, ranker: Ranker, floor: int) -> pl.DataFrame:
    """The rows of a demand table that have neither a link nor words to link, in the order of `--unmentioned`."""

    def explained(rows: pl.DataFrame) -> pl.DataFrame:
        reasons = ((row, explain(row, row["target"], pages.site.language)) for row in rows.iter_rows(named=True))
        cells = [(row["source"], row["target"], round(reason.readers), reason.why) for row, reason in reasons]
        return pl.DataFrame(cells, SHOULD_MENTION, orient="row")

    busy = only_articles(wanted.filter(explained(wanted)["readers"] >= floor), PAIR, pages.article_titles)
    documents = pages.documents(set(busy["source"]) - {pages.site.main_page})
    rows = ranker.connections(list(documents.values()), busy).filter(~pl.col("is_everyday"))
    pairs = [Pair(*row) for row in rows.select(PAIR).iter_rows()]
    linked = pages.linked(pairs)
    rows = rows.filter(pl.Series([pair not in linked for pair in pairs], dtype=pl.Boolean))
    return explained(by_gain(rows.with_columns(worth=READERS_WORTH)))
