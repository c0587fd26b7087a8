"""A wiki on which not everyone may read everything, and namespaces that the operator chooses."""

import json

import pytest

from tests.bot.run.harness import STATISTICS, WORKLIST, Bot
from tests.bot.venues.userscript.scene import publish

SECRET = "Zzsecret"
MEMO, PLAN = f"Staff:{SECRET} memo", f"Staff:{SECRET} plan"
STAFF_LIST = f"Staff talk:{SECRET} list"


@pytest.fixture
def bot(mediawiki):
    mediawiki.configure("$wgExtraNamespaces = [3000 => 'Staff', 3001 => 'Staff_talk']; $wgContentNamespaces[] = 3000;")
    bot = Bot(mediawiki)
    source, target = bot.pairs[0]
    mediawiki.add_pages({MEMO: f"We will sell the {target} in the {SECRET} plan soon.", PLAN: f"A '''{SECRET}''' one."})
    bot.secret_pairs = [(MEMO, target), (MEMO, PLAN)]
    wanted = [*bot.secret_pairs, (source, PLAN), *bot.pairs]
    bot.month = bot.clickstream("2020-01", [(*pair, "other", 900 - rank) for rank, pair in enumerate(wanted)])
    return bot


def restrict(bot, groups, pages="in_array( $title->getNamespace(), [ 3000, 3001 ] )"):
    """As the Lockdown extension does."""
    bot.wiki.configure(
        "$wgHooks['getUserPermissionsErrors'][] = static function ( $title, $user, $action, &$result ) {"
        "$groups = MediaWiki\\MediaWikiServices::getInstance()->getUserGroupManager()->getUserGroups( $user );"
        f"if ( {pages} && !array_intersect( $groups, {groups} ) ) {{ $result = [ 'badaccess-group0' ]; return false; }}"
        "};"
    )


def text(bot, title):
    [page] = bot.wiki.admin.api("query", titles=title, prop="revisions", rvprop="content", rvslots="main")["query"][
        "pages"
    ]
    return page["revisions"][0]["slots"]["main"]["content"]


@pytest.mark.parametrize("groups", [["sysop", "bot"], ["sysop"]], ids=["the bot may read", "it may not"])
@pytest.mark.parametrize("way", ["small", "large", "dump", "talk", "named"])
def test_a_restricted_namespace_stays_off_public_pages(bot, groups, way):
    titles = "|".join({title for pair in bot.pairs + bot.secret_pairs for title in pair})
    (bot.folder / "dump.xml").write_text(bot.wiki.admin.api("query", titles=titles, export=1)["query"]["export"])
    restrict(bot, groups)
    ways = {
        "large": {"whole_wiki_articles": 0},
        "dump": {"pages": [bot.folder / "dump.xml"]},
        "talk": {"talk": True},
        "named": {"content_namespaces": ["Staff"]},
    }
    bot.run(**ways.get(way, {}))
    assert bot.having("posted") == sorted(bot.pairs[:4]) and SECRET not in str(bot.pages())


@pytest.mark.parametrize("groups", [["sysop", "bot"], ["sysop"]], ids=["the bot may read", "it may not"])
@pytest.mark.parametrize("talk", [False, True])
def test_rows_go_when_their_pages_are_restricted(bot, groups, talk):
    bot.run(limit=0, talk=talk)
    closed = bot.pairs[2][1]
    bot.write_on(bot.pairs[2], "Hm.", title=f"Talk:{bot.pairs[2][0]}" if talk else WORKLIST)
    assert set(bot.secret_pairs) <= set(bot.having("posted"))
    restrict(bot, groups, f"( $title->getNamespace() == 3000 || $title->getText() == '{closed}' )")
    bot.run(limit=0, talk=talk)
    assert bot.having("expired") == sorted([*bot.secret_pairs, bot.pairs[2]])
    public = str(bot.pages()) + (text(bot, MEMO.replace("Staff", "Staff talk")) if talk else "")
    assert SECRET not in public and closed not in public and "Hm." in public


@pytest.mark.parametrize("whole_wiki_articles", ["0", "10000"])
def test_suggest_passes_over_what_it_may_not_read(bot, desirelines, whole_wiki_articles):
    restrict(bot, ["sysop"], f"( $title->getNamespace() == 3000 || $title->getText() == '{bot.pairs[0][1]}' )")
    env = bot.wiki.env | {"DESIRELINES_WHOLE_WIKI_ARTICLES": whole_wiki_articles}
    done = desirelines("suggest", "--format", "jsonl", *bot.flags()[2:], env=env)
    rows = map(json.loads, done.stdout.splitlines())
    assert [(row["source"], row["target"]) for row in rows] == bot.pairs[1:5]


