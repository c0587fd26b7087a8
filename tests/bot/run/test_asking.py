"""Editors ask on the wiki, and the frequent job answers."""

import re
import subprocess
import sys
import threading
from html import unescape

import pytest

from bot.run import asking
from bot.venues import request_page
from storage.database import POSTING, Database
from tests.bot.run.harness import NEVER, REQUESTED, REQUESTS, STATISTICS, STOP, WORKLIST, Bot
from tests.bot.run.test_restricted import SECRET, restrict

pytestmark = pytest.mark.in_memory

DRAFT, BAYS = "User:Human/Outing", "User:TestBot/Lists/Category:Bays"


@pytest.fixture
def bot(some_wiki):
    bot = Bot(some_wiki, limit=1)
    bot.serve()
    return bot


def ask(bot, *lines, who=None):
    (who or bot.wiki.human).append(REQUESTS, "".join(f"\n{line}" for line in lines))


def answers(bot):
    return re.findall(r'class="desirelines-answer">(.*)</span>', unescape(bot.wiki.text(REQUESTS)))


def write_draft(bot, title=DRAFT):
    pairs = [(title, target) for _, target in bot.pairs[:2]]
    bot.wiki.human.edit(title, f"We went to see the {pairs[0][1]} on its nest.\n\nIt sat on {pairs[1][1]} all day.")
    return pairs


def file_bays(bot):
    for source, _ in bot.pairs[2::2]:
        bot.wiki.human.append(source, "\n[[Category:Bays]] {{WikiProject Bays}}")


def test_a_request_is_answered_once_in_place_and_its_rows_get_verdicts(bot):
    ask(bot, f"* [[{bot.pairs[2][0]}]] please ~~~~", "*: Me too.", "A remark at the end.")
    before = bot.wiki.text(REQUESTS)
    assert "2 posted" in bot.serve(clickstream=[bot.month], source=["Elsewhere"], talk=True)
    assert sorted(bot.listed(REQUESTED)) == sorted(bot.pairs[2:4])
    lines = bot.wiki.text(REQUESTS).split("\n")
    assert "2 suggestions" in lines.pop(-3) and "\n".join(lines) == before
    assert bot.serve() == "" and bot.sql("SELECT DISTINCT kind FROM suggestions") == [("scan",)]
    bot.link(bot.pairs[2])
    bot.write_on(bot.pairs[3], "{{not done}} no", title=REQUESTED)
    bot.run()
    assert (bot.having("accepted"), bot.having("declined")) == ([bot.pairs[2]], [bot.pairs[3]])
    assert f"[[{REQUESTS}|" in bot.wiki.text(WORKLIST) and REQUESTED in unescape(bot.wiki.text(STATISTICS))
    assert "0 edits" in bot.run()
    bot.check()


@pytest.mark.parametrize(
    "line",
    [
        "* {} ~~~~",
        "#[[{}|this one]]",
        "* <nowiki>[[{}]]</nowiki>",
        "Could you do [[{}#Geology]]? ~~~~",
        "== [[{}]] ==",
        "* https://wiki.example/wiki/{under}",
    ],
)
def test_as_people_write_it(bot, line):
    source = bot.pairs[0][0]
    ask(bot, "<!--\n* [[Hidden]]\n-->", line.format(source, under=source.replace(" ", "_")), "[[Category:Bot pages]]")
    bot.serve()
    assert len(answers(bot)) == 1 and sorted(bot.listed(REQUESTED)) == sorted(bot.pairs[:2])


def test_it_says_why_not(bot):
    bot.wiki.human.edit(NEVER, f"* source: [[{bot.pairs[0][0]}]]")
    (bot.folder / "titles").write_text(bot.pairs[2][0])
    why = {
        "* [[No such]] and [[Another]]": "first page",
        "* @titles": "no such page",
        "* {a|b}": "no such page",
        f"* [[{bot.pairs[0][1]}]]": "found no link",
        f"* [[{bot.pairs[0][0]}]]": "rules out",
        "* [[Talk:Something]]": "only for articles and drafts",
        "* [[:Category:Empty]]": "no articles",
        "* end: [[:Category:Empty]]": "no such list",
    }
    bot.wiki.human.edit("Talk:Something", f"On the {bot.pairs[0][1]} here.")
    ask(bot, *why)
    bot.serve()
    assert [words in told for words, told in zip(why.values(), answers(bot), strict=True)] == [True] * len(why)
    assert bot.having("posted") == []


