"""The worklist's life."""

import shutil
from urllib.parse import parse_qs, urlsplit

import lxml.html
import pytest

from bot.venues.worklist.render import FORMAT
from tests.bot.run.harness import ARCHIVE, NEVER, STATISTICS, STOP, WORKLIST, Bot
from tests.bot.venues.userscript.scene import publish
from tests.conftest import SAMPLE
from tests.miner.traces.logs.traffic import Log

pytestmark = pytest.mark.in_memory


@pytest.mark.usefixtures("mediawiki")
def test_the_command_previews_posts_and_then_has_nothing_to_do(bot, desirelines):
    preview = desirelines("run", "--dry-run", "--format", "wikitext", "--wiki", bot.wiki.api_url, *bot.flags())
    assert (bot.edits(), bot.db.exists()) == ([], False)
    assert {request.action for request in bot.wiki.requests} == {"query"}

    done = desirelines("run", *bot.flags(), env=bot.wiki.env)
    assert done.stdout.endswith(
        ": 4 posted, 0 accepted, 0 declined, 0 reverted, 0 expired; 4 open, 0 still queued; 3 edits\n"
    )
    assert bot.listed() == bot.pairs[:4]
    assert bot.wiki.text(WORKLIST).partition("{|")[2] in preview.stdout
    assert "0 edits" in bot.run()
    assert bot.sql("SELECT exit_code FROM run_log") == [(0,), (0,)]

    bot.write_on(bot.pairs[0], "{{not done}}")
    before = bot.db.read_bytes()
    preview = desirelines("run", "--dry-run", *bot.flags(), env=bot.wiki.env)
    assert bot.pairs[4][1] in preview.stdout and bot.pairs[1][1] not in preview.stdout
    assert bot.pairs[0][1] not in preview.stdout and f"{ARCHIVE}: " in preview.stdout
    assert (bot.edits(), bot.db.read_bytes()) == ([WORKLIST], before)


def test_a_dry_run_can_do_without_a_wiki(desirelines):
    preview = desirelines("run", "--dry-run", "--pages", SAMPLE / "pages.xml", "--paths", SAMPLE / "paths.txt")
    assert " → " in preview.stdout and "nothing was rechecked" in preview.stderr


@pytest.mark.usefixtures("mediawiki")
def test_a_transcluded_list_sends_editors_to_its_own_page(bot):
    def is_sent_to(title):
        page = lxml.html.fromstring(bot.wiki.render(f"{{{{{title}}}}}", "Project:Birds")["text"])
        assert "edit this page" not in page.text_content()
        return page.xpath("//a[text()='edit the list']/@title") == [f"Special:EditPage/{title}"]

    bot.run()
    assert is_sent_to(WORKLIST)
    as_released = bot.wiki.text(WORKLIST).replace(f"[[Special:EditPage/{WORKLIST}|edit the list]]", "edit this page")
    bot.wiki.human.edit(WORKLIST, as_released)
    bot.run()
    assert is_sent_to(WORKLIST)
    bot.wiki.human.move(WORKLIST, "Help:Links")
    bot.run()
    assert is_sent_to("Help:Links")
    assert "0 edits" in bot.run()


@pytest.mark.usefixtures("mediawiki")
def test_the_edit_link_opens_the_section_with_a_summary(bot):
    bot.run()
    page = lxml.html.fromstring(bot.wiki.render(bot.wiki.text(WORKLIST), WORKLIST)["text"])
    queries = [parse_qs(urlsplit(url).query) for url in page.xpath("//td//a[text()='edit source']/@href")]
    assert [query["section"] for query in queries] == [["0"], ["1"], ["0"], ["1"]]
    assert f"[[{bot.pairs[0][1]}]]" in queries[0]["summary"][0]


def test_an_exhausted_list_and_an_unlimited_one_stay_as_they_are(bot):
    for limit in (50, 50, 0):
        bot.run(limit=limit)
    assert (bot.listed(), bot.edits()) == (bot.pairs, [WORKLIST])


