"""The bot's part of a row is restored and converted, and people's words are kept."""

import re
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.venues.talk.post import post_text
from bot.venues.talk.replies import as_people_left_it, struck
from bot.venues.worklist.render import BotPages, introduction, with_instructions, worklist_text
from bot.venues.worklist.rows import list_row, read_row, table_row
from bot.venues.worklist.sheet import format_of, rewrite, rows_of
from miner.wikitext.site import Site
from tests.storage.samples import proposal

SITE = Site(article_url="https://wiki.example/wiki/$1")
PAGES = BotPages(*(f"User:Bot/{name}" for name in ("Worklist", "Statistics", "Never suggest", "Stop")))
LINE = table_row(SITE, proposal())
REFRESHED = table_row(SITE, proposal(source="Saltings", before="Playful ", after=" swim by."))
FIRST_FORMAT = Path(__file__).with_name("format_1_list.wikitext").read_text(encoding="utf-8").rstrip()
SIGNED = "{{not done|too common}} it's wrong, see [[Lutra]] [[User:Ann|<span>Ann</span>]] 12:00, 1 May 2026 (UTC)"


def restored(line, fresh=LINE):
    return str(read_row(line).restored(SITE, fresh))


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def updated(text, numbers):
    put = {proposal(number).key: table_row(SITE, proposal(number)) for number in numbers}
    return with_instructions(SITE, rewrite(SITE, text, put=put, drop=(), archived=()), PAGES)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('class="desirelines-row" data-id="1000-1"', "data-id = '1000-1'  class=desirelines-row"),
        ('<span class="desirelines-row"', '<SPAN  class="x desirelines-row"'),
        ("</b> → <b>", "</b>&nbsp;→ <br /> <b>"),
        ("<b>[[Otter 1]]</b>", "'''[[Otter 1]]'''"),
        ("<code>&#91;&#91;otters&#93;&#93;", "<code>&#91;&#91;Spam&#124;otters&#93;&#93;"),
        ("<code>&#91;&#91;otters&#93;&#93;", "<code><nowiki>[[Spam]]</nowiki>"),
        ('data-replacement="', 'data-replacement="spam'),
        ("https://wiki.example", "https://spam.example"),
        ("</code></span>", "</code>"),
        ("</b></span>", "</b>"),
        (" here.</span>", " here."),
        ("<mark>otters</mark>", "otters"),
    ],
)
@pytest.mark.parametrize("fresh", [LINE, REFRESHED], ids=["same", "refreshed"])
def test_changed_markup_is_the_same_row_and_is_put_right(old, new, fresh):
    assert restored(changed(LINE, old, new) + " Why?", fresh) == fresh + " Why?"


@pytest.mark.parametrize(
    "after",
    [
        "",
        "| ",
        '.8em" | ',
        "1]]",
        "</b></span>",
        "A mammal",
        "Among ",
        "</mark>",
        "readers.",
        " edit source]",
        " editor]",
        "In the section ",
    ],
)
@pytest.mark.parametrize("words", ["Really?", SIGNED, "<!-- hm -->"])
def test_words_inside_the_bots_part_move_behind_it(after, words):
    line = LINE.replace(after, f"{after} {words} ", 1) if after else f"{words} {LINE}"
    assert restored(line + " Last.") == f"{LINE} {words} Last."


@pytest.mark.parametrize(
    "struck",
    [f"<s>{LINE}</s>", changed(LINE, "<b>[[Otter 1]]</b>", "<del><b>[[Otter 1]]</b></del>"), f"| <s>{LINE[2:]}</s>"],
)
def test_a_strike_stays(struck):
    once = restored(struck + " No.")
    assert once == LINE.replace("<span", "<s><span", 1) + "</s> No." == restored(once)


@given(st.data())
def test_words_at_any_gap_are_kept_once_and_a_second_run_changes_nothing(data):
    line = data.draw(st.sampled_from([LINE, list_row(SITE, proposal()), str(rows_of(FIRST_FORMAT)[0])]))
    gaps = [0, len(line), *(found.end() for found in re.finditer(r">|Among |A |\]\]", line))]
    places = sorted(data.draw(st.sets(st.sampled_from(gaps), min_size=1, max_size=3)), reverse=True)
    for at in places:
        line = f"{line[:at]} {data.draw(st.sampled_from(['word%d', '{{word%d}}', '[[word%d]]'])) % at}x {line[at:]}"
    once = restored(line)
    assert once.startswith(LINE) and restored(once) == once
    assert sorted(re.findall(r"word(\d+)", once)) == sorted(map(str, places))


@pytest.mark.parametrize("litter", ["<s>", "<span>", "{{", "[[", "<b><ref>", "{{a|[[b|"])
def test_a_row_buried_in_markup_is_still_one_row(litter):
    line = changed(LINE, "Among", litter * 5000 + " kept ")
    page = updated(f"{line}\n{LINE}", [1])
    assert "kept" in page and [row.key for row in rows_of(page)] == [(1000, 1)]


def test_a_talk_row_is_restored():
    line = list_row(SITE, proposal())
    assert restored(changed(line, "<code>&#91;&#91;otters", "<code>spam"), line) == line


def test_an_untouched_list_in_the_first_format_becomes_a_new_one():
    new = updated(introduction(SITE, PAGES) + "\n", range(1, 7))
    assert format_of(FIRST_FORMAT) == 1 and format_of(new) == 2
    # Only the store knows a section's name.
    nameless = new
    for one in map(proposal, range(1, 7)):
        suggestion = replace(one.suggestion, mention=replace(one.suggestion.mention, heading=""))
        nameless = changed(nameless, table_row(SITE, one), table_row(SITE, replace(one, suggestion=suggestion)))
    for known, expected in ((range(1, 7), new), ([], nameless)):
        assert updated(FIRST_FORMAT, known).replace("\n\n", "\n") == expected.replace("\n\n", "\n")


