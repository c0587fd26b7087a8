"""The order in which readers go through a topic."""

import polars as pl

from miner.traces.logs.counts import Browsing

LONGEST_LIST = 15
# A page belongs to a topic if the topic's readers are this many times as likely to read it as other readers are.
TOPIC_LIFT = 2


def on_topic(browsing: Browsing) -> pl.DataFrame:
    """The readings without the pages that everybody reads."""
    counted = browsing.readings.join(browsing.visits.select("page", readers="clients"), on="page").join(
        browsing.visits.select(start="page", starters="clients"), on="start"
    )
    clients, starters = pl.col("clients"), pl.col("starters")
    elsewhere = (pl.col("readers") - clients) / (browsing.all_clients - starters).clip(lower_bound=1)
    return counted.filter(clients / starters >= TOPIC_LIFT * elsewhere).select(browsing.readings.columns)


def reading_lists(readings: pl.DataFrame) -> pl.DataFrame:
    """For each start, itself and then the most read pages, by their mean place in a reading. From `on_topic`."""
    step = pl.int_range(1, pl.len() + 1).over("start")
    return (
        readings.group_by("start", "page")
        .sum()
        .with_columns(place=pl.col("places") / pl.col("clients"))
        .sort("clients", "place", "page", descending=[True, False, False])
        .filter(step <= LONGEST_LIST, pl.len().over("start") > 1)
        .sort("start", "place", maintain_order=True)
        .select("start", step.alias("step"), "page", readers="clients")
    )
