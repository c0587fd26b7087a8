"""Turns clickstream files into the demand table."""

from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from config.errors import InputError
from config.settings.downloads import CACHE_GIGABYTES
from miner.traces.clickstream.cache import Cache
from miner.traces.clickstream.lasting import lasting
from miner.traces.clickstream.mined import Mined, leading, mine, with_titles
from miner.traces.clickstream.month import Month, converted, digest
from miner.traces.clickstream.names import month_of, wiki_of
from miner.traces.demand import Demand, demand_table


def clickstream_demand(
    files: Sequence[Path],
    *,
    cache_dir: Path,
    main_page: str | None = None,
    top: int = 0,
    sources: Collection[str] = (),
    targets: Collection[str] = (),
    cache_gigabytes: float = CACHE_GIGABYTES,
) -> Demand:
    """Each file is a month. `top` is how many rows are needed, or 0 for all. The traffic is the newest month's."""
    cache, months = Cache(cache_dir, cache_gigabytes), []
    for file in _newest_first(files):
        folder = converted(file, cache)
        if sources or targets:
            pairs = mine(Month(folder), main_page, sources, targets)
        else:
            pairs = _mine_once(folder, main_page, cache)
        months.append(Mined(month_of(file), folder, pairs))
    cache.trim(keep=[*files, *(month.folder for month in months)])
    newest = Month(months[0].folder)
    table = demand_table(lasting(months, top) if months[1:] else with_titles(newest, leading(months[0].pairs, top)))
    return Demand(table.head(top or table.height), traffic=newest)


def _newest_first(files: Sequence[Path]) -> list[Path]:
    named = [file for file in files if wiki_of(file)]
    for file in named:
        if wiki_of(file) != wiki_of(named[0]):
            raise InputError(file, f"is from another wiki than {named[0].name}: mine one wiki at a time")
    distinct = {file.resolve(): file for file in files}
    return sorted(distinct.values(), key=lambda file: month_of(file) or "", reverse=True)


def _mine_once(folder: Path, main_page: str | None, cache: Cache) -> pl.DataFrame:
    def write(draft: Path) -> None:
        mine(Month(folder), main_page).write_ipc(draft)

    with cache.get(folder.parent.name, f"pairs-{digest(main_page)}.arrow", write).open("rb") as file:
        return pl.read_ipc(file)
