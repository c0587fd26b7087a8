"""Links whose words are not there yet, and orphans, from the list to the verdict."""

import json
from html import unescape

import pytest

from bot.mining import Miner
from bot.run.session import preview_job
from tests.bot.run.harness import NEVER, STATISTICS, WORKLIST
from tests.bot.run.wordless import CLIFFS, FOOT, ORPHANS, SHORE, UNMENTIONED, WordlessBot


@pytest.fixture
def bot(some_wiki):
    return WordlessBot(some_wiki)


@pytest.mark.parametrize("talk", [False, True])
def test_a_row_has_its_section_quote_guess_and_both_ways(bot, talk):
    bot.run(talk=talk)
    source, target = bot.pairs[0]
    page = f"Talk:{source}" if talk else UNMENTIONED
    row = bot.row(bot.pairs[0], page)
    assert f"{target} says: <q>It feeds on sand eels, and nests at {source} in spring.</q>" in row
    assert "A guess at its place: in the section <b>Birds</b>" in row and SHORE in row and "<mark>" not in row
    assert "Start <b>See also</b>" in row and "section=2&" in row and "section=1&" in row
    assert "data-replacement" not in row  # Older copies of the script would take it for words to link.
    assert "anywhere in the article" in bot.wiki.text(page) and "mentions" not in bot.wiki.text(page)
    assert "; 0 edits" in bot.run(talk=talk)
    bot.check()


@pytest.mark.parametrize("whole_wiki_articles", [0, 1000], ids=["large", "small"])
def test_a_dry_run_shows_what_the_miner_said(bot, capsys, whole_wiki_articles):
    settings = bot.settings(whole_wiki_articles=whole_wiki_articles)
    mined = Miner(settings).for_wiki()
    preview_job(settings, "html", lambda _: None)
    page = unescape(capsys.readouterr().out)
    assert {one.pair for one in mined} == set(bot.pairs) and bot.edits() == []
    assert all(f"{one.why} <q>{one.quote}</q>" in page and one.mention.context in page for one in mined)


def test_the_lists_share_one_record_and_no_pair(bot):
    bot.run()
    bot.run(unmentioned=False)
    bot.run(unmentioned=False, orphans=True)
    assert (set(bot.listed(UNMENTIONED)), set(bot.listed(WORKLIST))) == (set(bot.pairs), set(bot.usual))
    bot.check()
    bot.write_on(bot.pairs[0], "{{not done}} Too far apart.", title=UNMENTIONED)
    bot.wiki.human.append(NEVER, f"\n* target: [[{bot.pairs[1][1]}]]")
    bot.run(unmentioned=False)
    assert bot.verdict(bot.pairs[0])[:2] == ("declined", "Too far apart.") and bot.listed(UNMENTIONED) == []
    assert "sand eels" not in bot.wiki.text(f"{UNMENTIONED}/Archive 1")
    assert set(bot.pairs) <= set(bot.sql("SELECT source, target FROM unmentioned")) - set(bot.usual)
    rows = [json.loads(line) for line in bot.operator("export", "--format", "jsonl").splitlines()]
    rows = [row for row in rows if not row["orphan"]]
    assert {(row["unmentioned"], bool(row["anchor"]), bool(row["quote"])) for row in rows} == {
        (True, False, True),
        (False, True, False),
    }


@pytest.mark.parametrize(("old", "new"), [(FOOT, f"== See also ==\n* [[{{}}]]\n\n{FOOT}"), (CLIFFS, "A [[{}|bird]].")])
def test_a_link_anywhere_is_accepted_until_it_is_taken_back(bot, old, new):
    bot.run()
    (source, target), row = bot.pairs[0], bot.row(bot.pairs[0])
    bot.reword(source, old, new.format(target))
    bot.run()
    assert bot.verdict(bot.pairs[0]) == ("accepted", "", "Human")
    bot.restore(source, who=bot.wiki.human)
    bot.run()
    assert bot.row(bot.pairs[0]) == row


