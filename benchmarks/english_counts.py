"""Indexes a made-up wiki with as many articles, redirects, links and categories as English Wikipedia, but no prose.

Those counts are all that memory grows with. Too slow for the suites: python -m benchmarks.english_counts [ARTICLES]
"""

import resource
import time
from collections.abc import Iterator

import click
import numpy as np
import polars as pl

from benchmarks.made_up_dump import LINKS_IN_ARTICLE, REDIRECTS_TO_ARTICLE
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.site import Site

ARTICLES_AT_ONCE = 2_000


def made_up_pages(articles: int) -> Iterator[Page]:
    random = np.random.default_rng(0)
    for first in range(0, articles, ARTICLES_AT_ONCE):
        for number, links in enumerate(_links(random, articles), first):
            categories = "".join(f"[[Category:C{number // size}]]" for size in (4, 20, 100, 1_000, 100_000))
            yield Page(f"Some article {number}", links + categories)
            for alias in range(1 + (random.random() < REDIRECTS_TO_ARTICLE - 1)):
                yield Page(f"Name {alias} for article {number}", "", f"Some article {number}")


def _links(random: np.random.Generator, articles: int) -> list[str]:
    """Most go to popular articles and the rest anywhere. A quarter have a label."""
    count = ARTICLES_AT_ONCE * LINKS_IN_ARTICLE
    popular, anywhere = (articles ** random.random(count)).astype(np.int64), random.integers(articles, size=count)
    links = pl.DataFrame(
        {
            "page": np.arange(count) // LINKS_IN_ARTICLE,
            "target": np.where(random.random(count) < 0.6, popular, anywhere),
            "form": random.integers(12, size=count),
        }
    )
    label = pl.when(pl.col("form") < 3).then(pl.format("|label {} of {}", "form", "target")).otherwise(pl.lit(""))
    written = links.select("page", text=pl.format("[[Some article {}{}]]", "target", label))
    return written.group_by("page", maintain_order=True).agg(pl.col("text").str.join(" "))["text"].to_list()


@click.command()
@click.argument("articles", default=7_000_000)
def main(articles: int) -> None:
    corpus = build_corpus(Site(), made_up_pages(articles))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    click.echo(f"{len(corpus.titles):,} articles, {len(corpus.redirects):,} redirects, {corpus.links.nnz:,} links")
    click.echo(f"{time.process_time():.0f} CPU s, {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
