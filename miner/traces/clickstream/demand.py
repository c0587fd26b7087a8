"""Turns clickstream files into the demand table."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import polars as pl

from config.errors import InputError
from config.settings import CACHE_GIGABYTES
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
    cache = Cache(cache_dir, cache_gigabytes)
    folders = {file: converted(file, cache) for file in _newest_first(files)}
    in_use, newest = [*files, *folders.values()], next(iter(folders.values()))

    def once(entry: str, work: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """Work for named pages is little, and seldom asked for twice."""
        if sources or targets:
            return work()
        in_use.append(cache.get(entry, f"pairs-{digest(main_page)}.arrow", lambda draft: work().write_ipc(draft)))
        with in_use[-1].open("rb") as saved:
            return pl.read_ipc(saved)

    def pairs_of(folder: Path) -> pl.DataFrame:
        return once(folder.parent.name, lambda: mine(Month(folder), main_page, sources, targets))

    def combined() -> pl.DataFrame:
        return lasting([Mined(month_of(file), folder, pairs_of(folder)) for file, folder in folders.items()])

    if len(folders) == 1:
        pairs = with_titles(Month(newest), leading(pairs_of(newest), top))
    else:
        pairs = leading(once(f"combined-{digest([folder.parent.name for folder in folders.values()])}", combined), top)
    cache.trim(keep=in_use)
    return Demand(demand_table(pairs).head(top or pairs.height), traffic=Month(newest))


def _newest_first(files: Sequence[Path]) -> list[Path]:
    named = [file for file in files if wiki_of(file)]
    for file in named:
        if wiki_of(file) != wiki_of(named[0]):
            raise InputError(file, f"is from another wiki than {named[0].name}: mine one wiki at a time")
    distinct = {file.resolve(): file for file in files}
    return sorted(distinct.values(), key=lambda file: month_of(file) or "", reverse=True)
