"""Reads every kind of trace that the settings name into one demand table."""

from collections.abc import Collection, Iterator

from config.settings import Settings
from miner.pages.corpus import Pages
from miner.progress import progress
from miner.traces.demand import NO_PAIRS, Demand, combine


def collect_demand(
    settings: Settings,
    pages: Pages | None,
    *,
    top: int = 0,
    sources: Collection[str] = (),
    targets: Collection[str] = (),
) -> Demand:
    """`top`, `sources` and `targets` say which rows the caller needs, so that a large trace can skip the rest."""
    demands = list(_from_paths(settings, pages)) if settings.paths else []
    if settings.clickstream:
        from miner.traces.clickstream.demand import clickstream_demand

        demands.append(
            clickstream_demand(
                settings.clickstream,
                cache_dir=settings.cache_dir,
                cache_gigabytes=settings.clickstream_cache_gigabytes,
                main_page=pages.site.main_page if pages else None,
                top=0 if settings.paths or settings.logs else top,
                sources=sources,
                targets=targets,
            )
        )
    if settings.logs:
        from miner.traces.logs.demand import log_demand

        demands.append(log_demand(settings.logs, settings, pages))
    if settings.simulate and pages:
        from miner.traces.simulation.readers import simulated_demand

        demands.append(simulated_demand(pages.corpus(NO_PAIRS), settings.simulate, targets))
    return combine(demands)


def _from_paths(settings: Settings, pages: Pages | None) -> Iterator[Demand]:
    from miner.traces.games import read_games
    from miner.traces.paths import path_demand

    with progress("Reading paths"):
        games = read_games(settings.paths)
    aimed = games["target"].is_not_null()
    if aimed.any():
        yield path_demand(games.filter(aimed))
    if not aimed.all():
        from miner.traces.logs.demand import triangle_demand

        yield triangle_demand(games.filter(~aimed), settings, pages)
