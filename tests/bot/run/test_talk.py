"""Talk page posts."""

import json

import lxml.html
import pytest

from tests.bot.run.harness import WORKLIST

pytestmark = pytest.mark.in_memory


def talk_page(pair):
    return f"Talk:{pair[0]}"


@pytest.mark.usefixtures("mediawiki")
def test_the_command_posts_once_even_if_the_store_is_lost(talker, desirelines):
    first, second = talk_page(talker.pairs[0]), talk_page(talker.pairs[2])
    talker.wiki.human.edit(first, "== Tides ==\nAre they high?")
    preview = desirelines("run", "--talk", "--dry-run", "--format", "jsonl", *talker.flags(), env=talker.wiki.env)
    assert [json.loads(line)["target"] for line in preview.stdout.splitlines()] == [
        pair[1] for pair in talker.pairs[:4]
    ]
    assert talker.edits() == []
    desirelines("run", "--talk", *talker.flags(), env=talker.wiki.env)
    post = talker.wiki.text(first)
    assert post.startswith("== Tides ==\nAre they high?\n\n== ")
    assert [one["anchor"] for one in talker.wiki.render(post)["sections"]] == ["Tides", "Links_that_readers_looked_for"]
    assert "deny=TestBot" in post and "[[User:TestBot|" in post and post.endswith("(UTC)")
    talker.run(cache_dir=talker.folder / "new cache")
    talker.lose_store()
    talker.wiki.human.edit(second, "Archived.")
    talker.run()
    assert (talker.edits(), talker.having("posted")) == ([first, second], sorted(talker.pairs[:4]))


def test_verdicts_follow_a_moved_talk_page_and_are_read_by_a_worklist_run(talker):
    talker.run()
    talker.link(talker.pairs[2])
    talker.write_on(talker.pairs[0], "{{not done}} no need", title=talk_page(talker.pairs[0]))
    talker.write_on(talker.pairs[1], "{{not done}}", title=talk_page(talker.pairs[0]), who=talker.wiki.anonymous)
    talker.wiki.human.move(talker.pairs[0][0], "New Bay")
    talker.run(talk=False)
    assert talker.verdict(("New Bay", talker.pairs[0][1])) == ("declined", "no need", "Human")
    assert (len(talker.having("declined")), talker.having("accepted")) == (1, [talker.pairs[2]])
    assert talker.listed(WORKLIST) == talker.pairs[4:]
    talker.check(words=["no need"])


def test_a_talk_page_gets_a_long_pause(talker):
    talker.run(limit=1)
    talker.run(limit=2)
    assert talker.having("queued") == [talker.pairs[1]]
    assert talker.edits() == [talk_page(talker.pairs[0]), talk_page(talker.pairs[2])]
    talker.check()


