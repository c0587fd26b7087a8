"""The record stays true: what is undone leaves nothing behind, and each verdict has its author."""

from html import unescape
from pathlib import Path

import pytest

from bot.venues.worklist.sheet import rows_of
from miner.selection import reading
from storage.opening import open_store
from storage.outcomes import verdicts
from storage.overrides import stored_wiki
from tests.bot.run.harness import NEVER, STATISTICS, STOP, WORKLIST, Bot

pytestmark = pytest.mark.in_memory


def test_articles_that_are_wrecked_and_restored(some_wiki):
    bot = Bot(some_wiki, sources=6, limit=0)
    blanked, redirected, deleted, moved, linked, lost_target = bot.pairs[::2]
    bot.run()
    bot.link(linked)
    bot.run()
    before, vandal = bot.record(), some_wiki.anonymous
    vandal.edit(blanked[0], "")
    vandal.edit(redirected[0], f"#REDIRECT [[{redirected[1]}]]")
    some_wiki.admin.delete(deleted[0])
    some_wiki.admin.move(moved[0], "User:Human/Draft", redirect=False)
    vandal.edit(linked[0], "LOL")
    vandal.edit(lost_target[1], f"#REDIRECT [[{linked[1]}]]")
    bot.run()
    assert (len(bot.having("expired")), bot.having("accepted"), bot.listed()) == (10, [linked], [bot.pairs[11]])
    for title in (blanked[0], redirected[0], linked[0], lost_target[1]):
        bot.restore(title)
    some_wiki.admin.act("undelete", title=deleted[0])
    some_wiki.admin.move("User:Human/Draft", moved[0])
    bot.run()
    assert bot.record() == before
    bot.check()
    assert "0 edits" in bot.run()


def test_a_suggestion_that_rests_on_a_passing_redirect_goes_with_it(bot):
    (source, tern), (_, other) = bot.pairs[0], bot.pairs[2]
    bot.wiki.anonymous.edit(tern, f"#REDIRECT [[{other}]]")
    bot.run(limit=0)
    assert (source, other) in bot.listed()
    bot.restore(tern)
    bot.run(limit=0)
    assert sorted(bot.listed()) == sorted(bot.pairs)


def test_verdicts_have_their_authors_and_revisions(bot):
    bot.run(limit=0)
    reverted, late, boxed, boxed_and_declined, done, closed, undone, _ = bot.pairs
    wiki = bot.wiki
    bot.link(reverted)
    wiki.admin.edit(reverted[0], wiki.history(reverted[0])[0]["text"], "Overlinking")
    wiki.human.edit("Template:Box", f"[[{boxed[1]}]] [[{boxed_and_declined[1]}]]")
    wiki.human.append(boxed[0], "\n{{Box}}")
    bot.write_on(late, "{{not done}}")
    bot.write_on(boxed_and_declined, "{{not done}} wrong sense")
    bot.write_on(done, "{{done}}")
    bot.write_on(closed, "{{not done}} everyone knows it ~~~~\n:{{resolved}} {{Erledigt|1=~~~~}}")
    bot.link(undone)
    bot.run(limit=0)
    assert bot.verdict(late)[0] == "declined"
    assert f"'''Still open:''' [[{done[0]}]] → [[{done[1]}]]" in wiki.text(WORKLIST)
    bot.link(late)
    bot.restore(undone[0], who=wiki.human)
    bot.run(limit=0)

    _, added, removed, linked_late = (version["revid"] for version in wiki.history(reverted[0]))
    found = bot.sql(
        "SELECT target, status, changed_by, reason, fault, linked_by, linked_revision FROM verdicts ORDER BY id"
    )
    assert found == [
        (reverted[1], "reverted", "Admin", "Overlinking", None, "Human", added),
        (late[1], "accepted", "Human", "", None, "Human", linked_late),
        (boxed_and_declined[1], "declined", "Human", "wrong sense", "sense", None, None),
        (closed[1], "declined", "Human", "everyone knows it", "everyday", None, None),
    ]
    [saved] = wiki.anonymous.api("query", prop="revisions", revids=removed)["query"]["pages"][0]["revisions"]
    when = saved["timestamp"].replace("T", " ").removesuffix("Z")
    assert bot.sql("SELECT revision, changed_at FROM verdicts WHERE status = 'reverted'") == [(removed, when)]
    assert [bot.verdict(pair)[:2] for pair in (boxed, done, undone)] == [
        ("expired", "a template links it"),
        *[("posted", "")] * 2,
    ]
    with open_store(str(bot.db), "read") as database:
        assert (*closed, False, closed[1], "everyday") in verdicts(stored_wiki(database, None))


