"""Thirty days of a busy wiki, seeded: edits, verdicts, moves, vandalism and crashes between the daily runs."""

import os
import random
import signal

import pytest

from tests.bot.run.harness import ROW, Bot, finished

FAULTS = ["none", "none", "lost reply", "readonly", "kill at a write", "kill after an edit"] * 5
SEEDS = os.environ.get("SIMULATION_SEEDS", "1").split()


class World:
    """Keeps its own account of what people did, by row id, to hold the store against."""

    def __init__(self, bot, seed):
        self.bot, self.wiki, self.rng = bot, bot.wiki, random.Random(seed)
        self.expected = {}
        self.words = []

    def live_a_day(self, day):
        events = [
            self.add_link,
            self.decline,
            self.mark_done,
            self.comment,
            self.mark_logged_out,
            self.reword,
            self.move,
        ]
        for event in self.rng.sample(events, 2):
            if rows := self.open_rows():
                event(*self.rng.choice(rows), f"day {day} {event.__name__}.")
        if day % 7 == 3 and not self.bot.defaults["talk"]:
            self.wiki.anonymous.edit(self.rng.choice(self.open_rows())[0], f"Vandalism on day {day}")
            self.bot.run()

    def open_rows(self):
        """Page, row id and line, of rows that are on the wiki and that nobody has finished."""
        return [
            (title, row[1], line)
            for title, text in sorted(self.bot.pages().items())
            for line in text.split("\n")
            if (row := ROW.search(line)) and row[1] not in self.expected
        ]

    def titles(self, key):
        pages = self.wiki.anonymous.api("query", pageids=key.replace("-", "|"))["query"]["pages"]
        by_id = {str(page["pageid"]): page["title"] for page in pages}
        return [by_id[page] for page in key.split("-")]

    def write(self, who, title, line, words):
        who.edit(title, self.wiki.text(title).replace(line, f"{line} {words}"))
        self.words.append(words)

    def add_link(self, title, key, line, words):
        self.bot.link(self.titles(key))
        self.expected[key] = "accepted"

    def decline(self, title, key, line, words):
        self.write(self.wiki.human, title, line, f"{{{{not done}}}} {words}")
        self.expected[key] = "declined"

    def mark_done(self, title, key, line, words):
        self.write(self.wiki.human, title, line, f"{{{{done}}}} {words}")

    def comment(self, title, key, line, words):
        self.write(self.wiki.human, title, line, words)

    def mark_logged_out(self, title, key, line, words):
        self.write(self.wiki.anonymous, title, line, f"{{{{not done}}}} {words}")

    def reword(self, title, key, line, words):
        self.bot.reword(*self.titles(key), "something else")
        self.expected[key] = "expired"

    def move(self, title, key, line, words):
        source = self.titles(key)[0]
        self.wiki.human.move(source, f"Great {source}")

    def run_the_bot(self, fault):
        """Returns whether the run finished."""
        if not fault.startswith("kill"):
            if fault != "none":
                self.wiki.fail(fault, times=1 if fault == "lost reply" else 99)
            return "did not finish" not in self.bot.run(code=None if fault == "readonly" else 0)
        process = self.bot.process(die_at_write=self.rng.randint(1, 6) if fault == "kill at a write" else None)
        if fault == "kill after an edit":
            self.wiki.after(lambda _: os.kill(process.pid, signal.SIGKILL), skip=self.rng.randint(0, 1))
        assert finished(process) in (0, -signal.SIGKILL)
        return process.exitcode == 0

    def check(self, settled):
        self.bot.check(words=self.words, settled=settled)
        stored = dict(self.bot.sql("SELECT source_page || '-' || target_page, status FROM proposals"))
        closed = {key: status for key, status in stored.items() if status not in ("queued", "posted")}
        assert closed == self.expected if settled else closed.items() <= self.expected.items()


@pytest.mark.parametrize("talk", [False, True], ids=["worklist", "talk"])
@pytest.mark.parametrize("seed", SEEDS)
def test_thirty_days(mediawiki, talk, seed):
    bot = Bot(mediawiki, sources=24, talk=talk, limit=6, rows_per_page=4)
    world = World(bot, seed)
    bot.run()
    for day, fault in enumerate(world.rng.sample(FAULTS, k=30)):
        world.live_a_day(day)
        settled = world.run_the_bot(fault)
        mediawiki.recover()
        world.check(settled)
    bot.run()
    world.check(settled=True)
    assert "; 0 edits" in bot.run()
    assert set(world.expected.values()) == {"accepted", "declined", "expired"}