@pytest.mark.usefixtures("mediawiki")
def test_a_stale_dump_is_rechecked_against_the_live_wiki(bot):
    titles = "|".join(dict.fromkeys(title for pair in bot.pairs for title in pair))
    dump = bot.folder / "dump.xml"
    dump.write_text(bot.wiki.anonymous.api("query", titles=titles, export=1)["query"]["export"])
    first, second, third, fourth, *rest = bot.pairs
    bot.wiki.human.edit("Sea swallow", f"#REDIRECT [[{first[1]}]]")
    bot.wiki.human.append(first[0], "\nSee [[sea swallow]].")
    bot.reword(*second, "chalk")
    bot.wiki.human.edit("Template:Birds", f"[[{third[1]}]]")
    bot.wiki.human.append(third[0], "\n{{Birds}}")
    bot.wiki.admin.delete(fourth[1])
    bot.run(pages=[dump])
    assert bot.listed() == rest


def test_verdicts_are_recorded_and_the_list_is_topped_up(bot):
    bot.run()
    linked, done, declined, discussed = bot.pairs[:4]
    bot.link(linked)
    bot.link(done)
    bot.write_on(done, "{{Done}}")
    bot.write_on(declined, "{{not done}} everyone knows it ~~~~")
    bot.write_on(discussed, "Is this the right sense?")
    bot.wiki.human.append(WORKLIST, "\nThanks, bot!")
    bot.run()
    assert [bot.verdict(pair) for pair in (linked, done, declined)] == [
        ("accepted", "", "Human"),
        ("accepted", "", "Human"),
        ("declined", "everyone knows it", "Human"),
    ]
    assert (bot.listed(), bot.listed(ARCHIVE)) == (bot.pairs[3:7], [done, declined])
    assert f"[[{STATISTICS}|Statistics]]" in bot.wiki.text(WORKLIST)
    assert "an acceptance rate of '''67%'''" in bot.wiki.text(STATISTICS)
    bot.check(words=["everyone knows it", "Is this the right sense?", "Thanks, bot!"])
    assert "0 edits" in bot.run()


def test_a_link_that_is_added_and_removed_is_never_proposed_again(bot):
    bot.run()
    seen, unseen = bot.pairs[0], bot.pairs[2]
    bot.link(seen)
    bot.link(unseen)
    bot.restore(unseen[0])
    bot.run()
    bot.restore(seen[0])
    bot.run(limit=0)
    assert bot.having("reverted") == [seen, unseen]
    assert not {seen, unseen} & set(bot.listed())
    bot.link(seen)
    bot.run()
    assert bot.verdict(seen)[0] == "accepted"


def test_what_has_gone_expires_and_what_has_shifted_is_refreshed(bot):
    bot.run(limit=8)
    reworded, shifted, deleted, _, lost_target, ambiguous = bot.pairs[:6]
    bot.reword(*reworded, "gull")
    bot.reword(shifted[0], "== Geology ==", "== History ==\nNone.\n== Geology ==")
    bot.wiki.admin.delete(deleted[0])
    bot.wiki.admin.delete(lost_target[1])
    bot.wiki.human.append(ambiguous[1], "__DISAMBIG__")
    bot.run(limit=8)
    assert bot.listed() == [shifted, *bot.pairs[6:]]
    assert len(bot.having("expired")) == 5
    assert "section=2" in bot.wiki.text(WORKLIST)


@pytest.mark.parametrize("redirect", [True, False])
def test_moves_are_followed_and_bring_no_pair_back(bot, redirect):
    bot.run(limit=2)
    declined, kept = bot.pairs[:2]
    bot.write_on(declined, "{{not done}}")
    bot.write_on(kept, "I am on it.")
    bot.run(limit=1)
    bot.wiki.admin.move(kept[0], "New Bay", redirect=redirect)
    bot.wiki.admin.move(kept[1], f"{kept[1]} (rock)", redirect=redirect)
    renamed = bot.clickstream(
        "2020-02", [("New Bay", declined[1], "other", 50), ("New Bay", f"{kept[1]} (rock)", "other", 40)]
    )
    bot.run(limit=0, clickstream=[renamed])
    assert bot.listed() == bot.having("posted") == [("New Bay", f"{kept[1]} (rock)")]
    assert len(bot.sql("SELECT * FROM suggestions")) == 2
    bot.check(words=["I am on it."])


