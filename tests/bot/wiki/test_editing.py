import pytest

from bot.wiki import outcomes
from bot.wiki.editor import END_OF_OWN_PART, Editor
from config.errors import SettingsError
from config.settings import PostingSettings
from tests.mediawiki.install import BOT
from tests.mediawiki.server import ALWAYS

PAGE = "User:TestBot/List"
TEXT = "one\ntwo\nthree\nfour\nfive"


@pytest.fixture
def wiki(mediawiki):
    return mediawiki.connect(retries=2)


@pytest.fixture
def base(wiki):
    assert isinstance(wiki.edit(PAGE, TEXT, "Start", base=None), outcomes.Saved)
    return wiki.read([PAGE])[PAGE]


def test_saving(wiki, base, mediawiki):
    assert wiki.edit(PAGE, TEXT, "Same", base=base) == outcomes.Unchanged()
    outcome = wiki.edit(PAGE, "a|b\n\x1f", "Replace", base=base)

    latest = mediawiki.history(PAGE)[-1]
    assert outcome == outcomes.Saved(revision=latest["revid"], merged=False)
    assert (latest["user"], latest["comment"], latest["minor"], latest["text"][:3]) == (BOT, "Replace", False, "a|b")


def test_articles_and_redirects_are_never_edited(mediawiki):
    mediawiki.configure("$wgExtraNamespaces[100] = 'Annex'; $wgContentNamespaces[] = 100;")
    mediawiki.human.edit("Talk:Old", "#REDIRECT [[Talk:New]]")
    wiki = mediawiki.connect()
    for title in ["Otter", ":Otter", "Users:Otter", "Otter#User:x", "Annex:Otter", "Special:MyPage", ""]:
        with pytest.raises(SettingsError, match="never edits articles"):
            wiki.edit(title, "text", "", base=None)
    with pytest.raises(SettingsError, match="redirect"):
        wiki.edit("Talk:Old", "text", "", base=wiki.read(["Talk:Old"])["Talk:Old"])
    assert "edit" not in [request.action for request in mediawiki.requests]


def test_a_persons_edit_is_merged_or_wins(wiki, base, mediawiki):
    mediawiki.human.edit(PAGE, TEXT.replace("one", "mine"))
    assert isinstance(wiki.edit(PAGE, TEXT.replace("one", "bot's"), "", base=base), outcomes.Conflict)
    assert wiki.edit(PAGE, TEXT + "\nsix", "", base=base).merged
    assert mediawiki.text(PAGE) == "mine\ntwo\nthree\nfour\nfive\nsix"


def test_words_written_from_the_bots_own_account_stay(wiki, mediawiki):
    editor = Editor(wiki, PostingSettings())
    editor.write_own_page(PAGE, "January", "Update")
    page = wiki.read([PAGE])[PAGE]
    wiki.edit(PAGE, f"* target: [[Water]]\n{page.text}", "By hand", base=page)
    editor.write_own_page(PAGE, "February", "Update")
    assert mediawiki.text(PAGE) == f"February\n{END_OF_OWN_PART}\n* target: [[Water]]"


def test_the_bots_own_newer_edit_is_a_conflict_too(wiki, base):
    wiki.edit(PAGE, TEXT + "\nfirst run", "", base=base)
    assert isinstance(wiki.edit(PAGE, TEXT + "\nsecond run", "", base=base), outcomes.Conflict)


@pytest.mark.parametrize("change", ["created", "deleted", "moved", "recreated"])
def test_a_page_that_came_or_went_is_left_alone(wiki, base, mediawiki, change):
    if change == "moved":
        mediawiki.admin.move(PAGE, "User:TestBot/Moved")
    elif change != "created":
        mediawiki.admin.delete(PAGE)
    if change == "recreated":
        mediawiki.human.edit(PAGE, "Mine")
    before = mediawiki.text(PAGE)
    outcome = wiki.edit(PAGE, TEXT + "\nsix", "", base=None if change == "created" else base)
    assert isinstance(outcome, outcomes.Conflict)
    assert mediawiki.text(PAGE) == before


@pytest.mark.parametrize(("fault", "saved"), [("lost reply", True), ("lost request", False), ("503", False)])
def test_an_edit_that_may_have_arrived_is_not_sent_again(wiki, mediawiki, fault, saved):
    mediawiki.fail(fault)
    assert isinstance(wiki.edit(PAGE, TEXT, "", base=None), outcomes.Unknown)
    assert [request.action for request in mediawiki.requests].count("edit") == 1
    assert len(mediawiki.history(PAGE)) == saved


