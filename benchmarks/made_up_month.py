"""Writes a made-up month with the size and shape of English Wikipedia's clickstream: made_up_month FILE SCALE.

Traffic is heavy-tailed, most links stay near their page's topic, and a few lead to pages that everyone knows.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

PAGES = 5_600_000
LINK_DRAWS, OTHER_DRAWS = 27_000_000, 900_000
ENTRANCES = {"other-search": (0.6, 0.85), "other-empty": (0.3, 0.7), "other-internal": (0.1, 0.2)}
"""The share of a page's outside views that come this way, and the share of pages that have the row."""
FEWEST_CLICKS = 10
SYLLABLES = [onset + vowel for onset in "bdfghklmnprstvz" for vowel in ("a", "e", "i", "o", "u", "é", "an", "or")]


def write_month(file: Path, scale: float) -> None:
    rng = np.random.default_rng(2026)
    views = rng.lognormal(5, 1.9, int(PAGES * scale))
    titles = pl.concat([_titles(rng, len(views)), pl.Series(list(ENTRANCES))])
    parts = [
        _between_pages(rng, views, "link", LINK_DRAWS * scale),
        _between_pages(rng, views, "other", OTHER_DRAWS * scale),
    ]
    for entrance, (share, listed) in enumerate(ENTRANCES.values(), len(views)):
        pages = np.flatnonzero(rng.random(len(views)) < listed)
        parts.append(_rows(np.full(len(pages), entrance), pages, "external", share * views[pages]))
    # Published files are grouped by target, in no order of title or topic.
    rows = pl.concat(parts).unique(["prev", "curr"], keep="first", maintain_order=True)
    rows = rows.sort(pl.lit(pl.Series(rng.permutation(len(views)))).gather(pl.col("curr")), maintain_order=True)
    with gzip.open(file, "wb", compresslevel=3) as out:
        for part in rows.iter_slices(1_000_000):
            named = part.with_columns(prev=titles.gather(part["prev"]), curr=titles.gather(part["curr"]))
            out.write(named.write_csv(separator="\t", include_header=False, quote_style="never").encode())


def _titles(rng: np.random.Generator, count: int) -> pl.Series:
    words = (
        pl.Series(["".join(rng.choice(SYLLABLES, rng.integers(2, 4))).title() for _ in range(30_000)]).unique().sort()
    )
    draws = count + count // 100
    first, second, third = (words.gather(rng.integers(len(words), size=draws)) for _ in range(3))
    titles = (first + "_" + second + "_" + third).unique(maintain_order=True).head(count)
    quoted = np.arange(0, count, 3000)
    return titles.scatter(quoted, '"\\"' + titles.gather(quoted) + '\\""')


def _between_pages(rng: np.random.Generator, views: NDArray[np.float64], kind: str, draws: float) -> pl.DataFrame:
    """Pages lie on a ring of topics, where a popular page takes more room."""
    room = views**0.72
    ring = np.cumsum(room) / room.sum()
    start = np.sort(rng.random(int(draws)))
    far = rng.random(len(start)) < 0.12
    end = (start + np.where(far, rng.random(len(start)), rng.laplace(0, 250 / len(views), len(start)))) % 1
    sources, targets = (np.searchsorted(ring[:-1], place) for place in (start, end))
    clicks = views[sources] ** 0.3 * rng.lognormal(0 if kind == "link" else -1, 1.4, len(start))
    return _rows(sources, targets, kind, clicks).filter(pl.col("prev") != pl.col("curr"))


def _rows(sources: NDArray[np.intp], targets: NDArray[np.intp], kind: str, clicks: NDArray[np.float64]) -> pl.DataFrame:
    kinds = pl.Enum(["link", "other", "external"])
    numbers = pl.DataFrame({"prev": sources, "curr": targets, "n": FEWEST_CLICKS + clicks}).cast(pl.UInt32)
    return numbers.select("prev", "curr", pl.lit(kind, kinds).alias("type"), "n")


if __name__ == "__main__":
    write_month(Path(sys.argv[1]), float(sys.argv[2]))