def test_a_merged_article_brings_no_declined_pair_back(bot):
    bot.run(limit=1)
    source, target = bot.pairs[0]
    bot.write_on(bot.pairs[0], "{{not done}}")
    bot.wiki.human.edit("Pasted Bay", bot.wiki.text(source))
    bot.run(limit=1)
    bot.wiki.human.edit(source, "#REDIRECT [[Pasted Bay]]")
    bot.run(limit=0)
    assert ("Pasted Bay", target) not in bot.listed()
    assert bot.listed().count(("Pasted Bay", bot.pairs[1][1])) == 1


def test_vandalism_and_logged_out_marks_decline_nothing(bot):
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}}", who=bot.wiki.anonymous)
    bot.write_on(bot.pairs[1], "A comment.")
    bot.run()
    bot.wiki.human.edit(WORKLIST, "{{not done}} LOL")
    bot.run()
    bot.wiki.anonymous.edit(
        WORKLIST, "\n".join(line for line in bot.wiki.text(WORKLIST).split("\n") if bot.pairs[3][1] not in line)
    )
    bot.run()
    assert (bot.listed(), bot.having("posted")) == (bot.pairs[:4], sorted(bot.pairs[:4]))
    bot.check(words=["A comment.", "LOL"])


def test_the_never_list_withdraws_and_prevents(bot):
    bot.run()
    bot.wiki.human.edit("Old name", f"#REDIRECT [[{bot.pairs[0][1]}]]")
    entries = f"* target: [[Old name]]\n* source: [[{bot.pairs[4][0]}]]\n* phrase: {bot.pairs[6][1].upper()}"
    bot.wiki.human.edit(NEVER, entries)
    bot.wiki.anonymous.edit(NEVER, f"* source: [[{bot.pairs[2][0]}]]")
    bot.run(limit=0)
    assert bot.listed() == [*bot.pairs[1:4], bot.pairs[7]]
    assert bot.verdict(bot.pairs[0])[:2] == ("expired", "it is on the never-suggest list")


def test_the_stop_page_is_read_before_each_edit(bot):
    bot.wiki.after(lambda _: bot.wiki.anonymous.edit(STOP, "Too many!"))
    assert "has stopped the bot" in bot.run(code=4, rows_per_page=2)
    assert (len(bot.edits()), len(bot.having("queued"))) == (1, 2)
    bot.run(code=4)
    bot.wiki.human.edit(STOP, "<!-- Write here to stop the bot. -->")
    bot.run(rows_per_page=2)
    bot.check()
    assert bot.having("queued") == []


def test_subpages_topics_and_the_cap(bot):
    bot.wiki.human.append(bot.pairs[2][0], "\n[[Category:Cold bays]]")
    bot.wiki.human.edit(f"Talk:{bot.pairs[4][0]}", "{{WikiProject Coasts}}")
    layout = {"limit": 8, "rows_per_page": 3, "divide": ["category:cold_bays", "WikiProject Coasts"]}
    assert "3 open, 5 still queued; 1 edit" in bot.run(max_edits=1, **layout)
    bot.run(**layout)
    pages = {"": [0, 1, 6], "/Cold bays": [2, 3], "/WikiProject Coasts": [4, 5], "/2": [7]}
    for name, ranks in pages.items():
        assert bot.listed(WORKLIST + name) == [bot.pairs[rank] for rank in ranks]
        assert not name or f"[[{WORKLIST}{name}|" in bot.wiki.text(WORKLIST)
    bot.write_on(bot.pairs[7], "{{not done}}", title=f"{WORKLIST}/2")
    bot.run(**layout)
    assert bot.having("declined") == [bot.pairs[7]]
    assert "0 edits" in bot.run(**layout)