def test_a_request_is_theirs_who_added_it(bot):
    newcomer, (first, second, third, fourth) = bot.wiki.newcomer(), dict(bot.pairs)
    ask(bot, f"* [[{first}]] [[User:Admin|Admin]] 10:00, 1 May 2026 (UTC)", who=newcomer)
    bot.reword(REQUESTS, "(UTC)", "(UTC) {{unsigned}}")
    ask(bot, f"* [[{second}]]", f"* [[{third}]]")
    newcomer.edit(REQUESTS, bot.wiki.text(REQUESTS).replace(third, fourth))
    bot.wiki.anonymous.edit(REQUESTS, "Blanked")
    bot.restore(REQUESTS)
    bot.serve()
    assert ["established" in one for one in answers(bot)] == [True, False, True]
    assert {source for source, _ in bot.listed(REQUESTED)} == {second}
    ask(bot, f"* [[{first}]]")
    bot.serve()
    assert "2 suggestions" in answers(bot)[3]


def test_a_removed_answer_is_not_given_again_even_by_a_new_store(bot):
    ask(bot, f"* [[{bot.pairs[0][0]}]]")
    bot.serve()
    bot.restore(REQUESTS)
    bot.db.unlink()
    assert bot.serve() == "" and answers(bot) == []
    ask(bot, f"* [[{bot.pairs[0][0]}]] again")
    bot.serve()
    assert "2 suggestions" in answers(bot)[-1]
    bot.check()


def test_the_operators_limits(bot, monkeypatch):
    limits = {"requests_a_day": 2, "rows_a_request": 1, "requested_rows": 3}
    first, second, third, fourth = dict(bot.pairs)
    monkeypatch.setattr(asking, "MOST_SERVED", 1)
    ask(bot, f"* [[{first}]]", f"* [[{second}]]")
    for served in (1, 2):
        bot.serve(**limits)
        assert len(answers(bot)) == len(bot.listed(REQUESTED)) == served
    bot.wiki.human.edit(REQUESTS, f"* [[{third}]]")
    ask(bot, f"* [[{fourth}]]", f"* [[{second}]]", who=bot.wiki.admin)
    assert bot.serve(requests_a_day=0) == ""
    bot.serve(**limits)
    bot.serve(**limits)
    too_many, found, full = answers(bot)
    assert "2 requests" in too_many and "1 suggestion " in found and "is full" in full


def test_a_request_made_during_the_answer_waits_and_a_failed_answer_adds_no_rows(bot):
    ask(bot, f"* [[{bot.pairs[0][0]}]]")
    bot.serve(rows_a_request=1, max_edits=1)
    assert answers(bot) == [] and len(bot.listed(REQUESTED)) == 1
    bot.wiki.before(lambda _: ask(bot, f"* [[{bot.pairs[2][0]}]]"))
    bot.serve(rows_a_request=1)
    assert len(answers(bot)) == len(bot.listed(REQUESTED)) == 1
    bot.serve(rows_a_request=1)
    assert len(answers(bot)) == len(bot.listed(REQUESTED)) == 2


