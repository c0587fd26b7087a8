"""A store that is lost, or put back from a backup, gets its record from the wiki and posts nothing twice."""

import shutil
import time

import pytest

from bot.run.session import preview_job
from tests.bot.run.harness import STATISTICS, WORKLIST, Bot

pytestmark = pytest.mark.in_memory

NEW, BIRDS = "User:TestBot/New", "User:TestBot/Birds"
LOSSES = pytest.mark.parametrize("backup", [False, True], ids=["lost", "old backup"])


def lose(bot, backup):
    bot.lose_store()
    if backup:
        shutil.copy("backup", bot.db)


def verdicts(bot):
    fields = "source, target, status, changed_by, changed_at, revision, reason, fault, linked_by, linked_revision"
    return sorted(bot.sql(f"SELECT {fields} FROM verdicts"))


@LOSSES
@pytest.mark.parametrize("talk", [False, True], ids=["worklist", "talk"])
def test_every_fate_comes_back(some_wiki, talk, backup, capsys):
    bot = Bot(some_wiki, sources=6, limit=6, talk=talk)
    bot.run()
    shutil.copy(bot.db, "backup")
    bot.run(limit=8)
    accepted, declined, reverted, overruled, expired, withdrawn, late, late_withdrawn = bot.pairs[:8]
    for pair in (accepted, reverted, late):
        bot.link(pair)
    bot.restore(reverted[0])
    bot.reword(*expired, "gull")
    bot.write_on(declined, "{{not done}} too common", title=f"Talk:{declined[0]}" if talk else WORKLIST)
    bot.operator("decline", *overruled)
    bot.operator("withdraw", "--target", withdrawn[1], "--target", late_withdrawn[1])
    bot.run(limit=2)
    before, pages = verdicts(bot), bot.pages()
    assert len(before) == 4

    lose(bot, backup)
    preview_job(bot.settings(limit=0), "csv", print)
    shown = capsys.readouterr().out
    assert [pair for pair in bot.pairs if pair[1] in shown] == bot.pairs[10:]
    bot.run(limit=2)
    assert (verdicts(bot), bot.having("expired")) == (before, [expired])
    # The row that the operator declined is now taken for withdrawn, and so struck out.
    assert [title for title, text in bot.pages().items() if text != pages.get(title)] == [f"Talk:{overruled[0]}"] * talk
    assert bot.having("withdrawn") == sorted([withdrawn, late_withdrawn, overruled])
    bot.restore(expired[0])
    bot.run(limit=0)
    assert bot.having("posted") == sorted([expired, *bot.pairs[8:]])
    bot.check()


def test_a_lost_store_starts_from_its_newest_backup(bot, capsys):
    bot.run()
    bot.operator("decline", *bot.pairs[4], "--reason", "Ours")
    bot.run()
    bot.db.unlink()
    preview_job(bot.settings(limit=5), "csv", print)
    assert bot.pairs[5][1] in capsys.readouterr().out and not bot.db.exists()
    bot.run(limit=5)
    assert bot.verdict(bot.pairs[4]) == ("declined", "Ours", "(operator)")
    assert bot.listed() == [*bot.pairs[:4], bot.pairs[5]]


def test_backups_can_be_turned_off_and_fail_no_run(bot, caplog):
    bot.run(backups=0)
    assert not (bot.folder / "backups").exists()
    bot.run(backup_dir=bot.month / "below a file")
    assert "No backup was taken" in caplog.text


