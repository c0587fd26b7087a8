"""Seeded histories, played twice: once in peace, and once with disturbances that are all undone."""

import random
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest

from bot.verdicts import replay
from bot.verdicts.replay import Marks
from storage.opening import open_store
from storage.wiki import WikiStore
from tests.bot.verdicts.model import BEGINNING, Article, Page, checked, posted
from tests.storage.samples import sql

ROWS, STEPS = 4, 14
EDITORS, STRANGERS = ["Ann", "Bea", "Cy"], ["", "Newcomer"]


class World:
    """A few articles, a page with a row for each, and a never-suggest page."""

    def __init__(self, store):
        self.proposals = {one.key: one for one in map(posted, range(ROWS))}
        self.articles = {key: Article() for key in self.proposals}
        self.list, self.never = Page(rows=dict.fromkeys(self.proposals, Marks())), Page(entries=())
        self.facts = {key: {} for key in self.proposals}
        self.bookmark, self.store, self.run_id = 1, store, store.start_run()
        store.save(self.run_id, [(None, one) for one in self.proposals.values()])

    def set_clock(self, tick):
        """Both plays give an editor's edit the same time and revision."""
        ids = count(100 * tick)
        for page in (*self.articles.values(), self.list, self.never):
            page.ids, page.time, page.step = ids, BEGINNING + timedelta(hours=tick), timedelta(seconds=1)

    def mark(self, user, key, marks):
        self.list.edit(user, rows=self.list.now["rows"] | {key: marks})

    def run(self):
        replayed = replay.versions_to_replay(list(self.list.history), self.bookmark)
        marks = [(version, self.list.history[version]["rows"]) for version in replay.without_reverted(replayed)]
        declines = replay.standing_declines(self.proposals, replayed, marks)
        self.bookmark = replayed[-1].id
        told = replay.telling_versions(list(self.never.history))
        barred = replay.standing_entries((one.trusted, Counter(self.never.history[one]["entries"])) for one in told)
        judged = {
            key: checked(
                replace(one, decline=declines[key]), self.articles[key], barred=key in barred, **self.facts[key]
            )
            for key, one in self.proposals.items()
        }
        self.store.save(self.run_id, list(zip(self.proposals.values(), judged.values(), strict=True)))
        self.proposals = judged

    def record(self):
        where = f"FROM {{}} WHERE wiki = (SELECT name FROM wikis WHERE id = {self.store.wiki_id})"
        verdict = "target, status, changed_by, changed_at, revision, reason, fault, linked_by, linked_at"
        queries = {
            "suggestions": "target, status, reason",
            "verdicts": verdict,
            "history": "target, status, changed_by",
        }
        return [
            sql(self.store.database, f"SELECT {cells} {where.format(view)} ORDER BY target, id")
            for view, cells in queries.items()
        ]


def work(world, rng):
    """What editors mean to do."""
    key, user, deed = rng.choice(list(world.proposals)), rng.choice(EDITORS), rng.randrange(8)
    article, entries = world.articles[key], world.never.now["entries"]
    if deed < 2:
        article.edit(user, linked=not article.now["linked"])
    elif deed == 2:
        article.edit(user, mentioned=rng.random() < 0.7 or article.now["linked"])
    elif deed == 3:
        world.mark(user, key, Marks(world.list.now["rows"][key].declines + 1, False, f"Said {user}", "sense"))
    elif deed == 4:
        world.mark(user, key, world.list.now["rows"][key]._replace(done=True))
    elif deed == 5:
        world.mark(rng.choice(STRANGERS), key, Marks(world.list.now["rows"][key].declines + 1))
    elif deed == 6:
        world.never.edit(user, entries=tuple(sorted({*entries} ^ {key})))
    else:
        world.never.edit(rng.choice(STRANGERS), entries=(*entries, key))


def disturb(world, rng):
    """Returns how to undo it."""
    key, anyone = rng.choice(list(world.proposals)), rng.choice([*STRANGERS, "Rogue"])
    article, rows, deed = world.articles[key], world.list.now["rows"], rng.randrange(12)
    if deed == 0:  # deleted, moved out of the articles, merged, or given a navigation box
        world.facts[key] = {rng.choice(["source_gone", "target_gone", "in_link_table", "list_deleted"]): True}
        return world.facts[key].clear
    page = article if deed < 7 else world.list if deed < 10 else world.never
    before = page.now
    changes = [
        {"redirect": True, "linked": rng.random() < 0.5},
        {"size": 0, "linked": False, "mentioned": False},
        {"size": 30, "linked": not anyone, "mentioned": False},
        {"linked": False, "mentioned": False},
        {"linked": article.now["linked"] or anyone != "Rogue", "mentioned": False},
        {},  # a move adds a version
        {"rows": {}},
        {"rows": dict.fromkeys(rows, Marks())},
        {"rows": {key: Marks(marks.declines + 1, False, "LOL") for key, marks in rows.items()}},
        {"entries": ()},
        {"entries": tuple(world.proposals)},
    ]
    # To put a stranger's edit back after a plain revert is to adopt it, so the rogue leaves a mess of their own.
    plain = page is article or (page is world.list and any(marks.reason.startswith("Said") for marks in rows.values()))
    page.edit(anyone, **changes[deed - 1], **{} if plain else {"mess": rng.random()})
    return lambda: page.save("Patroller", before)


@pytest.mark.parametrize("batch", range(4))
def test_what_is_undone_leaves_nothing_behind(batch):
    statuses = set()
    with open_store("store.sqlite", "create") as database:
        for seed in range(batch * 10, batch * 10 + 10):
            calm, stormy = (World(WikiStore.register(database, f"{name}{seed}", f"{name}{seed}")) for name in "cs")
            storm = random.Random(-seed)
            for step in range(1, STEPS):
                for world in (calm, stormy):
                    world.set_clock(2 * step)
                    work(world, random.Random(seed * STEPS + step))
                    world.run()
                stormy.set_clock(2 * step + 1)
                undo = []
                for _ in range(storm.randrange(4)):
                    undo.append(disturb(stormy, storm))
                    if storm.random() < 0.7:
                        stormy.run()
                for action in reversed(undo):
                    action()
                    if storm.random() < 0.3:
                        stormy.run()
            calm.run()
            stormy.run()
            assert stormy.record() == calm.record(), seed
            statuses |= {one.status for one in calm.proposals.values()}
    assert statuses == {"posted", "accepted", "declined", "reverted", "expired"}