def test_the_instruction_that_put_brackets_into_the_visual_editor_is_replaced_unless_people_changed_it():
    old = "click ''edit'' and replace the highlighted words with the text shown. The bot will notice."
    new = updated(introduction(SITE, PAGES) + "\n", [1])
    page = re.sub("add it, and the bot.*", old, new)
    assert page != new and updated(page, [1]) == new
    assert updated(reworded := changed(page, "click", "tap"), [1]) == reworded


@pytest.mark.parametrize("words", ["", " Really?"])
def test_a_row_of_release_0_2_gets_the_new_links_and_has_lost_no_words(words):
    old = Path(__file__).with_name("release_0_2_row.wikitext").read_text(encoding="utf-8").rstrip()
    line = changed(old, " edit]", f" edit{words}]")
    assert restored(line) == LINE + words and not read_row(line).lacks_words_of(LINE)


@pytest.mark.parametrize("known", [range(1, 7), []], ids=["open", "unknown to the store"])
def test_conversion_keeps_every_comment(module_mediawiki, known):
    page = f"Comment0\n{FIRST_FORMAT}\n== Comment1 ==\nComment2"
    for old, new in [
        ("The bot will notice.", "The bot will notice. Comment3"),
        ("You don't need", "Comment4: you don't need"),
        ("| Verdict", "| Verdict Comment5"),
        ("</span> ||\n", f"</span> || Comment6 {SIGNED}\n:Comment7\n"),
        ("</span> ||\n", "</span> ||\n| Comment8\n"),
        ("</span> ||\n|-", '</span> || || Comment9\n|- title="Comment10"'),
        ("[[Otter 4]]", "<s>[[Otter 4]]</s> Comment11"),
        ("|| [[Otter 5]]<br>", "Comment12 || [[Otter 5]]<br />"),
        ("here.</span><br><small", "here {{Comment13}}.</span><br><small"),
    ]:
        page = changed(page, old, new)
    converted = updated(page, known)
    assert sorted(map(int, re.findall(r"Comment(\d+)", converted))) == list(range(14))
    assert SIGNED in converted and "{{Comment13}}" in converted and "didn't find them" not in converted
    assert [row.intact for row in rows_of(converted)] == [True, True, True, False, True, True]
    assert updated(converted, known) == converted
    shown = lxml.html.fromstring(module_mediawiki.render(converted)["text"])
    assert [len(row.findall("td")) for row in shown.iter("tr")] == [1] * 7


@pytest.mark.parametrize(
    "comment",
    ["{{not done\n|too common\n|by={{u\n|Ann}}}}", "<pre>a\n|b</pre>", "<!-- a\n|b -->", "[[Lutra|a\n|b]] <span>"],
)
def test_conversion_keeps_the_bars_inside_a_comment(comment):
    line = next(line for line in FIRST_FORMAT.split("\n") if read_row(line))
    assert read_row(line, f"\n| {comment}").converted(SITE).notes == f"\n {comment}"


@pytest.mark.parametrize("words", ["", "Why? ~Ann", "<b>Why?</b> [[User:Ann|Ann]]"])
@pytest.mark.parametrize("before", ["(withdrawn by", "operator)</small>", "</small> Later"])
def test_words_in_the_label_of_a_withdrawn_row_are_kept(words, before):
    line = list_row(SITE, proposal())
    at = (text := struck(SITE, read_row(f"{line} Later"))).rindex(before)
    row = read_row(as_people_left_it(f"{text[:at]}{words} {text[at:]}"))
    assert row.own == line
    assert row.notes.split() == [*words.split(), "Later"]


def test_an_empty_list_says_so_until_it_has_rows():
    full = updated("Intro", [1])
    empty = rewrite(SITE, full, put={}, drop=[proposal().key], archived=())
    assert "No suggestions are open" in empty and "No suggestions are open" in worklist_text(SITE, [])
    assert updated(empty, []) == empty
    assert updated(empty, [1]) == full
    assert "| Hooray!" in updated(empty.replace("finds them.", "finds them. Hooray!"), [1])


def test_words_on_the_install_line_are_kept():
    pages = PAGES._replace(script="User:Bot/desirelines.js")
    page = with_instructions(SITE, updated("Intro", [1]), pages)
    written_on = with_instructions(SITE, changed(page, "it.</div>", "it.</div> Works for me."), pages)
    assert written_on == changed(page, "it.</div>", "it.</div>\nWorks for me.")
    assert with_instructions(SITE, changed(page, "it.</div>", 'it.importScript("User:Eve/x.js");</div>'), pages) == page
    assert with_instructions(SITE, page, PAGES) == updated("Intro", [1])


@pytest.mark.parametrize(
    ("kind", "readers", "claimed"),
    [("clickstream", 312, True), ("scan", 0, False), ("simulated", 0, False), ("clickstream", 0.2, False)],
)
def test_readers_are_said_to_have_looked_only_if_they_did(kind, readers, claimed):
    one = replace(proposal(), suggestion=replace(proposal().suggestion, kind=kind, readers=readers, why=""))
    for text in (worklist_text(SITE, [one.suggestion]), post_text(SITE, "Bot", [one])):
        assert bool(re.search("looked.for", text)) is claimed
    assert ("looked for" in post_text(SITE, "Bot", [one, proposal(2)])) is claimed