@LOSSES
def test_one_job_finds_the_other_lists_and_the_talk_posts(some_wiki, backup):
    bot = Bot(some_wiki, sources=6, limit=1)
    bot.run()
    shutil.copy(bot.db, "backup")
    bot.run(limit=2)
    birds = {"worklist": BIRDS, "list_name": "birds", "limit": 2, "rows_per_page": 1}
    bot.run(**birds)
    bot.run(talk=True, limit=2)
    bot.write_on(bot.pairs[3], "{{not done}}", title=f"{BIRDS}/2")
    lose(bot, backup)
    bot.run(limit=3)
    assert bot.listed() == [*bot.pairs[:2], bot.pairs[6]] and bot.having("declined") == [bot.pairs[3]]
    bot.run(**birds)
    assert bot.listed(BIRDS) + bot.listed(f"{BIRDS}/2") == [bot.pairs[2], bot.pairs[7]]
    assert "0 edits" in bot.run(talk=True, limit=2)
    bot.check()


@LOSSES
@pytest.mark.parametrize("on_the_wiki", [False, True], ids=["by the setting", "on the wiki"])
def test_a_list_that_has_moved(bot, on_the_wiki, backup):
    bot.run(limit=2)
    shutil.copy(bot.db, "backup")
    bot.operator("decline", *bot.pairs[0])
    bot.run(limit=2)
    if on_the_wiki:
        bot.wiki.human.move(WORKLIST, NEW)
    else:
        bot.defaults["worklist"] = NEW
    bot.run(limit=3)
    lose(bot, backup)
    bot.run()
    assert (bot.listed(NEW), bot.having("withdrawn")) == (bot.pairs[1:5], [bot.pairs[0]])
    bot.check()


def test_a_reopened_row_stays_open(bot):
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}}")
    bot.run()
    time.sleep(1)  # The wiki tells the time of a mark in whole seconds.
    bot.operator("reopen", *bot.pairs[0])
    bot.run()
    bot.lose_store()
    assert "0 edits" in bot.run()
    assert bot.having("posted") == sorted(bot.pairs[:5])


def test_a_post_that_people_archived_is_not_made_again(talker):
    page = f"Talk:{talker.pairs[0][0]}"
    talker.run(limit=1)
    talker.wiki.human.edit(page, "Archived.")
    talker.run(limit=1, talk_pause_days=0, source=[talker.pairs[0][0]])
    talker.age(1)
    talker.run(limit=1, talk_pause_days=0, source=[talker.pairs[0][0]])
    assert talker.listed(page) == [talker.pairs[1]]
    talker.lose_store()
    talker.run(limit=0, talk_pause_days=0)
    assert talker.listed(page) == [talker.pairs[1]]


def test_a_row_that_a_person_removed_is_not_taken_for_withdrawn(bot):
    bot.run()
    bot.operator("withdraw", "--target", bot.pairs[0][1])
    lines = bot.wiki.text(WORKLIST).split("\n")
    bot.wiki.anonymous.edit(WORKLIST, "\n".join(line for line in lines if bot.pairs[1][1] not in line))
    bot.run(worklist=BIRDS, list_name="birds", limit=1)  # It takes the withdrawn row down, and puts none back.
    assert bot.listed() == bot.pairs[2:4]
    bot.run(limit=3)
    assert sorted(bot.listed()) == sorted(bot.pairs[1:4])


def test_stores_that_share_an_account_keep_to_their_own(bot):
    jobs = [
        {"source": [bot.pairs[2 * number][0]], "db": str(bot.folder / name), **venue}
        for number, (name, venue) in enumerate([("store.sqlite", {}), ("two", {"worklist": BIRDS})])
    ]
    talk = [{"source": [bot.pairs[rank][0]], "db": str(bot.folder / f"talk{rank}"), "talk": True} for rank in (4, 6)]
    for job in jobs:
        bot.run(**job)
    bot.link(bot.pairs[0])
    bot.link(bot.pairs[2])
    for job in jobs:
        bot.run(**job)
    bot.lose_store()
    assert "0 edits" in bot.run(**jobs[0])
    assert len(bot.sql("SELECT * FROM suggestions")) == 2 and bot.wiki.text(f"{STATISTICS} 3") is None
    assert all("; 2 open" in bot.run(**job) for job in talk * 2)
