"""Seals: the checksums by which the journal knew pairs that the operator ruled out before they were posted.

A store that was filled from a journal has only those, until the miner finds the pair or the operator names it.
"""

from collections.abc import Collection, Iterable
from hashlib import sha256

from sqlalchemy import delete, insert, select

from miner.records import Pair
from storage import overrides
from storage.schema import sealed_pairs
from storage.wiki import WikiStore


def seal(pair: Pair) -> str:
    return sha256("|".join(pair).encode()).hexdigest()[:32]


def stored_seals(store: WikiStore) -> set[str]:
    with store.database.reading() as connection:
        return set(connection.scalars(select(sealed_pairs.c.seal).filter_by(wiki_id=store.wiki_id)))


def replace_seals(store: WikiStore, seals: Collection[str]) -> None:
    with store.database.writing() as connection:
        connection.execute(delete(sealed_pairs).filter_by(wiki_id=store.wiki_id))
        if seals:
            connection.execute(insert(sealed_pairs).values(wiki_id=store.wiki_id), [{"seal": one} for one in seals])


def unseal(store: WikiStore, pairs: Iterable[Pair]) -> None:
    """Those that the store knows only by their seals become declines like any other."""
    seals = stored_seals(store)
    if sealed := [pair for pair in (pairs if seals else ()) if seal(pair) in seals]:
        for pair in sealed:
            overrides.decline(store, pair)
        replace_seals(store, seals.difference(map(seal, sealed)))
