"""After any fault: every suggestion is posted once or still queued, no one's words are lost, the exit code is true."""

import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from itertools import count

import pytest

from bot.wiki.client import Wiki
from bot.wiki.session import Session
from tests.bot.run.harness import WORKLIST, Bot, finished
from tests.conftest import COMMAND
from tests.mediawiki.server import ALWAYS

pytestmark = pytest.mark.in_memory

VENUES = pytest.mark.parametrize("talk", [False, True], ids=["worklist", "talk"])


def first_page(bot):
    return f"Talk:{bot.pairs[0][0]}" if bot.defaults.get("talk") else WORKLIST


def ends_well(bot, words=()):
    """Once the fault is over, one run does all the rest."""
    bot.check(words=words, settled=False)
    bot.wiki.recover()
    bot.run()
    bot.check(words=words)
    assert (len(bot.having("posted")), bot.having("queued")) == (bot.defaults["limit"], [])


def second_day(wiki, talk):
    """A run now has verdicts to record, rows to archive and to post, and statistics to write."""
    bot = Bot(wiki, sources=2, talk=talk, limit=2)
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}} too common", title=first_page(bot))
    bot.link(bot.pairs[1])
    return bot


def ends_second_day_well(bot):
    ends_well(bot, ["too common"])
    assert (bot.having("declined"), bot.having("accepted")) == ([bot.pairs[0]], [bot.pairs[1]])


def copy_database(source, destination):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(destination, timeout=30)) as new:
        old.backup(new)


def die_at_write(bot, step):
    return bot.process(die_at_write=step)


def die_before_edit(bot, step):
    process = bot.process()
    bot.wiki.before(lambda _: os.kill(process.pid, signal.SIGKILL), skip=step - 1)
    bot.wiki.fail("lost request", skip=step - 1)
    return process


def die_after_edit(bot, step):
    process = bot.process()
    bot.wiki.after(lambda _: os.kill(process.pid, signal.SIGKILL), skip=step - 1)
    return process


@VENUES
@pytest.mark.parametrize("doomed", [die_at_write, die_after_edit])
def test_sigkill_at_each_step(talk, doomed, mediawiki):
    bot = second_day(mediawiki, talk)
    databases = [bot.db, *mediawiki.database.parent.glob("*.sqlite")]
    for file in databases:
        copy_database(file, f"{file}.saved")
    for step in count(1):
        code = finished(doomed(bot, step))
        if code == 0:
            break
        assert code == -signal.SIGKILL
        ends_second_day_well(bot)
        for file in databases:
            copy_database(f"{file}.saved", file)
    assert step > 2


@VENUES
def test_sigkill_with_an_edit_on_its_way(mediawiki, talk):
    bot = second_day(mediawiki, talk)
    assert finished(die_before_edit(bot, 1)) == -signal.SIGKILL
    ends_second_day_well(bot)


@VENUES
def test_a_verdict_on_a_post_that_the_store_never_heard_of(mediawiki, talk):
    bot = Bot(mediawiki, sources=2, talk=talk, limit=2)
    assert finished(die_after_edit(bot, 1)) == -signal.SIGKILL
    bot.write_on(bot.pairs[0], "{{not done}} too common", title=first_page(bot))
    bot.link(bot.pairs[1])
    ends_second_day_well(bot)


@pytest.mark.usefixtures("mediawiki")
def test_sigterm(talker):
    process = talker.process()
    talker.wiki.after(lambda _: os.kill(process.pid, signal.SIGTERM))
    assert finished(process) == 75
    [(code, summary)] = talker.sql("SELECT exit_code, summary FROM run_log")
    assert code == 75 and "SIGTERM" in summary
    ends_well(talker)