OBSTACLES = {
    "nobots": lambda wiki, article: wiki.human.edit(f"Talk:{article}", "{{nobots}}"),
    "optout on the article": lambda wiki, article: wiki.human.append(article, "\n{{bots|optout=all}}"),
    "redirect": lambda wiki, article: wiki.human.edit(f"Talk:{article}", "#REDIRECT [[Talk:Bays]]"),
    "protection": lambda wiki, article: wiki.admin.protect(f"Talk:{article}", "create"),
    "partial block": lambda wiki, article: (
        wiki.human.edit(f"Talk:{article}", "Keep out."),
        wiki.admin.block("TestBot", partial=1, pagerestrictions=f"Talk:{article}", allowusertalk=1),
    ),
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_where_the_bot_is_unwelcome_suggestions_stay_queued(talker, obstacle):
    OBSTACLES[obstacle](talker.wiki, talker.pairs[0][0])
    assert "4 open, 2 still queued" in talker.run()
    talker.run()
    assert talker.edits() == [talk_page(talker.pairs[2]), talk_page(talker.pairs[4])]
    assert talk_page(talker.pairs[0]) in talker.verdict(talker.pairs[0])[1]
    talker.check()


def test_a_post_follows_when_the_obstacle_has_gone(talker):
    OBSTACLES["nobots"](talker.wiki, talker.pairs[0][0])
    talker.run()
    talker.wiki.human.edit(talk_page(talker.pairs[0]), "Bots are welcome.")
    talker.run()
    assert talker.listed(talk_page(talker.pairs[0])) == talker.pairs[:2]
    talker.check(words=["Bots are welcome."])


def test_replies_below_the_signature(talker):
    wiki, newcomer = talker.wiki, talker.wiki.newcomer()
    wiki.add_pages({"Template:Refusal": "No.", "Template:Not done": "#REDIRECT [[Template:Refusal]]"})
    wiki.add_pages({"Template:Nope": "#REDIRECT [[Template:Refusal]]"})
    talker.run(limit=0)
    first, second, third, fourth = map(talk_page, talker.pairs[::2])
    wiki.human.append(first, "\n:No, already linked in the infobox ~~~~")
    wiki.human.append(second, f"\n:Not done for [[{talker.pairs[3][1]}]] because it is too common. ~~~~")
    wiki.human.append(third, "\n:{{nope}} ~~~~\n::{{resolved}} ~~~~")
    newcomer.append(fourth, "\n:{{not done}} ~~~~")
    talker.run(limit=0)
    assert talker.having("declined") == sorted(talker.pairs[rank] for rank in (0, 1, 3, 4, 5))
    assert talker.verdict(talker.pairs[0]) == ("declined", "already linked in the infobox", "Human")
    assert [title for title, text in talker.pages().items() if "Not counted" in text] == [fourth]
    assert "0 edits" in talker.run(limit=0)

    talker.restore(first, back=2)
    wiki.human.append(fourth, "\n::{{not done}} I agree. ~~~~")
    talker.run(limit=0)
    assert talker.having("posted") == sorted(talker.pairs[:3]) and "Not counted" not in wiki.text(fourth)
    talker.check(words=["I agree."])


@pytest.mark.usefixtures("mediawiki")
def test_the_post_shows_what_the_bot_understood(talker):
    wiki, title, (bird, rock) = talker.wiki, talk_page(talker.pairs[0]), (pair[1] for pair in talker.pairs[:2])

    def notices():
        talker.run(limit=0)
        assert "0 edits" in talker.run(limit=0)
        page = lxml.html.fromstring(wiki.render(wiki.text(title))["text"])
        return "".join(one.text_content() for one in page.find_class("desirelines-notices"))

    assert notices() == ""
    wiki.human.append(title, "\n:No, one of them is wrong. ~~~~")
    assert notices().startswith(f"Still open: {bird}, {rock}.I couldn't tell whether a reply declines {bird}, {rock}.")
    wiki.human.append(title, f"\n:{bird}: no. {rock}: yes. ~~~~")
    assert notices() == f"Declined: {bird}. Still open: {rock}."
    talker.link(talker.pairs[0])
    assert notices() == f"Added: {bird}. Still open: {rock}."
    wiki.admin.delete(bird)
    assert notices() == f"Still open: {rock}."
    talker.check(words=["one of them is wrong"])


@pytest.mark.usefixtures("mediawiki")
def test_an_article_in_another_namespace_gets_its_own_talk_page(talker):
    talker.wiki.configure(
        "$wgExtraNamespaces[3000] = 'Handbook'; $wgExtraNamespaces[3001] = 'Handbook_talk';"
        "$wgContentNamespaces[] = 3000;"
    )
    pair = "Handbook:Outings", talker.pairs[0][1]
    talker.wiki.human.edit(pair[0], f"Every spring we go to see the {pair[1]} on its nest.")
    talker.month = talker.clickstream("2020-02", [(*pair, "other", 50)])
    talker.run()
    assert (talker.edits(), talker.listed("Handbook talk:Outings")) == (["Handbook talk:Outings"], [pair])
    talker.link(pair)
    talker.run()
    assert talker.verdict(pair) == ("accepted", "", "Human")
