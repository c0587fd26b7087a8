"""An operator declines or reopens a pair. Each function returns what happened, in a sentence."""

from config.errors import SettingsError
from config.settings import Settings
from miner.records import Pair
from miner.wikitext.site import Site
from storage.opening import open_store
from storage.overrides import decline, reopen, stored_wiki
from storage.records import OPEN, Status
from storage.reports import has_pair
from storage.wiki import WikiStore


def decline_pair(settings: Settings, source: str, target: str, reason: str) -> str:
    with open_store(settings.db, "write") as database:
        store = stored_wiki(database, settings.wiki)
        pair = _as_stored(store, source, target)
        before = decline(store, pair, reason)
    if before is None:
        return f"{_arrow(pair)} was never proposed, and now never will be."
    if before == Status.DECLINED:
        return f"{_arrow(pair)} was declined already."
    return f"{_arrow(pair)} was {before}, and is now declined."


def reopen_pair(settings: Settings, source: str, target: str, reason: str) -> str:
    with open_store(settings.db, "write") as database:
        store = stored_wiki(database, settings.wiki)
        pair = _as_stored(store, source, target)
        before = reopen(store, pair, reason)
    if before is None:
        raise SettingsError(f"{_arrow(pair)} is not in the store")
    if before in OPEN:
        return f"{_arrow(pair)} is open already: it is {before}."
    return f"{_arrow(pair)} was {before}, and the next run may propose it again."


def _as_stored(store: WikiStore, source: str, target: str) -> Pair:
    """The store doesn't know if its wiki capitalises titles, so the pair as typed comes first."""
    typed, capitalised = (
        Pair(site.title(source), site.title(target)) for site in (Site(capitalises=False), Site(capitalises=True))
    )
    if not all(typed):
        raise SettingsError("give the titles of the source and the target")
    return typed if has_pair(store, typed) else capitalised


def _arrow(pair: Pair) -> str:
    return " → ".join(pair)
