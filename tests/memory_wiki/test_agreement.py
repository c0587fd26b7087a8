"""The wiki in memory agrees with the real MediaWiki: in its answers, and in what whole runs make of them."""

import json
import re
import time
from pathlib import Path

import pytest

from tests.bot.run.harness import NEVER, WORKLIST, Bot

TIME = re.compile(r"\d\d:\d\d, \d+ \w+ \d{4}|\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\dZ?")
CHECKSUM = re.compile(r'data-sum=\\"\w+')  # It covers the wiki's address.
FIELDS = "ids|user|comment|sha1|size|content"
QUERIES = [
    {"titles": "otter|Sea_otter|No such page|Bad[title|user:human/x", "prop": "info|pageprops"},
    {"titles": "Lutra|Old otter|Seal", "redirects": 1, "prop": "redirects|revisions", "rvprop": "sha1", "rdlimit": 9},
    {"pageids": "4|999", "prop": "info", "intestactions": "read|edit"},
    {"titles": "Sea otter", "prop": "revisions", "rvprop": FIELDS, "rvslots": "main", "rvlimit": 2},
    {"titles": "Sea otter", "prop": "revisions", "rvprop": "ids|tags", "rvuser": "Admin", "rvlimit": "max"},
    {"revids": "4|5", "prop": "revisions", "rvprop": "ids|user"},
    {"titles": "Otter|Sea otter", "prop": "links|templates|categories|langlinks", "pllimit": "max"},
    {"titles": "Otter", "prop": "links", "pltitles": "Kelp|Nothing", "plnamespace": 0},
    {"titles": "Otter|Kelp", "prop": "linkshere", "lhshow": "!redirect", "lhlimit": "max"},
    {"titles": "Template:Box", "prop": "transcludedin"},
    {"titles": "Otter", "generator": "links", "gpllimit": "max"},
    {"generator": "allpages", "gapfilterredir": "nonredirects", "gapfrom": "O", "gaplimit": "max", "prop": "pageprops"},
    {"list": "allpages", "aplimit": 2},
    {"list": "allpages", "apnamespace": 10, "apprefix": "B"},
    {"list": "backlinks", "bltitle": "Otter", "blfilterredir": "nonredirects"},
    {"list": "embeddedin", "eititle": "Template:Box"},
    {"list": "categorymembers", "cmtitle": "Category:Mammals"},
    {"list": "search", "srsearch": '"made-up weed"', "srwhat": "text"},
    {"list": "querypage", "qppage": "Deadendpages"},
    {"list": "logevents", "letype": "move"},
    {"list": "usercontribs", "ucuser": "Admin", "ucprop": "ids|title"},
    {"list": "users", "ususers": "Human|Nobody", "usprop": "blockinfo"},
]


def fill(wiki):
    wiki.human.edit("Main Page", "[[Otter]]", "Begin")
    wiki.human.edit("Template:Box", "[[Kelp]]<noinclude>[[Seal]]</noinclude>", "Begin")
    for title, text in {
        "Otter": "{{box}} [[sea_otter|One]] <!-- [[Seal]] --> [[Red link]] [[Category:Mammals]]",
        "Old otter": "An [[otter]].\n\nIt floats.\n\nIt eats. [[Category:Mammals]]",
        "Kelp": "A made-up weed.",
        "Seal": "__DISAMBIG__",
        "Lutra": "#REDIRECT [[Otter]]",
    }.items():
        wiki.human.edit(title, text, "Begin")
    wiki.human.move("Old otter", "Sea otter")
    first = wiki.history("Sea otter")[-1]
    wiki.anonymous.edit("Sea otter", first["text"].replace("floats", "sinks"), "One")
    wiki.admin.edit("Sea otter", first["text"], "Revert")
    wiki.human.edit("Sea otter", first["text"].replace("An", "~~~ <nowiki>~~~</nowiki> An") + " \n", "Sign")
    wiki.admin.act("edit", title="Sea otter", text=first["text"] + " Yes.", baserevid=first["revid"], summary="Merge")
    wiki.admin.block("Human", expiry="infinite")