def test_a_row_follows_its_article(bot):
    bot.run()
    pair = source, target = bot.pairs[0]

    def row_after(old, new):
        bot.reword(source, old, new)
        bot.run()
        assert bot.verdict(pair)[0] == "posted"
        return bot.row(pair)

    row = row_after("== Birds ==", "== History ==\nIt was a port.\n\n== Wildlife ==")
    assert "<b>Wildlife</b>" in row and SHORE in row and 'data-section="2"' in row
    assert "Add this line to <b>Related pages</b>" in row_after(FOOT, f"== Related pages ==\n* [[Sea]]\n\n{FOOT}")
    row = row_after(SHORE, "Seals haul out here all through the winter, when the storms allow it.")
    assert "<b>Wildlife</b>" in row and "Seals haul out" in row and "many terns" not in row
    row = row_after(CLIFFS, f"The {target} perches on the cliffs.")
    assert f"<mark>{target}</mark>" in row and "guess" not in row
    assert "guess" in row_after(f"The {target} perches on the cliffs.", CLIFFS)


def test_a_blanked_article_loses_its_row_for_a_while(bot):
    bot.run()
    pair, row = bot.pairs[0], bot.row(bot.pairs[0])
    bot.wiki.anonymous.edit(pair[0], "Rubbish.")
    bot.run()
    assert bot.verdict(pair)[:2] == ("expired", "most of the article has gone")
    bot.restore(pair[0])
    bot.run()
    assert bot.row(pair) == row


def test_a_living_persons_row_stands_only_while_the_wiki_connects_the_two(bot):
    pair = source, target = bot.pairs[0]
    bot.wiki.human.append(target, "\n[[Category:Living people]]")
    bot.run()
    assert f"{target} links here." in bot.row(pair)
    bot.reword(target, f"[[{source}]]", "a cove")
    bot.run()
    assert "living person" in bot.verdict(pair)[1] and pair not in bot.listed(UNMENTIONED)
    assert "; 0 edits" in bot.run()
    bot.restore(target)
    bot.run()
    assert f"{target} links here." in bot.row(pair)


def test_words_inside_a_row_are_kept_and_a_lost_store_takes_it_back(bot):
    bot.run()
    row = bot.row(bot.pairs[0])
    written = row.replace("and nests at", "and Really? nests at").replace("Or write", "Rather this. Or write")
    bot.reword(UNMENTIONED, row, written)
    bot.run()
    assert bot.row(bot.pairs[0]) == f"{row} Really? Rather this."
    bot.lose_store()
    assert "0 posted" in bot.run() and bot.row(bot.pairs[0]).endswith("Really? Rather this.")
    assert sorted(bot.sql("SELECT source, target FROM unmentioned WHERE status = 'posted'")) == sorted(bot.pairs)


def test_the_orphans_list_names_those_without_a_source_and_counts_the_rescued(bot):
    bot.wiki.add_pages({"Zither": "Strings twang.", "Zzlibel": "Rubbish."})
    bot.defaults |= {"unmentioned": False, "orphans": True, "target": ["Zither", "Zzlibel", bot.pairs[0][1]]}
    bot.run()
    assert bot.pairs[0] in bot.listed(ORPHANS) and bot.wiki.text(WORKLIST) is None
    assert "(2):''' [[Special:WhatLinksHere/Zither|Zither]] · " in bot.wiki.text(ORPHANS)
    assert "; 0 edits" in bot.run()
    bot.wiki.admin.delete("Zzlibel")
    bot.reword(bot.pairs[0][0], CLIFFS, f"{CLIFFS} The [[{bot.pairs[0][1]}]] nests there.")
    bot.run(orphans=False, target=[])
    assert "Zither" in bot.wiki.text(ORPHANS) and "Zzlibel" not in bot.wiki.text(ORPHANS)
    assert "have rescued: '''1'''" in bot.wiki.text(STATISTICS)
    assert bot.sql("SELECT source, target FROM orphans WHERE status = 'accepted'") == [bot.pairs[0]]


def test_an_empty_orphans_list_says_so(bot):
    bot.defaults |= {"unmentioned": False, "orphans": True, "target": [bot.pairs[0][0]]}
    bot.run()
    assert "No suggestions are open here" in bot.wiki.text(ORPHANS)
    assert "; 0 edits" in bot.run()
    bot.wiki.admin.delete(ORPHANS)
    assert "; 0 edits" in bot.run()


def test_an_orphans_list_on_the_usual_page_stays_there(bot):
    bot.defaults |= {"unmentioned": False, "orphans": True}
    bot.run(worklist=WORKLIST)
    listed = bot.listed()
    assert listed and "; 0 edits" in bot.run()
    assert (bot.listed(), bot.wiki.text(ORPHANS)) == (listed, None)