def test_authors_are_trusted_and_marks_are_not_counted(mediawiki):
    bot = Bot(mediawiki, sources=17, limit=0)
    newcomer = bot.wiki.newcomer()
    bot.run()
    untouched, before = mediawiki.text(WORKLIST), bot.record()

    newcomer.edit(WORKLIST, untouched.replace("</span>\n|", "</span> {{not done}}\n|", 17))
    bot.run()
    assert bot.record() == before
    assert mediawiki.render(mediawiki.text(WORKLIST))["text"].count("Not counted:") == 1
    assert "0 edits" in bot.run()

    mediawiki.admin.edit(WORKLIST, untouched)
    mediawiki.human.edit(WORKLIST, untouched.replace("</span>\n|", "</span> {{not done}} no\n|", 31))
    assert "31 declined" in bot.run()
    assert "Not counted" not in mediawiki.text(WORKLIST)

    bot.restore(WORKLIST, back=2)
    for _ in range(2):
        bot.run()
        assert bot.record() == before
    bot.check(revived=True)


@pytest.mark.usefixtures("mediawiki")
def test_the_never_suggest_page_counts_line_by_line(bot):
    wiki, newcomer = bot.wiki, bot.wiki.newcomer()
    bot.run(limit=0)
    before, instructions = bot.record(), wiki.text(NEVER)
    assert '* phrase: "the government"' in wiki.render(instructions)["text"].replace("&#42;", "*").replace(
        "&quot;", '"'
    )
    assert "To stop the bot" in wiki.text(STOP)

    wiki.human.edit(NEVER, f"* source: [[No such page]]\n{instructions}")
    wiki.anonymous.append(NEVER, f"\n* source: [[{bot.pairs[2][0]}]]")
    newcomer.append(NEVER, f"\n* target: [[{bot.pairs[4][1]}]]")
    wiki.human.append(NEVER, f'\n* target: [[{bot.pairs[0][1]}]]\n* phrase: "{bot.pairs[1][1].lower()}" ~~~~\n* Water')
    bot.run(limit=0)
    assert bot.having("expired") == sorted(bot.pairs[:2])
    assert [wiki.text(NEVER).count(notice) for notice in ("Not counted", "Not understood", "in force")] == [3, 1, 0]
    assert "0 edits" in bot.run(limit=0)

    wiki.human.append(bot.pairs[6][0], f"\n* [[{bot.pairs[5][1]}]]")
    for text in (f"#REDIRECT [[{bot.pairs[6][0]}]]", "LOL"):
        wiki.anonymous.edit(NEVER, text)
        bot.run(limit=0)
        assert bot.having("expired") == sorted(bot.pairs[:2])
    assert f"* target: [[{bot.pairs[0][1]}]]" in wiki.text(NEVER)

    wiki.human.edit(NEVER, "\n".join(line for line in wiki.text(NEVER).split("\n") if not line.startswith("*")))
    bot.run(limit=0)
    assert bot.record() == before
    bot.check()
    wiki.anonymous.append(STOP, "\nToo many!")
    assert "has stopped the bot" in bot.run(code=4)


