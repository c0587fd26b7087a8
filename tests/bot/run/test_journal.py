"""A store that is lost, or put back from a backup, gets its whole record from the journal."""

import shutil
import time

from bot.run.session import preview_job
from tests.bot.run.harness import JOURNAL, STATISTICS, WORKLIST, Bot
from tests.bot.venues.userscript.scene import publish

NEW = "User:TestBot/New"


def record(bot):
    """Without what the journal leaves out: the operator's reasons, and when a row last became open."""
    queries = [
        "source, target, status, changed_by, posted_at, clicks, kind FROM suggestions",
        "source, target, changed_at FROM suggestions WHERE status != 'posted' AND posted_at IS NOT NULL",
        "source, target, status, changed_at, revision, reason, fault, linked_by, linked_revision, venue FROM verdicts",
        "source, target, why, context FROM suggestions WHERE status = 'posted'",
    ]
    return {row for query in queries for row in bot.sql(f"SELECT {query}")}


def test_nothing_is_proposed_twice_and_the_statistics_go_on(mediawiki, monkeypatch, capsys):
    monkeypatch.setattr("bot.run.journal.ENTRIES_AN_EDIT", 5)
    bot = Bot(mediawiki, sources=7, limit=8)
    accepted, declined, reverted, overruled, expired, withdrawn, reopened = bot.pairs[:7]
    on_talk, _, in_advance, freed = bot.pairs[8:12]
    bot.run()
    shutil.copy(bot.db, "backup")
    bot.run(talk=True, limit=2, list_name="talk")
    bot.link(accepted)
    bot.link(reverted)
    mediawiki.admin.edit(reverted[0], mediawiki.history(reverted[0])[0]["text"], "Overlinking")
    bot.reword(*expired, "gull")
    for pair in (declined, reopened):
        bot.write_on(pair, "{{not done}} too common")
    bot.write_on(on_talk, "{{not done}} wrong sense", title=f"Talk:{on_talk[0]}")
    for pair in (overruled, in_advance, freed):
        bot.operator("decline", *pair, "--reason", "A secret")
    bot.operator("withdraw", "--target", withdrawn[1], "--reason", "A secret")
    wanted = [(*pair, "other", 900 - 5 * rank) for rank, pair in enumerate(bot.pairs)]
    bot.month = bot.clickstream("2020-02", [*wanted[1:], (*accepted, "link", 70)])
    bot.run(limit=1)
    time.sleep(1)  # The wiki tells the time of a mark in whole seconds.
    bot.operator("reopen", *reopened)
    bot.operator("reopen", *freed)
    bot.defaults |= {"worklist": NEW, "limit": 2}
    bot.run()
    before, pages = record(bot), bot.pages()
    assert len(bot.sql("SELECT DISTINCT status FROM suggestions")) == 6 and "'''70''' times" in pages[STATISTICS]
    told = str(mediawiki.history(JOURNAL))
    assert [words for words in ("secret", "Overlinking", "too common", *in_advance, freed[1]) if words in told] == []

    mediawiki.anonymous.edit(JOURNAL, pages[JOURNAL].replace('"store":"', '"store":"forged'))
    pages = bot.pages()
    bot.db.unlink()
    preview_job(bot.settings(limit=0), "csv", print)
    shown = capsys.readouterr().out
    assert [pair for pair in bot.pairs if pair[1] in shown] == bot.pairs[11:]
    for source in (None, "backup"):
        bot.db.unlink(missing_ok=True)
        if source:
            shutil.copy(source, bot.db)
        bot.run()
        assert record(bot) == {row for row in before if row[:2] != in_advance}  # until the miner finds that pair
        assert bot.pages() == pages

    bot.restore(expired[0])
    bot.run(limit=0)
    assert sorted(bot.listed(NEW)) == sorted([expired, *bot.pairs[6:8], *bot.pairs[11:]]) and not bot.listed(WORKLIST)
    assert bot.verdict(in_advance)[0] == "declined"


def test_a_journal_that_is_deleted_is_written_anew_and_one_that_refuses_stops_nothing(bot):
    bot.run()
    bot.operator("decline", *bot.pairs[0])
    bot.run()
    bot.wiki.admin.delete(JOURNAL)
    bot.run()
    bot.wiki.admin.protect(JOURNAL)
    bot.db.unlink()
    bot.run(limit=0)
    assert bot.listed() == bot.pairs[1:]


def test_whatever_people_do_to_the_journal_a_lost_store_gets_its_verdicts(bot, monkeypatch):
    monkeypatch.setattr("bot.run.journal.MOST_BYTES", 1000)
    wiki, declined = bot.wiki, bot.pairs[0]
    bot.run()
    bot.operator("decline", *declined)
    forged = '<pre class="desirelines-journal">\n{"format":99}\n</pre>\n'
    # The wiki merges this edit into the bot's own.
    wiki.before(lambda _: wiki.anonymous.edit(JOURNAL, forged + wiki.text(JOURNAL)))
    bot.run()
    last = wiki.history(JOURNAL)[-1]
    wiki.connect().edit(JOURNAL, forged, last["comment"], base=wiki.connect().read([JOURNAL])[JOURNAL])
    for mischief in (
        lambda: wiki.human.move(JOURNAL, "Project:Elsewhere"),
        lambda: wiki.anonymous.edit(f"{JOURNAL} 2", "#REDIRECT [[Main Page]]"),
        lambda: wiki.anonymous.edit(f"{JOURNAL} 3", "Spam" * 300),
        lambda: [wiki.admin.delete(title) for title in (JOURNAL, f"{JOURNAL} 2", f"{JOURNAL} 3")],
    ):
        mischief()
        bot.db.unlink()
        bot.run()
        assert (bot.having("declined"), bot.listed()) == ([declined], bot.pairs[1:5])


def test_an_ordinary_day_takes_few_requests(mediawiki):
    """They don't grow with the number of rows, until those fill a batch."""
    bot = Bot(mediawiki, sources=12, limit=12, whole_wiki_articles=1)
    publish(mediawiki, bot.folder)
    bot.run()
    for pair in bot.pairs[:8:2]:
        bot.link(pair)
    bot.write_on(bot.pairs[1], "{{not done}} too common")
    mediawiki.requests.clear()
    assert "5 posted, 4 accepted, 1 declined" in bot.run()
    assert len(mediawiki.requests) <= 32