def test_a_restricted_list_has_its_own_pages_and_is_named_nowhere(bot, desirelines):
    restrict(bot, ["sysop", "bot"])
    publish(bot.wiki, bot.folder)
    staff = {"worklist": STAFF_LIST, "list_name": "staff", "limit": 2}
    bot.run(**staff)
    bot.run()
    assert bot.having("posted") == sorted(bot.secret_pairs + bot.pairs[:4]) and "We will sell" in text(bot, STAFF_LIST)
    bot.link(bot.pairs[0])
    bot.wiki.admin.append(MEMO, f" See the [[{bot.pairs[0][1]}]].")
    bot.month = bot.clickstream("2020-02", [(*pair, "link", 70) for pair in (bot.secret_pairs[0], bot.pairs[0])])
    for settings in (staff, {}):
        bot.run(**settings)
    assert "'''140''' times" in bot.wiki.text(STATISTICS) and SECRET not in str(bot.pages())
    assert all("0 edits" in bot.run(**settings) for settings in (staff, {}))
    assert "0 edits" in desirelines("run", "--dry-run", *bot.flags(), env=bot.wiki.env).stderr


def test_a_mark_counts_when_another_lists_run_reads_it(bot):
    bot.run(limit=1)
    bot.write_on(bot.secret_pairs[0], "{{not done}}")
    bot.run(limit=1, worklist="User:TestBot/Plain", list_name="plain", content_namespaces=[])
    assert (bot.having("declined"), bot.having("posted")) == (bot.secret_pairs[:1], bot.pairs[:1])


def test_on_a_private_wiki_the_operator_says_which_namespaces_all_may_read(bot, caplog):
    bot.wiki.configure("$wgGroupPermissions['*']['read'] = false;")
    bot.run(limit=1)
    assert bot.having("posted") == bot.secret_pairs[:1]
    restrict(bot, ["sysop", "bot"])
    bot.run(limit=1)
    assert SECRET not in text(bot, WORKLIST) and "name it in content_namespaces" in caplog.text
    bot.run(limit=1, content_namespaces=["Staff"])
    assert SECRET in text(bot, WORKLIST)


def test_a_stop_page_that_the_bot_may_not_read_stops_it(bot):
    bot.wiki.human.edit("User:TestBot/Stop", "Stop!")
    restrict(bot, ["sysop"], "$title->getText() == 'TestBot/Stop'")
    assert "may not read it" in bot.run(code=4) and bot.edits() == []


def test_a_talk_page_that_the_bot_may_not_read_gets_no_post(bot):
    bot.wiki.human.edit(f"Talk:{bot.pairs[0][0]}", "Private.")
    restrict(bot, ["sysop"], f"$title->getPrefixedText() == 'Talk:{bot.pairs[0][0]}'")
    bot.run(talk=True, content_namespaces=[])
    assert (bot.having("queued"), bot.having("posted")) == (sorted(bot.pairs[:2]), sorted(bot.pairs[2:6]))


def test_content_namespaces_chooses_on_a_live_wiki_also_one_without_talk_pages(bot, desirelines):
    bot.wiki.configure("$wgExtraNamespaces[3002] = 'Draft';")
    pair = "Draft:Outing", bot.pairs[0][1]
    bot.wiki.human.edit(pair[0], f"Every spring we go to see the {pair[1]} on its nest.")
    bot.month = bot.clickstream("2020-02", [(*one, "other", 50) for one in (pair, *bot.secret_pairs)])
    bot.run(talk=True, content_namespaces=["draft:"])
    assert bot.verdict(pair)[0] == "queued" and "has no talk page" in bot.verdict(pair)[1]
    env = bot.wiki.env | {"DESIRELINES_CONTENT_NAMESPACES": "Draft", "DESIRELINES_DIVIDE": "Category:Birds"}
    bot.db.unlink()
    desirelines("run", *bot.flags(), env=env)
    assert bot.listed() == [pair]
    assert "never edits articles" in bot.run(code=2, content_namespaces=["Draft"], worklist="Draft:List")
    assert "no 'User' that can hold articles" in bot.run(code=2, content_namespaces=["User"])