def test_a_forged_page_or_format_stops_nothing(bot):
    bot.run(limit=2, rows_per_page=2)
    forged = bot.wiki.text(WORKLIST).replace('data-format="', 'data-format="9')
    for title in (WORKLIST, f"{WORKLIST}/2", f"{WORKLIST}/7"):
        bot.wiki.anonymous.edit(title, forged)
    bot.run(rows_per_page=2)
    assert (bot.listed(), bot.listed(f"{WORKLIST}/3"), bot.wiki.text(f"{WORKLIST}/2")) == (
        bot.pairs[:2],
        bot.pairs[2:4],
        forged,
    )
    assert "0 edits" in bot.run(rows_per_page=2)


def test_clicks_follow_pages_that_move_long_after(bot):
    bot.run()
    first, second = bot.pairs[0], bot.pairs[2]
    bot.link(first)
    bot.link(second)
    bot.run()
    bot.age(400)
    bot.wiki.admin.move(first[0], "New Bay", redirect=False)
    bot.wiki.human.move(second[1], "Moved after the month")
    later = bot.clickstream("2020-02", [("New Bay", first[1], "link", 70), (*second, "link", 30)])
    bot.run(clickstream=[later], retire_days=0)
    assert bot.sql("SELECT source, target, clicks FROM monthly_clicks ORDER BY clicks") == [
        (second[0], "Moved after the month", 30),
        ("New Bay", first[1], 70),
    ]


def test_a_full_list_gets_new_figures_and_better_rows(bot):
    bot.run(limit=3)
    wanted, discussed, weak, better, worse = bot.pairs[:5]
    bot.write_on(discussed, "I will look at this.")
    readers = {wanted: 777, discussed: 11, weak: 20, better: 500, worse: 12}
    bot.month = bot.clickstream("2020-02", [(*pair, "other", count) for pair, count in readers.items()])
    bot.run(limit=3)
    assert bot.listed() == bot.pairs[:3] and "777 readers" in bot.wiki.text(WORKLIST)
    bot.age(61)
    assert "1 retired" in bot.run(limit=3)
    assert (bot.listed(), bot.having("retired")) == ([wanted, discussed, better], [weak])
    assert "0 edits" in bot.run(limit=3)


def test_withdrawing_by_a_lists_section_leaves_the_other_lists(bot):
    bot.run(limit=2)
    bot.run(limit=1, worklist="User:TestBot/Birds", list_name="birds")
    Path("desirelines.toml").write_text(f'[wikis.birds]\nwiki = "{bot.wiki.api_url}"\nworklist = "User:TestBot/Birds"')
    assert "Withdrew 1 " in bot.operator("withdraw", "--wiki", "birds", "--all")
    assert bot.having("posted") == sorted(bot.pairs[:2])


@pytest.mark.usefixtures("mediawiki")
def test_withdrawing_and_reopening_on_a_list_and_on_talk_pages(bot):
    bot.run(limit=2)
    bot.run(limit=2, talk=True)
    talk = f"Talk:{bot.pairs[2][0]}"
    bot.write_on(bot.pairs[0], "Hm.")
    bot.write_on(bot.pairs[2], "Perhaps.", title=talk)
    bot.run(limit=2, talk=True)
    post = bot.wiki.text(talk)
    assert "Perhaps." in post and "I couldn't tell" in post
    bot.wiki.human.append(bot.pairs[0][0], "\n[[Category:Bays]]")
    assert "Withdrew 2" in bot.operator("withdraw", "--source", "Category:Bays", "--wiki", bot.wiki.api_url)
    assert "Withdrew 2" in bot.operator("withdraw", "--all")
    idle = {"source": [bot.pairs[0][1]], "worklist": "User:TestBot/Another"}
    bot.run(**idle)
    assert (bot.listed(), bot.having("withdrawn")) == ([], sorted(bot.pairs[:4]))
    assert bot.wiki.render(bot.wiki.text(talk))["text"].count("<s ") == 2
    assert "0 edits" in bot.run(**idle)
    bot.operator("reopen", "--run", 1, "--run", 2)
    bot.run(limit=2)
    assert (bot.listed(), bot.having("posted"), bot.wiki.text(talk)) == (bot.pairs[:2], sorted(bot.pairs[:4]), post)


