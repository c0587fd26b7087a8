"""Writes a made-up access log in the combined format, with known triangles among readers who have no aim."""

from pathlib import Path

import numpy as np
import polars as pl

ARTICLES = 500_000
LINKS_A_PAGE = 20
CLICKS_ON = 0.6
SEARCHES = 0.05
LONGEST_VISIT = 8
VISITS_A_BATCH = 100_000
START = 1_790_000_000
VISITS_A_SECOND = 5
PLANTED = 20
HOST = "https://wiki.example.org"
BROWSERS = [
    f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Safari/537.36"
    for system in ["Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7", "Linux; Android 10; K"]
    for version in range(100, 140)
]
CRAWLER = "Mozilla/5.0 (compatible; Examplebot/2.1; +https://crawler.example/about)"
ASSETS = [f"/w/load.php?lang=en&modules={name}&only=styles&skin=vector" for name in ["site", "skins.vector", "startup"]]


def write_log(path: Path, lines: int) -> None:
    """About half the lines are readers' views. The rest are assets, crawlers, errors and searches."""
    random = np.random.default_rng(1)
    links = _popular(random, ARTICLES * LINKS_A_PAGE).reshape(ARTICLES, LINKS_A_PAGE)
    number = pl.int_range(ARTICLES, eager=True)
    urls = "/wiki/" + pl.Series([_title(page) for page in number]).str.replace("é", "%C3%A9").str.replace_all(" ", "_")
    with path.open("wb") as file:
        visit = 0
        while lines > 0:
            batch = _lines(random, _views(random, links, visit), urls).head(lines)
            batch.write_csv(file, include_header=False, quote_style="never")
            lines -= len(batch)
            visit += VISITS_A_BATCH


def planted_pairs() -> set[tuple[str, str]]:
    return {(_title(_source(number)), _title(_source(number) + 1)) for number in range(PLANTED)}


def _source(number: int) -> int:
    return 10_000 + 2 * number


def _title(page: int) -> str:
    name = "".join("bcdfghjklm"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(page))
    return f"{name.capitalize()} {'café' if page % 10 == 0 else 'valley'}"


def _popular(random: np.random.Generator, count: int) -> np.ndarray:
    """Pages by Zipf's law."""
    return np.asarray(ARTICLES ** random.random(count)).astype(np.int32) - 1


def _views(random: np.random.Generator, links: np.ndarray, first_visit: int) -> pl.DataFrame:
    visit = np.arange(first_visit, first_visit + VISITS_A_BATCH)
    page, before = _popular(random, len(visit)), np.full(len(visit), -1, np.int32)
    aim = np.where(random.random(len(visit)) < 0.004, random.integers(PLANTED, size=len(visit)), -1)
    time = START + visit // VISITS_A_SECOND
    steps = []
    for step in range(LONGEST_VISIT):
        if step < 3:  # Readers with an aim go from a planted source through a popular page to the target.
            source = _source(0) + 2 * aim
            page = np.where(aim >= 0, [source, aim, source + 1][step], page).astype(np.int32)
        searched = (random.random(len(visit)) < SEARCHES) & (aim < 0)
        page = np.where(searched, _popular(random, len(visit)), page)
        steps.append(pl.DataFrame({"visit": visit, "time": time, "page": page, "before": before, "searched": searched}))
        on = (random.random(len(visit)) < CLICKS_ON) | (aim >= 0)
        visit, aim, before, time = visit[on], aim[on], page[on], time[on] + random.integers(3, 120, on.sum())
        page = links[before, random.integers(LINKS_A_PAGE, size=len(before))]
    return pl.concat(steps)


def _lines(random: np.random.Generator, views: pl.DataFrame, urls: pl.Series) -> pl.DataFrame:
    visit, url = pl.col("visit"), pl.col("url")
    views = views.with_columns(
        url=urls.gather(views["page"]),
        referrer=pl.when(pl.col("before") >= 0).then(HOST + urls.gather(views["before"])).otherwise(pl.lit("-")),
        agent=pl.Series(BROWSERS).gather(views["visit"] % len(BROWSERS)),
        status=200,
    )

    def some(share: float) -> pl.DataFrame:
        return views.filter(random.random(len(views)) < share)

    assets = some(0.7).with_columns(url=pl.lit(pl.Series(ASSETS)).gather(visit % len(ASSETS)), referrer=HOST + url)
    crawled = some(0.2).with_columns(agent=pl.lit(CRAWLER), referrer=pl.lit("-"), visit=visit % 50)
    missing = some(0.05).with_columns(url=url + "_(missing)", status=404)
    searches = views.filter("searched").with_columns(
        url="/w/index.php?search=" + url.str.slice(len("/wiki/")), status=302
    )
    line = pl.format(
        '10.{}.{}.{} - - [{} +0000] "GET {} HTTP/1.1" {} {} "{}" "{}"',
        *(visit // 256**power % 256 for power in (2, 1, 0)),
        pl.from_epoch("time").dt.strftime("%d/%b/%Y:%H:%M:%S"),
        url,
        "status",
        20_000 + pl.col("page") % 9_000,
        "referrer",
        "agent",
    )
    return pl.concat([searches, views, assets, crawled, missing]).sort("time", maintain_order=True).select(line)