def test_an_article_has_three_open_rows_at_most(some_wiki):
    bot = Bot(some_wiki, limit=50)
    targets = [target for _, target in bot.pairs]
    some_wiki.human.edit("Hub Bay", "It is a bay. " + " ".join(f"It has much {target} too." for target in targets))
    bot.month = bot.clickstream("2020-02", [("Hub Bay", target, "other", 50) for target in targets])
    bot.run()
    bot.run()
    assert (len(bot.listed()), bot.edits()) == (3, [WORKLIST])


def test_a_later_month_gives_the_real_clicks(bot):
    bot.run()
    bot.link(bot.pairs[0])
    bot.run()
    bot.wiki.human.edit(STATISTICS, "Nice work!\n" + bot.wiki.text(STATISTICS) + "\nIndeed.")
    later = bot.clickstream("2020-02", [(*bot.pairs[0], "link", 1234), (*bot.pairs[1], "link", 99)])
    bot.run(clickstream=[later])
    assert "0 edits" in bot.run(clickstream=[later])
    assert bot.sql("SELECT source, target, month, clicks FROM monthly_clicks") == [(*bot.pairs[0], "2020-02", 1234)]
    bot.check(words=["'''1,234''' times", "Nice work!", "Indeed."])


def test_logs_give_the_real_clicks_and_a_rotation_loses_none(bot):
    bot.run()
    bot.link(bot.pairs[0])
    for readers, counted in (12, 12), (15, 15), (11, 15):
        bot.run(logs=[Log().walks(readers, *bot.pairs[0]).walks(20, *bot.pairs[1]).write()], clickstream=[])
        clicks = bot.sql("SELECT source, target, month, clicks FROM monthly_clicks")
        assert clicks == [(*bot.pairs[0], "2026-03", counted)]
    assert "'''15''' times" in bot.wiki.text(STATISTICS)


@pytest.mark.parametrize("backup", [False, True])
def test_a_lost_store_is_rebuilt_from_the_wiki(bot, backup):
    bot.run()
    shutil.copy(bot.db, "backup")
    bot.write_on(bot.pairs[0], "{{not done}} too common")
    bot.run()
    bot.write_on(bot.pairs[1], "{{not done}}")
    bot.lose_store()
    if backup:
        shutil.copy("backup", bot.db)
    bot.run()
    assert bot.listed() == bot.pairs[2:6]
    assert bot.verdict(bot.pairs[0])[:2] == ("declined", "too common")
    assert bot.having("declined") == sorted(bot.pairs[:2])
    assert "readers a month" in bot.sql("SELECT why FROM suggestions WHERE target = ?", bot.pairs[4][1])[0][0]
    bot.check()


def test_an_operator_declines_and_reopens(bot):
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}}")
    bot.run()
    bot.operator("reopen", *bot.pairs[0])
    bot.operator("decline", *bot.pairs[1])
    bot.operator("decline", *bot.pairs[5])
    bot.run(limit=5)
    assert "0 edits" in bot.run(limit=5)
    assert sorted(bot.listed()) == bot.having("posted") == sorted(bot.pairs[rank] for rank in (0, 2, 3, 4, 6))


def test_a_moved_list_is_followed_but_no_other_redirect_is(bot):
    bot.run()
    bot.wiki.human.move(WORKLIST, "User:TestBot/Elsewhere")
    bot.write_on(bot.pairs[0], "{{not done}}", title="User:TestBot/Elsewhere")
    bot.run()
    assert bot.listed("User:TestBot/Elsewhere") == bot.pairs[1:5]
    bot.wiki.anonymous.edit(WORKLIST, f"#REDIRECT [[{bot.pairs[7][0]}]]")
    assert "redirect; mend that on the wiki, or name another --worklist" in bot.run(code=4)
    bot.check()