def test_a_list_moves_with_its_rows_and_leaves_other_lists_alone(bot):
    birds = {"worklist": f"{WORKLIST}/Birds", "target": [pair[1] for pair in bot.pairs[::2]], "limit": 2}
    bot.run(**birds)
    bot.run(limit=3, rows_per_page=2)
    main, birds_rows = [bot.pairs[rank] for rank in (1, 3, 4)], [bot.pairs[0], bot.pairs[2]]
    assert (bot.listed() + bot.listed(f"{WORKLIST}/2"), bot.listed(birds["worklist"])) == (main, birds_rows)
    bot.write_on(main[0], "{{not done}}")
    bot.write_on(main[1], "Is this right?")
    new = "User:TestBot/New"
    bot.run(limit=2, worklist=new)
    assert [bot.listed(title) for title in (new, WORKLIST, f"{WORKLIST}/2", birds["worklist"])] == [
        main[1:],
        [],
        [],
        birds_rows,
    ]
    assert f"has moved''' to [[:{new}]]" in unescape(bot.wiki.text(WORKLIST))
    bot.check(words=["Is this right?"], revived=True)
    assert "0 edits" in bot.run(limit=2, worklist=new) and "0 edits" in bot.run(**birds)

    bot.wiki.admin.delete(new)
    bot.run(**birds)
    assert bot.having("expired") == sorted(main[1:])
    bot.run(limit=2)
    assert bot.listed() == main[1:] and "has moved" not in bot.wiki.text(WORKLIST)
    bot.run(limit=1, worklist=new, list_name="second")
    assert (bot.listed(), len(bot.listed(new))) == (main[1:], 1)


def test_each_store_and_list_has_its_own_statistics(bot):
    lists = [
        {"worklist": f"User:TestBot/{name}", "source": [bot.pairs[2 * number][0]], "db": str(bot.folder / db)}
        for number, (name, db) in enumerate([("A", "one"), ("B", "one"), ("C", "two")])
    ]
    for settings in lists:
        bot.run(**settings)
    bot.link(bot.pairs[0])
    for number in (1, 2):
        bot.write_on(bot.pairs[2 * number], "{{not done}}", title=lists[number]["worklist"])
    for settings in lists:
        bot.run(**settings)
    assert all("0 edits" in bot.run(**settings) for settings in lists)
    assert "|| 1 || 0 || 0 || 0 || 0 || 100%" in unescape(bot.wiki.text(STATISTICS)).split("== [[:User:TestBot/")[1]
    assert "'''0%'''" in bot.wiki.text(f"{STATISTICS} 2") and f"[[{STATISTICS} 2|" in bot.wiki.text("User:TestBot/C")


def test_a_run_with_no_traces_scans_and_claims_no_readers(bot):
    scan = {"clickstream": [], "ranker": "learned", "encoder": "none"}
    bot.run(**scan)
    first, *_ = listed = bot.listed()
    assert len(listed) == 4 and set(listed) <= set(bot.pairs)
    assert "0 edits" in bot.run(**scan)
    bot.link(first)
    bot.run(**scan)
    bot.run(**scan, talk=True)
    assert (bot.having("accepted"), len(bot.having("posted"))) == ([first], 7)
    written = [
        version[part]
        for title in set(bot.edits())
        for version in bot.wiki.history(title)
        for part in ("text", "comment")
    ]
    assert not [text for text in written if "looked" in text]