@pytest.mark.parametrize("fault", ["maxlag", "readonly", "ratelimited", "429"])
def test_a_busy_wiki_is_waited_for_but_not_for_ever(wiki, mediawiki, fault):
    mediawiki.fail(fault, times=2)
    assert isinstance(wiki.edit(PAGE, TEXT, "", base=None), outcomes.Saved)
    mediawiki.fail(fault, times=ALWAYS)
    outcome = wiki.edit("Talk:Otter", TEXT, "", base=None)
    assert isinstance(outcome, outcomes.TryLater)
    assert fault in outcome.reason
    assert mediawiki.contributions(BOT) == [PAGE]


def test_a_lost_session_never_makes_an_anonymous_edit(wiki, base, mediawiki):
    mediawiki.before(lambda _: mediawiki.lose_sessions())
    assert isinstance(wiki.edit(PAGE, "new", "", base=base), outcomes.Saved)
    mediawiki.lose_sessions()
    assert wiki.account().name == BOT
    mediawiki.before(lambda _: mediawiki.lose_sessions(), times=ALWAYS)
    assert isinstance(wiki.edit("Talk:Otter", "new", "", base=None), outcomes.Denied)
    assert [revision["user"] for revision in mediawiki.history(PAGE) + mediawiki.history("Talk:Otter")] == [BOT, BOT]


def test_no_edit_without_a_login(mediawiki):
    wiki = mediawiki.connect(login=False)
    assert isinstance(wiki.edit(PAGE, TEXT, "", base=None), outcomes.Denied)
    assert mediawiki.text(PAGE) is None


def test_protection_and_blocks(wiki, base, mediawiki):
    mediawiki.admin.protect(PAGE)
    mediawiki.admin.protect("Talk:Salted", "create")
    assert isinstance(wiki.edit(PAGE, "new", "", base=base), outcomes.Protected)
    assert isinstance(wiki.edit("Talk:Salted", "new", "", base=None), outcomes.Protected)
    assert wiki.account().block is None

    mediawiki.admin.block(BOT)
    assert isinstance(wiki.edit("Talk:Otter", "new", "", base=None), outcomes.Blocked)
    assert wiki.account().block == "by Admin: Malfunctioning"


def test_refused_text(wiki, mediawiki):
    mediawiki.blacklist("spam.example")
    mediawiki.configure("$wgMaxArticleSize = 1;")
    assert wiki.edit(PAGE, "See http://spam.example/", "", base=None).matches == ("spam.example",)
    assert isinstance(wiki.edit(PAGE, "x" * 2000, "", base=None), outcomes.TooBig)


def test_a_captcha_is_not_asked(wiki, mediawiki):
    mediawiki.configure("""
        wfLoadExtension('ConfirmEdit');
        $wgCaptchaTriggers['create'] = true;
        $wgGroupPermissions['bot']['skipcaptcha'] = false;
    """)
    assert isinstance(wiki.edit(PAGE, TEXT, "", base=None), outcomes.Filtered)


def test_an_abuse_filters_warning_is_not_clicked_through(wiki, mediawiki):
    mediawiki.configure("wfLoadExtension('AbuseFilter');")
    mediawiki.maintain("update", "--quick")
    columns = "af_id, af_pattern, af_actor, af_timestamp, af_enabled, af_public_comments, af_actions"
    rule = f"INSERT INTO abuse_filter ({columns}) VALUES (1, 'true', 1, '20200101000000', 1, 'All', 'warn')"
    mediawiki.maintain("sql", f"--query={rule}")
    mediawiki.maintain("sql", "--query=INSERT INTO abuse_filter_action VALUES (1, 'warn', 'abusefilter-warning')")

    mediawiki.fail("lost reply")
    tried = [type(wiki.edit(PAGE, TEXT, "", base=None)) for _ in range(3)]
    assert tried == [outcomes.Unknown, outcomes.Filtered, outcomes.Filtered]
    assert mediawiki.text(PAGE) is None


@pytest.mark.parametrize(("local", "setting", "naps"), [(True, None, []), (True, 3, [3]), (False, None, [10])])
def test_edits_are_kept_apart(mediawiki, monkeypatch, local, setting, naps):
    taken = []
    monkeypatch.setattr("bot.wiki.session.time.sleep", taken.append)
    monkeypatch.setattr("bot.wiki.session.time.monotonic", lambda: 0)
    monkeypatch.setattr("bot.wiki.address.Address.is_local", local)
    paced = mediawiki.connect(edit_seconds=setting)
    for title in ("Talk:One", "Talk:Two"):
        paced.edit(title, TEXT, "", base=None)
    assert taken == naps
