"""A store that is lost, or put back from a backup, gets its whole record from the journal."""

import shutil

from bot.run.session import preview_job
from tests.bot.run.harness import JOURNAL, STATISTICS, WORKLIST, Bot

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
    wanted = [(*pair, "other", 900 - 10 * rank) for rank, pair in enumerate(bot.pairs)]
    bot.month = bot.clickstream("2020-02", [*wanted[1:], (*accepted, "link", 70)])
    bot.run(limit=1)
    bot.operator("reopen", *reopened)
    bot.operator("reopen", *freed)
    bot.defaults |= {"worklist": NEW, "limit": 2}
    bot.run()
    before, pages = record(bot), bot.pages()
    assert len(bot.sql("SELECT DISTINCT status FROM suggestions")) == 6 and "'''70''' times" in pages[STATISTICS]
    assert not [one for one in mediawiki.history(JOURNAL) if "secret" in one["text"] or "Overlinking" in one["text"]]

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
        assert record(bot) == before
        assert bot.pages() == pages

    bot.restore(expired[0])
    bot.run(limit=0)
    assert sorted(bot.listed(NEW)) == sorted([expired, *bot.pairs[6:8], *bot.pairs[11:]]) and not bot.listed(WORKLIST)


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