@VENUES
@pytest.mark.parametrize("fault", ["lost reply", "lost request", "503", "maxlag", "429", "readonly", "lost session"])
def test_a_passing_fault_is_overcome(some_wiki, talk, fault):
    bot = Bot(some_wiki, sources=1, talk=talk, limit=2)
    if fault == "lost session":
        some_wiki.before(lambda _: some_wiki.lose_sessions())
    else:
        some_wiki.fail(fault)
    assert "2 open, 0 still queued; 3 edits" in bot.run()
    assert bot.edits() == [first_page(bot)]
    bot.check()


@pytest.mark.parametrize("fault", ["lost request", "maxlag", "429", "readonly"])
def test_a_lasting_fault_says_try_later(bot, fault):
    bot.wiki.fail(fault, times=ALWAYS)
    assert "0 open, 4 still queued; 0 edits; did not finish" in bot.run(code=75)
    ends_well(bot)


@VENUES
def test_an_edit_conflict_over_a_new_page(some_wiki, talk):
    bot = Bot(some_wiki, talk=talk)
    some_wiki.before(lambda _: some_wiki.human.edit(first_page(bot), "I was first."))
    bot.run()
    assert len(bot.having("posted")) == 4
    bot.check(words=["I was first."])


@pytest.mark.parametrize("rank", [0, 2], ids=["conflict", "merged"])
def test_a_mark_made_during_the_bots_edit_is_kept_and_counted(bot, rank):
    bot.run()
    bot.link(bot.pairs[0])
    bot.wiki.before(lambda _: bot.write_on(bot.pairs[rank], "{{not done}} just now"))
    bot.run()
    ends_well(bot, ["just now"])
    assert bot.verdict(bot.pairs[rank])[0] == ("declined" if rank else "accepted")


@VENUES
def test_a_block(some_wiki, talk):
    bot = Bot(some_wiki, talk=talk)
    some_wiki.admin.block("TestBot")
    assert "block" in bot.run(code=4)
    some_wiki.admin.unblock("TestBot")
    ends_well(bot)


def test_a_protected_worklist(bot):
    bot.wiki.admin.protect(WORKLIST, "create")
    assert "protected" in bot.run(code=4)
    bot.defaults["worklist"] = "User:TestBot/Another"
    ends_well(bot)


@VENUES
def test_the_spam_filter_refusing_one_row(mediawiki, talk):
    """The blacklist proper sees only live links, and quoted text has none. The wiki's spam pattern sees all text."""
    bot = Bot(mediawiki, talk=talk)
    bot.reword(bot.pairs[0][0], "on its shore", "on its shore, says spam.example")
    mediawiki.configure(r"$wgSpamRegex = ['/spam\.example/'];")
    bot.run()
    assert bot.having("queued") == [bot.pairs[0]] and len(bot.having("posted")) == 4
    mediawiki.requests.clear()
    bot.run()
    assert "edit" not in {request.action for request in mediawiki.requests}
    bot.check()


@VENUES
def test_the_spam_blacklist_refusing_one_rows_edit_link(mediawiki, talk):
    bot = Bot(mediawiki, talk=talk)
    mediawiki.configure("$wgRegisterInternalExternals = true;")
    mediawiki.admin.edit("MediaWiki:Spam-blacklist", r"127\.0\.0\.1.*Bramawick")
    bot.run()
    assert bot.having("queued") == [bot.pairs[0]] and bot.pairs[1] in bot.having("posted")
    bot.check()


@pytest.mark.usefixtures("mediawiki")
def test_a_posted_row_whose_new_text_is_refused_expires(bot):
    bot.run()
    bot.reword(bot.pairs[0][0], "on its shore", "on its shore, says spam.example")
    bot.wiki.configure(r"$wgSpamRegex = ['/spam\.example/'];")
    bot.run()
    assert (bot.having("expired"), bot.listed()) == ([bot.pairs[0]], bot.pairs[1:5])