@pytest.mark.parametrize(
    "how", [{}, {"movesubpages": 1}, {"noredirect": 1}, {"movesubpages": 1, "noredirect": 1}], ids="+".join
)
def test_a_list_that_was_moved_and_then_named_by_its_new_title_keeps_everything(bot, how):
    new, words = "User:TestBot/Elsewhere", ["First.", "Second.", "Third.", "Open.", "Below."]
    bot.defaults |= {"rows_per_page": 3}
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}} First.")
    bot.write_on(bot.pairs[3], "Below.", title=f"{WORKLIST}/2")
    bot.run()
    bot.wiki.admin.act("move", to=new, **{"from": WORKLIST}, **how)
    home = new if "movesubpages" in how else WORKLIST
    bot.write_on(bot.pairs[1], "{{not done}} Second.", title=new)
    bot.write_on(bot.pairs[4], "Open.", title=new)
    bot.run(code=4 if "noredirect" in how else 0)
    bot.run(worklist=new)
    bot.write_on(bot.pairs[2], "{{not done}} Third.", title=new)
    bot.run(worklist=new)
    assert sorted(bot.listed(new) + bot.listed(f"{new}/2")) == bot.having("posted") == sorted(bot.pairs[3:7])
    assert bot.listed(f"{home}/Archive 1") == bot.pairs[:3]
    assert [word for word in words if str(bot.pages()).count(word) != 1] == []
    assert bot.wiki.text(new).count("|Archive 1]]") == 1 and f"[[{home}/Archive 1|" in bot.wiki.text(new)
    assert "0 edits" in bot.run(worklist=new)


def test_a_deleted_or_newer_list_is_left_alone(bot):
    bot.run()
    bot.wiki.person("TestBot").edit(WORKLIST, bot.wiki.text(WORKLIST).replace(f'format="{FORMAT}"', 'format="99"'))
    assert "newer version" in bot.run(code=4, limit=5)
    bot.wiki.admin.delete(WORKLIST)
    assert "has been deleted" in bot.run(code=4)
    bot.wiki.admin.edit(WORKLIST, "Go on, then.")
    bot.run()
    bot.check(words=["Go on, then."])


@pytest.mark.parametrize("title", ["Brama Bay", "User:Test[Bot]", "User:A|User:B"])
def test_the_list_is_never_an_article_or_a_bad_title(bot, title):
    bot.run(code=2, worklist=title)
    assert bot.edits() == []


def test_a_full_archive_is_continued_on_another_page(bot):
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}} " + "It is a long story. " * 15_000)
    bot.run()
    bot.write_on(bot.pairs[1], "{{not done}} A short one.")
    bot.run()
    assert (bot.listed(ARCHIVE), bot.listed(f"{WORKLIST}/Archive 2")) == ([bot.pairs[0]], [bot.pairs[1]])
    bot.lose_store()
    bot.run()
    assert bot.having("declined") == sorted(bot.pairs[:2]) and bot.listed() == bot.pairs[2:6]


@pytest.mark.usefixtures("mediawiki")
def test_a_wiki_in_another_language(bot):
    bot.wiki.configure("$wgLanguageCode = 'de';")
    bot.run(worklist="user:TestBot/Liste")
    bot.write_on(bot.pairs[0], "Abgelehnt: kennt jeder ~~~~", title="Benutzer:TestBot/Liste")
    bot.run(worklist="Benutzer:TestBot/Liste")
    assert bot.verdict(bot.pairs[0]) == ("declined", "kennt jeder", "Human")
    assert "Annahmequote" in bot.wiki.text("Benutzer:TestBot/Statistik")
    bot.run(talk=True, limit=1)
    assert any(title.startswith("Diskussion:") for title in bot.edits())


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
    surveys = [sent for sent in mediawiki.requests if sent.params.get("list") == "search|backlinks"]
    assert len(surveys) <= 5  # one for each new row
    assert len(mediawiki.requests) - len(surveys) <= 41