def comparable(ours, theirs):
    """Both, less the fields that only one has and that no reply's meaning hangs on."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        telling = {"title", "missing", "invalid", "pages", "revisions", "redirects", "normalized", "pageprops"}
        names = (ours.keys() & theirs.keys()) | {
            name for name, value in (ours | theirs).items() if name in telling or (value and isinstance(value, list))
        }
        pairs = {name: comparable(ours.get(name), theirs.get(name)) for name in names}
        return tuple({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        pairs = list(map(comparable, ours, theirs))
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return tuple(TIME.sub("", one) if isinstance(one, str) else one for one in (ours, theirs))


def answers(wiki, query):
    """Each reply of a query that is continued. The order of pages and users means nothing."""
    replies = list(wiki.query(**query))
    for rows in (reply.get(name, []) for reply in replies for name in ("pages", "users", "redirects", "normalized")):
        rows.sort(key=lambda row: row.get("title") or row.get("name") or row.get("from") or "")
    for user in (user for reply in replies for user in reply.get("users", ())):
        user.pop("groups", None)
    return replies


def test_queries_get_the_same_answers(mediawiki, memory_wiki):
    mediawiki.offer_search()
    for wiki in (mediawiki, memory_wiki):
        fill(wiki)
    mediawiki.maintain("runJobs")
    real, ours = mediawiki.connect(), memory_wiki.connect()
    found = [(query, *comparable(answers(ours, query), answers(real, query))) for query in QUERIES]
    assert [one for one in found if one[1] != one[2] or not any(one[2])] == []


def test_what_it_does_not_know_is_never_ignored(memory_wiki):
    for query in ({"list": "allusers"}, {"list": "allpages", "apminsize": 9}, {"titles": "A", "prop": "extracts"}):
        with pytest.raises(NotImplementedError):
            memory_wiki.anonymous.api("query", **query)


def a_busy_week(wiki, talk):
    bot = Bot(wiki, sources=6, limit=8, talk=talk, rows_per_page=5)
    accepted, declined, reverted, uncounted, moved, withdrawn, deleted, barred = bot.pairs[:8]
    said = [bot.run()]
    bot.link(accepted)
    bot.link(reverted)
    wiki.admin.edit(reverted[0], wiki.history(reverted[0])[0]["text"], "Overlinking")
    for pair, who in ((declined, wiki.human), (uncounted, wiki.anonymous)):
        bot.write_on(pair, "{{not done}} too common ~~~~", who=who, title=f"Talk:{pair[0]}" if talk else WORKLIST)
    bot.operator("withdraw", "--target", withdrawn[1])
    wiki.human.move(moved[0], "New Bay")
    wiki.admin.delete(deleted[1])
    wiki.human.append(NEVER, f"\n* target: [[{barred[1]}]]")
    wiki.fail("lost reply")
    said.append(bot.run())
    stored = [bot.record(), bot.sql("SELECT * FROM verdicts")]
    wiki.admin.block("Human", expiry="infinite")
    time.sleep(1)  # The declined row comes back, and an archive tells its two stays apart by whole seconds.
    said.append(bot.run())
    stored += bot.record()
    bot.lose_store()
    said.append(bot.run())
    told = json.dumps([said, stored, bot.record(), bot.edits(), bot.pages()], indent=1, sort_keys=True)
    told = re.sub(r"From the store \w+", "", CHECKSUM.sub("", TIME.sub("", told.replace(wiki.url, ""))))
    return told.replace("\\n", "\n").split("\n")


@pytest.mark.parametrize("talk", [False, True], ids=["worklist", "talk"])
def test_runs_leave_the_same_pages_and_store(mediawiki, memory_wiki, talk, monkeypatch):
    told = []
    for wiki in (mediawiki, memory_wiki):
        (folder := Path(f"wiki {len(told)}").absolute()).mkdir()
        monkeypatch.chdir(folder)
        told.append(a_busy_week(wiki, talk))
    assert told[0] == told[1]
    assert all(f'"{status}"' in "".join(told[0]) for status in ("accepted", "declined", "reverted", "expired"))
