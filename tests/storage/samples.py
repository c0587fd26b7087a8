"""Made-up proposals, and a short way to query the store."""

from dataclasses import replace

from miner.records import Mention, Suggestion
from storage.records import Key, Proposal


def proposal(number=1, source="Salt marsh", target=None, *, before="Among ", anchor="otters", after=" here.", **fields):
    highlight = len(before), len(before + anchor)
    mention = Mention(anchor, 6, 12, f"[[{anchor}]]", before + anchor + after, highlight, 2, "Animals")
    target = target or f"Otter {number}"
    evidence = {"unlinked": 312.0, "via": ["Weasel"]}
    suggestion = Suggestion(
        source, target, mention, 0.8, 40.5, 312, "clickstream", "312 readers.", evidence, "A mammal"
    )
    return Proposal(Key(1000, number), suggestion, **{"venue": "User:Bot/Worklist", "place": "ab-1-1"} | fields)


def add(store, *proposals):
    store.save(store.start_run(), [(None, new) for new in proposals])


def change(store, old, **fields):
    new = replace(old, **fields)
    store.save(store.start_run(), [(old, new)])
    return new


def sql(database, query):
    with database.reading() as connection:
        return [tuple(row) for row in connection.exec_driver_sql(query)]