@pytest.mark.parametrize("way", ["asked", "source"])
def test_a_drafts_rows_get_verdicts_also_after_it_becomes_an_article(bot, way):
    bird, rock = write_draft(bot)
    settings, page = ({}, REQUESTED) if way == "asked" else ({"source": [DRAFT], "limit": 4}, WORKLIST)
    ask(bot, f"* [[{DRAFT}]]")
    bot.serve() if way == "asked" else bot.run(**settings)
    assert sorted(bot.listed(page)) == sorted([bird, rock])
    bot.link(bird)
    bot.run(**settings)
    assert bot.verdict(bird) == ("accepted", "", "Human")
    bot.wiki.human.move(DRAFT, "Outing")
    bot.run(**settings)
    moved = "Outing", rock[1]
    assert bot.listed(page) == [moved]
    bot.wiki.admin.move("Outing", "User:Human/Back")
    bot.run(**settings)
    assert moved in bot.having("expired") and bot.listed(page) == []
    bot.wiki.admin.move("User:Human/Back", "Outing")
    bot.link(moved)
    bot.run(**settings)
    assert bot.having("accepted") == sorted([("Outing", bird[1]), moved])


def test_with_a_dump_the_live_text_is_read(bot):
    pages = "".join(
        f"<page><title>{title}</title><ns>0</ns><revision><text>A made-up thing.</text></revision></page>"
        for _, title in bot.pairs
    )
    (dump := bot.folder / "dump.xml").write_text(f"<mediawiki>{pages}</mediawiki>")
    pairs = write_draft(bot, "New article")
    ask(bot, "* [[New article]]")
    bot.serve(pages=[dump])
    assert sorted(bot.listed(REQUESTED)) == sorted(pairs)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("[[:Category:Bays]]", BAYS),
        ("{{tl|WikiProject Bays}}", "User:TestBot/Lists/WikiProject Bays"),
        ("[[Project:WikiProject Bays]]", "User:TestBot/Lists/WikiProject Bays"),
    ],
)
def test_a_wikiproject_gets_a_list_that_the_daily_run_keeps_until_it_is_ended(bot, written, name):
    limits = {"rows_a_request": 1, "rows_a_list": 3, "requested_lists": 1}
    file_bays(bot)
    ask(bot, f"* {written} ~~~~", "* [[:Category:More]]")
    bot.serve(**limits)
    assert name in answers(bot)[0] and "1 list " in answers(bot)[1] and len(bot.listed(name)) == 1
    bot.run(**limits)
    assert bot.listed() == bot.pairs[:1] and set(bot.listed(name)) < set(bot.pairs[2:])
    assert bot.sql("SELECT kind FROM suggestions WHERE page = ?", name) == [("clickstream",)] * 3
    bot.link(bot.listed(name)[0])
    bot.run(**limits)
    assert len(bot.listed(name)) == 3 and f"== [[:{name}]] ==" in unescape(bot.wiki.text(STATISTICS))
    ask(bot, f"* End: {written}")
    bot.serve(**limits)
    bot.age(61)
    bot.run(**limits)
    assert bot.listed(name) == [] and len(bot.having("retired")) >= 3
    bot.check()


@pytest.mark.parametrize("to", [WORKLIST, "Project:Theirs", "Main Page"])
def test_a_redirect_leads_no_list_elsewhere(bot, to):
    file_bays(bot)
    bot.run()
    bot.wiki.human.edit("Project:Theirs", '{| class="desirelines-worklist"\n|}')
    for title in (BAYS, REQUESTED):
        bot.wiki.anonymous.edit(title, f"#REDIRECT [[{to}]]")
    before = bot.wiki.text(to)
    ask(bot, "* [[:Category:Bays]]", f"* [[{bot.pairs[2][0]}]]")
    bot.serve()
    bot.run()
    assert ["may not write" in one for one in answers(bot)] == [True, True] and bot.wiki.text(to) == before


def test_a_protected_list_a_stop_and_a_deleted_page(bot):
    bot.wiki.admin.protect(REQUESTED, "create")
    ask(bot, f"* [[{bot.pairs[0][0]}]]")
    bot.wiki.human.edit(STOP, "Stop")
    assert "stopped" in bot.serve(code=4) and answers(bot) == []
    bot.wiki.human.edit(STOP, "")
    bot.serve()
    assert "may not write" in answers(bot)[0]
    bot.wiki.admin.delete(REQUESTS)
    assert bot.serve() == "" and bot.wiki.text(REQUESTS) is None