def abuse_filter(wiki, words, action):
    wiki.configure("wfLoadExtension( 'AbuseFilter' );")
    wiki.maintain("update", "--quick")
    columns = "af_pattern, af_actor, af_timestamp, af_public_comments, af_actions, af_group"
    rule = f"""'added_lines contains "{words}"', 1, '20200101000000', 'Test', '{action}', 'default'"""
    wiki.maintain("sql", f"--query=INSERT INTO abuse_filter ({columns}) VALUES ({rule})")
    wiki.maintain("sql", f"--query=INSERT INTO abuse_filter_action VALUES (1, '{action}', 'abusefilter-warning')")


def filter_hits(wiki):
    return len(wiki.admin.api("query", list="abuselog", afllimit="max")["query"]["abuselog"])


@VENUES
def test_a_filters_warning_is_never_passed(mediawiki, talk):
    bot = Bot(mediawiki, talk=talk)
    bot.reword(bot.pairs[0][0], "on its shore", "on its rude shore")
    abuse_filter(mediawiki, "rude", "warn")
    bot.run()
    bot.run()
    assert (bot.having("queued"), bot.having("posted")) == ([bot.pairs[0]], sorted(bot.pairs[1:5]))
    assert "rude" not in str(bot.pages()) and filter_hits(mediawiki) == 2


@pytest.mark.usefixtures("mediawiki")
def test_with_oauth_a_warning_waits_for_the_operator(bot, monkeypatch):
    """The test wiki has no OAuth, so the login keeps its session as OAuth would."""
    monkeypatch.setattr(Wiki, "uses_oauth", True)
    monkeypatch.setattr(Session, "forget_warnings", lambda _: None)
    bot.reword(bot.pairs[0][0], "on its shore", "on its rude shore")
    abuse_filter(bot.wiki, "rude", "warn")
    for _ in range(2):
        assert "would pass that warning" in bot.run(code=4)
    assert (bot.edits(), filter_hits(bot.wiki)) == ([], 1)


@VENUES
def test_a_filter_that_refuses_everything_is_tripped_a_few_times(mediawiki, talk):
    bot = Bot(mediawiki, sources=12, limit=24, talk=talk)
    abuse_filter(mediawiki, "desirelines", "warn")
    assert "refused every new row" in bot.run(code=4)
    assert (bot.edits(), filter_hits(mediawiki)) == ([], 4)


@pytest.mark.usefixtures("mediawiki")
def test_a_captcha_is_never_passed(bot):
    bot.wiki.configure(
        "wfLoadExtension( 'ConfirmEdit' ); $wgCaptchaTriggers['create'] = true;"
        "$wgHooks['UserGetRightsRemove'][] = function ( $_, &$all ) { $all = array_diff( $all, ['skipcaptcha'] ); };"
    )
    assert "captcha" in bot.run(code=4)
    assert bot.edits() == [] and [request.action for request in bot.wiki.requests].count("edit") == 4


@pytest.mark.usefixtures("mediawiki")
def test_a_full_disk(bot):
    """From the moment of the save, the process can write no byte to any file."""
    process = subprocess.Popen(
        [COMMAND, "run", *map(str, bot.flags())],
        env=os.environ | bot.wiki.env,
        stderr=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    bot.wiki.after(lambda _: resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0)))
    _, errors = process.communicate()
    assert process.returncode == 5 and "store.sqlite" in errors and "Traceback" not in errors
    ends_well(bot)
    assert bot.edits() == [WORKLIST]


@VENUES
@pytest.mark.parametrize("shared_store", [True, False])
def test_two_runs_at_once(mediawiki, talk, shared_store):
    bot = Bot(mediawiki, talk=talk)
    second = bot.process() if shared_store else bot.process(db=str(bot.folder / "other.sqlite"))
    mediawiki.before(lambda _: finished(second))
    bot.run()
    assert second.exitcode == (75 if shared_store else 0)
    assert len(bot.having("posted")) == 4 and len(bot.edits()) == len(set(bot.edits()))
    bot.check()