def test_a_list_that_cannot_be_filled_is_mined_once_unless_a_pair_drops_out(bot, monkeypatch):
    answers = []

    def suggest(*arguments, **options):
        answers.append(reading.suggest(*arguments, **options))
        if len(answers) == 2:
            bot.link(answers[1][0].pair)  # so it fails the live check
        return answers[-1]

    monkeypatch.setattr("bot.mining.suggest", suggest)
    bot.run(limit=20, source=[bot.pairs[0][0]])
    assert [len(answer) for answer in answers] == [2]
    bot.run(limit=20)
    assert [len(answer) for answer in answers] == [2, 6, 0]
    assert len(bot.having("posted")) == 7


def test_blocks_and_undos(bot, monkeypatch):
    """Histories come two versions at a time, so that each search must go on beyond the first reply."""
    monkeypatch.setattr("bot.wiki.history.MOST_VERSIONS", 2)
    wiki, (rogues, seconded, passing, _, vandalised, *_) = bot.wiki, bot.pairs
    bot.run(limit=0, talk=True)
    talk = f"Talk:{rogues[0]}"
    reason = f"LOL {rogues[1]}"
    wiki.human.append(talk, reply := f"\n:{{{{not done}}}} {reason}")
    bot.write_on(seconded, "{{not done}} LOL", title=talk)
    bot.write_on(seconded, "\n*:{{not done}} too common", title=talk, who=wiki.admin)
    bot.link(passing)
    bot.restore(passing[0])
    for number in range(3):
        wiki.admin.append(passing[0], f" Later {number}.")
    wiki.anonymous.append(vandalised[0], f" [[{vandalised[1]}]] is stupid.")
    bot.restore(vandalised[0])
    bot.run(limit=0, talk=True)
    assert (bot.having("declined"), bot.having("reverted")) == (sorted([rogues, seconded]), [passing])
    assert bot.verdict(vandalised)[0] == "posted"

    wiki.admin.block("Human", expiry="infinite")
    bot.run(limit=0, talk=True)
    assert bot.verdict(rogues)[0] == "posted" and "Not counted" in wiki.text(talk)
    assert bot.verdict(seconded) == ("declined", "too common", "Admin")
    wiki.admin.block("Human", expiry="1 day", reblock=1)
    bot.run(limit=0, talk=True)
    assert bot.verdict(rogues) == ("declined", reason, "Human")

    wiki.admin.edit(talk, wiki.text(talk).replace(reply, ""))
    removal = wiki.history(talk)[-1]["revid"]
    wiki.admin.edit(talk, f"== Tides ==\nAre they high?\n\n{wiki.text(talk)}")
    bot.run(limit=0, talk=True)
    assert bot.verdict(rogues)[0] == "posted"
    wiki.admin.act("edit", title=talk, undo=removal)
    bot.run(limit=0, talk=True)
    assert bot.verdict(rogues) == ("declined", reason, "Human")


def test_comments_come_back_with_their_row_and_move_with_it(bot):
    barred, reopened, moving, late = bot.pairs[:4]
    new, words = "User:TestBot/New", ["Is it?\n:It is.", "{{not done}} no", "Mine.", "Later."]
    bot.run()
    for pair, comment in zip(bot.pairs, words, strict=False):
        bot.write_on(pair, comment)
    bot.wiki.human.append(NEVER, f"\n* [[{barred[1]}]]")
    bot.reword(*late, "chalk")
    bot.run(limit=1)
    assert bot.listed() == [moving]

    bot.restore(NEVER)
    bot.operator("reopen", *reopened)
    bot.run(limit=1)
    assert [comment in bot.wiki.text(WORKLIST) for comment in words] == [True, True, True, False]
    assert bot.verdict(reopened)[0] == "posted" and "Not counted" in bot.wiki.text(WORKLIST)
    assert "0 edits" in bot.run(limit=1)

    bot.run(limit=1, worklist=new)
    bot.restore(late[0])
    bot.run(limit=1, worklist=new)
    assert [str(row).partition("</code></span> ")[2] for row in rows_of(bot.wiki.text(new))] == words
    assert bot.having("posted") == sorted(bot.pairs[:4]) and "0 edits" in bot.run(limit=1, worklist=new)