def test_old_requests_move_to_an_archive_with_all_words(bot, monkeypatch):
    monkeypatch.setattr(request_page, "MOST_KEPT", 2)
    lines = [line for number in range(4) for line in (f"* [[Nothing {number}]] ~~~", f": Remark {number}")]
    ask(bot, *lines)
    bot.serve()
    [archive] = [text for title, text in bot.pages().items() if title.startswith(f"{REQUESTS}/Archive")]
    assert archive.count("Remark") == archive.count("no such page") == 3 and len(answers(bot)) == 1
    bot.check(words=lines[1::2])
    assert bot.serve() == ""


def test_the_two_jobs_take_turns(bot):
    ask(bot, f"* [[{bot.pairs[0][0]}]]")
    [(address,)] = bot.sql("SELECT address FROM wikis")
    held, may_end = threading.Event(), threading.Event()

    def other_run():
        with Database.at(str(bot.db), read_only=False).lock(POSTING.format(address)):
            held.set()
            may_end.wait(60)

    threading.Thread(target=other_run).start()
    held.wait(60)
    assert bot.serve() == "" and answers(bot) == []
    threading.Timer(1, may_end.set).start()
    assert "1 posted" in bot.run() and may_end.is_set()


def test_with_nothing_waiting_it_loads_neither_store_nor_miner(bot, mediawiki, desirelines):
    ask(bot, f"* [[{bot.pairs[0][0]}]]")
    flags = ["run", "--requests", *map(str, bot.flags())]
    assert bot.pairs[0][1] in desirelines(*flags, "--dry-run", env=bot.wiki.env).stdout and answers(bot) == []
    bot.serve()
    bot.wiki.requests.clear()
    command = [sys.executable, "-X", "importtime", "-m", "bot", *flags]
    done = subprocess.run(command, env=bot.wiki.env, capture_output=True, text=True, check=True)
    assert "pywikibot" in done.stderr and not re.search("sqlalchemy|polars|numpy", done.stderr)
    assert len(bot.wiki.requests) <= 6 and done.stdout == ""


@pytest.mark.parametrize("is_private", [False, True])
def test_a_closed_page_is_not_read_and_looks_like_a_missing_one(bot, mediawiki, is_private):
    bot.wiki.configure("$wgExtraNamespaces = [3000 => 'Staff', 3001 => 'Staff_talk'];")
    write_draft(bot, f"Staff:{SECRET}")
    bot.wiki.human.edit("Shortcut", f"#REDIRECT [[Staff:{SECRET}]]")
    ask(bot, "* [[Shortcut]]", "* [[Staff:Missing]]")
    restrict(bot, ["sysop", "bot"])
    bot.wiki.configure(f"$wgGroupPermissions['*']['read'] = {str(not is_private).lower()};")
    bot.wiki.requests.clear()
    bot.serve()
    bot.wiki.configure("$wgGroupPermissions['*']['read'] = true;")
    closed, missing = answers(bot)
    texts = [one.params for one in bot.wiki.requests if "content" in one.params.get("rvprop", "")]
    assert closed == missing and not re.search(f"{SECRET}|Shortcut", str(texts)) and SECRET not in str(bot.pages())


def test_a_drafts_rows_go_when_it_is_closed_and_a_hidden_edit_lends_no_trust(bot, mediawiki):
    bot.wiki.allow_hiding()
    write_draft(bot)
    ask(bot, f"* [[{bot.pairs[2][0]}]] rude", who=bot.wiki.anonymous)
    bot.reword(REQUESTS, " rude", "")
    bot.wiki.hide(REQUESTS, "rude")
    ask(bot, f"* [[{DRAFT}]]")
    bot.serve()
    assert {source for source, _ in bot.listed(REQUESTED)} == {DRAFT} and "established" in answers(bot)[0]
    restrict(bot, ["sysop", "bot"], "$title->getText() == 'Human/Outing'")
    bot.run()
    assert "Outing" not in bot.wiki.text(REQUESTED)
